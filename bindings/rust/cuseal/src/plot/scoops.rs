use super::{NONCE_BYTES, SCOOPS, SCOOP_BYTES};
use crate::memory::ordered;
use crate::shabal::whole_items;
use crate::{call, clamped, sys, Memory, Result, Stream, View, SHABAL256_BYTES};

/// How many nonces are compressed together.
pub const GROUP_NONCES: usize = sys::CUSEAL_PLOT_GROUP_NONCES as usize;

/// Which scoop the block at this height is mined with.
pub fn scoop_number(gensig: &[u8; SHABAL256_BYTES], height: u64) -> Result<usize> {
    let mut scoop = 0;
    // SAFETY: `gensig` has its length, and the other pointer is to a local.
    unsafe { call!(cuseal_plot_scoop_number(gensig.as_ptr(), height, &mut scoop)) }?;
    Ok(scoop as usize)
}

/// The hit of each scoop. The lowest wins, and its deadline is the hit over the base target.
pub fn hits(
    stream: &Stream,
    gensig: &[u8; SHABAL256_BYTES],
    scoops: &(impl Memory<u8> + ?Sized),
    out: &mut (impl Memory<u64> + ?Sized),
) -> Result<()> {
    let owners = [None, scoops.owner(), out.owner()];
    let scoops = scoops.view().reshape(&[out.len(), SCOOP_BYTES])?;
    let (gensig, out) = (View::from(&gensig[..]), out.view_mut());
    // SAFETY: `ordered` keeps the memories for as long as the kernel runs.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_plot_hits(
            stream.as_raw(),
            &gensig.as_raw(),
            &scoops.as_raw(),
            &mut out.as_raw()
        ))
    })
}

/// Converts a plot in scoop order from PoC1 to PoC2, or back.
pub fn swap_halves(stream: &Stream, plot: &mut (impl Memory<u8> + ?Sized)) -> Result<()> {
    let (owners, shape) = ([plot.owner()], scoop_order("plot", plot.len())?);
    let plot = plot.view_mut().reshape(&shape)?;
    // SAFETY: as in `hits`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_plot_swap_halves(stream.as_raw(), &plot.as_raw(), &mut plot.as_raw()))
    })
}

/// How the scoops of some nonces lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One nonce after the other.
    WholeNonces,
    /// As in a plot file: each nonce's first scoop, then each one's second, and so on.
    ScoopOrder,
}

/// Reorders scoops from their `layout` to the other.
pub fn transpose(
    stream: &Stream,
    scoops: &(impl Memory<u8> + ?Sized),
    layout: Layout,
    out: &mut (impl Memory<u8> + ?Sized),
) -> Result<()> {
    let count = whole_items("scoops", scoops.len(), NONCE_BYTES)?;
    let (rows, columns) = match layout {
        Layout::WholeNonces => (count, SCOOPS),
        Layout::ScoopOrder => (SCOOPS, count),
    };
    let owners = [scoops.owner(), out.owner()];
    let scoops = scoops.view().reshape(&[rows, columns, SCOOP_BYTES])?;
    let out = out.view_mut().reshape(&[columns, rows, SCOOP_BYTES])?;
    // SAFETY: as in `hits`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_plot_transpose(stream.as_raw(), &scoops.as_raw(), &mut out.as_raw()))
    })
}

/// Halves a plot of a multiple of [`GROUP_NONCES`] by XOR. Signum's miners cannot read the result.
pub fn compress(
    stream: &Stream,
    plot: &(impl Memory<u8> + ?Sized),
    out: &mut (impl Memory<u8> + ?Sized),
) -> Result<()> {
    let (owners, shape) = ([plot.owner(), out.owner()], scoop_order("out", out.len())?);
    let plot = plot.view().reshape(&scoop_order("plot", plot.len())?)?;
    let out = out.view_mut().reshape(&shape)?;
    // SAFETY: as in `hits`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_plot_compress(stream.as_raw(), &plot.as_raw(), &mut out.as_raw()))
    })
}

/// One scoop of every nonce of what [`compress`] gave, by regenerating two nonces of each group.
pub fn recover(
    stream: &Stream,
    account: u64,
    start: u64,
    compressed: &(impl Memory<u8> + ?Sized),
    scoop: usize,
    out: &mut (impl Memory<u8> + ?Sized),
) -> Result<()> {
    let owners = [compressed.owner(), out.owner()];
    let count = whole_items("out", out.len(), SCOOP_BYTES)?;
    let compressed = compressed.view().reshape(&scoop_order("compressed", compressed.len())?)?;
    let out = out.view_mut().reshape(&[count, SCOOP_BYTES])?;
    // SAFETY: as in `hits`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_plot_recover(
            stream.as_raw(),
            account,
            start,
            &compressed.as_raw(),
            clamped(scoop),
            &mut out.as_raw()
        ))
    })
}

pub(super) fn scoop_order(argument: &str, bytes: usize) -> Result<[usize; 3]> {
    Ok([SCOOPS, whole_items(argument, bytes, NONCE_BYTES)?, SCOOP_BYTES])
}
