//! Generates Signum plot data with no crate at all: a few declarations and libcuseal.so.

use std::ffi::{c_char, c_void, CStr};
use std::process::{exit, ExitCode};
use std::ptr::{null, null_mut};
use std::time::Instant;

// How Scavenger's published plot 10282355196851764065_0_8 begins.
const ACCOUNT: u64 = 10282355196851764065;
const PUBLISHED: [u8; 16] = 0xb09b774f800e9f65c501df2a6e64554b_u128.to_be_bytes();
const CPU: [i32; 2] = [1, 0];
const MULTIPROCESSOR_COUNT: i32 = 16;

#[repr(C)]
#[derive(Clone, Copy)]
struct Stream {
    device: [i32; 2],
    handle: *mut c_void,
}

#[repr(C)]
struct Tensor {
    data: *mut u8,
    device: [i32; 2],
    ndim: i32,
    dtype: [u8; 4],
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

extern "C" {
    fn cuseal_last_error() -> *const c_char;
    fn cuseal_stream_best() -> Stream;
    fn cuseal_stream_synchronize(stream: Stream) -> i32;
    fn cuseal_device_attribute(device_id: i32, attribute: i32, value: &mut i32) -> i32;
    fn cuseal_device_free_memory(device_id: i32, bytes: &mut u64) -> i32;
    fn cuseal_buffer_allocate(stream: Stream, bytes: u64, data: &mut *mut u8) -> i32;
    fn cuseal_buffer_release(stream: Stream, data: *mut u8) -> i32;
    fn cuseal_copy(stream: Stream, source: &Tensor, destination: &mut Tensor) -> i32;
    fn cuseal_plot_nonces(stream: Stream, account: u64, start: u64, out: &mut Tensor) -> i32;
}

fn bytes(data: *mut u8, device: [i32; 2], shape: &[i64]) -> Tensor {
    let (ndim, shape, uint8) = (shape.len() as i32, shape.as_ptr(), [1, 8, 1, 0]);
    Tensor { data, device, ndim, dtype: uint8, shape, strides: null(), byte_offset: 0 }
}

unsafe fn check(status: i32) {
    if status != 0 {
        eprintln!("{}", CStr::from_ptr(cuseal_last_error()).to_string_lossy());
        exit(1);
    }
}

unsafe fn run() -> bool {
    let stream = cuseal_stream_best();
    let (name, count) = if stream.device == CPU {
        ("CPU (no usable GPU)".to_owned(), 64)
    } else {
        let (id, mut multiprocessors, mut free) = (stream.device[1], 0, 0);
        check(cuseal_device_attribute(id, MULTIPROCESSOR_COUNT, &mut multiprocessors));
        check(cuseal_device_free_memory(id, &mut free));
        (format!("cuda:{id}"), ((free / 2) >> 18).min(512 * multiprocessors as u64))
    };
    let mut plot = null_mut();
    check(cuseal_buffer_allocate(stream, count << 18, &mut plot));

    let started = Instant::now();
    let shape = [4096, count as i64, 64];
    check(cuseal_plot_nonces(stream, ACCOUNT, 0, &mut bytes(plot, stream.device, &shape)));
    check(cuseal_stream_synchronize(stream));
    let rate = count as f64 / started.elapsed().as_secs_f64();

    let mut first = [0; 16];
    let mut on_host = bytes(first.as_mut_ptr(), CPU, &[16]);
    check(cuseal_copy(stream, &bytes(plot, stream.device, &[16]), &mut on_host));
    check(cuseal_buffer_release(stream, plot));
    let verdict = if first == PUBLISHED { "equals" } else { "DIFFERS FROM" };
    println!(
        "Bare Rust on {name}: {count} nonces at {rate:.0} nonces/s; {verdict} the published plot"
    );
    first == PUBLISHED
}

fn main() -> ExitCode {
    // SAFETY: the declarations follow <cuseal/cuseal.h>, and each tensor describes its memory.
    ExitCode::from(u8::from(!unsafe { run() }))
}
