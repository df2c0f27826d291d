//! These expand beside the user's types, which may be named like anything in the prelude.

/// Lets a generated enum cross. It takes the enum, its integer type and its members.
#[doc(hidden)]
#[macro_export]
macro_rules! marshal_enum {
    ($name:ident: $number:ident { $($member:ident),+ }) => {
        impl $crate::entry::Argument for $name {
            fn to_value(&self, storage: &mut $crate::entry::Storage) -> $crate::raw::cuseal_value {
                $crate::entry::Argument::to_value(&(*self as $number), storage)
            }
        }

        impl $crate::entry::Returned for $name {
            fn from_output(output: $crate::entry::Output<'_>) -> $crate::Result<Self> {
                output.member(&[$((Self::$member, Self::$member as i64)),+])
            }
        }
    };
}

/// Lets a generated struct cross. It takes the struct and its fields.
#[doc(hidden)]
#[macro_export]
macro_rules! marshal_struct {
    ($name:ident { $($field:ident),+ }) => {
        impl $crate::entry::Argument for $name {
            fn to_value(&self, storage: &mut $crate::entry::Storage) -> $crate::raw::cuseal_value {
                storage.list([$(&self.$field as &dyn $crate::entry::Argument),+])
            }
        }

        #[allow(non_snake_case)]
        impl $crate::entry::Returned for $name {
            fn from_output(output: $crate::entry::Output<'_>) -> $crate::Result<Self> {
                output.assemble(|[$($field),+]| {
                    $crate::Result::Ok(Self {
                        $($field: $crate::entry::Returned::from_output($field)?),+
                    })
                })
            }
        }
    };
}

/// Lets a generated class cross, whose one field is `object`.
#[doc(hidden)]
#[macro_export]
macro_rules! marshal_class {
    ($name:ident) => {
        impl $crate::entry::Argument for $name {
            fn to_value(&self, storage: &mut $crate::entry::Storage) -> $crate::raw::cuseal_value {
                $crate::entry::Argument::to_value(&self.object, storage)
            }
        }

        impl $crate::entry::Returned for $name {
            fn from_output(output: $crate::entry::Output<'_>) -> $crate::Result<Self> {
                $crate::entry::Returned::from_output(output).map(|object| Self { object })
            }
        }

        impl ::core::convert::AsRef<$crate::Object> for $name {
            fn as_ref(&self) -> &$crate::Object {
                &self.object
            }
        }
    };
}
