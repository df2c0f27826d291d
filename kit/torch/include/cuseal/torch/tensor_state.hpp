// What the copies of an at::Tensor share.
#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>
#include <cuseal/types.h>

#include <array>
#include <memory>

namespace cuseal::pytorch {

// What views share. The runtime's Storage says who owns it.
struct Memory {
  char* data = nullptr;
  c10::Device device = c10::kCPU;
  bool may_move = false;  // The caller has it too, and may have resized or replaced it.
};

void relocate(Memory& memory);

struct TensorState {
  using PerAxis = std::array<std::int64_t, CUSEAL_MAX_RANK>;

  std::shared_ptr<Memory> memory;
  std::int64_t offset = 0;  // In bytes.
  std::int64_t count = 0;
  std::size_t rank = 1;
  PerAxis sizes{};
  PerAxis strides{};
  c10::ScalarType dtype = c10::ScalarType::Undefined;
  bool is_contiguous = true;
  bool is_argument = false;  // The caller's very tensor, and no view of that.
  bool is_view = false;
  bool is_detached = false;
  bool requires_grad = false;  // Because the extension has said so.
};

TensorState& undefined_state();

struct Operand;

}  // namespace cuseal::pytorch
