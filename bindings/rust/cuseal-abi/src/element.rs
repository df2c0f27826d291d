use crate::raw;

/// A type that a tensor can hold.
///
/// # Safety
/// `DTYPE` must describe the type, and every bit pattern of its size must be a valid value.
pub unsafe trait Element: Copy + Default + Send + Sync + 'static {
    /// The type as the C ABI names it.
    const DTYPE: raw::cuseal_dtype;
}

macro_rules! elements {
    ($code:expr => $($element:ty),+) => {$(
        // SAFETY: these are plain numbers.
        unsafe impl Element for $element {
            const DTYPE: raw::cuseal_dtype = raw::cuseal_dtype {
                code: $code as u8,
                bits: 8 * std::mem::size_of::<Self>() as u8,
                lanes: 1,
            };
        }
    )+};
}

elements!(raw::CUSEAL_INT => i8, i16, i32, i64);
elements!(raw::CUSEAL_UINT => u8, u16, u32, u64);
elements!(raw::CUSEAL_FLOAT => f32, f64);
