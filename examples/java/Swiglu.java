// Usage: java --enable-native-access=ALL-UNNAMED Swiglu.java path/to/libswiglu.so

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

public class Swiglu {
  static final int CPU = 1;
  static final byte FLOAT = 2;

  static final StructLayout STREAM = MemoryLayout.structLayout(
      JAVA_INT.withName("device_type"), JAVA_INT.withName("device_id"), ADDRESS.withName("handle"));
  static final StructLayout TENSOR = MemoryLayout.structLayout(
      ADDRESS.withName("data"), JAVA_INT.withName("device_type"), JAVA_INT.withName("device_id"),
      JAVA_INT.withName("ndim"),
      JAVA_BYTE.withName("code"), JAVA_BYTE.withName("bits"), JAVA_SHORT.withName("lanes"),
      ADDRESS.withName("shape"), ADDRESS.withName("strides"), JAVA_LONG.withName("byte_offset"));
  // The start of cuseal_runtime. Each member has eight bytes, `size` with its padding.
  static final List<String> RUNTIME = List.of(
      "size", "find", "release_result", "stream_wait_stream", "last_error", "last_error_cause",
      "buffer_allocate", "buffer_release", "buffer_retire", "pinned_allocate", "pinned_retire",
      "copy", "trim_memory", "stream_best");

  final MethodHandle lastError, allocate, release, copy, forward;
  final MemorySegment stream;
  final int deviceType, deviceId;

  Swiglu(Path path) throws Throwable {
    var library = SymbolLookup.libraryLookup(path, Arena.global());
    var getTable = function(symbol(library, "swiglu_kit__runtime"), ADDRESS);
    var table = ((MemorySegment) getTable.invoke()).reinterpret(8L * RUNTIME.size());
    lastError = function(member(table, "last_error"), ADDRESS);
    allocate = function(member(table, "buffer_allocate"), JAVA_INT, STREAM, JAVA_LONG, ADDRESS);
    release = function(member(table, "buffer_release"), JAVA_INT, STREAM, ADDRESS);
    copy = function(member(table, "copy"), JAVA_INT, STREAM, ADDRESS, ADDRESS);
    forward =
        function(symbol(library, "swiglu_forward"), JAVA_INT, STREAM, ADDRESS, ADDRESS, ADDRESS);

    // A function that returns a struct first takes an allocator for it.
    stream = (MemorySegment) function(member(table, "stream_best"), STREAM).invoke(Arena.ofAuto());
    deviceType = stream.get(JAVA_INT, offset(STREAM, "device_type"));
    deviceId = stream.get(JAVA_INT, offset(STREAM, "device_id"));
  }

  static MemorySegment symbol(SymbolLookup library, String name) {
    return library.find(name).orElseThrow(() -> new RuntimeException("undefined symbol: " + name));
  }

  static MemorySegment member(MemorySegment table, String name) {
    return table.getAtIndex(ADDRESS, RUNTIME.indexOf(name));
  }

  static MethodHandle function(MemorySegment address, MemoryLayout result, MemoryLayout... takes) {
    return Linker.nativeLinker().downcallHandle(address, FunctionDescriptor.of(result, takes));
  }

  static long offset(StructLayout struct, String field) {
    return struct.byteOffset(groupElement(field));
  }

  void check(int status) throws Throwable {
    if (status == 0) return;
    var message = (MemorySegment) lastError.invoke();
    throw new RuntimeException(message.reinterpret(Long.MAX_VALUE).getString(0));
  }

  static MemorySegment vector(Arena arena, MemorySegment data, int type, int id, long length) {
    var tensor = arena.allocate(TENSOR);
    tensor.set(ADDRESS, offset(TENSOR, "data"), data);
    tensor.set(JAVA_INT, offset(TENSOR, "device_type"), type);
    tensor.set(JAVA_INT, offset(TENSOR, "device_id"), id);
    tensor.set(JAVA_INT, offset(TENSOR, "ndim"), 1);
    tensor.set(JAVA_BYTE, offset(TENSOR, "code"), FLOAT);
    tensor.set(JAVA_BYTE, offset(TENSOR, "bits"), (byte) Float.SIZE);
    tensor.set(JAVA_SHORT, offset(TENSOR, "lanes"), (short) 1);
    tensor.set(ADDRESS, offset(TENSOR, "shape"), arena.allocateFrom(JAVA_LONG, length));
    return tensor;
  }

  /** A tensor on the stream's device, whose memory is released when {@code arena} closes. */
  MemorySegment upload(Arena arena, float... values) throws Throwable {
    var host = arena.allocateFrom(JAVA_FLOAT, values);
    var address = arena.allocate(ADDRESS);
    check((int) allocate.invoke(stream, host.byteSize(), address));
    var data = address.get(ADDRESS, 0).reinterpret(arena, this::release);
    var tensor = vector(arena, data, deviceType, deviceId, values.length);
    check((int) copy.invoke(stream, vector(arena, host, CPU, 0, values.length), tensor));
    return tensor;
  }

  void release(MemorySegment data) {
    try {
      check((int) release.invoke(stream, data));
    } catch (Throwable error) {
      throw new RuntimeException(error.getMessage(), error);
    }
  }

  void run() throws Throwable {
    try (var arena = Arena.ofConfined()) {
      var gate = upload(arena, -1, 0, 2);
      var value = upload(arena, 3, 3, 3);

      // The result overwrites `value`. A copy to ordinary host memory waits for it.
      check((int) forward.invoke(stream, gate, value, value));
      var host = arena.allocate(JAVA_FLOAT, 3);
      check((int) copy.invoke(stream, value, vector(arena, host, CPU, 0, 3)));

      var out = host.toArray(JAVA_FLOAT);
      System.out.printf(Locale.ROOT, "SwiGLU from Java on %s: [%.4f, %.4f, %.4f]%n",
          deviceType == CPU ? "cpu" : "cuda:" + deviceId, out[0], out[1], out[2]);
    }
  }

  public static void main(String[] arguments) throws Throwable {
    try {
      if (arguments.length != 1) throw new RuntimeException("Give the path of libswiglu.so.");
      new Swiglu(Path.of(arguments[0])).run();
    } catch (RuntimeException error) {
      System.err.println(error.getMessage());
      System.exit(1);
    }
  }
}
