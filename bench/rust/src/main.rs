//! What the safe crate adds to a small call of the C function.

use cuseal::array::{self, Operation, Scan, Segments};
use cuseal::{sys, Buffer, Result, Stream};
use std::ptr;
use std::time::Instant;

const CALLS: u32 = 500;
const ROUNDS: usize = 101;

fn microseconds(stream: &Stream, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    (0..CALLS).try_for_each(|_| call())?;
    stream.synchronize()?;
    Ok(started.elapsed().as_secs_f64() * 1e6 / f64::from(CALLS))
}

fn main() -> Result<()> {
    let stream = Stream::best()?;
    let input = Buffer::from_slice(&stream, &[1_i32; 16])?;
    let mut out = Buffer::<i32>::zeroed(&stream, 16)?;
    let (mut safe, mut bare) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        safe.push(microseconds(&stream, || {
            array::scan(
                &stream,
                &input,
                Segments::whole(),
                Operation::Sum,
                Scan::Inclusive,
                &mut out,
            )
        })?);
        let (from, to) = (input.view(), out.view_mut());
        let (from, mut to) = (from.as_raw(), to.as_raw());
        bare.push(microseconds(&stream, || {
            // SAFETY: both buffers are on this stream, and outlive the call.
            let status = unsafe {
                sys::cuseal_scan(
                    stream.as_raw(),
                    &from,
                    ptr::null(),
                    sys::CUSEAL_SUM,
                    false,
                    &mut to,
                )
            };
            assert_eq!(status, sys::CUSEAL_OK);
            Ok(())
        })?);
    }
    let [safe, bare] = [safe, bare].map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2]
    });
    println!("A small scan on {}: Rust {safe:.2} us, C {bare:.2} us", stream.device());
    Ok(())
}
