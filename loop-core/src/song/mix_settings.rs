//! The mix of the instruments and the buses, which is part of the song.

use std::sync::Arc;

use super::instrument_set::InstrumentSet;
use crate::{
    InstrumentId, RecordingId,
    param::{Param, ParamChange, Target, Value},
};

/// The settings that a song gives its instruments, its buses and its effects. Cloning is cheap,
/// because clones share them.
///
/// ```
/// use loop_core::{InstrumentId, Param, ParamChange, Song, Target};
///
/// let (mut song, keys) = (Song::default(), Target::Instrument(InstrumentId(0)));
/// song.set(ParamChange::new(keys, Param::Pan, -0.5)?);
/// assert_eq!(song.mix().get(keys, Param::Pan).number(), -0.5);
/// assert_eq!(song.mix().get(keys, Param::Volume).number(), 1.0);
/// # Ok::<(), loop_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MixSettings(
    /// The settings that differ from their defaults, sorted by target and parameter.
    Arc<[ParamChange]>,
);

impl MixSettings {
    /// Returns a parameter's value, which is its default unless the song sets it.
    pub fn get(&self, target: Target, param: Param) -> Value {
        self.find(target, param).map_or(param.default_value(), |index| self.0[index].value())
    }

    /// Returns the settings that differ from their defaults.
    pub fn iter(&self) -> impl Iterator<Item = ParamChange> {
        self.0.iter().copied()
    }

    /// Returns the changes that lead from `earlier` to these settings. This never allocates.
    pub fn changes_since(&self, earlier: &Self) -> impl Iterator<Item = ParamChange> {
        let dropped = earlier.iter().filter(|it| self.find(it.target(), it.param()).is_err());
        let changed = self.iter().filter(|it| earlier.get(it.target(), it.param()) != it.value());
        dropped.map(|it| it.with_value(it.param().default_value())).chain(changed)
    }

    /// Makes a change, and returns the change that sets it back.
    pub(super) fn set(&mut self, change: ParamChange) -> ParamChange {
        let previous = change.with_value(self.get(change.target(), change.param()));
        self.set_all([change]);
        previous
    }

    pub(super) fn set_all(&mut self, changes: impl IntoIterator<Item = ParamChange>) {
        self.replace(self.iter().chain(changes).collect());
    }

    pub(super) fn instruments(&self) -> InstrumentSet {
        self.iter().filter_map(ParamChange::instrument).collect()
    }

    /// Gives each instrument's settings to the instruments that `heirs` returns for it.
    pub(super) fn hand_on(&mut self, heirs: impl Fn(InstrumentId) -> InstrumentSet) {
        self.replace(self.iter().flat_map(|it| it.handed_on(&heirs)).collect());
    }

    /// Replaces all the settings. Of two for the same parameter, the later counts.
    fn replace(&mut self, mut settings: Vec<ParamChange>) {
        settings.reverse();
        settings.sort_by_key(|it| (it.target(), it.param()));
        settings.dedup_by_key(|it| (it.target(), it.param()));
        settings.retain(|it| it.value() != it.param().default_value());
        self.0 = settings.into();
    }

    fn find(&self, target: Target, param: Param) -> Result<usize, usize> {
        self.0.binary_search_by_key(&(target, param), |it| (it.target(), it.param()))
    }
}

impl ParamChange {
    /// Returns whether the change is to a setting that [`MixSettings`] holds.
    ///
    /// The buses of the scene are not among them. A game sets those for its own sounds, and they
    /// must not change when the player opens a song.
    pub fn is_of_the_mix(self) -> bool {
        use Param::*;
        match self.target() {
            Target::Instrument(_) => {
                matches!(self.param(), Volume | Pan | Mute | LowPass | ReverbSend | DelaySend)
            }
            Target::Bus(bus) => bus.is_of_the_song(),
            target => target == Target::SendEffects,
        }
    }

    /// Returns whether a song has this parameter on this kind of target.
    pub(crate) fn is_of_the_song(self) -> bool {
        use Param::*;
        match (self.target(), self.param()) {
            (Target::Song, Tempo) | (Target::Controller(..), Controller) => true,
            (Target::Recording(_), Mute | Solo | Volume | Pan | Transpose) => true,
            (Target::SendEffects, DelayTime | DelayFeedback) => true,
            (Target::Bus(_), BusVolume | LowPass | ReverbSend | DelaySend)
            | (Target::Instrument(_), _) => self.is_of_the_mix(),
            _ => false,
        }
    }

    /// Returns whether the change can wait for a beat.
    pub(crate) fn is_queueable(self) -> bool {
        self.is_of_the_song() && matches!(self.target(), Target::Song | Target::Recording(_))
    }

    pub(crate) fn recording(self) -> Option<RecordingId> {
        if let Target::Recording(id) = self.target() { Some(id) } else { None }
    }

    /// Returns the instrument whose mix or controller the change sets.
    pub(crate) fn sound(self) -> Option<InstrumentId> {
        if let Target::Controller(id, _) = self.target() { Some(id) } else { self.instrument() }
    }

    /// Returns the instrument whose mix the change sets.
    pub(crate) fn instrument(self) -> Option<InstrumentId> {
        if let Target::Instrument(id) = self.target() { Some(id) } else { None }
    }

    /// Returns the same change for each of its instrument's heirs, or itself if it has no
    /// instrument.
    pub(crate) fn handed_on(self, heirs: impl Fn(InstrumentId) -> InstrumentSet) -> Vec<Self> {
        let Some(id) = self.instrument() else { return vec![self] };
        heirs(id).iter().map(|heir| self.with_target(Target::Instrument(heir))).collect()
    }
}
