"""Generates Signum plot data with ctypes alone. Usage: with_ctypes.py path/to/libcuseal.so"""

import ctypes
import sys
import time
from ctypes import byref, c_int32, c_int64, c_uint8, c_uint64, c_void_p

# How Scavenger's published plot 10282355196851764065_0_8 begins.
ACCOUNT = 10282355196851764065
PUBLISHED = bytes.fromhex("b09b774f800e9f65c501df2a6e64554b")
CPU = 1
MULTIPROCESSOR_COUNT = 16
NONCE_BYTES = 4096 * 64


class Stream(ctypes.Structure):
    _fields_ = (("device_type", c_int32), ("device_id", c_int32), ("handle", c_void_p))


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("dtype", c_uint8 * 4),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", c_void_p),
        ("byte_offset", c_uint64),
    )


def uint8(data: c_void_p, device: tuple[int, int], *shape: int) -> Tensor:
    return Tensor(data, device, len(shape), (1, 8, 1, 0), (c_int64 * len(shape))(*shape))


def main(path: str) -> int:
    library = ctypes.CDLL(path)
    library.cuseal_last_error.restype = ctypes.c_char_p
    library.cuseal_stream_best.restype = Stream

    def check(status: int) -> None:
        if status != 0:
            sys.exit(library.cuseal_last_error().decode())

    stream = library.cuseal_stream_best()
    device = (stream.device_type, stream.device_id)
    name, count = "CPU (no usable GPU)", 64
    if stream.device_type != CPU:
        gpu, multiprocessors, free = stream.device_id, c_int32(), c_uint64()
        check(library.cuseal_device_attribute(gpu, MULTIPROCESSOR_COUNT, byref(multiprocessors)))
        check(library.cuseal_device_free_memory(gpu, byref(free)))
        name = f"cuda:{gpu}"
        count = min(free.value // 2 // NONCE_BYTES, 512 * multiprocessors.value)
    data = c_void_p()
    check(library.cuseal_buffer_allocate(stream, c_uint64(count * NONCE_BYTES), byref(data)))

    started = time.perf_counter()
    plot = uint8(data, device, 4096, count, 64)
    check(library.cuseal_plot_nonces(stream, c_uint64(ACCOUNT), c_uint64(0), byref(plot)))
    check(library.cuseal_stream_synchronize(stream))
    rate = count / (time.perf_counter() - started)

    first = ctypes.create_string_buffer(len(PUBLISHED))
    on_host = uint8(ctypes.cast(first, c_void_p), (CPU, 0), len(first))
    check(library.cuseal_copy(stream, byref(uint8(data, device, len(first))), byref(on_host)))
    check(library.cuseal_buffer_release(stream, data))
    verdict = "equals" if first.raw == PUBLISHED else "DIFFERS FROM"
    print(f"ctypes on {name}: {count} nonces at {rate:.0f} nonces/s; {verdict} the published plot")
    return 0 if first.raw == PUBLISHED else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
