// Made by scripts/bindgen.sh from host.h, which has the documentation.
pub const CUSEAL_ABI_MAJOR: i32 = 1;
pub const CUSEAL_ABI_MINOR: i32 = 1;
pub const CUSEAL_OK: i32 = 0;
pub const CUSEAL_INVALID_ARGUMENT: i32 = 1;
pub const CUSEAL_UNSUPPORTED: i32 = 2;
pub const CUSEAL_NO_DEVICE: i32 = 3;
pub const CUSEAL_OUT_OF_MEMORY: i32 = 4;
pub const CUSEAL_IO_ERROR: i32 = 5;
pub const CUSEAL_CANCELLED: i32 = 6;
pub const CUSEAL_CUDA_ERROR: i32 = 7;
pub const CUSEAL_DEVICE_LOST: i32 = 8;
pub const CUSEAL_INTERNAL_ERROR: i32 = 9;
pub const CUSEAL_ALREADY_EXISTS: i32 = 10;
pub const CUSEAL_NOT_FOUND: i32 = 11;
pub const CUSEAL_WRONG_SIZE: i32 = 12;
pub const CUSEAL_CPU: i32 = 1;
pub const CUSEAL_CUDA: i32 = 2;
pub const CUSEAL_PINNED: i32 = 3;
pub const CUSEAL_MANAGED: i32 = 13;
pub const CUSEAL_INT: i32 = 0;
pub const CUSEAL_UINT: i32 = 1;
pub const CUSEAL_FLOAT: i32 = 2;
pub const CUSEAL_BFLOAT: i32 = 4;
pub const CUSEAL_COMPLEX: i32 = 5;
pub const CUSEAL_BOOL: i32 = 6;
pub const CUSEAL_FLOAT8_E4M3FN: i32 = 10;
pub const CUSEAL_FLOAT8_E5M2: i32 = 12;
pub const CUSEAL_MAX_RANK: i32 = 8;
pub const CUSEAL_VALUE_NONE: i32 = 0;
pub const CUSEAL_VALUE_BOOL: i32 = 1;
pub const CUSEAL_VALUE_INT: i32 = 2;
pub const CUSEAL_VALUE_UINT: i32 = 3;
pub const CUSEAL_VALUE_FLOAT: i32 = 4;
pub const CUSEAL_VALUE_STRING: i32 = 5;
pub const CUSEAL_VALUE_LIST: i32 = 6;
pub const CUSEAL_VALUE_TENSOR: i32 = 7;
pub const CUSEAL_VALUE_ARRAY: i32 = 8;
pub const CUSEAL_VALUE_OBJECT: i32 = 9;
pub const CUSEAL_ASK_HOLDS_ARRAYS: i32 = 1;
pub const CUSEAL_ASK_CURRENT_STREAM: i32 = 2;
pub const CUSEAL_ASK_TAKES_VIEWS: i32 = 3;
pub const CUSEAL_ASK_REQUIRES_GRAD: i32 = 4;
pub const CUSEAL_ASK_STORAGE_OFFSET: i32 = 5;
pub const CUSEAL_ASK_STORAGE_BYTES: i32 = 6;
pub const CUSEAL_ASK_RECORDS_GRADIENTS: i32 = 7;
pub const CUSEAL_ASK_DETERMINISM: i32 = 8;
pub const CUSEAL_ASK_DEFAULT_DTYPE: i32 = 9;
pub const CUSEAL_RELATION_BASE: i32 = 1;
pub const CUSEAL_RELATION_VIEW: i32 = 2;
pub const CUSEAL_RELATION_DETACHED: i32 = 3;
pub const CUSEAL_RELATION_ALONE: i32 = 4;
pub type cuseal_status = i32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_stream {
    pub device_type: i32,
    pub device_id: i32,
    pub handle: *mut ::std::os::raw::c_void,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_device {
    pub device_type: i32,
    pub device_id: i32,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_dtype {
    pub code: u8,
    pub bits: u8,
    pub lanes: u16,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_tensor {
    pub data: *mut ::std::os::raw::c_void,
    pub device: cuseal_device,
    pub ndim: i32,
    pub dtype: cuseal_dtype,
    pub shape: *mut i64,
    pub strides: *mut i64,
    pub byte_offset: u64,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_array {
    pub major: u32,
    pub minor: u32,
    pub owner: *mut ::std::os::raw::c_void,
    pub release: ::std::option::Option<unsafe extern "C" fn(array: *mut cuseal_array)>,
    pub flags: u64,
    pub tensor: cuseal_tensor,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_tensor_list {
    pub items: *const *const cuseal_tensor,
    pub count: i64,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_object {
    pub release: ::std::option::Option<unsafe extern "C" fn(object: *mut cuseal_object)>,
    pub device: cuseal_device,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_value {
    pub tag: i32,
    pub integer: i64,
    pub real: f64,
    pub pointer: *mut ::std::os::raw::c_void,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_context {
    pub size: u32,
    pub stream: cuseal_stream,
    pub allocate: ::std::option::Option<
        unsafe extern "C" fn(
            allocator: *mut ::std::os::raw::c_void,
            like: *const cuseal_tensor,
            array: *mut *mut cuseal_array,
        ) -> cuseal_status,
    >,
    pub allocator: *mut ::std::os::raw::c_void,
    pub host: *mut cuseal_host,
}
pub type cuseal_entry = ::std::option::Option<
    unsafe extern "C" fn(
        context: *const cuseal_context,
        arguments: *const cuseal_value,
        count: i32,
        result: *mut cuseal_value,
    ) -> cuseal_status,
>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_runtime {
    pub size: u32,
    pub find: ::std::option::Option<
        unsafe extern "C" fn(symbol: *const ::std::os::raw::c_char) -> cuseal_entry,
    >,
    pub release_result: ::std::option::Option<unsafe extern "C" fn(result: *mut cuseal_value)>,
    pub stream_wait_stream: ::std::option::Option<
        unsafe extern "C" fn(stream: cuseal_stream, other: cuseal_stream) -> cuseal_status,
    >,
    pub last_error: ::std::option::Option<unsafe extern "C" fn() -> *const ::std::os::raw::c_char>,
    pub last_error_cause:
        ::std::option::Option<unsafe extern "C" fn() -> *const ::std::os::raw::c_char>,
    pub buffer_allocate: ::std::option::Option<
        unsafe extern "C" fn(
            stream: cuseal_stream,
            bytes: u64,
            data: *mut *mut ::std::os::raw::c_void,
        ) -> cuseal_status,
    >,
    pub buffer_release: ::std::option::Option<
        unsafe extern "C" fn(
            stream: cuseal_stream,
            data: *mut ::std::os::raw::c_void,
        ) -> cuseal_status,
    >,
    pub buffer_retire: ::std::option::Option<
        unsafe extern "C" fn(
            stream: cuseal_stream,
            data: *mut ::std::os::raw::c_void,
            bytes: u64,
        ) -> cuseal_status,
    >,
    pub pinned_allocate: ::std::option::Option<
        unsafe extern "C" fn(
            stream: cuseal_stream,
            bytes: u64,
            data: *mut *mut ::std::os::raw::c_void,
        ) -> cuseal_status,
    >,
    pub pinned_retire: ::std::option::Option<
        unsafe extern "C" fn(
            stream: cuseal_stream,
            data: *mut ::std::os::raw::c_void,
            bytes: u64,
        ) -> cuseal_status,
    >,
    pub copy: ::std::option::Option<
        unsafe extern "C" fn(
            stream: cuseal_stream,
            source: *const cuseal_tensor,
            destination: *mut cuseal_tensor,
        ) -> cuseal_status,
    >,
    pub trim_memory: ::std::option::Option<unsafe extern "C" fn(device_id: i32) -> cuseal_status>,
    pub stream_best: ::std::option::Option<unsafe extern "C" fn() -> cuseal_stream>,
    pub stream_create_cpu: ::std::option::Option<
        unsafe extern "C" fn(threads: i32, stream: *mut cuseal_stream) -> cuseal_status,
    >,
    pub stream_create_cuda: ::std::option::Option<
        unsafe extern "C" fn(device_id: i32, stream: *mut cuseal_stream) -> cuseal_status,
    >,
    pub stream_from_handle: ::std::option::Option<
        unsafe extern "C" fn(
            handle: *mut ::std::os::raw::c_void,
            stream: *mut cuseal_stream,
        ) -> cuseal_status,
    >,
    pub stream_release:
        ::std::option::Option<unsafe extern "C" fn(stream: cuseal_stream) -> cuseal_status>,
    pub stream_synchronize:
        ::std::option::Option<unsafe extern "C" fn(stream: cuseal_stream) -> cuseal_status>,
    pub stream_synchronize_all:
        ::std::option::Option<unsafe extern "C" fn(stream: cuseal_stream) -> cuseal_status>,
    pub stream_is_capturing: ::std::option::Option<
        unsafe extern "C" fn(stream: cuseal_stream, capturing: *mut i32) -> cuseal_status,
    >,
    pub stream_cancel:
        ::std::option::Option<unsafe extern "C" fn(stream: cuseal_stream) -> cuseal_status>,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_host {
    pub size: u32,
    pub ask: ::std::option::Option<
        unsafe extern "C" fn(host: *mut cuseal_host, question: i32, subject: i64) -> i64,
    >,
    pub keep: ::std::option::Option<
        unsafe extern "C" fn(host: *mut cuseal_host, argument: i64) -> *mut cuseal_array,
    >,
    pub rearrange: ::std::option::Option<
        unsafe extern "C" fn(
            host: *mut cuseal_host,
            argument: i64,
            tensor: *mut cuseal_tensor,
        ) -> cuseal_status,
    >,
    pub locate: ::std::option::Option<
        unsafe extern "C" fn(
            host: *mut cuseal_host,
            array: *const cuseal_array,
            tensor: *const cuseal_tensor,
            bytes: i64,
        ) -> *mut ::std::os::raw::c_void,
    >,
    pub mark_written:
        ::std::option::Option<unsafe extern "C" fn(host: *mut cuseal_host, argument: i64)>,
    pub report: ::std::option::Option<
        unsafe extern "C" fn(
            host: *mut cuseal_host,
            kind: *const ::std::os::raw::c_char,
            message: *const ::std::os::raw::c_char,
        ),
    >,
    pub allow_threads: ::std::option::Option<
        unsafe extern "C" fn(host: *mut cuseal_host, are_allowed: i32) -> i32,
    >,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_strided_array {
    pub array: cuseal_array,
    pub base: *mut cuseal_array,
    pub bytes: u64,
    pub identity: *const ::std::os::raw::c_void,
    pub relation: i32,
    pub requires_grad: i32,
}
