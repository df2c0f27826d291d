#include "libtorch.hpp"

#include "dtype.hpp"

#include <cuseal/kit/dtype.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

namespace cuseal::caller {
namespace {

// The C interface prints why it failed, so what may well not fit is left to torch.empty.
constexpr std::int64_t most_bytes = 64 << 20;

template <class Function>
bool look_up(void* library, const std::string& name, Function*& function) {
  function =
      library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name.c_str()));
  return function != nullptr;
}

bool ask_number(void* library, const std::string& name, std::int32_t& number) {
  std::int32_t (*function)() = nullptr;
  if (look_up(library, "aoti_torch_" + name, function)) number = function();
  return function != nullptr;
}

}  // namespace

Libtorch::Libtorch(PyObject* core)
    : library_(
          dlopen(to_string(attribute_or_none(core, "__file__")).c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
  // A handle is the address of an at::Tensor.
  const bool has_all = look_up(library_, "aoti_torch_empty_strided", empty_strided_) &&
                       look_up(library_, "aoti_torch_get_data_ptr", data_of_) &&
                       look_up(library_, "aoti_torch_delete_tensor_object", delete_) &&
                       look_up(library_, "_Z16THPVariable_WrapRKN2at10TensorBaseE", wrap_) &&
                       ask_number(library_, "device_type_cpu", cpu_) &&
                       ask_number(library_, "device_type_cuda", cuda_);
  if (!look_up(library_, "_ZNK3c1010TensorImpl13requires_gradEv", requires_grad_) ||
      !look_up(library_, "aoti_torch_get_storage_offset", storage_offset_) ||
      !look_up(library_, "_ZN5torch8autograd4impl15version_counterERKN2at6TensorE",
               version_counter_) ||
      !look_up(library_, "_ZN5torch8autograd4impl12bump_versionERKN2at6TensorE", bump_version_)) {
    handle_word_ = -1;
  }
  look_up(library_, "aoti_torch__reinterpret_tensor", reinterpret_);
  for (const cuseal_dtype dtype : all_dtypes()) {
    std::int32_t number = 0;
    if (has_all && ask_number(library_, "dtype_" + cuseal::describe(dtype), number))
      dtypes_.emplace_back(dtype, number);
  }
  for (const auto& [dtype, number] : dtypes_) {
    if (static_cast<std::size_t>(number) < dtypes_by_number_.size())
      dtypes_by_number_[number] = dtype;
  }
  void* const* table = nullptr;
  if (has_all && look_up(library_, "aoti_torch_get_dim", rank_of_) &&
      look_up(library_, "aoti_torch_get_sizes", shape_of_) &&
      look_up(library_, "aoti_torch_get_strides", strides_of_) &&
      look_up(library_, "aoti_torch_get_dtype", dtype_of_) &&
      look_up(library_, "aoti_torch_get_device_type", device_type_of_) &&
      look_up(library_, "aoti_torch_get_device_index", device_index_of_) &&
      look_up(library_, "_ZTVN3c1010TensorImplE", table)) {
    dense_methods_ =
        static_cast<const void*>(table + 2);  // After an offset and the type's information.
  }
}

// The first word of c10::impl::raw_local_dispatch_key_set, which is zero by default.
const std::uint64_t* Libtorch::included_keys() const {
  static thread_local const void* const keys =
      library_ == nullptr ? nullptr : dlsym(library_, "_ZN3c104impl26raw_local_dispatch_key_setE");
  return static_cast<const std::uint64_t*>(keys);
}

bool Libtorch::is_known_to_be_plain() const {
  const std::uint64_t* keys = included_keys();
  return keys != nullptr && (*keys == 0 || *keys == plain_keys_.load(std::memory_order_relaxed));
}

void Libtorch::remember_as_plain() const {
  if (const std::uint64_t* keys = included_keys())
    plain_keys_.store(*keys, std::memory_order_relaxed);
}

// An at::Tensor is one pointer, which Python shows as _cdata. Its place differs between releases.
void** Libtorch::handle_in(PyObject* tensor) const {
  const std::span words(reinterpret_cast<void**>(tensor), sizeof(PyObject) / sizeof(void*) + 2);
  if (handle_word_ == not_yet_known) {
    const auto found = std::ranges::find(words, to_address(attribute(tensor, "_cdata")));
    handle_word_ = found == words.end() ? -1 : static_cast<int>(found - words.begin());
  }
  const int word = handle_word_;
  return word < 0 ? nullptr : &words[word];
}

bool Libtorch::describe(PyObject* tensor, cuseal_tensor& described) const {
  void** implementation = handle_in(tensor);
  if (implementation == nullptr || *static_cast<const void**>(*implementation) != dense_methods_)
    return false;
  void* handle = static_cast<void*>(implementation);
  std::int32_t device_type = 0;
  std::int32_t dtype = 0;
  std::int64_t rank = 0;
  device_type_of_(handle, &device_type);
  dtype_of_(handle, &dtype);
  const bool is_known = static_cast<std::size_t>(dtype) < dtypes_by_number_.size() &&
                        dtypes_by_number_[dtype].bits != 0;
  if (!is_known || (device_type != cpu_ && device_type != cuda_)) return false;
  rank_of_(handle, &rank);
  described = {nullptr,
               {CUSEAL_CPU, 0},
               static_cast<std::int32_t>(rank),
               dtypes_by_number_[dtype],
               nullptr,
               nullptr,
               0};
  if (device_type == cuda_) {
    described.device.device_type = CUSEAL_CUDA;
    device_index_of_(handle, &described.device.device_id);
  }
  return shape_of_(handle, &described.shape) == 0 && strides_of_(handle, &described.strides) == 0 &&
         data_of_(handle, &described.data) == 0;
}

std::optional<bool> Libtorch::requires_grad(PyObject* tensor) const {
  void** handle = handle_in(tensor);
  return handle == nullptr ? std::nullopt : std::optional(requires_grad_(*handle));
}

std::optional<std::int64_t> Libtorch::storage_offset(PyObject* tensor) const {
  void** handle = handle_in(tensor);
  std::int64_t offset = 0;
  if (handle == nullptr || storage_offset_(static_cast<void*>(handle), &offset) != 0)
    return std::nullopt;
  return offset;
}

bool Libtorch::bump_version(PyObject* tensor) const {
  void* handle = static_cast<void*>(handle_in(tensor));
  // A tensor of inference mode has no counter, and bumping it would throw.
  if (handle != nullptr && *version_counter_(handle) != nullptr) bump_version_(handle);
  return handle != nullptr;
}

Object Libtorch::reinterpreted(void* handle, const cuseal_tensor& layout) const {
  const auto offset = static_cast<std::int64_t>(layout.byte_offset / (layout.dtype.bits / 8));
  void* made = nullptr;
  if (reinterpret_ == nullptr ||
      reinterpret_(handle, layout.ndim, layout.shape, layout.strides, offset, &made) != 0)
    return {};
  const std::unique_ptr<void, decltype(delete_)> owner(made, delete_);
  return to_python(made);
}

Libtorch::Tensor Libtorch::empty(const cuseal_tensor& like) const {
  const auto dtype =
      std::ranges::find_if(dtypes_, [&](const auto& each) { return each.first == like.dtype; });
  if (dtype == dtypes_.end() || !is_known_to_be_plain()) return {};
  std::array<std::int64_t, CUSEAL_MAX_RANK> strides{};
  std::int64_t size = 1;
  for (int axis = like.ndim; axis-- > 0; size *= std::max<std::int64_t>(like.shape[axis], 1))
    strides[axis] = size;
  if (size > most_bytes / (like.dtype.bits / 8)) return {};

  Tensor made;
  const std::int32_t device_type = like.device.device_type == CUSEAL_CPU ? cpu_ : cuda_;
  if (empty_strided_(like.ndim, like.shape, strides.data(), dtype->second, device_type,
                     like.device.device_id, &made.handle) != 0) {
    return {};
  }
  if (data_of_(made.handle, &made.data) == 0) return made;
  release(made.handle);
  return {};
}

}  // namespace cuseal::caller
