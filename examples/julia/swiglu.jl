# Usage: julia swiglu.jl path/to/libswiglu.so
using Libdl, Printf

const CPU = 1

struct Stream
    device_type::Int32
    device_id::Int32
    handle::Ptr{Cvoid}
end

struct Dtype
    code::UInt8
    bits::UInt8
    lanes::UInt16
end
const FLOAT32 = Dtype(2, 32, 1)

struct Tensor
    data::Ptr{Cvoid}
    device_type::Int32
    device_id::Int32
    ndim::Int32
    dtype::Dtype
    shape::Ptr{Int64}
    strides::Ptr{Int64}
    byte_offset::UInt64
end

# The start of cuseal_runtime. Each member has eight bytes, `size` with its padding.
const MEMBERS = (:size, :find, :release_result, :stream_wait_stream, :last_error, :last_error_cause,
    :buffer_allocate, :buffer_release, :buffer_retire, :pinned_allocate, :pinned_retire,
    :copy, :trim_memory, :stream_best)
const Runtime = NamedTuple{MEMBERS,NTuple{length(MEMBERS),Ptr{Cvoid}}}

function check(runtime, status)
    status == 0 || error(unsafe_string(@ccall $(runtime.last_error)()::Cstring))
end

function copy_tensor(runtime, stream, from, to)
    status = @ccall $(runtime.copy)(stream::Stream, from::Ref{Tensor}, to::Ref{Tensor})::Int32
    check(runtime, status)
end

"Calls `use` with a tensor that borrows `values`, which the collector keeps meanwhile."
function on_host(use, values::Vector{Float32})
    shape = Int64[length(values)]
    GC.@preserve values shape begin
        use(Tensor(pointer(values), CPU, 0, 1, FLOAT32, pointer(shape), C_NULL, 0))
    end
end

"Calls `use` with a copy of `values` on the stream's device, and then releases that."
function on_device(use, runtime, stream, values)
    data = Ref(C_NULL)
    check(runtime, @ccall $(runtime.buffer_allocate)(
        stream::Stream, sizeof(values)::UInt64, data::Ref{Ptr{Cvoid}})::Int32)
    try
        on_host(values) do host
            (; device_type, device_id) = stream
            tensor = Tensor(data[], device_type, device_id, 1, FLOAT32, host.shape, C_NULL, 0)
            copy_tensor(runtime, stream, host, tensor)
            use(tensor)
        end
    finally
        @ccall $(runtime.buffer_release)(stream::Stream, data[]::Ptr{Cvoid})::Int32
    end
end

function main(path)
    library = dlopen(path)
    runtime = unsafe_load(@ccall $(dlsym(library, :swiglu_kit__runtime))()::Ptr{Runtime})
    forward = dlsym(library, :swiglu_forward)
    stream = @ccall $(runtime.stream_best)()::Stream

    out = zeros(Float32, 3)
    on_device(runtime, stream, Float32[-1, 0, 2]) do gate
        on_device(runtime, stream, Float32[3, 3, 3]) do value
            # The result overwrites `value`. A copy to ordinary host memory waits for it.
            check(runtime, @ccall $forward(
                stream::Stream, gate::Ref{Tensor}, value::Ref{Tensor}, value::Ref{Tensor})::Int32)
            on_host(host -> copy_tensor(runtime, stream, value, host), out)
        end
    end

    device = stream.device_type == CPU ? "cpu" : "cuda:$(stream.device_id)"
    @printf("SwiGLU from Julia on %s: [%.4f, %.4f, %.4f]\n", device, out...)
end

try
    length(ARGS) == 1 || error("Usage: julia swiglu.jl path/to/libswiglu.so")
    main(ARGS[1])
catch failure
    println(stderr, sprint(showerror, failure))
    exit(1)
end
