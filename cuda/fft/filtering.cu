#include "cuda/fft/tiles.cuh"

namespace cuseal::cuda {

template void launch_tiles<float, false, true>(Stream, const Tiling<float>&);
template void launch_tiles<double, false, true>(Stream, const Tiling<double>&);

}  // namespace cuseal::cuda
