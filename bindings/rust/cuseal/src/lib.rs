//! CUDA kernels behind one sealed library. The same code runs on a GPU or on the CPU.
//!
//! ```
//! use cuseal::{plot, Buffer, Stream};
//!
//! let stream = Stream::best()?;
//! let mut nonces = Buffer::zeroed(&stream, 2 * plot::NONCE_BYTES)?;
//! plot::nonces(&stream, 10282355196851764065, 0, &mut nonces)?;
//! assert_eq!(nonces.to_vec()?[..4], [0xb0, 0x9b, 0x77, 0x4f]);
//! # Ok::<(), cuseal::Error>(())
//! ```
//!
//! Calls on [`Buffer`]s on a GPU only enqueue their work. Calls on host memory block.
//!
//! Features only add, and every module is here whichever are on. `cuda` adds the GPU's back end to
//! a build from source; `array`, `fft`, `interleave` and `plot` insist that the library has those.
//!
//! The library is linked statically by default; [`sys`] says where it comes from. With the feature
//! `shared`, or an installation that has only `libcuseal.so`, a program's `build.rs` needs:
//!
//! ```no_run
//! println!("cargo:rustc-link-arg=-Wl,-rpath,{}", std::env::var("DEP_CUSEAL_RPATH").unwrap());
//! ```

pub mod array;
mod buffer;
mod devices;
pub mod fft;
pub mod interleave;
mod library;
mod memory;
mod pinned;
pub mod plot;
mod shabal;
mod shared_memory;
mod slice;
mod stream;
mod tensor;

pub use buffer::Buffer;
pub use cuseal_abi::{
    AnyArray, Array, Bf16, Bool, Complex, Device, Element, Error, ErrorKind, Result, View, ViewMut,
    F16, F8E4M3, F8E5M2,
};
pub use cuseal_sys as sys;
pub use devices::{cpu_info, devices, driver_version, require_gpu, CpuInfo, DeviceInfo};
pub use library::{build_info, BuildInfo};
pub use memory::{copy, trim_memory, Memory};
pub use pinned::{with_pinned, Pinned};
pub use shabal::{shabal256, shabal256_batch, SHABAL256_BYTES};
pub use shared_memory::SharedMemory;
pub use slice::{Slice, SliceMut};
pub use stream::{Event, Stream};
pub use tensor::Tensor;

/// Calls a C function that returns a status. Whoever writes the call guarantees its arguments.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        cuseal_abi::Error::check(
            cuseal_sys::$function($($argument),*),
            cuseal_sys::cuseal_last_error,
            cuseal_sys::cuseal_last_error_cause,
        )
    };
}
use call;

/// A count that is too large for C stays as large as it can be.
fn clamped(count: usize) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}
