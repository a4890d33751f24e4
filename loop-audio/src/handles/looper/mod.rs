//! The game's handle on the loop machine.

mod audio;
mod files;
mod notes;
mod queries;
mod recordings;
mod sections;
mod status;

use loop_core::{Bpm, Meter, Phase, RecordingId, TakePlan, When};

pub use self::status::LooperStatus;
use super::engine::Engine;
use crate::{
    Error,
    action::{Action, ClockReading},
    control::Stamp,
    link::HostTime,
};

/// A handle on an engine's loop machine, which records live notes and repeats them in every cycle.
///
/// ```
/// use loop_audio::{Bars, Config, Offline, Preset, When};
///
/// let mut offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// let looper = offline.engine().looper();
/// looper.set_bars("main", Bars::new(1)?)?; // One bar at 120 BPM lasts two seconds.
///
/// let recording = looper.record(When::NextCycle)?;
/// offline.render(0.5)?;
/// kit.strike("snare", 0.8)?;
/// offline.render(2.0)?;
/// assert_eq!(looper.song().recording(recording)?.notes().len(), 1);
///
/// looper.undo()?;
/// assert_eq!(looper.song().recordings().count(), 0);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Each method that changes something performs one [`Action`], and [`Engine::perform`] accepts any
/// of those actions. Every edit of the song can be undone. Clones refer to the same loop machine.
///
/// Queries reflect all the calls made so far, even if the audio thread has not processed them yet.
/// A take appears in the song once the first block after its end has been rendered.
///
/// Every note and click starts on the frame nearest to its exact time. [`limits`](crate::limits)
/// gives the size of the largest song.
#[derive(Clone, Debug)]
pub struct Looper {
    engine: Engine,
}

impl Engine {
    /// Returns a handle on the loop machine.
    pub fn looper(&self) -> Looper {
        Looper { engine: self.clone() }
    }
}

impl Looper {
    /// Starts playing from the loop's current position.
    pub fn play(&self) -> Result<(), Error> {
        self.engine.perform(Action::Play)
    }

    /// Pauses the loop at its current position. This works even when the queue is full.
    ///
    /// Pausing releases the replayed notes and leaves the player's keys down. A take in progress
    /// waits, even a free take. Held keys are recorded up to the pause, and notes played during the
    /// pause are not in the take.
    pub fn pause(&self) {
        let _ = self.engine.perform(Action::Pause);
    }

    /// Stops the loop and returns to the start. This works even when the queue is full.
    ///
    /// Stopping releases the replayed notes and leaves the player's keys down. A take in progress
    /// is kept.
    pub fn stop(&self) {
        let _ = self.engine.perform(Action::Stop);
    }

    /// Jumps to the position `t` in the cycle, from 0 to 1. The notes between the old and the new
    /// position are not played. A take in progress ends and is kept.
    pub fn seek(&self, t: f64) -> Result<(), Error> {
        self.engine.perform(Action::Seek(Phase::new(t)?))
    }

    /// Sets the tempo at once, without changing the position in the cycle. The tempo is 1 to 999
    /// quarter notes a minute, in any metre.
    pub fn set_tempo(&self, tempo: Bpm) -> Result<(), Error> {
        self.engine.perform(Action::Tempo(tempo))
    }

    /// Registers one tap on the beat. From the second tap in a row, the taps set the tempo.
    ///
    /// The tempo is the average of the last eight taps. A gap of over 2.5 seconds starts a new
    /// series.
    pub fn tap(&self) -> Result<(), Error> {
        self.engine.perform(Action::Tap)
    }

    /// Brings the loop into step with an outside clock, whose `reading` is heard at `time`.
    ///
    /// Call this a few times a second, and whenever the clock starts, stops or jumps. The song takes
    /// the clock's tempo, which is not a step of undo. A loop that is within half a second of the
    /// clock's place in the bar runs up to 10% fast or slow until it is there, so no note is skipped
    /// or doubled. Any other loop jumps. If the readings stop, the loop plays on.
    ///
    /// [`ClockReceiver`](crate::midi::ClockReceiver) does this for a MIDI clock.
    ///
    /// ```
    /// use loop_audio::{Bpm, ClockReading, Config, Offline, TransportState};
    ///
    /// let mut offline = Offline::new(Config::default())?;
    /// let (looper, state) = (offline.engine().looper(), Some(TransportState::Playing));
    /// looper.follow(ClockReading { tempo: Bpm::new(60.0)?, beat: 9.0, state }, offline.now())?;
    /// offline.render(1.0)?;
    /// // Beat 10 of the clock is beat 2 of an eight-beat cycle.
    /// assert_eq!((looper.tempo().get(), looper.t()), (60.0, 0.25));
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn follow(&self, reading: ClockReading, time: impl Into<HostTime>) -> Result<(), Error> {
        self.engine.perform_at(Action::Follow(reading), time)
    }

    /// Sets the metre of every section.
    pub fn set_meter(&self, meter: Meter) -> Result<(), Error> {
        self.engine.perform(Action::Meter(meter))
    }

    /// Turns the metronome's click on or off. Each beat sends a `Tick` event in both cases.
    pub fn set_metronome(&self, on: bool) -> Result<(), Error> {
        self.engine.perform(Action::Metronome(on))
    }

    /// Performs an action on the next beat, bar or cycle. It replaces any queued action that sets
    /// the same thing.
    ///
    /// These actions can be queued: `Play`, `Pause`, `Stop`, `Seek`, `Tempo`, `Metronome`,
    /// `Record`, `FinishTake`, `Switch`, `FollowArrangement`, `Mute`, `Solo`, `Volume`, `Pan` and
    /// `Transpose`. So can the actions that play cues, but those wait in a separate queue, where
    /// they do not replace each other and are not cancelled by `cancel_queued`.
    pub fn queue(&self, when: When, action: Action) -> Result<(), Error> {
        self.engine.perform_stamped(action, when, Stamp::Now)
    }

    /// Cancels every queued action.
    ///
    /// An armed take is not cancelled, and [`queued`](Self::queued) does not list it. Use
    /// [`record_state`](Self::record_state) and [`cancel_take`](Self::cancel_take) for takes.
    pub fn cancel_queued(&self) -> Result<(), Error> {
        self.engine.perform(Action::CancelQueued)
    }

    /// Arms a take, given a [`When`] or a whole [`TakePlan`], and starts the loop if it is not
    /// playing.
    ///
    /// Returns the id that the recording will have. If the plan has several takes, their ids count
    /// up from that id.
    ///
    /// # Special cases
    ///
    /// - If nothing is played, nothing is stored. The take ends with `TakeEmpty`, and starts again
    ///   in the next cycle.
    /// - A note that comes up to 50 ms before the take is recorded as the downbeat, at `t` = 0. If
    ///   it is struck again in the take's last 50 ms, only one of the two is kept.
    /// - A key that is down when the take starts is recorded at `t` = 0.
    /// - A key that is down when the take ends keeps its full length, up to one cycle, and appears
    ///   in the song once it is released. If meanwhile the recording is copied or doubled, or its
    ///   other notes are moved to another instrument, the same edit is applied to this note.
    /// - The sustain pedal is recorded as longer notes. A key that was released before the take is
    ///   not recorded, even if the pedal still holds its note.
    /// - If the loop stops or seeks, the section switches, or the cycle's length changes, the take
    ///   ends there and is kept. A free take sets its own length, so a new cycle length does not
    ///   end it.
    /// - If the take's section is deleted, the take ends. Undo restores the section with the take
    ///   in it.
    /// - If the song is full, the call is refused.
    /// - A take that reaches a limit keeps the notes that fit, so the song still loads. The other
    ///   notes only sound live, and [`Stats::unrecorded_notes`](crate::Stats::unrecorded_notes)
    ///   counts them.
    pub fn record(&self, plan: impl Into<TakePlan>) -> Result<RecordingId, Error> {
        self.begin_recording(Action::Record(plan.into()))
    }

    /// Acts as a record button: [arms](Self::record) a take if idle, disarms if armed, and finishes
    /// a take in progress. If it arms a take, it returns the id that the recording will have.
    pub fn toggle_record(&self, plan: impl Into<TakePlan>) -> Result<Option<RecordingId>, Error> {
        self.toggle_record_stamped(plan.into(), Stamp::Now)
    }

    /// Ends the take in progress, keeps it and disarms. For a free take, this sets the end of the
    /// loop.
    pub fn finish_take(&self) -> Result<(), Error> {
        self.engine.perform(Action::FinishTake)
    }

    /// Disarms, and discards the take in progress.
    pub fn cancel_take(&self) -> Result<(), Error> {
        self.engine.perform(Action::CancelTake)
    }

    /// Makes a recording from the last cycle's worth of notes that were played without recording.
    ///
    /// Returns the id that the recording will have from the next callback on. If there are no notes
    /// to capture, no recording is made.
    ///
    /// The captured cycle ends with the last note played, and each note keeps its position in the
    /// loop. A note can be captured only once, but [`redo`](Self::redo) restores a capture that was
    /// undone. If the loop was stopped, the first captured note becomes the downbeat, and the loop
    /// starts in time with the player's beat, at the current tempo.
    pub fn capture(&self) -> Result<RecordingId, Error> {
        self.begin_recording(Action::Capture)
    }

    /// Undoes the last edit, if there is one. During a take that has notes, this cancels the take
    /// instead, and [`redo`](Self::redo) restores the part that had been played.
    ///
    /// Each edit is one step, with one exception for dragged sliders. Changes to the same tempo,
    /// volume or pan merge into one step if each follows the last within half a second, with no
    /// other kind of edit in between. That time is measured in rendered audio.
    ///
    /// Straight after [`stop`](Self::stop), [`finish_take`](Self::finish_take) or
    /// [`capture`](Self::capture), this undoes that take, even if the audio thread has not finished
    /// it yet. A take enters the song only once its end has been rendered. An edit made between
    /// your call and that moment does not affect the take, but it counts as the newer step. So undo
    /// reverts the edit first, and then the take.
    pub fn undo(&self) -> Result<(), Error> {
        self.engine.perform(Action::Undo)
    }

    /// Redoes the last undone edit, if there is one.
    ///
    /// A new edit or take clears the redo history once it is in the song. But if you arm a take and
    /// then undo, you can still redo up to 64 edits after that take ends. An action that was queued
    /// before the undo does not clear the redo history either.
    pub fn redo(&self) -> Result<(), Error> {
        self.engine.perform(Action::Redo)
    }

    /// Forgets every step of undo and redo. The song stays as it is.
    pub fn clear_history(&self) -> Result<(), Error> {
        self.engine.perform(Action::ClearHistory)
    }

    pub(crate) fn toggle_record_stamped(
        &self,
        plan: TakePlan,
        stamp: Stamp,
    ) -> Result<Option<RecordingId>, Error> {
        let mut control = self.engine.control();
        let action = control.toggled(&Action::Record(plan))?;
        let arms = matches!(action, Action::Record(_));
        control.perform(action, When::Now, stamp)?;
        Ok(arms.then_some(control.song.reserved))
    }

    fn begin_recording(&self, action: Action) -> Result<RecordingId, Error> {
        let loaded = self.engine.load(&action)?;
        let mut control = self.engine.control();
        control.perform_loaded(action, loaded, When::Now, Stamp::Now)?;
        Ok(control.song.reserved)
    }
}
