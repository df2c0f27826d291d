// Usage: go run main.go path/to/libswiglu.so
package main

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct { int32_t device_type, device_id; void* handle; } Stream;
typedef struct { uint8_t code, bits; uint16_t lanes; } Dtype;
typedef struct {
  void* data;
  int32_t device_type, device_id, ndim;
  Dtype dtype;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} Tensor;

// The start of cuseal_runtime. A member that is not called here only keeps its place.
typedef struct {
  uint32_t size;
  void *find, *release_result, *stream_wait_stream;
  const char* (*last_error)(void);
  void* last_error_cause;
  int32_t (*buffer_allocate)(Stream, uint64_t, void**);
  int32_t (*buffer_release)(Stream, void*);
  void *buffer_retire, *pinned_allocate, *pinned_retire;
  int32_t (*copy)(Stream, const Tensor*, Tensor*);
  void* trim_memory;
  Stream (*stream_best)(void);
} Runtime;

static const Runtime* table;
static int32_t (*swiglu_forward)(Stream, const Tensor*, const Tensor*, Tensor*);

// Returns NULL, or why it failed.
static const char* load(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (!library) return dlerror();
  const Runtime* (*get_table)(void) = dlsym(library, "swiglu_kit__runtime");
  if (!get_table) return dlerror();
  table = get_table();
  swiglu_forward = dlsym(library, "swiglu_forward");
  return swiglu_forward ? NULL : dlerror();
}

// Go cannot call a C function pointer. Tensors come by value, because they may point to Go's
// memory, and cgo refuses a Go pointer to such a pointer.
static const char* last_error(void) { return table->last_error(); }
static Stream stream_best(void) { return table->stream_best(); }
static int32_t allocate(Stream s, uint64_t bytes, void** data) {
  return table->buffer_allocate(s, bytes, data);
}
static int32_t release(Stream s, void* data) { return table->buffer_release(s, data); }
static int32_t copy(Stream s, Tensor from, Tensor to) { return table->copy(s, &from, &to); }
static int32_t forward(Stream s, Tensor gate, Tensor value, Tensor out) {
  return swiglu_forward(s, &gate, &value, &out);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"unsafe"
)

const cpu = 1

var dtypeFloat32 = C.Dtype{code: 2, bits: 32, lanes: 1}

func check(status C.int32_t) error {
	if status != 0 {
		return errors.New(C.GoString(C.last_error()))
	}
	return nil
}

func onHost(values []float32) C.Tensor {
	length := C.int64_t(len(values))
	data := unsafe.Pointer(&values[0])
	return C.Tensor{data: data, device_type: cpu, ndim: 1, dtype: dtypeFloat32, shape: &length}
}

// upload copies values to new memory on the stream's device, which the caller releases.
func upload(stream C.Stream, values []float32) (C.Tensor, error) {
	var data unsafe.Pointer
	if err := check(C.allocate(stream, C.uint64_t(4*len(values)), &data)); err != nil {
		return C.Tensor{}, err
	}
	tensor := onHost(values)
	tensor.data, tensor.device_type, tensor.device_id = data, stream.device_type, stream.device_id
	if err := check(C.copy(stream, onHost(values), tensor)); err != nil {
		C.release(stream, data)
		return C.Tensor{}, err
	}
	return tensor, nil
}

func run(path string) error {
	// An error's message stays with the OS thread that made the call, so this goroutine must too.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	if message := C.load(cPath); message != nil {
		return errors.New(C.GoString(message))
	}
	stream := C.stream_best()

	gate, err := upload(stream, []float32{-1, 0, 2})
	if err != nil {
		return err
	}
	defer C.release(stream, gate.data)
	value, err := upload(stream, []float32{3, 3, 3})
	if err != nil {
		return err
	}
	defer C.release(stream, value.data)

	// The result overwrites value. A copy to ordinary host memory waits for it.
	if err := check(C.forward(stream, gate, value, value)); err != nil {
		return err
	}
	out := make([]float32, 3)
	if err := check(C.copy(stream, value, onHost(out))); err != nil {
		return err
	}

	device := "cpu"
	if stream.device_type != cpu {
		device = fmt.Sprintf("cuda:%d", stream.device_id)
	}
	fmt.Printf("SwiGLU from Go on %s: [%.4f, %.4f, %.4f]\n", device, out[0], out[1], out[2])
	return nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("Usage: go run main.go path/to/libswiglu.so")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
