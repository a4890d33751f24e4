/// A set of the day's 24 hours.
///
/// ```
/// # use note_library::Hours;
/// let night = Hours::between(22, 4);
/// assert!(night.contains(23) && night.contains(4) && !night.contains(5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hours(u32);

impl Hours {
    /// The whole day.
    pub const ALL: Self = Self((1 << 24) - 1);

    /// Returns the hours from `first` to `last` inclusive, wrapping past midnight. Hour 24 is hour
    /// 0.
    pub fn between(first: u8, last: u8) -> Self {
        let (first, last) = (u32::from(first), u32::from(last));
        let last = if last < first { last + 24 } else { last };
        Self((first..=last).fold(0, |bits, hour| bits | 1 << (hour % 24)))
    }

    /// Returns whether `hour` is in the set. Hour 24 is hour 0.
    pub fn contains(self, hour: u8) -> bool {
        self.0 >> (hour % 24) & 1 == 1
    }
}
