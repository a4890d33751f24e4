//! The positions of the instruments' controllers, which are part of the song.

use std::{collections::BTreeMap, mem::replace, sync::Arc};

use super::instrument_set::InstrumentSet;
use crate::InstrumentId;

/// One instrument's values, indexed by the controller's number.
type Values = [Option<f32>; 128];

const UNSET: Values = [None; _];

/// The values that a song gives its instruments' controllers, from 0 to 1. A controller with no
/// value has its preset's default. Cloning is cheap, because clones share their values.
///
/// ```
/// use loop_core::{InstrumentId, Param, ParamChange, Song, Target};
///
/// let (mut song, keys) = (Song::default(), InstrumentId(0));
/// song.set(ParamChange::new(Target::Controller(keys, 30), Param::Controller, 0.25)?);
/// assert_eq!(song.controllers().get(keys, 30), Some(0.25));
/// assert_eq!(song.controllers().get(keys, 31), None);
/// # Ok::<(), loop_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ControllerValues(BTreeMap<InstrumentId, Arc<Values>>);

impl ControllerValues {
    /// Returns a controller's value, if it has been set.
    pub fn get(&self, instrument: InstrumentId, number: u8) -> Option<f32> {
        *self.values(instrument).get(usize::from(number))?
    }

    /// Returns the number and the value of each controller of an instrument that has been set.
    pub fn of(&self, instrument: InstrumentId) -> impl Iterator<Item = (u8, f32)> {
        self.values(instrument).iter().zip(0..).filter_map(|(&it, number)| Some((number, it?)))
    }

    /// Returns the instruments that have a controller set.
    pub fn instruments(&self) -> InstrumentSet {
        self.0.keys().copied().collect()
    }

    /// Returns each controller whose value differs from that in `earlier`, with its present value.
    /// This never allocates.
    pub fn changes_since(
        &self,
        earlier: &Self,
    ) -> impl Iterator<Item = (InstrumentId, u8, Option<f32>)> {
        (self.instruments() | earlier.instruments()).iter().flat_map(move |id| {
            let pairs = self.values(id).iter().zip(earlier.values(id)).zip(0..);
            let changed = pairs.filter(|((now, before), _)| now != before);
            changed.map(move |((&now, _), number)| (id, number, now))
        })
    }

    /// Sets or unsets a controller whose number has been checked, and returns its previous value.
    pub(super) fn set(&mut self, id: InstrumentId, number: u8, value: Option<f32>) -> Option<f32> {
        let mut values = *self.values(id);
        let previous = replace(&mut values[usize::from(number)], value);
        // An instrument with no values has no entry, so that equal songs compare as equal.
        if values == UNSET {
            self.0.remove(&id);
        } else {
            self.0.insert(id, values.into());
        }
        previous
    }

    pub(super) fn remove(&mut self, instruments: InstrumentSet) {
        self.0.retain(|&id, _| !instruments.contains(id));
    }

    pub(super) fn map_instruments(&mut self, map: impl Fn(InstrumentId) -> InstrumentId) {
        self.0 = std::mem::take(&mut self.0).into_iter().map(|(id, it)| (map(id), it)).collect();
    }

    fn values(&self, instrument: InstrumentId) -> &Values {
        self.0.get(&instrument).map_or(&UNSET, |values| values)
    }
}
