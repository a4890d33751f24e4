use std::ops::BitOr;

use serde::{Deserialize, Serialize};

use crate::InstrumentId;

/// A set of instrument ids, stored as one bit for each id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstrumentSet([u64; 4]);

impl InstrumentSet {
    /// Returns whether the set contains the instrument.
    pub fn contains(self, id: InstrumentId) -> bool {
        self.0[usize::from(id.0 / 64)] >> (id.0 % 64) & 1 == 1
    }

    /// Adds an instrument, and returns true if the set did not contain it.
    pub fn insert(&mut self, id: InstrumentId) -> bool {
        let is_new = !self.contains(id);
        self.0[usize::from(id.0 / 64)] |= 1 << (id.0 % 64);
        is_new
    }

    /// Returns whether the set is empty.
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Returns the instruments in ascending order of id.
    pub fn iter(mut self) -> impl Iterator<Item = InstrumentId> {
        std::iter::from_fn(move || {
            let (word, first) = self.0.iter_mut().zip([0, 64, 128, 192]).find(|it| *it.0 != 0)?;
            let bit = word.trailing_zeros() as u8;
            *word ^= 1 << bit;
            Some(InstrumentId(first + bit))
        })
    }
}

impl FromIterator<InstrumentId> for InstrumentSet {
    fn from_iter<I: IntoIterator<Item = InstrumentId>>(ids: I) -> Self {
        let mut set = Self::default();
        ids.into_iter().for_each(|id| _ = set.insert(id));
        set
    }
}

impl BitOr for InstrumentSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_lists_each_id_once_in_order() {
        let set = |ids: &[u8]| ids.iter().copied().map(InstrumentId).collect::<InstrumentSet>();
        let union = set(&[255, 64, 3, 3]) | set(&[0, 63, 64, 130]);
        assert!(union.iter().map(|id| id.0).eq([0, 3, 63, 64, 130, 255]));
        let contained = (0..=255).filter(|&id| union.contains(InstrumentId(id)));
        assert!(contained.eq([0, 3, 63, 64, 130, 255]));
        let mut one = set(&[]);
        assert!(one.is_empty() && one.insert(InstrumentId(7)) && !one.insert(InstrumentId(7)));
        assert!(!one.is_empty());
    }
}
