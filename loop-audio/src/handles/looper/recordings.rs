//! The [`Looper`] methods that edit recordings.

use loop_core::{Pan, Quantize, RecordingId, Semitones, Volume};

use super::Looper;
use crate::{
    Error,
    action::Action,
    handles::{emitter::Emitter, instrument::Instrument},
};

impl Looper {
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
