//! The engine's instruments and their sounds.
//!
//! The game knows an instrument by its name. A note carries an [`InstrumentId`], which stands for
//! one sound of an instrument. When the player picks another preset, it gets an id of its own, so
//! the notes that were recorded before sound as they did.

mod held;
mod live;
mod plan;

use std::sync::Arc;

use loop_core::{InstrumentId, InstrumentSet, Param, ParamChange, Target};
use note_library::{Preset, PresetKind};

use self::held::HeldKeys;
pub(super) use self::plan::{Claim, Plan};
use super::audio_link::AudioLink;
use crate::{
    Error,
    link::{EmitterId, Message},
};

#[derive(Default)]
pub(crate) struct InstrumentTable {
    /// Oldest first.
    pub instruments: Vec<NamedInstrument>,
    /// By id.
    sounds: Vec<Sound>,
    /// The ids that have been freed and not given out again, oldest first.
    freed: Vec<InstrumentId>,
    pub keys: HeldKeys,
}

/// An instrument.
pub(crate) struct NamedInstrument {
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
pub(crate) enum Provider {
    Game,
    /// The next bank may replace its preset.
    Bank,
    /// A song added it. It gives way if a later song needs the room.
    Song,
}

pub(crate) struct Sound {
    /// Its instrument's name. It stays when the id is freed, for the events that are still to come.
    pub name: Arc<str>,
    /// `None` once the id is free.
    pub preset: Option<Preset>,
    /// Whether the open song came with it, and so is saved with it even if no note is played on it.
    pub came_with_song: bool,
    /// Whether the machine has its pedal down.
    pub pedal: bool,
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

    /// Like [`sounds_of`](Self::sounds_of), but fails if there are none. An instrument that has been
    /// removed still has sounds while recordings play them.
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
        // Each of its sounds gets the change, so that its recordings follow too.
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

pub(crate) fn is_pitched(preset: &Preset) -> bool {
    preset.kind() != PresetKind::Kit
}

/// `base`, or else the first of `base 2`, `base 3` and so on that is not taken.
pub(crate) fn numbered(base: &str, is_taken: impl Fn(&str) -> bool) -> Arc<str> {
    let numbered = (2..).map(|number| format!("{base} {number}"));
    let mut names = [base.to_owned()].into_iter().chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default().into()
}
