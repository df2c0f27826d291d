//! How fast the best device generates nonces, with no disk in the way.

use cuseal::{plot, Buffer, Device, DeviceInfo, Stream};
use std::process::ExitCode;
use std::time::Instant;

// How Scavenger's published plot 10282355196851764065_0_8 begins.
const ACCOUNT: u64 = 10282355196851764065;
const PUBLISHED: [u8; 16] = 0xb09b774f800e9f65c501df2a6e64554b_u128.to_be_bytes();

pub fn measure() -> cuseal::Result<ExitCode> {
    if let Err(reason) = cuseal::require_gpu() {
        println!("No GPU, so this runs on the CPU. {reason}");
    }
    let stream = Stream::best()?;
    let (name, count) = match stream.device() {
        Device::Cpu => ("CPU".to_owned(), 32 * cuseal::cpu_info()?.threads),
        Device::Cuda(id) => {
            let gpu = DeviceInfo::of(id)?;
            let fitting = gpu.free_memory()? / 2 / plot::NONCE_BYTES;
            (gpu.name, fitting.min(512 * gpu.multiprocessors))
        }
    };
    let mut nonces = Buffer::zeroed(&stream, count * plot::NONCE_BYTES)?;

    let started = Instant::now();
    plot::nonces(&stream, ACCOUNT, 0, &mut nonces)?;
    stream.synchronize()?;
    let rate = count as f64 / started.elapsed().as_secs_f64();

    let mut first = [0; PUBLISHED.len()];
    nonces.read(0, &mut first)?;
    let verdict = if first == PUBLISHED { "equals" } else { "DIFFERS FROM" };
    println!("Rust on {name}: {count} nonces at {rate:.0} nonces/s; {verdict} the published plot");
    Ok(ExitCode::from(u8::from(first != PUBLISHED)))
}
