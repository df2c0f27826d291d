#include "cpu/fft/tile.hpp"

namespace cuseal::cpu {

template void transform_columns<float, 32>(const fft::Pass<float>&, unsigned, unsigned, void*);
template void transform_columns<double, 32>(const fft::Pass<double>&, unsigned, unsigned, void*);

}  // namespace cuseal::cpu
