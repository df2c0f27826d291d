#include "answer.cuh"

#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <cub/device/device_reduce.cuh>

extern "C" int my_sum() try {
  thrust::device_vector<int> numbers(100);
  thrust::sequence(numbers.begin(), numbers.end(), 1);
  return answer_of([&](int* total) {
    std::size_t bytes = 0;
    cub::DeviceReduce::Sum(nullptr, bytes, numbers.data().get(), total, 100);
    thrust::device_vector<char> scratch(bytes);
    cub::DeviceReduce::Sum(scratch.data().get(), bytes, numbers.data().get(), total, 100);
  });
} catch (const std::exception&) {
  return -1;
}

extern "C" int my_uncaught() { return static_cast<int>(thrust::device_vector<int>(3).size()); }
