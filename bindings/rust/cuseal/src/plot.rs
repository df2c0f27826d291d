//! Signum's proof-of-capacity plots: the files that miners read, and their parts.

mod files;
mod scoops;

pub use files::{
    count_to_fill, inspect, scan, verify, write, Bid, Coverage, Options, Plot, PlotInfo,
};
pub use scoops::{
    compress, hits, recover, scoop_number, swap_halves, transpose, Layout, GROUP_NONCES,
};

use crate::memory::ordered;
use crate::{call, sys, Memory, Result, Stream};

/// How many scoops a nonce has.
pub const SCOOPS: usize = sys::CUSEAL_PLOT_SCOOPS as usize;
/// The size of a scoop.
pub const SCOOP_BYTES: usize = sys::CUSEAL_PLOT_SCOOP_BYTES as usize;
/// The size of a nonce.
pub const NONCE_BYTES: usize = SCOOPS * SCOOP_BYTES;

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
