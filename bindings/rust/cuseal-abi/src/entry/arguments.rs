use super::NONE;
use crate::{raw, Device, Element, Object, View, ViewMut};
use std::ffi::c_void;

/// What a function can take.
pub trait Argument {
    /// The value may point into `self` and into the storage.
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value;
}

/// Keeps what the arguments of one call point to.
#[derive(Debug, Default)]
pub struct Storage {
    // An inner Vec's elements stay where they are when the outer one grows.
    lists: Vec<Vec<raw::cuseal_value>>,
    tensors: Vec<Vec<raw::cuseal_tensor>>,
    first_device: Option<Device>,
}

impl Storage {
    /// A list, or a struct's fields.
    pub fn list<'a, A: Argument + ?Sized + 'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a A>,
    ) -> raw::cuseal_value {
        let values: Vec<_> = items.into_iter().map(|item| item.to_value(self)).collect();
        let list = pointing(raw::CUSEAL_VALUE_LIST, values.as_ptr(), values.len());
        self.lists.push(values);
        list
    }

    fn tensor(&mut self, tensor: raw::cuseal_tensor) -> raw::cuseal_value {
        let kept = vec![tensor];
        let value = pointing(raw::CUSEAL_VALUE_TENSOR, kept.as_ptr(), 0);
        self.tensors.push(kept);
        value
    }

    /// That of the first object among the arguments.
    pub(super) fn first_device(&self) -> Option<Device> {
        self.first_device
    }
}

fn pointing<T>(tag: i32, pointer: *const T, len: usize) -> raw::cuseal_value {
    raw::cuseal_value { tag, integer: len as i64, pointer: pointer as *mut c_void, ..NONE }
}

macro_rules! scalars {
    ($tag:ident in $field:ident: $($scalar:ty),+) => {$(
        impl Argument for $scalar {
            fn to_value(&self, _: &mut Storage) -> raw::cuseal_value {
                raw::cuseal_value { tag: raw::$tag, $field: *self as _, ..NONE }
            }
        }
    )+};
}

scalars!(CUSEAL_VALUE_BOOL in integer: bool);
scalars!(CUSEAL_VALUE_INT in integer: i8, i16, i32, i64);
scalars!(CUSEAL_VALUE_UINT in integer: u8, u16, u32, u64);
scalars!(CUSEAL_VALUE_FLOAT in real: f32, f64);

impl<T> Argument for *const T {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        (*self as u64).to_value(storage)
    }
}

impl<T> Argument for *mut T {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        self.cast_const().to_value(storage)
    }
}

impl Argument for str {
    fn to_value(&self, _: &mut Storage) -> raw::cuseal_value {
        pointing(raw::CUSEAL_VALUE_STRING, self.as_ptr(), self.len())
    }
}

impl<T: Element> Argument for View<'_, T> {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        storage.tensor(self.as_raw())
    }
}

impl<T: Element> Argument for ViewMut<'_, T> {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        storage.tensor(self.as_raw())
    }
}

impl Argument for Object {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        storage.first_device.get_or_insert(self.device());
        pointing(raw::CUSEAL_VALUE_OBJECT, self.as_raw(), 0)
    }
}

impl<A: Argument> Argument for Option<A> {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        self.as_ref().map_or(NONE, |present| present.to_value(storage))
    }
}

impl<A: Argument> Argument for [A] {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        storage.list(self)
    }
}

impl<A: Argument, const N: usize> Argument for [A; N] {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        storage.list(self)
    }
}

impl<A: Argument + ?Sized> Argument for &A {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        A::to_value(self, storage)
    }
}

impl<A: Argument + ?Sized> Argument for &mut A {
    fn to_value(&self, storage: &mut Storage) -> raw::cuseal_value {
        A::to_value(self, storage)
    }
}
