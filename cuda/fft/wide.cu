#include "cuda/fft/tiles.cuh"

namespace cuseal::cuda {

template void launch_tiles<float, true, false>(Stream, const Tiling<float>&);
template void launch_tiles<float, true, true>(Stream, const Tiling<float>&);

}  // namespace cuseal::cuda
