// Only the empty module that an extension of operators defines, so that it can be imported. A
// sealed library does not link Python, and nothing calls that function.
#pragma once

#include <cstddef>

struct PyObject;

struct PyModuleDef {
  int m_base;
  const char* m_name;
  const char* m_doc;
  long m_size;
  std::nullptr_t m_methods = nullptr;
  std::nullptr_t m_slots = nullptr;
  std::nullptr_t m_traverse = nullptr;
  std::nullptr_t m_clear = nullptr;
  std::nullptr_t m_free = nullptr;
};

#define PyModuleDef_HEAD_INIT 0
#define PyMODINIT_FUNC extern "C" PyObject*

inline PyObject* PyModule_Create(PyModuleDef* /*definition*/) { return nullptr; }
inline PyObject* PyModuleDef_Init(PyModuleDef* /*definition*/) { return nullptr; }
