//! The [`Looper`] methods that edit recordings.

use std::sync::Arc;

use loop_core::{Pan, Quantize, Recording, RecordingId, Semitones, Volume};

use super::Looper;
use crate::{
    Error,
    action::Action,
    handles::{emitter::Emitter, instrument::Instrument},
};

impl Looper {
    /// Returns a copy of a recording, with its notes and its settings. This does not allocate,
    /// because the copy shares them.
    pub fn recording(&self, recording: RecordingId) -> Result<Recording, Error> {
        Ok(self.engine.control().song.editor.song().recording(recording)?.clone())
    }

    /// Replaces the contents of `out` by copies of the current section's recordings. This does not
    /// allocate if `out` has room.
    pub fn recordings(&self, out: &mut Vec<Recording>) {
        out.clear();
        let control = self.engine.control();
        let section =
            control.song.editor.song().section_by_id(control.status().transport.section());
        out.extend_from_slice(section.map_or(&[], |it| it.recordings()));
    }

    /// Returns the [name](Emitter::name) of the emitter that a recording plays from, if it has one.
    pub fn emitter(&self, recording: RecordingId) -> Option<Arc<str>> {
        let emitters = &self.engine.lock().space.emitters;
        emitters.name_of(*emitters.recordings.get(&recording)?)
    }

    /// Gives a recording a length of its own in quarter notes, or with `None` its section's.
    ///
    /// The recording then repeats at that length, counted from the moment that its section began.
    /// Three beats against a bar of four is `Some(3.0)`.
    pub fn set_length(&self, recording: RecordingId, beats: Option<f64>) -> Result<(), Error> {
        self.engine.perform(Action::Length(recording, beats))
    }

    /// Moves a recording later by this many quarter notes, or earlier if they are negative.
    /// Whatever passes one end comes back at the other.
    pub fn shift(&self, recording: RecordingId, beats: f64) -> Result<(), Error> {
        self.engine.perform(Action::Shift(recording, beats))
    }

    /// Makes a recording's notes and curves play backwards, including each note's own curves. The
    /// samples still play forwards.
    pub fn reverse(&self, recording: RecordingId) -> Result<(), Error> {
        self.engine.perform(Action::Reverse(recording))
    }

    /// Makes a recording `speed` times as fast as it is, from 1/16 to 16. Its length changes to
    /// fit, so 0.5 makes it twice as long.
    pub fn change_speed(&self, recording: RecordingId, speed: f64) -> Result<(), Error> {
        self.engine.perform(Action::Speed(recording, speed))
    }

    /// Moves the notes and curves of `from` into another recording, and deletes `from`. The notes
    /// of both keep their beats, their pitches and their curves.
    ///
    /// The two must be in the same section, and have the same length, volume, pan, mute and solo.
    /// `from` must not be in the middle of an overdub.
    pub fn merge(&self, into: RecordingId, from: RecordingId) -> Result<(), Error> {
        self.engine.perform(Action::Merge(into, from))
    }

    /// Mutes or unmutes a recording.
    ///
    /// Silencing a recording, by this call, [`set_solo`](Self::set_solo) or
    /// [`delete`](Self::delete), releases its notes and fades those that still ring. Other
    /// recordings and the player's keys keep sounding, even on the same pitch.
    pub fn set_muted(&self, recording: RecordingId, muted: bool) -> Result<(), Error> {
        self.engine.perform(Action::Mute(recording, muted))
    }

    /// Turns a recording's solo on or off.
    pub fn set_solo(&self, recording: RecordingId, solo: bool) -> Result<(), Error> {
        self.engine.perform(Action::Solo(recording, solo))
    }

    /// Sets a recording's linear gain, from 0 to 4.
    pub fn set_volume(&self, recording: RecordingId, volume: f32) -> Result<(), Error> {
        self.engine.perform(Action::Volume(recording, Volume::new(volume)?))
    }

    /// Pans a recording, from -1 (left) to 1 (right).
    pub fn set_pan(&self, recording: RecordingId, pan: f32) -> Result<(), Error> {
        self.engine.perform(Action::Pan(recording, Pan::new(pan)?))
    }

    /// Plays a recording from an emitter, from its next note on. With `None`, each note plays from
    /// its instrument's position. `recording` may be the id of the armed take.
    ///
    /// This setting is not stored in the song or in the undo history, and opening a song clears it.
    /// A deleted recording keeps its emitter, in case of an undo, until the engine runs out of
    /// emitters.
    pub fn set_emitter(
        &self,
        recording: RecordingId,
        emitter: Option<&Emitter>,
    ) -> Result<(), Error> {
        let emitter = emitter.map(|emitter| emitter.name_in(&self.engine)).transpose()?;
        self.engine.perform(Action::RecordingEmitter(recording, emitter))
    }

    /// Transposes a recording by up to 48 semitones, from its next note on. Notes on kits are not
    /// transposed.
    pub fn set_transpose(&self, recording: RecordingId, semitones: i8) -> Result<(), Error> {
        self.engine.perform(Action::Transpose(recording, Semitones::new(semitones)?))
    }

    /// Quantises a recording. `None` restores its timing as played.
    ///
    /// Quantising moves each start to the nearest step, wraps from the end of the cycle to 0, and
    /// keeps lengths. If two strokes of one note fall on the same step, only the louder one sounds.
    pub fn set_quantize(
        &self,
        recording: RecordingId,
        quantize: Option<Quantize>,
    ) -> Result<(), Error> {
        self.engine.perform(Action::Quantize(recording, quantize))
    }

    /// Moves a recording's notes from one instrument to another, from its next note on.
    ///
    /// Passing one instrument twice, as in `looper.swap_instrument(recording, &keys, &keys)`, gives
    /// the recording that instrument's current preset.
    pub fn swap_instrument(
        &self,
        recording: RecordingId,
        from: &Instrument,
        to: &Instrument,
    ) -> Result<(), Error> {
        self.engine.perform(Action::SwapInstrument(recording, from.name().into(), to.name().into()))
    }

    /// Sets a recording's name.
    pub fn rename(&self, recording: RecordingId, name: &str) -> Result<(), Error> {
        self.engine.perform(Action::Rename(recording, name.into()))
    }

    /// Deletes a recording.
    pub fn delete(&self, recording: RecordingId) -> Result<(), Error> {
        self.engine.perform(Action::Delete(recording))
    }
}
