// All but what defines a module of Python.
#pragma once

#include <torch/library.h>
#include <torch/types.h>
