// SwiGLU, the gate of a transformer's feed-forward block, and its gradient.
#include <cuseal/kit.hpp>

#include <cmath>
#include <cstdint>

// Strided, because the gate and the value are usually two halves of one matrix.
using Input = cuseal::StridedView<const float>;
using Output = cuseal::View<float>;

namespace {

CUSEAL_INLINE float sigmoid(float x) { return 1 / (1 + expf(-x)); }

struct Forward {
  Input gate, value;
  Output out;

  CUSEAL_INLINE void operator()(std::int64_t i) const {
    out[i] = gate[i] * sigmoid(gate[i]) * value[i];
  }
};

struct Backward {
  Input gate, value, out_grad;
  Output gate_grad, value_grad;

  CUSEAL_INLINE void operator()(std::int64_t i) const {
    const float g = gate[i];
    const float s = sigmoid(g);
    const float upstream = out_grad[i];
    gate_grad[i] = upstream * value[i] * s * (1 + g * (1 - s));
    value_grad[i] = upstream * g * s;
  }
};

template <class Step>
__global__ void each_on_gpu(Step step, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) step(i);
}

template <class Step>
void each(cuseal::Stream stream, std::int64_t count, const Step& step) {
  if (stream.is_cpu()) {
    for (std::int64_t i = 0; i < count; ++i) step(i);
  } else if (count > 0) {
    each_on_gpu<<<(count + 255) / 256, 256, 0, stream>>>(step, count);
  }
}

}  // namespace

void forward(cuseal::Stream stream, const Input& gate, const Input& value, const Output& out) {
  value.require_shape(gate.shape());
  out.require_shape(gate.shape());
  each(stream, out.size(), Forward{gate, value, out});
}
CUSEAL_EXPORT(forward, "out = silu(gate) * value.", gate, value, out);

void backward(cuseal::Stream stream, const Input& gate, const Input& value, const Input& out_grad,
              const Output& gate_grad, const Output& value_grad) {
  value.require_shape(gate.shape());
  out_grad.require_shape(gate.shape());
  gate_grad.require_shape(gate.shape());
  value_grad.require_shape(gate.shape());
  each(stream, gate.size(), Backward{gate, value, out_grad, gate_grad, value_grad});
}
CUSEAL_EXPORT(backward, "The gradients of `forward`.", gate, value, out_grad, gate_grad,
              value_grad);
