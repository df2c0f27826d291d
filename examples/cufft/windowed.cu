// The spectrum of a signal under a Hann window, which cuFFT applies as it loads each sample.
// A callback needs the static cuFFT and a device link: the case that is hardest to link by hand.
#include <cufftXt.h>
#include <thrust/device_vector.h>

#include <exception>
#include <stdexcept>

namespace {

// NOLINTNEXTLINE(readability-non-const-parameter): cuFFT sets the signature.
__device__ cufftComplex load_windowed(void* samples, size_t index, void* length, void* /*shared*/) {
  const float weight = sinpif(static_cast<float>(index) / *static_cast<const float*>(length));
  const cufftComplex sample = static_cast<const cufftComplex*>(samples)[index];
  return {sample.x * weight * weight, sample.y * weight * weight};
}

__device__ cufftCallbackLoadC callback_on_device = load_windowed;

void check(int status) {
  if (status != 0) throw std::runtime_error("CUDA failed");
}

struct Plan {
  explicit Plan(int length) { check(cufftPlan1d(&handle, length, CUFFT_C2C, 1)); }
  ~Plan() { cufftDestroy(handle); }

  cufftHandle handle = 0;
};

}  // namespace

// Transforms `length` complex samples of host memory in place. Returns 0, or 1 if CUDA fails.
extern "C" int windowed_spectrum(cufftComplex* samples, int length) try {
  thrust::device_vector<cufftComplex> data(samples, samples + length);
  thrust::device_vector<float> window_length(1, static_cast<float>(length));
  void* callback = nullptr;
  void* argument = window_length.data().get();
  check(cudaMemcpyFromSymbol(static_cast<void*>(&callback), callback_on_device, sizeof callback));

  const Plan plan(length);
  check(cufftXtSetCallback(plan.handle, &callback, CUFFT_CB_LD_COMPLEX, &argument));
  check(cufftExecC2C(plan.handle, data.data().get(), data.data().get(), CUFFT_FORWARD));
  thrust::copy(data.begin(), data.end(), samples);
  return 0;
} catch (const std::exception&) {
  return 1;
}
