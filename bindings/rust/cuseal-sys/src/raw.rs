// Made by scripts/bindgen.sh from cuseal.h, which has the documentation.
use cuseal_abi::raw::*;

pub const CUSEAL_SUM: i32 = 0;
pub const CUSEAL_MIN: i32 = 1;
pub const CUSEAL_MAX: i32 = 2;
pub const CUSEAL_ARGMIN: i32 = 3;
pub const CUSEAL_ARGMAX: i32 = 4;
pub const CUSEAL_FFT_MAX_RANK: i32 = 3;
pub const CUSEAL_FFT_MAX_LENGTH: i32 = 268435456;
pub const CUSEAL_INTERLEAVE_MAX_VIEWS: i32 = 256;
pub const CUSEAL_INTERLEAVE_MAX_SIDE: i32 = 16384;
pub const CUSEAL_INTERLEAVE_MAX_CELLS: i32 = 16;
pub const CUSEAL_INTERLEAVE_REVERSE: i32 = 1;
pub const CUSEAL_INTERLEAVE_BGR: i32 = 2;
pub const CUSEAL_INTERLEAVE_PER_PIXEL: i32 = 4;
pub const CUSEAL_INTERLEAVE_ROWS: i32 = 0;
pub const CUSEAL_INTERLEAVE_COLUMNS: i32 = 1;
pub const CUSEAL_INTERLEAVE_CHECKERBOARD: i32 = 2;
pub const CUSEAL_INTERLEAVE_BILINEAR: i32 = 8;
pub const CUSEAL_INTERLEAVE_BLEND: i32 = 16;
pub const CUSEAL_SHABAL256_BYTES: i32 = 32;
pub const CUSEAL_PLOT_SCOOPS: i32 = 4096;
pub const CUSEAL_PLOT_SCOOP_BYTES: i32 = 64;
pub const CUSEAL_PLOT_GROUP_NONCES: i32 = 8192;
pub const CUSEAL_FFT_INVERSE: i32 = 1;
pub const CUSEAL_FFT_REAL: i32 = 2;
pub const CUSEAL_FFT_NORM_ORTHO: i32 = 4;
pub const CUSEAL_FFT_NORM_FORWARD: i32 = 8;
pub const CUSEAL_CONVOLVE_FULL: i32 = 0;
pub const CUSEAL_CONVOLVE_SAME: i32 = 1;
pub const CUSEAL_CONVOLVE_VALID: i32 = 2;
pub const CUSEAL_CONVOLVE_CIRCULAR: i32 = 3;
extern "C" {
    pub fn cuseal_sort(
        stream: cuseal_stream,
        input: *const cuseal_tensor,
        offsets: *const cuseal_tensor,
        descending: bool,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_sort_pairs(
        stream: cuseal_stream,
        keys: *const cuseal_tensor,
        values: *const cuseal_tensor,
        offsets: *const cuseal_tensor,
        descending: bool,
        sorted_keys: *mut cuseal_tensor,
        sorted_values: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_argsort(
        stream: cuseal_stream,
        input: *const cuseal_tensor,
        offsets: *const cuseal_tensor,
        descending: bool,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_topk(
        stream: cuseal_stream,
        input: *const cuseal_tensor,
        largest: bool,
        values: *mut cuseal_tensor,
        indices: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_scan(
        stream: cuseal_stream,
        input: *const cuseal_tensor,
        offsets: *const cuseal_tensor,
        operation: i32,
        exclusive: bool,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_reduce(
        stream: cuseal_stream,
        input: *const cuseal_tensor,
        operation: i32,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_compress(
        stream: cuseal_stream,
        input: *const cuseal_tensor,
        mask: *const cuseal_tensor,
        out: *mut cuseal_tensor,
        count: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_unique(
        stream: cuseal_stream,
        input: *const cuseal_tensor,
        values: *mut cuseal_tensor,
        counts: *mut cuseal_tensor,
        count: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_device_count() -> i32;
}
extern "C" {
    pub fn cuseal_require_gpu() -> cuseal_status;
}
extern "C" {
    pub fn cuseal_driver_version(version: *mut i32) -> cuseal_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_device_info {
    pub size: u32,
    pub usable: i32,
    pub compute_major: i32,
    pub compute_minor: i32,
    pub multiprocessors: i32,
    pub driver_version: i32,
    pub total_memory: u64,
    pub name: [::std::os::raw::c_char; 256usize],
    pub pci_id: [::std::os::raw::c_char; 16usize],
    pub uuid: [u8; 16usize],
}
extern "C" {
    pub fn cuseal_get_device_info(device_id: i32, info: *mut cuseal_device_info) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_device_attribute(
        device_id: i32,
        attribute: i32,
        value: *mut i32,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_device_free_memory(device_id: i32, bytes: *mut u64) -> cuseal_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_cpu_info {
    pub size: u32,
    pub threads: i32,
    pub vector_bits: i32,
}
extern "C" {
    pub fn cuseal_get_cpu_info(info: *mut cuseal_cpu_info) -> cuseal_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_fft_plan {
    _unused: [u8; 0],
}
extern "C" {
    pub fn cuseal_fft_plan_create(
        stream: cuseal_stream,
        signal: cuseal_dtype,
        rank: i32,
        lengths: *const i64,
        plan: *mut *mut cuseal_fft_plan,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_fft_plan_release(plan: *mut cuseal_fft_plan);
}
extern "C" {
    pub fn cuseal_fft_plan_retire(plan: *mut cuseal_fft_plan);
}
extern "C" {
    pub fn cuseal_fft_forward(
        stream: cuseal_stream,
        plan: *const cuseal_fft_plan,
        input: *const cuseal_tensor,
        axis: i32,
        scale: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_fft_inverse(
        stream: cuseal_stream,
        plan: *const cuseal_fft_plan,
        input: *const cuseal_tensor,
        axis: i32,
        scale: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_fft_convolve(
        stream: cuseal_stream,
        plan: *const cuseal_fft_plan,
        input: *const cuseal_tensor,
        filter: *const cuseal_tensor,
        first: i64,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_fft_next_fast_len(least: i64) -> i64;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_interleave_pattern {
    _unused: [u8; 0],
}
extern "C" {
    pub fn cuseal_interleave_pattern_lens(
        views: i32,
        pitch: f64,
        slant: f64,
        offset: f64,
        flags: i32,
        pattern: *mut *mut cuseal_interleave_pattern,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_interleave_pattern_seven_views(
        flags: i32,
        pattern: *mut *mut cuseal_interleave_pattern,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_interleave_pattern_stereo(
        layout: i32,
        flags: i32,
        pattern: *mut *mut cuseal_interleave_pattern,
    ) -> cuseal_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_interleave_cell {
    pub x: [f64; 3usize],
    pub y: [f64; 3usize],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_interleave_calibration {
    pub size: u32,
    pub width: i32,
    pub height: i32,
    pub is_forward: i32,
    pub pitch: f64,
    pub slope: f64,
    pub center: f64,
    pub dpi: f64,
    pub flip_x: i32,
    pub flip_subpixels: i32,
    pub cell_mode: i32,
    pub cell_count: i32,
    pub cells: *const cuseal_interleave_cell,
}
extern "C" {
    pub fn cuseal_interleave_pattern_looking_glass(
        views: i32,
        calibration: *const cuseal_interleave_calibration,
        pattern: *mut *mut cuseal_interleave_pattern,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_interleave_pattern_mask(
        stream: cuseal_stream,
        views: i32,
        table: *const cuseal_tensor,
        column_offset: i64,
        row_offset: i64,
        flags: i32,
        pattern: *mut *mut cuseal_interleave_pattern,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_interleave_pattern_release(pattern: *mut cuseal_interleave_pattern);
}
extern "C" {
    pub fn cuseal_interleave_pattern_retire(pattern: *mut cuseal_interleave_pattern);
}
extern "C" {
    pub fn cuseal_interleave_stacked(
        stream: cuseal_stream,
        pattern: *const cuseal_interleave_pattern,
        views: *const cuseal_tensor,
        flags: i32,
        aspect: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_interleave_list(
        stream: cuseal_stream,
        pattern: *const cuseal_interleave_pattern,
        views: cuseal_tensor_list,
        flags: i32,
        aspect: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_interleave_separate(
        stream: cuseal_stream,
        pattern: *const cuseal_interleave_pattern,
        views: *const cuseal_tensor,
        count: i32,
        flags: i32,
        aspect: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_interleave_quilt(
        stream: cuseal_stream,
        pattern: *const cuseal_interleave_pattern,
        quilt: *const cuseal_tensor,
        columns: i32,
        rows: i32,
        flags: i32,
        aspect: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_interleave_eye(
        stream: cuseal_stream,
        pattern: *const cuseal_interleave_pattern,
        panel: *const cuseal_tensor,
        view: i32,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_abi_version(major: *mut i32, minor: *mut i32);
}
extern "C" {
    pub fn cuseal_version() -> *const ::std::os::raw::c_char;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_build_info {
    pub size: u32,
    pub cuda_version: i32,
    pub architectures: *const ::std::os::raw::c_char,
    pub modules: *const ::std::os::raw::c_char,
    pub compiler: *const ::std::os::raw::c_char,
}
extern "C" {
    pub fn cuseal_get_build_info(info: *mut cuseal_build_info) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_last_error() -> *const ::std::os::raw::c_char;
}
extern "C" {
    pub fn cuseal_last_error_cause() -> *const ::std::os::raw::c_char;
}
extern "C" {
    pub fn cuseal_kit__runtime() -> *const cuseal_runtime;
}
extern "C" {
    pub fn cuseal_buffer_allocate(
        stream: cuseal_stream,
        bytes: u64,
        data: *mut *mut ::std::os::raw::c_void,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_buffer_release(
        stream: cuseal_stream,
        data: *mut ::std::os::raw::c_void,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_buffer_retire(
        stream: cuseal_stream,
        data: *mut ::std::os::raw::c_void,
        bytes: u64,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_trim_memory(device_id: i32) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_pinned_allocate(
        stream: cuseal_stream,
        bytes: u64,
        data: *mut *mut ::std::os::raw::c_void,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_pinned_release(
        stream: cuseal_stream,
        data: *mut ::std::os::raw::c_void,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_pinned_retire(
        stream: cuseal_stream,
        data: *mut ::std::os::raw::c_void,
        bytes: u64,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_pin(
        stream: cuseal_stream,
        data: *mut ::std::os::raw::c_void,
        bytes: u64,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_unpin(stream: cuseal_stream, data: *mut ::std::os::raw::c_void) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_zero(stream: cuseal_stream, out: *mut cuseal_tensor) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_copy(
        stream: cuseal_stream,
        source: *const cuseal_tensor,
        destination: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_shabal256(
        stream: cuseal_stream,
        messages: *const cuseal_tensor,
        digests: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_nonces(
        stream: cuseal_stream,
        account: u64,
        start: u64,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_scoop_number(
        gensig: *const u8,
        height: u64,
        scoop: *mut i32,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_hits(
        stream: cuseal_stream,
        gensig: *const cuseal_tensor,
        scoops: *const cuseal_tensor,
        hits: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_swap_halves(
        stream: cuseal_stream,
        plot: *const cuseal_tensor,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_transpose(
        stream: cuseal_stream,
        scoops: *const cuseal_tensor,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_compress(
        stream: cuseal_stream,
        plot: *const cuseal_tensor,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_recover(
        stream: cuseal_stream,
        account: u64,
        start: u64,
        compressed: *const cuseal_tensor,
        scoop: i32,
        out: *mut cuseal_tensor,
    ) -> cuseal_status;
}
pub type cuseal_plot_progress = ::std::option::Option<
    unsafe extern "C" fn(context: *mut ::std::os::raw::c_void, done: u64, total: u64) -> i32,
>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_plot_options {
    pub size: u32,
    pub stream_count: i32,
    pub streams: *const cuseal_stream,
    pub memory: u64,
    pub progress: cuseal_plot_progress,
    pub context: *mut ::std::os::raw::c_void,
}
extern "C" {
    pub fn cuseal_plot_write(
        folder: *const ::std::os::raw::c_char,
        account: u64,
        start: u64,
        count: u64,
        options: *const cuseal_plot_options,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_count_to_fill(
        folder: *const ::std::os::raw::c_char,
        account: u64,
        start: u64,
        count: *mut u64,
    ) -> cuseal_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_plot_info {
    pub size: u32,
    pub account: u64,
    pub start: u64,
    pub count: u64,
    pub done: u64,
}
extern "C" {
    pub fn cuseal_plot_inspect(
        path: *const ::std::os::raw::c_char,
        info: *mut cuseal_plot_info,
    ) -> cuseal_status;
}
pub type cuseal_plot_report = ::std::option::Option<
    unsafe extern "C" fn(context: *mut ::std::os::raw::c_void, nonce: u64, count: u64),
>;
extern "C" {
    pub fn cuseal_plot_verify(
        path: *const ::std::os::raw::c_char,
        sample: u64,
        seed: u64,
        options: *const cuseal_plot_options,
        report: cuseal_plot_report,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_plot_scan(
        stream: cuseal_stream,
        path: *const ::std::os::raw::c_char,
        gensig: *const u8,
        height: u64,
        nonce: *mut u64,
        hit: *mut u64,
    ) -> cuseal_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_int64_list {
    pub items: *const i64,
    pub count: i64,
}
#[repr(C)]
pub struct cuseal_result {
    pub status: cuseal_status,
    pub value: *mut cuseal_array,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_pair {
    pub first: *mut cuseal_array,
    pub second: *mut cuseal_array,
}
#[repr(C)]
pub struct cuseal_pair_result {
    pub status: cuseal_status,
    pub value: cuseal_pair,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_unique_arrays {
    pub values: *mut cuseal_array,
    pub indices: *mut cuseal_array,
    pub inverse: *mut cuseal_array,
    pub counts: *mut cuseal_array,
}
#[repr(C)]
pub struct cuseal_unique_result {
    pub status: cuseal_status,
    pub value: cuseal_unique_arrays,
}
extern "C" {
    pub fn cuseal_array_sort(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        offsets: *const cuseal_tensor,
        axis: *const i64,
        descending: bool,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_argsort(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        offsets: *const cuseal_tensor,
        axis: *const i64,
        descending: bool,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_sort_pairs(
        stream: cuseal_stream,
        keys: *const cuseal_tensor,
        values: *const cuseal_tensor,
        offsets: *const cuseal_tensor,
        axis: *const i64,
        descending: bool,
    ) -> cuseal_pair_result;
}
extern "C" {
    pub fn cuseal_array_topk(
        stream: cuseal_stream,
        x: *const cuseal_tensor,
        axis: *const i64,
        k: i64,
        largest: bool,
    ) -> cuseal_pair_result;
}
extern "C" {
    pub fn cuseal_array_scan(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        offsets: *const cuseal_tensor,
        axis: *const i64,
        operation: i32,
        exclusive: bool,
        dtype: *const ::std::os::raw::c_char,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_reduce(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        initial: *const cuseal_tensor,
        axis: *const cuseal_int64_list,
        operation: i32,
        keepdims: bool,
        dtype: *const ::std::os::raw::c_char,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_compress(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        condition: *const cuseal_tensor,
        axis: *const i64,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_unique(
        stream: cuseal_stream,
        ar: *const cuseal_tensor,
        return_index: bool,
        return_inverse: bool,
        return_counts: bool,
    ) -> cuseal_unique_result;
}
extern "C" {
    pub fn cuseal_array_fft(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        n: *const i64,
        axis: i64,
        flags: i32,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_fftn(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        s: *const cuseal_int64_list,
        axes: *const cuseal_int64_list,
        flags: i32,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_fft_planned(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        plan: *const cuseal_fft_plan,
        flags: i32,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_convolve(
        stream: cuseal_stream,
        in1: *const cuseal_tensor,
        in2: *const cuseal_tensor,
        mode: i32,
        axes: *const cuseal_int64_list,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_filter_spectrum(
        stream: cuseal_stream,
        taps: *const cuseal_tensor,
        length: i64,
        mode: i32,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_filter_apply(
        stream: cuseal_stream,
        a: *const cuseal_tensor,
        filter: *const cuseal_tensor,
        length: i64,
        taps: i64,
        mode: i32,
        real_taps: bool,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_fft_clear_plans();
}
extern "C" {
    pub fn cuseal_array_interleave_stacked(
        stream: cuseal_stream,
        views: *const cuseal_tensor,
        pattern: *const cuseal_interleave_pattern,
        width: i32,
        height: i32,
        flags: i32,
        aspect: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_interleave_list(
        stream: cuseal_stream,
        views: cuseal_tensor_list,
        pattern: *const cuseal_interleave_pattern,
        width: i32,
        height: i32,
        flags: i32,
        aspect: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_interleave_quilt(
        stream: cuseal_stream,
        quilt: *const cuseal_tensor,
        pattern: *const cuseal_interleave_pattern,
        columns: i32,
        rows: i32,
        width: i32,
        height: i32,
        flags: i32,
        aspect: f64,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_interleave_eye(
        stream: cuseal_stream,
        panel: *const cuseal_tensor,
        pattern: *const cuseal_interleave_pattern,
        view: i32,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_plot_hits(
        stream: cuseal_stream,
        scoops: *const cuseal_tensor,
        gensig: *const cuseal_tensor,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_plot_swap_halves(
        stream: cuseal_stream,
        plot: *const cuseal_tensor,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_plot_transpose(
        stream: cuseal_stream,
        scoops: *const cuseal_tensor,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_plot_compress(
        stream: cuseal_stream,
        plot: *const cuseal_tensor,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
extern "C" {
    pub fn cuseal_array_plot_recover(
        stream: cuseal_stream,
        compressed: *const cuseal_tensor,
        account: u64,
        start: u64,
        scoop: i32,
        out: *mut cuseal_tensor,
    ) -> cuseal_result;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_shared_memory {
    _unused: [u8; 0],
}
extern "C" {
    pub fn cuseal_shared_memory_create(
        stream: cuseal_stream,
        name: *const ::std::os::raw::c_char,
        bytes: u64,
        segment: *mut *mut cuseal_shared_memory,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_shared_memory_open(
        stream: cuseal_stream,
        name: *const ::std::os::raw::c_char,
        bytes: u64,
        segment: *mut *mut cuseal_shared_memory,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_shared_memory_data(
        segment: *const cuseal_shared_memory,
    ) -> *mut ::std::os::raw::c_void;
}
extern "C" {
    pub fn cuseal_shared_memory_size(segment: *const cuseal_shared_memory) -> u64;
}
extern "C" {
    pub fn cuseal_shared_memory_release(segment: *mut cuseal_shared_memory);
}
extern "C" {
    pub fn cuseal_shared_memory_unlink(name: *const ::std::os::raw::c_char) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_stream_best() -> cuseal_stream;
}
extern "C" {
    pub fn cuseal_stream_create_cpu(threads: i32, stream: *mut cuseal_stream) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_stream_create_cuda(device_id: i32, stream: *mut cuseal_stream) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_stream_from_handle(
        handle: *mut ::std::os::raw::c_void,
        stream: *mut cuseal_stream,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_stream_release(stream: cuseal_stream) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_stream_synchronize(stream: cuseal_stream) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_stream_synchronize_all(stream: cuseal_stream) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_stream_is_capturing(stream: cuseal_stream, capturing: *mut i32) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_stream_cancel(stream: cuseal_stream) -> cuseal_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cuseal_event {
    _unused: [u8; 0],
}
extern "C" {
    pub fn cuseal_event_record(
        stream: cuseal_stream,
        event: *mut *mut cuseal_event,
    ) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_event_release(event: *mut cuseal_event);
}
extern "C" {
    pub fn cuseal_stream_wait(stream: cuseal_stream, event: *const cuseal_event) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_event_synchronize(event: *const cuseal_event) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_event_query(event: *const cuseal_event, happened: *mut i32) -> cuseal_status;
}
extern "C" {
    pub fn cuseal_event_elapsed(
        start: *const cuseal_event,
        end: *const cuseal_event,
        seconds: *mut f64,
    ) -> cuseal_status;
}
