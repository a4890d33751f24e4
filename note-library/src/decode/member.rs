//! Names one of the sounds in a file that holds many.

use std::collections::BTreeSet;

use super::{FontSample, Input, Result, doom, font};

/// One sound of a WAD or a SoundFont.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Member {
    /// A WAD's lump, whose name may be in any letter case.
    Lump(String),
    FontSample(FontSample),
}

impl Member {
    pub fn lump(name: &str) -> Self {
        Self::Lump(name.into())
    }
}

/// Builds a file of the same format as `input` that holds only the `wanted` members. The names of
/// lumps must be in capitals.
pub(crate) fn extract(input: Input, wanted: &BTreeSet<&Member>) -> Result<Vec<u8>> {
    let (mut lumps, mut samples) = (BTreeSet::new(), BTreeSet::new());
    for member in wanted {
        match member {
            Member::Lump(name) => lumps.extend([name.as_str()]),
            Member::FontSample(sample) => samples.extend(sample.numbers()),
        }
    }
    if lumps.is_empty() {
        font::font_of_samples(input, &samples)
    } else {
        doom::wad_of_lumps(input, &lumps)
    }
}
