// The file that Python takes for an extension's module. It imports the package beside it, which has
// the sealed library. It declares the little that it needs of CPython's stable ABI, so that it
// compiles where Python's headers are not installed.
//
// MODULE is the module's full name, PACKAGE that folder, and INITIALIZER the name that Python asks
// for.
#include <dlfcn.h>

struct PyObject;

extern "C" {
int PyGILState_Ensure();
void PyGILState_Release(int state);
void PyErr_Clear();
void Py_DecRef(PyObject* object);
PyObject* PyImport_ImportModule(const char* name);
PyObject* PyModuleDef_Init(void* definition);
PyObject* PyObject_CallMethod(PyObject* object, const char* name, const char* format, ...);
PyObject* PyUnicode_DecodeFSDefault(const char* bytes);
}

namespace {

constexpr const char* program = R"(
import importlib.util, os, sys
name = ")" MODULE R"(_sealed"
# Opened by its path alone, it must not import the package that it is in.
flat = name.replace(".", "_")
if flat in sys.modules or name.partition(".")[0] not in sys.modules:
    name = flat
if name not in sys.modules:
    path = os.path.join(os.path.dirname(os.path.abspath(file)), ")" PACKAGE R"(", "__init__.py")
    spec = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise
module = sys.modules[name].module
)";

PyObject* sealed_module(PyObject* /*specification*/, void* /*definition*/) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(sealed_module), &self);
  PyObject* builtins = PyImport_ImportModule("builtins");
  if (builtins == nullptr) return nullptr;
  PyObject* module =
      PyObject_CallMethod(builtins, "eval", "s{sssN}", "exec(program, globals()) or module",
                          "program", program, "file", PyUnicode_DecodeFSDefault(self.dli_fname));
  Py_DecRef(builtins);
  return module;
}

// torch.ops.load_library only opens the file, and expects its operators. An import reports a
// failure.
__attribute__((constructor)) void when_opened() {
  const int state = PyGILState_Ensure();
  Py_DecRef(sealed_module(nullptr, nullptr));
  PyErr_Clear();
  PyGILState_Release(state);
}

struct Slot {
  int kind;
  PyObject* (*function)(PyObject*, void*);
};

constexpr int creates_module = 1;
constexpr Slot slots[]{{creates_module, sealed_module}, {}};

// A PyModuleDef.
struct {
  long references = 1;
  void* rest_of_base[4]{};
  const char* name = MODULE;
  const char* doc = nullptr;
  long state_size = 0;
  void* methods = nullptr;
  const Slot* steps = slots;
  void* collectors[3]{};
} definition;

}  // namespace

extern "C" PyObject* INITIALIZER() { return PyModuleDef_Init(&definition); }
