// The file that Python takes for an extension's module. It imports the package beside it, which has
// the sealed library. It declares the little that it needs of CPython's stable ABI, so that it
// compiles where Python's headers are not installed, and suits a Python with a GIL or without.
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
PyObject* PyDict_GetItemString(PyObject* dictionary, const char* key);
PyObject* PyEval_GetGlobals();
PyObject* PyImport_ImportModule(const char* name);
PyObject* PyModuleDef_Init(void* definition);
PyObject* PyObject_CallMethod(PyObject* object, const char* name, const char* format, ...);
PyObject* PySys_GetObject(const char* name);
PyObject* PyUnicode_DecodeFSDefault(const char* bytes);
long PyUnicode_FindChar(PyObject* text, unsigned character, long start, long end, int direction);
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

bool is_opened_by_import() {
  PyObject* globals = PyEval_GetGlobals();
  return globals != nullptr &&
         PyDict_GetItemString(globals, "_call_with_frames_removed") != nullptr;
}

// torch.ops.load_library only opens the file, and expects its operators. An import makes the module
// later, once the loader's lock is free: a thread that waits for that lock holds up Python.
__attribute__((constructor)) void when_opened() {
  const int state = PyGILState_Ensure();
  if (!is_opened_by_import()) Py_DecRef(sealed_module(nullptr, nullptr));
  PyErr_Clear();
  PyGILState_Release(state);
}

// A PyModuleDef_Slot.
struct Slot {
  int kind;
  union {
    PyObject* (*function)(PyObject*, void*);
    long value;
  };
};

constexpr Slot creates_module{1, {sealed_module}};
constexpr Slot needs_no_gil{4, {.value = 1}};  // The caller makes an extension's calls take turns.
constexpr Slot slots[]{creates_module, {}};
constexpr Slot free_threaded_slots[]{creates_module, needs_no_gil, {}};

// What PyObject_HEAD_INIT gives, with the GIL and without.
struct Head {
  long references = 1;
  void* type = nullptr;
};

struct FreeThreadedHead {
  unsigned long owner = 0;
  unsigned short flags = 4;  // It is statically allocated.
  unsigned char mutex = 0;
  unsigned char collector_bits = 0;
  unsigned local_references = ~0U;  // It is immortal.
  long shared_references = 0;
  void* type = nullptr;
};

// A PyModuleDef.
template <class ObjectHead, const Slot* Slots>
struct Definition {
  ObjectHead head;
  void* rest_of_base[3]{};
  const char* name = MODULE;
  const char* doc = nullptr;
  long state_size = 0;
  void* methods = nullptr;
  const Slot* steps = Slots;
  void* collectors[3]{};
};

Definition<Head, slots> definition;
Definition<FreeThreadedHead, free_threaded_slots> free_threaded_definition;

bool is_free_threaded() {
  PyObject* flags = PySys_GetObject("abiflags");
  return flags != nullptr && PyUnicode_FindChar(flags, 't', 0, __LONG_MAX__, 1) >= 0;
}

}  // namespace

extern "C" PyObject* INITIALIZER() {
  return is_free_threaded() ? PyModuleDef_Init(&free_threaded_definition)
                            : PyModuleDef_Init(&definition);
}
