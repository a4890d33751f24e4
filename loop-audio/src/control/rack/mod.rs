//! The engine's instruments and their sounds.
//!
//! The game knows an instrument by its name. A note carries an [`InstrumentId`], which stands for
//! one sound of an instrument. When the player picks another preset, it gets an id of its own, so
//! the notes that were recorded before sound as they did.

mod held;
mod install;

use std::sync::Arc;

pub(super) use install::{Claim, Plan};
use loop_core::{InstrumentId, InstrumentSet};
use note_library::{Preset, PresetKind};

use self::held::HeldKeys;
use crate::{Error, spatial::EmitterId};

#[derive(Default)]
pub(super) struct Rack {
    /// Oldest first.
    pub instruments: Vec<RackInstrument>,
    /// By id.
    sounds: Vec<Sound>,
    /// The ids that have been freed and not given out again, oldest first.
    freed: Vec<InstrumentId>,
    pub keys: HeldKeys,
}

/// An instrument.
pub(super) struct RackInstrument {
    pub name: Arc<str>,
    /// The sound of its next live note.
    pub sound: InstrumentId,
    pub provider: Provider,
    pub pedal: bool,
    pub player_offset: Option<f64>,
    pub emitter: Option<EmitterId>,
    pub doppler: Option<bool>,
}

/// What gave an instrument its preset.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Provider {
    Game,
    /// The next bank may replace its preset.
    Bank,
    /// A song added it. It gives way if a later song needs the room.
    Song,
}

pub(super) struct Sound {
    /// Its instrument's name. It stays when the id is freed, for the events that are still to come.
    pub name: Arc<str>,
    /// `None` once the id is free.
    pub preset: Option<Preset>,
    /// Whether the open song came with it, and so is saved with it even if no note is played on it.
    pub came_with_song: bool,
    /// Whether the machine has its pedal down.
    pub pedal: bool,
}

impl Rack {
    pub fn find(&self, name: &str) -> Result<&RackInstrument, Error> {
        Ok(&self.instruments[self.index_of(name)?])
    }

    pub fn find_mut(&mut self, name: &str) -> Result<&mut RackInstrument, Error> {
        let index = self.index_of(name)?;
        Ok(&mut self.instruments[index])
    }

    pub fn remove(&mut self, name: &str) -> Result<RackInstrument, Error> {
        Ok(self.instruments.remove(self.index_of(name)?))
    }

    /// The id and the preset of an instrument's next live note.
    pub fn present_sound(&self, name: &str) -> Result<(InstrumentId, &Preset), Error> {
        let id = self.find(name)?.sound;
        let preset = self.sound(id).preset.as_ref();
        Ok((id, preset.ok_or_else(|| Error::NoInstrument(name.into()))?))
    }

    pub fn sound(&self, id: InstrumentId) -> &Sound {
        &self.sounds[usize::from(id.0)]
    }

    pub fn sound_mut(&mut self, id: InstrumentId) -> &mut Sound {
        &mut self.sounds[usize::from(id.0)]
    }

    /// The ids that are in use, each with its sound and that one's preset.
    pub fn sounds(&self) -> impl Iterator<Item = (InstrumentId, &Sound, &Preset)> {
        let all = (0..=u8::MAX).map(InstrumentId).zip(&self.sounds);
        all.filter_map(|(id, sound)| Some((id, sound, sound.preset.as_ref()?)))
    }

    /// An instrument's present sound, and the earlier ones that are still in use.
    pub fn sounds_of(&self, name: &str) -> InstrumentSet {
        self.sounds().filter(|(_, sound, _)| *sound.name == *name).map(|(id, ..)| id).collect()
    }

    /// The instrument's name for each id, free ones included.
    pub fn names(&self) -> Vec<Arc<str>> {
        self.sounds.iter().map(|sound| sound.name.clone()).collect()
    }

    /// The sounds that the open song came with.
    pub fn sounds_of_song(&self) -> InstrumentSet {
        self.sounds().filter(|(_, sound, _)| sound.came_with_song).map(|(id, ..)| id).collect()
    }

    pub fn set_sounds_of_song(&mut self, ids: InstrumentSet) {
        let all = (0..=u8::MAX).map(InstrumentId).zip(&mut self.sounds);
        all.for_each(|(id, sound)| sound.came_with_song = ids.contains(id));
    }

    /// The ids that transposing applies to.
    pub fn pitched(&self) -> InstrumentSet {
        self.sounds().filter(|(.., preset)| is_pitched(preset)).map(|(id, ..)| id).collect()
    }

    /// The preset's name, with a number after it if an instrument or a recording has that name.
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

pub(super) fn is_pitched(preset: &Preset) -> bool {
    preset.kind() != PresetKind::Kit
}

/// `base`, or else the first of `base 2`, `base 3` and so on that is not taken.
pub(super) fn numbered(base: &str, is_taken: impl Fn(&str) -> bool) -> Arc<str> {
    let numbered = (2..).map(|number| format!("{base} {number}"));
    let mut names = [base.to_owned()].into_iter().chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default().into()
}
