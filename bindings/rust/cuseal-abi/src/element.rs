use crate::raw;

/// A type that a tensor can hold.
///
/// # Safety
/// `DTYPE` must describe the type, and every bit pattern of its size must be a valid value.
pub unsafe trait Element: Copy + Default + Send + Sync + 'static {
    /// The type as the C ABI names it.
    const DTYPE: raw::cuseal_dtype;
}

/// The bits of an IEEE half-precision number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a bfloat16, which are the upper half of an `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bf16(pub u16);

/// The bits of an 8-bit number with four in its exponent, which frameworks call `float8_e4m3fn`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct F8E4M3(pub u8);

/// The bits of an 8-bit number with five in its exponent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct F8E5M2(pub u8);

/// A truth value in a tensor. Unlike in a `bool`, any byte that a kernel writes is valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bool(pub u8);

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// A complex number, laid out as in C.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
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
elements!(raw::CUSEAL_FLOAT => F16, f32, f64);
elements!(raw::CUSEAL_BFLOAT => Bf16);
elements!(raw::CUSEAL_COMPLEX => Complex<f32>, Complex<f64>);
elements!(raw::CUSEAL_BOOL => Bool);
elements!(raw::CUSEAL_FLOAT8_E4M3FN => F8E4M3);
elements!(raw::CUSEAL_FLOAT8_E5M2 => F8E5M2);

/// A vector, such as `[f32; 3]` for a `float3`. C sees its lanes as a last axis.
// SAFETY: an array has no padding, and the lanes count all its numbers.
unsafe impl<T: Element, const N: usize> Element for [T; N]
where
    Self: Default,
{
    const DTYPE: raw::cuseal_dtype = {
        assert!(N > 0, "a vector needs at least one lane");
        raw::cuseal_dtype { lanes: T::DTYPE.lanes * N as u16, ..T::DTYPE }
    };
}
