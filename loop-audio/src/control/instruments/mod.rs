//! The engine's instruments and their sounds.
//!
//! The game refers to an instrument by name. A note carries an [`InstrumentId`], which identifies
//! one *sound*: an instrument together with one of its presets. When the player selects another
//! preset, that preset gets an id of its own, so the notes that were recorded before keep their
//! sound.

mod expression;
mod held;
mod live;
mod plan;

use std::{collections::BTreeMap, sync::Arc};

use loop_core::{
    Arpeggio, Expression, InstrumentId, InstrumentSet, Key, Param, ParamChange, Scale, Target,
};
use note_library::{Preset, PresetKind};

pub(super) use self::{
    held::HeldKeys,
    live::Articulation,
    plan::{Plan, SoundRequest},
};
use super::audio_link::AudioLink;
use crate::{
    Error,
    link::{EmitterId, Message},
};

#[derive(Default)]
pub(crate) struct InstrumentTable {
    /// The instruments, oldest first.
    pub instruments: Vec<NamedInstrument>,
    /// The sounds, indexed by id.
    sounds: Vec<Sound>,
    /// The ids that have been freed and not yet reused, oldest first.
    freed: Vec<InstrumentId>,
    pub keys: HeldKeys,
}

/// An instrument as the game sees it: a name, a current sound and its settings.
pub(crate) struct NamedInstrument {
    pub name: Arc<str>,
    /// The current sound, which the next live note plays.
    pub sound: InstrumentId,
    pub provider: Provider,
    pub pedal: bool,
    pub player_offset: Option<f64>,
    pub emitter: Option<EmitterId>,
    pub doppler: Option<bool>,
    pub arpeggio: Option<Arpeggio>,
    pub scale: Option<Scale>,
    /// The expressions that the player has moved from rest.
    pub expressions: BTreeMap<Expression, f32>,
}

/// The source of an instrument's preset.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Provider {
    Game,
    /// A bank added the instrument. The next bank may replace its preset.
    Bank,
    /// A song added the instrument. It is evicted if its id is needed and no note uses it.
    Song,
}

pub(crate) struct Sound {
    /// The instrument's name. It is kept after the id is freed, for events that are still in
    /// flight.
    pub name: Arc<str>,
    /// The preset, or `None` once the id is free.
    pub preset: Option<Preset>,
    /// True if the song was opened with this sound. The sound is then saved with the song even if
    /// it has no notes.
    pub came_with_song: bool,
    /// True if the loop machine has been told that this sound's pedal is down.
    pub pedal: bool,
    /// True if the loop machine has been sent the instrument's expressions for this sound.
    pub has_expressions: bool,
    /// The key switch that the player last pressed on this sound.
    pub switch: Option<Key>,
}

impl InstrumentTable {
    pub fn find(&self, name: &str) -> Result<&NamedInstrument, Error> {
        Ok(&self.instruments[self.index_of(name)?])
    }

    pub fn find_mut(&mut self, name: &str) -> Result<&mut NamedInstrument, Error> {
        let index = self.index_of(name)?;
        Ok(&mut self.instruments[index])
    }

    pub fn remove(&mut self, name: &str) -> Result<NamedInstrument, Error> {
        Ok(self.instruments.remove(self.index_of(name)?))
    }

    /// Returns the id and the preset that an instrument's next live note will play.
    pub fn current_sound(&self, name: &str) -> Result<(InstrumentId, &Preset), Error> {
        let id = self.find(name)?.sound;
        Ok((id, self.preset_of(id)?))
    }

    pub fn preset_of(&self, id: InstrumentId) -> Result<&Preset, Error> {
        let Sound { name, preset, .. } = self.sound(id);
        preset.as_ref().ok_or_else(|| Error::NoInstrument(name.to_string()))
    }

    pub fn sound(&self, id: InstrumentId) -> &Sound {
        &self.sounds[usize::from(id.0)]
    }

    pub fn sound_mut(&mut self, id: InstrumentId) -> &mut Sound {
        &mut self.sounds[usize::from(id.0)]
    }

    /// Returns each id that is in use, with its sound and preset.
    pub fn sounds(&self) -> impl Iterator<Item = (InstrumentId, &Sound, &Preset)> {
        let all = (0..=u8::MAX).map(InstrumentId).zip(&self.sounds);
        all.filter_map(|(id, sound)| Some((id, sound, sound.preset.as_ref()?)))
    }

    /// Returns an instrument's current sound, and its earlier sounds that are still in use.
    pub fn sounds_of(&self, name: &str) -> InstrumentSet {
        self.sounds().filter(|(_, sound, _)| *sound.name == *name).map(|(id, ..)| id).collect()
    }

    /// Returns the same as [`sounds_of`](Self::sounds_of), but fails if there are no sounds. An
    /// instrument that has been removed still has sounds while recordings play them.
    pub fn known_sounds_of(&self, name: &str) -> Result<InstrumentSet, Error> {
        let sounds = self.sounds_of(name);
        if sounds.is_empty() { Err(Error::NoInstrument(name.into())) } else { Ok(sounds) }
    }

    /// Sets a parameter of the instrument that `sound` belongs to.
    pub fn set(
        &mut self,
        sound: InstrumentId,
        change: ParamChange,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let (name, param, value) = (self.sound(sound).name.clone(), change.param(), change.value());
        if param == Param::InstrumentOffset {
            self.find_mut(&name)?.player_offset = value.optional();
            return Ok(());
        }
        // Every sound of the instrument gets the change, so that it applies to recordings too.
        let sounds = self.sounds_of(&name);
        link.check_room(sounds.iter().count())?;
        for id in sounds.iter() {
            let change = ParamChange::optional(Target::Instrument(id), param, value.optional())?;
            link.push(Message::Set(change));
        }
        if param == Param::Doppler {
            self.find_mut(&name)?.doppler = Some(value.is_on());
        }
        Ok(())
    }

    /// Returns the instrument's name for each id, including freed ids.
    pub fn names(&self) -> Vec<Arc<str>> {
        self.sounds.iter().map(|sound| sound.name.clone()).collect()
    }

    /// Returns the sounds that the current song was opened with.
    pub fn sounds_of_song(&self) -> InstrumentSet {
        self.sounds().filter(|(_, sound, _)| sound.came_with_song).map(|(id, ..)| id).collect()
    }

    pub fn set_sounds_of_song(&mut self, ids: InstrumentSet) {
        let all = (0..=u8::MAX).map(InstrumentId).zip(&mut self.sounds);
        all.for_each(|(id, sound)| sound.came_with_song = ids.contains(id));
    }

    /// Returns the ids that transposing applies to.
    pub fn pitched(&self) -> InstrumentSet {
        self.sounds().filter(|(.., preset)| is_pitched(preset)).map(|(id, ..)| id).collect()
    }

    /// Returns the preset's name, followed by a number if a sound in use already has that name.
    pub fn free_name(&self, preset: &Preset) -> Arc<str> {
        let is_taken = |name: &str| self.sounds().any(|(_, sound, _)| *sound.name == *name);
        numbered(preset.name(), is_taken)
    }

    pub fn is_anything_held(&self) -> bool {
        !self.keys.is_empty() || self.instruments.iter().any(|instrument| instrument.pedal)
    }

    fn index_of(&self, name: &str) -> Result<usize, Error> {
        let index = self.instruments.iter().position(|instrument| *instrument.name == *name);
        index.ok_or_else(|| Error::NoInstrument(name.into()))
    }
}

pub(crate) fn is_pitched(preset: &Preset) -> bool {
    preset.kind() != PresetKind::Kit
}

/// Returns the first of `base`, `base 2`, `base 3` and so on that is not taken.
pub(crate) fn numbered(base: &str, is_taken: impl Fn(&str) -> bool) -> Arc<str> {
    let numbered = (2..).map(|number| format!("{base} {number}"));
    let mut names = [base.to_owned()].into_iter().chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default().into()
}
