use std::fmt::Display;

/// Refuses a value outside `min..=max`, NaN included.
pub(crate) fn within<T>(what: &str, value: T, min: T, max: T) -> Result<(), String>
where
    T: PartialOrd + Display,
{
    if min <= value && value <= max {
        Ok(())
    } else {
        Err(format!("{what} must be from {min} to {max}, not {value}"))
    }
}
