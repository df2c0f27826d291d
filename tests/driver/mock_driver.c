/* A libcuda.so.1 whose state comes from the environment. It describes GPUs, and runs nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { success = 0, invalid_value = 1 };
enum { multiprocessor_count = 16, capability_major = 75, capability_minor = 76 };

static int setting(const char* name) {
  const char* value = getenv(name);
  return value == NULL ? 0 : (int)strtol(value, NULL, 10);
}

static int capability(int device) { return setting(device == 0 ? "MOCK_GPU0" : "MOCK_GPU1"); }

__attribute__((constructor)) static void announce(void) {
  if (setting("MOCK_ANNOUNCE")) dprintf(1, "driver loaded\n");
}

int cuInit(unsigned flags) { return flags == 0 ? setting("MOCK_INIT") : invalid_value; }

int cuDriverGetVersion(int* version) {
  *version = setting("MOCK_VERSION");
  return setting("MOCK_VERSION_RESULT");
}

int cuDeviceGetCount(int* count) {
  *count = (capability(0) != 0) + (capability(1) != 0);
  return success;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return success;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  switch (attribute) {
    case multiprocessor_count:
      *value = 40;
      return success;
    case capability_major:
      *value = capability(device) / 10;
      return success;
    case capability_minor:
      *value = capability(device) % 10;
      return success;
    default:
      return invalid_value;
  }
}

int cuDeviceGetName(char* name, int length, int device) {
  snprintf(name, length, "Mock GPU %d", device);
  return success;
}

int cuDeviceGetPCIBusId(char* id, int length, int device) {
  snprintf(id, length, "0000:%02X:00.0", 0xa0 + device);
  return success;
}

int cuDeviceTotalMem_v2(size_t* bytes, int device) {
  *bytes = (size_t)(device + 1) << 33;
  return success;
}

int cuDeviceGetUuid_v2(char* uuid, int device) {
  memset(uuid, 0xa0 + device, 16);
  return success;
}
