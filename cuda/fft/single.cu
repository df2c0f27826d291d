#include "cuda/fft/kernels.cuh"

template struct cuseal::cuda::Fft<float>;
