//! The game's handle on the loop machine.

mod files;
mod queries;
mod recordings;
mod sections;

use loop_core::{Bpm, Meter, Phase, RecordState, RecordingId, TakePlan, When};

use super::engine::Engine;
use crate::{Error, action::Action, control::Stamp};

/// A handle on an engine's loop machine. Clones share it.
///
/// Every edit of the song can be undone. Reads reflect the calls made so far, whether or not the
/// audio thread has got to them; a take shows in the song once its end has been rendered.
#[derive(Clone, Debug)]
pub struct Looper {
    engine: Engine,
}

impl Engine {
    /// The loop machine.
    pub fn looper(&self) -> Looper {
        Looper { engine: self.clone() }
    }
}

impl Looper {
    /// Plays from where the loop stands.
    pub fn play(&self) -> Result<(), Error> {
        self.engine.perform(Action::Play)
    }

    /// Halts and keeps the place, in a take too. This gets through even when the queue is full.
    pub fn pause(&self) {
        let _ = self.engine.perform(Action::Pause);
    }

    /// Halts and goes back to the start. A take in progress is kept. This gets through even when
    /// the queue is full.
    pub fn stop(&self) {
        let _ = self.engine.perform(Action::Stop);
    }

    /// Jumps to `t`, from 0 to 1. A take in progress ends there and is kept.
    pub fn seek(&self, t: f64) -> Result<(), Error> {
        self.engine.perform(Action::Seek(Phase::new(t)?))
    }

    /// Sets the tempo at once, keeping `t`.
    pub fn set_tempo(&self, tempo: Bpm) -> Result<(), Error> {
        self.engine.perform(Action::Tempo(tempo))
    }

    /// One tap on the beat. From the second in a row, the taps set the tempo.
    pub fn tap(&self) -> Result<(), Error> {
        self.engine.perform(Action::Tap)
    }

    /// Sets the metre of every section.
    pub fn set_meter(&self, meter: Meter) -> Result<(), Error> {
        self.engine.perform(Action::Meter(meter))
    }

    /// Turns the click on or off. Tick events come either way.
    pub fn set_metronome(&self, on: bool) -> Result<(), Error> {
        self.engine.perform(Action::Metronome(on))
    }

    /// Performs an action on the next beat, bar or cycle, in place of any of its kind that waits.
    ///
    /// That goes for the transport, the tempo, the metronome, takes, section switches, and a
    /// recording's mute, solo, volume, pan and transposition.
    pub fn queue(&self, when: When, action: Action) -> Result<(), Error> {
        self.engine.perform_stamped(action, when, Stamp::Now)
    }

    /// Forgets everything that is queued.
    pub fn cancel_queued(&self) -> Result<(), Error> {
        self.engine.perform(Action::CancelQueued)
    }

    /// Arms for a take, given a [`When`] or a whole [`TakePlan`], and starts a halted loop.
    ///
    /// Returns the number that the recording will have. Further takes in a row count up from it.
    pub fn record(&self, plan: impl Into<TakePlan>) -> Result<RecordingId, Error> {
        self.begin_recording(Action::Record(plan.into()))
    }

    /// A record button: it [arms](Self::record) if idle, disarms if armed, and finishes a take in
    /// progress. If it arms, it returns the number that the recording will have.
    pub fn toggle_record(&self, plan: impl Into<TakePlan>) -> Result<Option<RecordingId>, Error> {
        self.toggle_record_stamped(plan.into(), Stamp::Now)
    }

    /// Ends the take in progress, keeps it and disarms. This closes the loop of a free take.
    pub fn finish_take(&self) -> Result<(), Error> {
        self.engine.perform(Action::FinishTake)
    }

    /// Disarms, and throws away the take in progress.
    pub fn cancel_take(&self) -> Result<(), Error> {
        self.engine.perform(Action::CancelTake)
    }

    /// Keeps the last cycle's worth of notes that were played without recording.
    ///
    /// Returns the number that the recording has from the next callback on, if there were any.
    pub fn capture(&self) -> Result<RecordingId, Error> {
        self.begin_recording(Action::Capture)
    }

    /// Takes back the last edit, if there is one. In a take that has notes, it cancels that take,
    /// and [`redo`](Self::redo) brings back what had been played of it.
    pub fn undo(&self) -> Result<(), Error> {
        self.engine.perform(Action::Undo)
    }

    /// Makes the last undone edit again, if there is one.
    pub fn redo(&self) -> Result<(), Error> {
        self.engine.perform(Action::Redo)
    }

    pub(crate) fn toggle_record_stamped(
        &self,
        plan: TakePlan,
        stamp: Stamp,
    ) -> Result<Option<RecordingId>, Error> {
        let mut control = self.engine.control();
        let state = control.transport().record_state();
        let action = match state {
            RecordState::Idle => Action::Record(plan),
            RecordState::Armed if !control.link.is_take_under_way() => Action::CancelTake,
            RecordState::Armed | RecordState::Recording(_) => Action::FinishTake,
        };
        control.perform(action, When::Now, stamp)?;
        Ok((state == RecordState::Idle).then_some(control.song.reserved))
    }

    fn begin_recording(&self, action: Action) -> Result<RecordingId, Error> {
        let mut control = self.engine.control();
        control.perform(action, When::Now, Stamp::Now)?;
        Ok(control.song.reserved)
    }
}
