use loop_core::{NoteId, Volume};
use mint::Vector3;

use super::engine::Engine;
use crate::{
    Error,
    action::Action,
    control::checked_change,
    link::{CueSlot, FoundSlot, HANDLES, Tag},
};

/// A handle that can change or stop one sound of a cue.
///
/// ```
/// use loop_audio::{Bank, Config, Offline};
///
/// let mut offline = Offline::new(Config::default())?;
/// let scene = offline.engine().load_bank(&Bank::builtin("forest")?)?;
///
/// // This cue loops until it is stopped.
/// let fire = scene.play("fire", 1.0)?;
/// offline.render(1.0)?;
///
/// fire.set_volume(0.25)?;
/// fire.set_pitch(1.5)?;
/// fire.fade_out(2.0)?;
/// offline.render(1.9)?;
/// assert!(fire.is_playing());
/// offline.render(0.2)?;
/// assert!(!fire.is_playing());
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Dropping the handle does not stop the sound. A change to a cue that has not started applies from
/// its start, and a cue that has ended is left alone.
///
/// A game may make any of these calls in every frame. They take no lock and allocate nothing, and
/// the audio thread reads only the newest value, so they fill no queue. But in an offline or
/// logging engine, each change is an action, and a full queue refuses it.
#[derive(Debug)]
pub struct PlayingCue {
    engine: Engine,
    pub(super) sent: Sent,
    slot: CueSlot,
    found: FoundSlot,
}

/// Identifies one sound of a cue, in its handle and in its events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CueId(pub u64);

#[derive(Clone, Copy, Debug)]
pub(super) enum Sent {
    Dropped,
    /// The cue has this ticket in the trigger queue.
    Triggered(u64),
    /// The cue has this number among the actions that play cues.
    AsAction(u64),
}

impl PlayingCue {
    /// Makes the handle of a cue that has yet to be sent, and reserves room for its stop.
    pub(super) fn reserve(engine: &Engine) -> Result<Self, Error> {
        if !engine.atomics().triggers.queue.reserve() {
            return Err(Error::TooMany { what: "handles on cues", limit: HANDLES });
        }
        let (slot, found) = Default::default();
        Ok(Self { engine: engine.clone(), sent: Sent::Dropped, slot, found })
    }

    /// Returns the id that the cue's events carry. A cue that a full queue dropped has no events,
    /// and so no id.
    pub fn id(&self) -> Option<CueId> {
        let note = match self.sent {
            Sent::Dropped => return None,
            Sent::Triggered(ticket) => Tag::note_of_triggered_cue(ticket),
            Sent::AsAction(number) => Tag::note_of_queued_cue(number),
        };
        Some(CueId(note.0))
    }

    /// Returns true until the cue ends. That includes the time for which it waits for a beat, is
    /// paused, is too quiet to hear, or fades out.
    pub fn is_playing(&self) -> bool {
        let cues = &self.engine.atomics().playing_cues;
        self.id().is_some_and(|id| cues.contains(NoteId(id.0), &self.found))
    }

    /// Glides to a volume from 0 to 4 in 30 ms, in place of the volume that the cue was played at.
    pub fn set_volume(&self, volume: f32) -> Result<(), Error> {
        let volume = Volume::new(volume)?;
        self.change(|number| Action::NthCueVolume(number, volume))
    }

    /// Glides to a ratio of pitch and speed from 0.25 to 4 in 30 ms.
    pub fn set_pitch(&self, ratio: f32) -> Result<(), Error> {
        self.change(|number| Action::NthCuePitch(number, ratio))
    }

    /// Glides the cutoff of the cue's low-pass filter, from 20 to 20,000 Hz. `None` turns the
    /// filter off.
    pub fn set_low_pass(&self, hertz: Option<f32>) -> Result<(), Error> {
        self.change(|number| Action::NthCueLowPass(number, hertz))
    }

    /// Glides the cue to a position of its own, with no doppler shift. A cue that had no such
    /// position crossfades there. If it was on an emitter it leaves that, but keeps its settings.
    pub fn move_to(&self, position: impl Into<Vector3<f32>>) -> Result<(), Error> {
        let position = position.into().into();
        self.change(|number| Action::MoveNthCue(number, position))
    }

    /// Pauses or resumes the cue, with a fade of 10 ms. Resuming the scene does not undo this.
    pub fn set_paused(&self, paused: bool) -> Result<(), Error> {
        self.change(|number| Action::PauseNthCue(number, paused))
    }

    /// Fades the cue out over up to an hour, and then ends it. A cue that is waiting, paused or too
    /// quiet to hear ends at once. A fade that has begun can be shortened, but not lengthened.
    pub fn fade_out(&self, seconds: f32) -> Result<(), Error> {
        self.change(|number| Action::FadeNthCue(number, seconds))
    }

    /// Fades the sound out within 30 ms, or cancels it if it has not started. This works even when
    /// the queue is full.
    pub fn stop(self) -> Result<(), Error> {
        match self.sent {
            Sent::Dropped => {}
            Sent::Triggered(ticket) => self.engine.atomics().triggers.stop(ticket),
            Sent::AsAction(number) => self.engine.perform(Action::StopNthCue(number))?,
        }
        Ok(())
    }

    /// Makes the change that an action describes. `action` is given the cue's number, if it has one.
    fn change(&self, action: impl FnOnce(u64) -> Action) -> Result<(), Error> {
        match self.sent {
            Sent::Dropped => checked_change(&action(0)).map(drop),
            Sent::Triggered(ticket) => {
                let (_, change) = checked_change(&action(0))?;
                let triggers = &self.engine.atomics().triggers;
                triggers.change(ticket, &self.slot, change).ok_or(Error::QueueFull)
            }
            Sent::AsAction(number) => self.engine.perform(action(number)),
        }
    }
}

impl Drop for PlayingCue {
    fn drop(&mut self) {
        self.engine.atomics().triggers.end_handle(&mut self.slot);
    }
}
