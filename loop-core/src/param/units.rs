//! Macros that declare number types whose range is checked once, when a value is created.

/// Declares a number that holds only values in a range, whether it comes from code or a file.
///
/// A type that is declared with a `Param` takes its range and its default from the table of
/// parameters.
macro_rules! unit {
    ($(#[$meta:meta])* $name:ident($number:ty), Param::$param:ident) => {
        unit! {
            $(#[$meta])*
            $name($number),
            $crate::param::Param::$param.spec().name,
            $crate::param::Param::$param.spec().min,
            $crate::param::Param::$param.spec().max
        }

        impl $name {
            /// Converts a value that has been checked against the same parameter.
            pub(crate) fn of_value(value: $crate::param::Value) -> Self {
                Self(value.number() as $number)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::of_value($crate::param::Param::$param.default_value())
            }
        }

        impl From<$name> for f64 {
            fn from(number: $name) -> Self {
                number.0.into()
            }
        }
    };
    ($(#[$meta:meta])* $name:ident($number:ty), $what:expr, $min:expr, $max:expr) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
        pub struct $name($number);

        impl $name {
            /// Creates a value. Fails if the number is out of range.
            pub fn new(value: $number) -> Result<Self, $crate::Error> {
                $crate::Error::check_range::<f64>($what, value.into(), $min.into(), $max.into())?;
                Ok(Self(value))
            }

            /// Returns the plain number.
            pub const fn get(self) -> $number {
                self.0
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                self.0.serialize(out)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                Self::new(<$number>::deserialize(input)?).map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use unit;

/// Stores a type that has `Display` and `FromStr` as a string.
macro_rules! stored_as_text {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use stored_as_text;

/// Bookkeeping that is not part of the music. A song's file lacks it, and comparisons ignore it.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub(crate) struct Unsaved<T>(pub T);

impl<T> PartialEq for Unsaved<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
