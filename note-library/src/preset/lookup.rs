//! Finds a preset's keys by name, and its key switches and controllers.

use loop_core::Key;

use super::all_keys;
use crate::{
    NoteName, Preset, PresetKind, UnknownNote,
    name::{key_at, nearest, parse_pitch, same_name, semitone},
    parse_key, pitch_name,
};

impl Preset {
    /// Returns whether the preset has a sound for a key.
    pub fn has(&self, key: Key) -> bool {
        self.zones().iter().any(|zone| zone.keys.contains(&key))
    }

    /// Returns whether a key is a key switch, which chooses the zones that later notes play. Such a
    /// key may [have](Self::has) a sound too.
    ///
    /// ```
    /// use note_library::{Preset, PresetKind, parse_key};
    ///
    /// let c0 = parse_key("C0").unwrap();
    /// let plain = Preset::builtin("triangle")?;
    /// let zone = plain.zones()[0].clone().with(|zone| zone.switches = Some(c0..=c0));
    /// let switched = Preset::from_zones("switched", PresetKind::Keyboard, vec![zone])?;
    /// assert!(switched.is_switch(c0) && !plain.is_switch(c0));
    /// # Ok::<(), note_library::Problem>(())
    /// ```
    pub fn is_switch(&self, key: Key) -> bool {
        self.zones().iter().flat_map(|zone| &zone.switches).any(|keys| keys.contains(&key))
    }

    /// Returns the key switch that counts as pressed until the player presses one. If the zones
    /// disagree, this is the first that they name.
    pub fn default_switch(&self) -> Option<Key> {
        self.zones().iter().find_map(|zone| zone.default_switch)
    }

    /// Returns the value that a controller has until the game sets it, from 0 to 127. If the zones
    /// disagree, this is the first value that they give.
    pub fn default_controller(&self, number: u8) -> f32 {
        let giving = self.zones().iter().find(|zone| zone.controllers.contains_key(&number));
        giving.unwrap_or(&self.zones()[0]).default_controller(number)
    }

    /// Returns the name of the sound on a kit's key.
    pub fn sound_name(&self, key: Key) -> Option<&str> {
        self.0.names.iter().find(|(own, _)| *own == key).map(|(_, name)| name.as_str())
    }

    /// Returns the key of a note or a key switch that this preset has. This allocates only if it
    /// fails.
    ///
    /// A kit tries its own names first, then General MIDI's, then pitch names.
    pub fn key<'a>(&self, note: impl Into<NoteName<'a>>) -> Result<Key, UnknownNote> {
        let note = note.into();
        let key = match note {
            NoteName::Text(text) if self.kind() == PresetKind::Kit => {
                let own = self.0.names.iter().find(|(_, name)| same_name(name, text));
                own.map(|(key, _)| *key).or_else(|| parse_key(text))
            }
            NoteName::Text(text) => parse_pitch(text),
            NoteName::Number(number) => Key::new(number).ok(),
            NoteName::OctaveIndex(octave, index) => {
                key_at(octave, index.into()).filter(|_| index < 12)
            }
            NoteName::OctaveName(octave, name) => semitone(name).and_then(|at| key_at(octave, at)),
        };
        key.filter(|&key| self.has(key) || self.is_switch(key)).ok_or_else(|| {
            UnknownNote(format!("{} has no note {note}; {}", self.name(), self.hint(note)))
        })
    }

    fn hint(&self, note: NoteName<'_>) -> String {
        match note {
            NoteName::Text(text) if !self.0.names.is_empty() && parse_pitch(text).is_none() => {
                let mut names: Vec<_> =
                    self.0.names.iter().map(|(_, name)| name.as_str()).collect();
                names.sort_unstable();
                names.dedup();
                format!("the nearest names are {}", nearest(text, names.into_iter()))
            }
            NoteName::OctaveIndex(_, 12..) => "an index is from 0 to 11".into(),
            _ => format!("its keys are {}", self.key_ranges()),
        }
    }

    fn key_ranges(&self) -> String {
        let name = |key: Key| match self.kind() {
            PresetKind::Keyboard => format!("{} ({})", pitch_name(key), key.get()),
            PresetKind::Kit => key.get().to_string(),
        };
        let keys: Vec<_> = all_keys().filter(|key| self.has(*key)).collect();
        let runs = keys.chunk_by(|a, b| a.get() + 1 == b.get()).map(|run| match run {
            [first, .., last] => format!("{} to {}", name(*first), name(*last)),
            _ => name(run[0]),
        });
        runs.collect::<Vec<_>>().join(", ")
    }
}
