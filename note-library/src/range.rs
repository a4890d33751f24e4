use loop_core::Error;

/// Calls [`Error::check_range`], and returns any error as text for the cause of a problem in a
/// file.
pub(crate) fn within<T>(what: &'static str, value: T, min: T, max: T) -> Result<(), String>
where
    T: PartialOrd + Into<f64>,
{
    Error::check_range(what, value, min, max).map_err(|error| error.to_string())
}
