use crate::memory::ordered;
use crate::{call, sys, Error, Memory, Result, Stream};

/// The size of a Shabal-256 digest.
pub const SHABAL256_BYTES: usize = sys::CUSEAL_SHABAL256_BYTES as usize;

/// Hashes one message on the CPU.
pub fn shabal256(message: &[u8]) -> Result<[u8; SHABAL256_BYTES]> {
    let mut digest = [0; SHABAL256_BYTES];
    shabal256_batch(&Stream::cpu(1)?, message, &mut digest)?;
    Ok(digest)
}

/// Hashes as many messages as `digests` has room for. They are of one length, back to back.
pub fn shabal256_batch(
    stream: &Stream,
    messages: &(impl Memory<u8> + ?Sized),
    digests: &mut (impl Memory<u8> + ?Sized),
) -> Result<()> {
    let count = whole_items("digests", digests.len(), SHABAL256_BYTES)?;
    let length = messages.len().checked_div(count).unwrap_or(0);
    if count * length != messages.len() {
        return Err(Error::invalid_argument(format!(
            "`messages` has {} bytes, which are not {count} messages of one length",
            messages.len()
        )));
    }
    let owners = [messages.owner(), digests.owner()];
    let messages = messages.view().reshape(&[count, length])?;
    let digests = digests.view_mut().reshape(&[count, SHABAL256_BYTES])?;
    // SAFETY: `ordered` keeps both memories for as long as the kernel runs.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_shabal256(stream.as_raw(), &messages.as_raw(), &mut digests.as_raw()))
    })
}

pub(crate) fn whole_items(argument: &str, bytes: usize, item_bytes: usize) -> Result<usize> {
    match bytes % item_bytes {
        0 => Ok(bytes / item_bytes),
        _ => Err(Error::invalid_argument(format!(
            "`{argument}` must have a multiple of {item_bytes} bytes, not {bytes}"
        ))),
    }
}
