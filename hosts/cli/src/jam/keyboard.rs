//! The computer's keyboard as pads and keys.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use loop_audio::{HeldNote, Key, Preset};

use super::live_instruments::LiveInstruments;
use crate::Result;

/// The letters that play the piano, rising by a semitone each from C.
pub const PIANO: &str = "awsedftgyhujkolp";
const PADS: &str = "zxcvbnm";
const USUAL_DRUMS: [&str; 7] =
    ["kick", "snare", "hat-closed", "hat-open", "clap", "tom-low", "crash"];
const VELOCITY: f32 = 0.8;
/// The length of a note in a terminal that does not report releases.
const FIXED_LENGTH: Duration = Duration::from_millis(250);

pub struct Keyboard {
    pub octave: u8,
    pub reports_releases: bool,
    /// The letters that are down, each with the time of its press and its note. A pad holds no
    /// note.
    down: HashMap<char, (Instant, Option<HeldNote>)>,
}

impl Keyboard {
    pub fn new() -> Self {
        Self { octave: 4, reports_releases: false, down: HashMap::new() }
    }

    /// Returns the pitch that a piano letter plays.
    pub fn pitch(&self, letter: char) -> Option<Key> {
        Key::new(12 * (self.octave + 1) + PIANO.find(letter)? as u8).ok()
    }

    pub fn shift(&mut self, octaves: i8) {
        self.octave = self.octave.saturating_add_signed(octaves).min(7);
    }

    pub fn press(&mut self, letter: char, time: Instant, instruments: &LiveInstruments) -> Result {
        // Windows reports a key's repeats as presses.
        if self.reports_releases && self.down.contains_key(&letter) {
            return Ok(());
        }
        self.release(letter, time);
        if let Some(pitch) = self.pitch(letter) {
            self.down
                .insert(letter, (time, Some(instruments.keys.press_at(pitch, VELOCITY, time)?)));
        } else if let Some((_, drum)) =
            pads(&instruments.kit.preset()).find(|&(pad, _)| pad == letter)
        {
            instruments.kit.strike_at(drum, VELOCITY, time)?;
            self.down.insert(letter, (time, None));
        }
        Ok(())
    }

    pub fn release(&mut self, letter: char, time: Instant) {
        if let Some((_, Some(note))) = self.down.remove(&letter) {
            note.release_at(time);
        }
    }

    pub fn release_all(&mut self) {
        self.down.clear();
    }

    /// Ends the notes whose fixed length is over.
    pub fn release_due(&mut self) {
        let fixed = !self.reports_releases;
        let due =
            self.down.extract_if(|_, (pressed, _)| fixed && pressed.elapsed() >= FIXED_LENGTH);
        for (_, (pressed, note)) in due {
            note.into_iter().for_each(|note| note.release_at(pressed + FIXED_LENGTH));
        }
    }
}

/// Returns each pad's letter and drum. The usual drums come first, if the kit has them, and then
/// its other drums.
pub fn pads(kit: &Preset) -> impl Iterator<Item = (char, Key)> + use<> {
    let usual = USUAL_DRUMS.into_iter().filter_map(|name| kit.key(name).ok());
    let others = (0..128).filter_map(|key| Key::new(key).ok()).filter(|&key| kit.has(key));
    let mut drums: Vec<Key> = vec![];
    for key in usual.chain(others) {
        let name = kit.sound_name(key);
        if !drums.iter().any(|&it| it == key || (name.is_some() && kit.sound_name(it) == name)) {
            drums.push(key);
        }
        if drums.len() == PADS.len() {
            break;
        }
    }
    PADS.chars().zip(drums)
}
