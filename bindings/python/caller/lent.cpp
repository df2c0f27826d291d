#include "lent.hpp"

#include "torch.hpp"

#include <algorithm>
#include <memory>

namespace cuseal::caller {
namespace {

void release_lent(cuseal_array* array) {
  const std::unique_ptr<Lent> lent(static_cast<Lent*>(array->owner));
  if (Py_IsInitialized() == 0) return;  // A static of the library has kept it to the end.
  if (lent->object == nullptr) return Torch::get().libtorch().release(lent->torch_handle);
  const WithGil locked;
  Py_DECREF(lent->object);
}

}  // namespace

cuseal_array* Lent::lend(const Framework* framework, const cuseal_tensor& like, void* data,
                         Object object, void* torch_handle) {
  auto* lent = new Lent{dlpack::versioned(0), framework, object.release(), torch_handle, {}, 0};
  std::copy_n(like.shape, like.ndim, lent->shape.begin());
  lent->rows = lent->shape[0];
  lent->array.owner = lent;
  lent->array.release = release_lent;
  lent->array.tensor = {data, like.device, like.ndim, like.dtype, lent->shape.data(), nullptr, 0};
  return &lent->array;
}

const Lent* Lent::behind(const cuseal_array& array) {
  return array.release == release_lent ? static_cast<const Lent*>(array.owner) : nullptr;
}

Object Lent::to_python() const {
  const Object whole =
      object != nullptr ? Object(object) : Torch::get().libtorch().to_python(torch_handle);
  return shape[0] == rows ? whole : owned(PySequence_GetSlice(whole, 0, shape[0]));
}

}  // namespace cuseal::caller
