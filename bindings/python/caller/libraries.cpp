// Sealed libraries as files: their bindings, and loading them.
#include "arguments.hpp"
#include "function.hpp"
#include "results.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>
#include <unicode.hpp>
#include <writers.hpp>

#include <algorithm>
#include <memory>

namespace cuseal::caller {
namespace {

using bindings::BadLibrary;
using bindings::Kind;

bindings::Description described_in(PyObject* file) {
  bindings::Description description =
      bindings::read_description(static_cast<int>(to_integer(file)));
  if (description.is_empty()) {
    throw BadLibrary(
        "describes no function. Seal its sources with `cuseal build`, and name what to export with "
        "--export, --kernel or CUSEAL_EXPORT");
  }
  return description;
}

Object bindings_of(PyObject* /*module*/, PyObject* file, PyObject* language) {
  const std::string written = write_bindings(to_string(language), described_in(file));
  return owned(PyBytes_FromStringAndSize(written.data(), std::ssize(written)));
}

Object shared_libraries_of(PyObject* /*module*/, PyObject* file) {
  const std::vector<std::string> names = described_in(file).shared;
  return tuple_of(names.size(), [&](std::size_t i) { return string(names[i]); });
}

// Returns a file descriptor.
Object private_copy_of(PyObject* /*module*/, PyObject* file, PyObject* name) {
  const int original = static_cast<int>(to_integer(file));
  const int copy = memfd_create(to_string(name).substr(0, 200).c_str(), MFD_CLOEXEC);
  off_t offset = 0;
  ssize_t sent = copy < 0 ? -1 : 1;
  while (sent > 0) sent = sendfile(copy, original, &offset, 1 << 30);
  if (sent == 0) return integer(copy);
  PyErr_SetFromErrno(PyExc_OSError);
  close(copy);
  throw Raised();
}

// Returns its handle, which is never closed.
Object open_library(PyObject* /*module*/, PyObject* encoded_path) {
  const std::string path(bytes_in(encoded_path));
  if (void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return address(handle);
  const std::string reason = dlerror();
  throw BadLibrary("did not load: " +
                   reason.substr(reason.starts_with(path) ? path.size() + 2 : 0));
}

// Each library that has been loaded has a pool of its own.
constinit Registry<const cuseal_runtime*, const cuseal_runtime*> loaded_runtimes;

// On a GPU, or with None on each.
Object trim_libraries(PyObject* /*module*/, PyObject* gpu) {
  const std::optional<int> only = to_optional_integer(gpu);
  loaded_runtimes.for_each([&](const cuseal_runtime* each) {
    for (int id = only.value_or(0); id <= only.value_or(255); ++id) each->trim_memory(id);
  });
  return Py_None;
}

[[noreturn]] void refuse_missing(const std::string& symbol) {
  throw BadLibrary("describes " + bindings::printable(symbol) + ", but does not export it");
}

template <class Type>
Type* find(void* handle, const std::string& symbol) {
  void* found = dlsym(handle, symbol.c_str());
  if (found == nullptr) refuse_missing(symbol);
  return reinterpret_cast<Type*>(found);
}

Callee callee_of(void* handle, const std::shared_ptr<Library>& library,
                 const bindings::Function& function) {
  Callee callee{library, function};
  if (!function.is_plain) {
    callee.typed_function = find<void>(handle, function.symbol);
    callee.last_error = find<const char*()>(handle, function.prefix + "last_error");
    callee.last_error_cause = find<const char*()>(handle, function.prefix + "last_error_cause");
  }
  if (!function.has_entry) return callee;
  const cuseal_runtime* own =
      find<const cuseal_runtime*()>(handle, function.prefix + bindings::runtime_function)();
  callee.last_error = own->last_error;
  callee.last_error_cause = own->last_error_cause;
  callee.entry = own->find(function.symbol.c_str());
  if (callee.entry == nullptr) refuse_missing(function.symbol);
  callee.release_result = own->release_result;
  offer_runtime(*own);
  if (!library->is_libcuseal) loaded_runtimes.add(own, own);
  return callee;
}

// Its name, and its number or its default if it has one.
Object member_of(const std::shared_ptr<Library>& library, const bindings::Type& whole,
                 const bindings::Member& member) {
  if (!member.value) return tuple(string(member.name));
  const bindings::Type number{Kind::number, whole.dtype, 0, 0, "", {}, {}};
  const bindings::Type& type = whole.kind == Kind::enumeration ? number : member.type;
  const Callee none{library, {}};
  Arguments storage(none);
  Allocator allocator(nullptr, default_cpu_stream, nullptr, nullptr);
  cuseal_value value{};
  storage.put(type, *member.value, value);
  return tuple(string(member.name), to_python(*library, type, value, allocator));
}

Object class_of(const std::shared_ptr<Library>& library, const bindings::Type& type) {
  if (type.kind == Kind::handle)
    return call_method(sibling("plain"), "handle_of", library->module, string(type.name));
  const char* maker = type.kind == Kind::enumeration ? "enum_of"
                      : type.kind == Kind::structure ? "struct_of"
                                                     : "class_of";
  const Object members = tuple_of(type.members.size(), [&](std::size_t i) {
    return member_of(library, type, type.members[i]);
  });
  return call_method(sibling("classes"), maker, library->module, string(type.name), members);
}

// What stands in the module for a built-in function.
Object dressed(const Library& library, const bindings::Function& description,
               const Object& function) {
  if (description.is_kernel) return make_kernel(function);
  const auto& parameters = description.parameters;
  const auto is_received = [](const bindings::Member& each) {
    return each.type.has(note::flag::received);
  };
  if (std::ranges::none_of(parameters, is_received)) return function;
  return call_method(
      sibling("plain"), "Receiver", function, tuple_of(parameters.size(), [&](std::size_t i) {
        return is_received(parameters[i]) ? library.class_of(parameters[i].type) : Object(Py_None);
      }));
}

// Python normalises the names in source code, so that a micro sign there asks for a Greek mu.
std::string normalized(const std::string& name) {
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) return name;
  return to_string(call_method(import("unicodedata"), "normalize", string("NFKC"), string(name)));
}

// Returns what belongs in `module`, by name.
Object contents_of(PyObject* /*module*/, PyObject* handle, PyObject* file, PyObject* module,
                   PyObject* is_libcuseal) {
  const auto description = renamed_for(bindings::Language::python, described_in(file), normalized);
  const auto library =
      std::make_shared<Library>(Library{module, is_true(is_libcuseal), description.types});
  for (const bindings::Type& type : description.types) {
    checked(PyDict_SetItemString(library->classes, type.name.c_str(), class_of(library, type)));
  }
  Object contents = owned(PyDict_Copy(library->classes));
  for (const auto* functions : {&description.functions, &description.skipped}) {
    for (const bindings::Function& each : *functions) {
      const Object function =
          dressed(*library, each,
                  make_function(each.obstacle.empty() ? callee_of(to_address(handle), library, each)
                                                      : Callee{library, each}));
      if (each.source_name.find_first_of(":<(") != std::string::npos)
        checked(PyDict_SetItemString(contents, each.source_name.c_str(), function));
      checked(PyDict_SetItemString(contents, each.name.c_str(), function));
      if (each.is_extension) {
        checked(PyDict_SetItemString(contents, each.symbol.c_str() + each.prefix.size(), function));
      } else if (const bindings::Type* owner = each.owner()) {
        call_method(sibling("classes"), "add_method", library->class_of(*owner), function);
      }
    }
  }
  if (description.placements.empty()) return contents;
  const Object placements = tuple_of(description.placements.size(), [&](std::size_t i) {
    const auto& [role, path, value] = description.placements[i];
    return tuple(string(role), string(path), string(value));
  });
  return call_method(sibling("pybind"), "assemble", module, contents, library->classes, placements);
}

}  // namespace

void add_libraries(PyObject* module) {
  static std::array functions{method<bindings_of>("bindings"),
                              method<private_copy_of>("private_copy_of"),
                              method<open_library>("open_library"),
                              method<trim_libraries>("trim_libraries"),
                              method<contents_of>("contents_of"),
                              method<shared_libraries_of>("shared_libraries_of"),
                              PyMethodDef{}};
  checked(PyModule_AddFunctions(module, functions.data()));
}

}  // namespace cuseal::caller
