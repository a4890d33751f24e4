use crate::{Place, Zone};

/// A zone and the entry that it came from. It has no samples if none could be found.
pub(crate) struct Placed {
    pub zone: Zone,
    pub place: Place,
    pub layout: Layout,
}

/// How a zone came by its keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// No other note or sound is nearer to them.
    Nearest,
    /// They are written out.
    Written,
    /// They are written out, and meant to overlap other zones.
    Stacked,
}

impl Placed {
    pub fn is_synthesised(&self) -> bool {
        self.zone.samples.iter().any(|source| !source.is_encoded())
    }
}
