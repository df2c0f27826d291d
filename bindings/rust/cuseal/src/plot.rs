//! Signum's proof-of-capacity plots: the files that miners read, their parts, and Shabal-256.

mod files;
mod scoops;

pub use files::{inspect, scan, verify, write, Bid, Options, Plot, Sample};
pub use scoops::{
    compress, hits, recover, scoop_number, swap_halves, to_scoop_order, to_whole_nonces,
    GROUP_NONCES,
};

use crate::memory::ordered;
use crate::{call, sys, Error, Memory, Result, Stream};

/// The size of a Shabal-256 digest.
pub const DIGEST_BYTES: usize = sys::CUSEAL_SHABAL256_BYTES as usize;
/// How many scoops a nonce has.
pub const SCOOPS: usize = sys::CUSEAL_PLOT_SCOOPS as usize;
/// The size of a scoop.
pub const SCOOP_BYTES: usize = sys::CUSEAL_PLOT_SCOOP_BYTES as usize;
/// The size of a nonce.
pub const NONCE_BYTES: usize = SCOOPS * SCOOP_BYTES;

/// Hashes one message on the CPU.
pub fn shabal256(message: &[u8]) -> Result<[u8; DIGEST_BYTES]> {
    let mut digest = [0; DIGEST_BYTES];
    shabal256_batch(&Stream::cpu(1)?, message, &mut digest)?;
    Ok(digest)
}

/// Hashes as many messages as `digests` has room for. They are of one length, back to back.
pub fn shabal256_batch(
    stream: &Stream,
    messages: &(impl Memory<u8> + ?Sized),
    digests: &mut (impl Memory<u8> + ?Sized),
) -> Result<()> {
    let count = whole_items("digests", digests.len(), DIGEST_BYTES)?;
    let length = messages.len().checked_div(count).unwrap_or(0);
    if count * length != messages.len() {
        return Err(Error::invalid_argument(format!(
            "`messages` has {} bytes, which are not {count} messages of one length",
            messages.len()
        )));
    }
    let owners = [messages.owner(), digests.owner()];
    let messages = messages.view().reshape(&[count, length])?;
    let digests = digests.view_mut().reshape(&[count, DIGEST_BYTES])?;
    // SAFETY: `ordered` keeps both memories for as long as the kernel runs.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_shabal256(stream.as_raw(), &messages.as_raw(), &mut digests.as_raw()))
    })
}

/// Fills `out` with an account's nonces from `start` on, as the bytes of an optimized PoC2 plot.
///
/// With `n` nonces in `out`, scoop `s` of nonce `start + i` is at byte `(s * n + i) * 64`.
pub fn nonces(
    stream: &Stream,
    account: u64,
    start: u64,
    out: &mut (impl Memory<u8> + ?Sized),
) -> Result<()> {
    let (owners, shape) = ([out.owner()], scoops::scoop_order("out", out.len())?);
    let out = out.view_mut().reshape(&shape)?;
    // SAFETY: `ordered` keeps the memory for as long as the kernels run.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_plot_nonces(stream.as_raw(), account, start, &mut out.as_raw()))
    })
}

fn whole_items(argument: &str, bytes: usize, item_bytes: usize) -> Result<usize> {
    match bytes % item_bytes {
        0 => Ok(bytes / item_bytes),
        _ => Err(Error::invalid_argument(format!(
            "`{argument}` must have a multiple of {item_bytes} bytes, not {bytes}"
        ))),
    }
}
