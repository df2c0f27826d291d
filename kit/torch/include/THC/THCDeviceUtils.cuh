#pragma once

#include <THC/THC.h>
#include <ATen/cuda/DeviceUtils.cuh>
