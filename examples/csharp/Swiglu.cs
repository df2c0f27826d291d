// Usage: dotnet run Swiglu.cs path/to/libswiglu.so
#:property AllowUnsafeBlocks=true
#:property InvariantGlobalization=true
// Ahead-of-time compilation, the default for a single file, would download a package.
#:property PublishAot=false

using System.Runtime.InteropServices;

try
{
    if (args.Length != 1) throw new ArgumentException("Give the path of libswiglu.so.");
    var swiglu = new Swiglu(args[0]);
    var result = swiglu.Forward([-1, 0, 2], [3, 3, 3]).Select(x => $"{x:F4}");
    Console.WriteLine($"SwiGLU from C# on {swiglu.Device}: [{string.Join(", ", result)}]");
    return 0;
}
catch (Exception error)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

unsafe class Swiglu
{
    const int Cpu = 1;
    static readonly Dtype Float32 = new(Code: 2, Bits: 32, Lanes: 1);

    readonly Runtime* runtime;
    readonly delegate* unmanaged<Stream, Tensor*, Tensor*, Tensor*, int> forward;
    readonly Stream stream;

    public Swiglu(string path)
    {
        var library = NativeLibrary.Load(path);
        runtime = ((delegate* unmanaged<Runtime*>)
            NativeLibrary.GetExport(library, "swiglu_kit__runtime"))();
        forward = (delegate* unmanaged<Stream, Tensor*, Tensor*, Tensor*, int>)
            NativeLibrary.GetExport(library, "swiglu_forward");
        stream = runtime->StreamBest();
    }

    public string Device => stream.DeviceType == Cpu ? "cpu" : $"cuda:{stream.DeviceId}";

    public float[] Forward(float[] gates, float[] values)
    {
        long gateCount = gates.Length, valueCount = values.Length;
        Tensor gate = default, value = default;
        try
        {
            Upload(gates, &gateCount, &gate);
            Upload(values, &valueCount, &value);

            // The result overwrites `value`. A copy to ordinary host memory waits for it.
            Check(forward(stream, &gate, &value, &value));
            var result = new float[valueCount];
            fixed (float* data = result)
            {
                var host = OnHost(data, &valueCount);
                Check(runtime->Copy(stream, &value, &host));
            }
            return result;
        }
        finally
        {
            runtime->BufferRelease(stream, gate.Data); // It accepts null.
            runtime->BufferRelease(stream, value.Data);
        }
    }

    static Tensor OnHost(float* data, long* shape) =>
        new() { Data = data, DeviceType = Cpu, Ndim = 1, Dtype = Float32, Shape = shape };

    void Upload(float[] values, long* shape, Tensor* tensor)
    {
        fixed (float* data = values)
        {
            var host = OnHost(data, shape);
            var (type, id, _) = stream;
            *tensor = host with { Data = null, DeviceType = type, DeviceId = id };
            var bytes = (ulong)values.Length * sizeof(float);
            Check(runtime->BufferAllocate(stream, bytes, &tensor->Data));
            Check(runtime->Copy(stream, &host, tensor));
        }
    }

    void Check(int status)
    {
        if (status == 0) return;
        throw new ExternalException(Marshal.PtrToStringUTF8(runtime->LastError()), status);
    }
}

record struct Stream(int DeviceType, int DeviceId, nint Handle);

record struct Dtype(byte Code, byte Bits, ushort Lanes);

[StructLayout(LayoutKind.Sequential)]
unsafe struct Tensor
{
    public void* Data;
    public int DeviceType, DeviceId, Ndim;
    public Dtype Dtype;
    public long* Shape, Strides;
    public ulong ByteOffset;
}

// The start of cuseal_runtime. A member that is not called here only keeps its place.
[StructLayout(LayoutKind.Sequential)]
unsafe struct Runtime
{
    public uint Size;
    public nint Find, ReleaseResult, StreamFollow;
    public delegate* unmanaged<nint> LastError;
    public nint LastErrorCause;
    public delegate* unmanaged<Stream, ulong, void**, int> BufferAllocate;
    public delegate* unmanaged<Stream, void*, int> BufferRelease;
    public nint BufferRetire, PinnedAllocate, PinnedRetire;
    public delegate* unmanaged<Stream, Tensor*, Tensor*, int> Copy;
    public nint TrimMemory;
    public delegate* unmanaged<Stream> StreamBest;
}
