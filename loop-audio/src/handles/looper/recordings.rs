//! Editing recordings.

use loop_core::{Pan, Quantize, RecordingId, Semitones, Volume};

use super::Looper;
use crate::{
    Error,
    action::Action,
    handles::{emitter::Emitter, instrument::Instrument},
};

impl Looper {
    /// Mutes or unmutes a recording.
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

    /// Places a recording from -1 (left) to 1 (right).
    pub fn set_pan(&self, recording: RecordingId, pan: f32) -> Result<(), Error> {
        self.engine.perform(Action::Pan(recording, Pan::new(pan)?))
    }

    /// Sounds a recording from an emitter, or with `None` from where its instruments are, from its
    /// next note on. It may be the take that is armed. This is no part of the song, or of undo.
    pub fn set_emitter(
        &self,
        recording: RecordingId,
        emitter: Option<&Emitter>,
    ) -> Result<(), Error> {
        let emitter = emitter.map(|emitter| emitter.name_in(&self.engine)).transpose()?;
        self.engine.perform(Action::RecordingEmitter(recording, emitter))
    }

    /// Transposes a recording by up to 48 semitones, from its next note on. Kits stay as they are.
    pub fn set_transpose(&self, recording: RecordingId, semitones: i8) -> Result<(), Error> {
        self.engine.perform(Action::Transpose(recording, Semitones::new(semitones)?))
    }

    /// Quantises a recording, or with `None` restores its timing as played.
    pub fn set_quantize(
        &self,
        recording: RecordingId,
        quantize: Option<Quantize>,
    ) -> Result<(), Error> {
        self.engine.perform(Action::Quantize(recording, quantize))
    }

    /// Moves a recording's notes from one instrument to another, from its next note on.
    pub fn swap_instrument(
        &self,
        recording: RecordingId,
        from: &Instrument,
        to: &Instrument,
    ) -> Result<(), Error> {
        self.engine.perform(Action::SwapInstrument(recording, from.name().into(), to.name().into()))
    }

    /// Labels a recording.
    pub fn rename(&self, recording: RecordingId, name: &str) -> Result<(), Error> {
        self.engine.perform(Action::Rename(recording, name.into()))
    }

    /// Deletes a recording.
    pub fn delete(&self, recording: RecordingId) -> Result<(), Error> {
        self.engine.perform(Action::Delete(recording))
    }
}
