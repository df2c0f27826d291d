// The small work on tensors, as steps that the host and a GPU run alike. Dtypes are looked at while
// running, since a kernel for each pair would take minutes to compile.
#pragma once

#include <c10/core/ScalarType.h>
#include <cuseal/types.h>

struct CUstream_st;

namespace cuseal::pytorch {

using c10::ScalarType;

// Unrolled, such a loop would only take longer to compile.
#ifdef __CUDA_ARCH__
#define CUSEAL_TORCH_ROLLED _Pragma("unroll 1")
#else
#define CUSEAL_TORCH_ROLLED
#endif

// How many elements a step takes, so that their loads overlap.
inline constexpr int batch = 4;

// An order of the elements of several operands, with the innermost axis first.
template <int Operands>
struct Walk {
  std::int64_t count = 1;
  int rank = 0;
  std::int64_t sizes[CUSEAL_MAX_RANK]{};
  std::int64_t strides[Operands][CUSEAL_MAX_RANK]{};  // In bytes.

  // Moves each address from its operand's first element to the one of that index.
  template <int Count>
  C10_HOST_DEVICE void advance(char* (&addresses)[Operands][Count],
                               std::int64_t (&indices)[Count]) const {
    CUSEAL_TORCH_ROLLED
    for (int axis = 0; axis < rank; ++axis) {
      for (int i = 0; i < Count; ++i) {
        const std::int64_t rest = axis + 1 == rank ? 0 : indices[i] / sizes[axis];
        const std::int64_t place = indices[i] - rest * sizes[axis];
        for (int each = 0; each < Operands; ++each)
          addresses[each][i] += place * strides[each][axis];
        indices[i] = rest;
      }
    }
  }
};

// One number for all the elements if it has no data.
struct Elements {
  char* data = nullptr;
  ScalarType dtype = ScalarType::Undefined;
  alignas(16) char number[16]{};
};

// The output, and then the inputs.
template <int Operands>
struct Elementwise {
  Walk<Operands> walk;
  Elements operands[Operands];

  // Elements past the end are the last one again.
  C10_HOST_DEVICE void locate(char* (&addresses)[Operands][batch], std::int64_t first,
                              std::int64_t step) const {
    std::int64_t indices[batch];
    for (int i = 0; i < batch; ++i) {
      indices[i] = first + i * step < walk.count ? first + i * step : walk.count - 1;
      for (int each = 0; each < Operands; ++each) addresses[each][i] = operands[each].data;
    }
    walk.advance(addresses, indices);
  }
};

template <class To, class From>
C10_HOST_DEVICE To convert(From number) {
  if constexpr (std::is_same_v<To, From>) {
    return number;
  } else if constexpr (c10::is_complex<From>::value) {
    if constexpr (c10::is_complex<To>::value) return To(number.real_, number.imag_);
    if constexpr (std::is_same_v<To, bool>) return number != From();
    return convert<To>(number.real_);
  } else if constexpr (c10::is_complex<To>::value) {
    return convert<typename To::value_type>(number);
  } else if constexpr (std::is_class_v<From> || std::is_class_v<To>) {
    return static_cast<To>(static_cast<float>(number));
  } else if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, std::uint8_t>) {
    return static_cast<To>(static_cast<std::int64_t>(number));  // So that a negative one wraps.
  } else {
    return static_cast<To>(number);
  }
}

template <class T>
C10_HOST_DEVICE void load(ScalarType dtype, char* const (&addresses)[batch], T (&values)[batch]) {
#define CUSEAL_TORCH_LOAD(Stored, name, number)                               \
  case ScalarType::name:                                                      \
    for (int i = 0; i < batch; ++i)                                           \
      values[i] = convert<T>(*reinterpret_cast<const Stored*>(addresses[i])); \
    break;
  switch (dtype) {
    CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_LOAD)
    default:
      break;
  }
}

template <class T>
C10_HOST_DEVICE void store(ScalarType dtype, char* address, T value) {
#define CUSEAL_TORCH_STORE(Stored, name, number)                  \
  case ScalarType::name:                                          \
    *reinterpret_cast<Stored*>(address) = convert<Stored>(value); \
    break;
  switch (dtype) {
    CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_STORE)
    default:
      break;
  }
}

// Work is done in one of four types: `wide` is Long, Float, Double or ComplexDouble.
template <class Visit>
void with_wide_type(ScalarType wide, const Visit& visit) {
  if (wide == c10::kLong) visit(std::int64_t());
  if (wide == c10::kFloat) visit(float());
  if (wide == c10::kDouble) visit(double());
  if (wide == c10::kComplexDouble) visit(c10::complex<double>());
}

// Most work is on these three, for which a loop is worth its own code. False for any other type.
template <class Visit>
C10_HOST_DEVICE bool with_usual_float(ScalarType dtype, const Visit& visit) {
  if (dtype == c10::kFloat) visit(float());
  if (dtype == c10::kHalf) visit(c10::Half());
  if (dtype == c10::kBFloat16) visit(c10::BFloat16());
  return dtype == c10::kFloat || dtype == c10::kHalf || dtype == c10::kBFloat16;
}

// Copies bytes, or fills.
struct Copy : Elementwise<2> {
  int width;  // Of an element: a power of two, up to 16.

  template <class Word>
  C10_HOST_DEVICE void run(std::int64_t first, std::int64_t step) const {
    char* addresses[2][batch];
    Word words[batch];
    locate(addresses, first, step);
    for (int i = 0; i < batch; ++i) {
      words[i] = operands[1].data == nullptr ? *reinterpret_cast<const Word*>(operands[1].number)
                                             : *reinterpret_cast<const Word*>(addresses[1][i]);
    }
    for (int i = 0; i < batch && first + i * step < walk.count; ++i)
      *reinterpret_cast<Word*>(addresses[0][i]) = words[i];
  }
};

struct alignas(16) Widest {
  std::uint64_t halves[2];
};

template <class Visit>
void with_word(int width, const Visit& visit) {
  if (width == 1) visit(std::uint8_t());
  if (width == 2) visit(std::uint16_t());
  if (width == 4) visit(std::uint32_t());
  if (width == 8) visit(std::uint64_t());
  if (width == 16) visit(Widest());
}

// With a and b for the inputs: a, a + factor * b, a * b, a / b, and a + index * b.
enum class Operation : std::uint8_t { convert, add, multiply, divide, count };

// A number among its inputs is of the wide type, as `factor` is.
struct Arithmetic : Elementwise<3> {
  Operation operation;
  ScalarType wide;
  alignas(16) char factor[16];

  template <class T>
  C10_HOST_DEVICE void run(std::int64_t first, std::int64_t step) const {
    char* addresses[3][batch];
    T values[2][batch]{};
    locate(addresses, first, step);
    for (int input = 0; input < 2; ++input) {
      const Elements& operand = operands[input + 1];
      for (T& value : values[input]) value = *reinterpret_cast<const T*>(operand.number);
      if (operand.data != nullptr) load(operand.dtype, addresses[input + 1], values[input]);
    }
    for (int i = 0; i < batch && first + i * step < walk.count; ++i)
      store(operands[0].dtype, addresses[0][i],
            apply(values[0][i], values[1][i], first + i * step));
  }

 protected:
  template <class T>
  [[nodiscard]] C10_HOST_DEVICE T apply(T a, T b, std::int64_t index) const {
    if (operation == Operation::convert) return a;
    if (operation == Operation::multiply) return a * b;
    if constexpr (!std::is_integral_v<T>) {
      if (operation == Operation::divide) return a / b;
    }
    return a +
           (operation == Operation::add ? *reinterpret_cast<const T*>(factor) : convert<T>(index)) *
               b;
  }
};

// The same on usual floats with no gaps, twice as fast. An element of its walk is four of theirs.
struct DenseArithmetic : Arithmetic {
  template <class Stored>
  struct alignas(4 * sizeof(Stored)) Four {
    Stored items[4];
  };

  template <class T>
  C10_HOST_DEVICE void run(std::int64_t first, std::int64_t step) const {
    T values[2][batch][4];
    for (int input = 0; input < 2; ++input) {
      const Elements& operand = operands[input + 1];
      const auto read = [&](auto stored) {
        for (int i = 0; i < batch; ++i) {
          const auto four = reinterpret_cast<const Four<decltype(stored)>*>(
              operand.data)[first + i * step < walk.count ? first + i * step : first];
          for (int k = 0; k < 4; ++k) values[input][i][k] = four.items[k];
        }
      };
      if (with_usual_float(operand.dtype, read)) continue;
      for (int i = 0; i < 4 * batch; ++i)
        values[input][i / 4][i % 4] = *reinterpret_cast<const T*>(operand.number);
    }
    with_usual_float(operands[0].dtype, [&](auto stored) {
      for (int i = 0; i < batch && first + i * step < walk.count; ++i) {
        Four<decltype(stored)> four;
        for (int k = 0; k < 4; ++k) four.items[k] = apply(values[0][i][k], values[1][i][k], 0);
        reinterpret_cast<decltype(four)*>(operands[0].data)[first + i * step] = four;
      }
    });
  }
};

enum class Combination : std::uint8_t { sum, max, min };

// Reduces each of `parts` interleaved parts of the inner walk, for each element of the outer one.
struct Reduction {
  Walk<2> outer;  // The output, and the input.
  Walk<1> inner;
  Elements output;
  Elements input;
  Combination combination;
  ScalarType wide;
  std::int64_t parts;
  std::int64_t part_stride;  // Of the output, in bytes.
  double divisor;

  struct Row {
    char* result;
    char* start;
  };

  [[nodiscard]] C10_HOST_DEVICE Row row_at(std::int64_t index, std::int64_t part) const {
    char* addresses[2][1]{{output.data + part * part_stride}, {input.data}};
    std::int64_t indices[]{index};
    outer.advance(addresses, indices);
    return {addresses[0][0], addresses[1][0]};
  }

  // A NaN wins.
  template <class T>
  [[nodiscard]] C10_HOST_DEVICE T combine(T a, T b) const {
    if constexpr (!c10::is_complex<T>::value) {
      const bool is_nan = b != b;  // NOLINT(misc-redundant-expression)
      if (combination != Combination::sum)
        return is_nan || (combination == Combination::max ? b > a : b < a) ? b : a;
    }
    return a + b;
  }

  template <class T, class Stored>
  [[nodiscard]] C10_HOST_DEVICE T sum_of_line(const char* row, std::int64_t first,
                                              std::int64_t step) const {
    constexpr int together = 2 * batch;
    const std::int64_t stride = step * inner.strides[0][0];
    const char* next = row + first * inner.strides[0][0];
    T sum = 0;
    for (; first + (together - 1) * step < inner.count; first += together * step) {
      Stored values[together];
      for (Stored& value : values) {
        value = *reinterpret_cast<const Stored*>(next);
        next += stride;
      }
      for (const Stored value : values) sum += static_cast<float>(value);
    }
    CUSEAL_TORCH_ROLLED
    for (; first < inner.count; first += step, next += stride)
      sum += static_cast<float>(*reinterpret_cast<const Stored*>(next));
    return sum;
  }

  // Of the inner elements `first`, `first + step` and so on. Any element may count twice in a
  // maximum, so each starts with the row's first.
  template <class T>
  [[nodiscard]] C10_HOST_DEVICE T of_part(char* row, std::int64_t first, std::int64_t step) const {
    T result{};
    if constexpr (std::is_floating_point_v<T>) {
      const auto add_line = [&](auto stored) {
        result = sum_of_line<T, decltype(stored)>(row, first, step);
      };
      if (combination == Combination::sum && inner.rank == 1 &&
          with_usual_float(input.dtype, add_line))
        return result;
    }
    for (bool is_first = true; first < inner.count || (is_first && inner.count > 0);
         first += batch * step, is_first = false) {
      char* addresses[1][batch];
      std::int64_t indices[batch];
      T values[batch]{};
      for (int i = 0; i < batch; ++i) {
        addresses[0][i] = row;
        indices[i] = first + i * step < inner.count ? first + i * step : 0;
      }
      inner.advance(addresses, indices);
      load(input.dtype, addresses[0], values);
      if (is_first && combination != Combination::sum) result = values[0];
      for (int i = 0; i < batch && first + i * step < inner.count; ++i)
        result = combine(result, values[i]);
    }
    return result;
  }

  template <class T>
  C10_HOST_DEVICE void finish(char* address, T result) const {
    if constexpr (!std::is_integral_v<T>)
      result = result / convert<typename c10::scalar_value_type<T>::type>(divisor);
    store(output.dtype, address, result);
  }
};

// Sums up each segment of each line, after what `carried` says has come before that.
struct Scan {
  Walk<3> walk;  // The segments of the output, of the input and of `carried`.
  Elements operands[3];
  ScalarType wide;
  std::int64_t length;      // Of a segment.
  std::int64_t strides[2];  // Along it.

  template <class T>
  C10_HOST_DEVICE void run(std::int64_t first, std::int64_t step) const {
    CUSEAL_TORCH_ROLLED
    for (int i = 0; i < batch && first + i * step < walk.count; ++i) {
      char* starts[3][1]{{operands[0].data}, {operands[1].data}, {operands[2].data}};
      std::int64_t indices[]{first + i * step};
      walk.advance(starts, indices);
      T sum = operands[2].data == nullptr ? T() : *reinterpret_cast<const T*>(starts[2][0]);
      CUSEAL_TORCH_ROLLED
      for (std::int64_t place = 0; place < length; ++place) {
        sum = sum + *reinterpret_cast<const T*>(starts[1][0] + place * strides[1]);
        store(operands[0].dtype, starts[0][0] + place * strides[0], sum);
      }
    }
  }
};

// These are in kernels.cu. The stream's context must be current.
void launch(CUstream_st* stream, const Copy& work);
void launch(CUstream_st* stream, const Arithmetic& work);
void launch(CUstream_st* stream, const DenseArithmetic& work);
void launch(CUstream_st* stream, const Reduction& work);
void launch(CUstream_st* stream, const Scan& work);

}  // namespace cuseal::pytorch
