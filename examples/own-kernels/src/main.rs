//! Calls the sealed kernels through their generated wrappers, on the best device.

use cuseal::{Buffer, Stream};

mod swiglu {
    include!(concat!(env!("OUT_DIR"), "/swiglu.rs"));
}

fn main() -> cuseal::Result<()> {
    let stream = Stream::best()?;
    let gate = Buffer::from_slice(&stream, &[-1.0, 0.0, 2.0])?;
    let value = Buffer::from_slice(&stream, &[3.0; 3])?;
    let mut out = Buffer::zeroed(&stream, 3)?;

    // SAFETY: the buffers are on the stream that runs the kernel, so they are freed after it.
    unsafe { swiglu::forward(&stream, gate.view(), value.view(), out.view_mut()) }?;
    println!("SwiGLU from Rust on {}: {:.4?}", stream.device(), out.to_vec()?);
    Ok(())
}
