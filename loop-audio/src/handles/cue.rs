use std::sync::atomic::Ordering;

use loop_core::{Volume, When};

use super::{emitter::Emitter, engine::Engine, scene::Scene};
use crate::{
    Error,
    action::{Action, SoundRef},
    control::{Stamp, check_distance},
    link::{CueChange, CueSlot, HANDLES, Place, Play},
};

/// A builder that sets a cue's volume, position and start time, and then plays the cue.
///
/// ```
/// use loop_audio::{Bank, Config, Offline, When};
///
/// let mut offline = Offline::new(Config::default())?;
/// let scene = offline.engine().load_bank(&Bank::builtin("forest")?)?;
/// let mut cues = scene.events();
/// offline.engine().looper().play()?;
/// offline.render(0.1)?;
///
/// scene.cue("pickup")?.volume(0.5).when(When::NextBeat).play()?;
/// offline.render(1.0)?;
///
/// // At the default 120 BPM, the next beat is half a second from the start.
/// let frames: Vec<u64> = cues.drain().map(|cue| cue.frame.0).collect();
/// assert_eq!(frames, [24_000]);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// [`Scene::cue`] returns this builder. It is `Copy`, so it can be stored and played many times.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing sounds until `play` is called"]
pub struct CuePlan<'a> {
    scene: &'a Scene,
    cue: u16,
    volume: f32,
    source: Source<'a>,
    when: When,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Centre,
    Emitter(&'a Emitter),
    Distance(f32),
}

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
/// assert!(offline.engine().stats().voices > 0);
///
/// fire.set_volume(0.25)?;
/// fire.stop()?;
/// offline.render(0.5)?;
/// assert_eq!(offline.engine().stats().voices, 0);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Dropping the handle does not stop the sound.
#[derive(Debug)]
pub struct PlayingCue {
    engine: Engine,
    sent: Sent,
    slot: CueSlot,
}

#[derive(Clone, Copy, Debug)]
enum Sent {
    Dropped,
    /// The cue has this ticket in the trigger queue.
    Triggered(u64),
    /// The cue has this number among the actions that play cues.
    AsAction(u64),
}

impl<'a> CuePlan<'a> {
    pub(super) fn new(scene: &'a Scene, cue: u16) -> Self {
        Self { scene, cue, volume: 1.0, source: Source::Centre, when: When::Now }
    }

    /// Sets the volume, from 0 to 4. The default is 1.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Plays the cue from an emitter. The sound follows the emitter as it moves.
    pub fn at(self, emitter: &'a Emitter) -> Self {
        Self { source: Source::Emitter(emitter), ..self }
    }

    /// Attenuates the cue by the listener's falloff for this distance, without giving it a
    /// direction.
    pub fn distance(self, distance: f32) -> Self {
        Self { source: Source::Distance(distance), ..self }
    }

    /// Delays the cue until the loop machine's next beat, bar or cycle. If the loop is not playing,
    /// the cue starts at once.
    pub fn when(self, when: When) -> Self {
        Self { when, ..self }
    }

    /// Plays the cue, as [`Scene::play`] does.
    pub fn play(self) -> Result<PlayingCue, Error> {
        let Scene { engine, catalog, lock_free } = self.scene;
        let triggers = &engine.atomics().triggers;
        let volume = Volume::new(self.volume)?;
        let place = match self.source {
            Source::Centre => Place::Centre,
            Source::Emitter(emitter) => Place::Emitter(emitter.id_in(engine)?),
            Source::Distance(distance) => Place::Distance(check_distance(distance)?),
        };
        if triggers.generation.load(Ordering::Relaxed) != catalog.generation {
            return Err(Error::BankReplaced);
        }
        if !triggers.queue.reserve() {
            return Err(Error::TooMany { what: "handles on cues", limit: HANDLES });
        }
        let mut playing =
            PlayingCue { engine: engine.clone(), sent: Sent::Dropped, slot: CueSlot::default() };
        let Self { cue, when, .. } = self;
        playing.sent = if *lock_free {
            let play = Play { generation: catalog.generation, cue, volume, place, when };
            triggers.play(play).map_or(Sent::Dropped, Sent::Triggered)
        } else {
            self.send_as_action(volume)?
        };
        if let Sent::Dropped = playing.sent {
            triggers.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(playing)
    }

    fn send_as_action(self, volume: Volume) -> Result<Sent, Error> {
        let Scene { engine, catalog, .. } = self.scene;
        let cue = SoundRef::Name(catalog.cues()[usize::from(self.cue)].name.clone());
        let action = match self.source {
            Source::Centre => Action::Cue(cue, volume),
            Source::Emitter(emitter) => Action::CueAt(cue, volume, emitter.name_in(engine)?),
            Source::Distance(distance) => Action::CueFrom(cue, volume, distance),
        };
        let mut control = engine.control();
        match control.perform(action, self.when, Stamp::Now) {
            Ok(()) => Ok(Sent::AsAction(control.scene.cues_played)),
            Err(Error::QueueFull) => Ok(Sent::Dropped),
            Err(error) => Err(error),
        }
    }
}

impl PlayingCue {
    /// Glides to a volume from 0 to 4 in 30 ms, in place of the volume that the cue was played at.
    /// A cue that has not started will start at this volume, and one that has ended is left alone.
    ///
    /// A fade may call this in every frame. The audio thread reads only the newest value, so the
    /// calls fill no queue, even while the output is paused.
    ///
    /// This takes no lock and allocates nothing, with the same exceptions as [`Scene::play`]. In
    /// those cases each call is an action, which a full queue refuses.
    pub fn set_volume(&self, volume: f32) -> Result<(), Error> {
        self.change(CueChange::Volume(Volume::new(volume)?))
    }

    /// Fades the sound out within 30 ms, or cancels it if it has not started. This works even when
    /// the queue is full.
    ///
    /// This takes no lock and allocates nothing, with the same exceptions as [`Scene::play`].
    pub fn stop(self) -> Result<(), Error> {
        match self.sent {
            Sent::Dropped => {}
            Sent::Triggered(ticket) => self.engine.atomics().triggers.stop(ticket),
            Sent::AsAction(number) => self.engine.perform(Action::StopNthCue(number))?,
        }
        Ok(())
    }

    fn change(&self, change: CueChange) -> Result<(), Error> {
        match self.sent {
            Sent::Dropped => Ok(()),
            Sent::Triggered(ticket) => {
                let triggers = &self.engine.atomics().triggers;
                triggers.change(ticket, &self.slot, change).ok_or(Error::QueueFull)
            }
            Sent::AsAction(number) => self.engine.perform(match change {
                CueChange::Volume(volume) => Action::NthCueVolume(number, volume),
            }),
        }
    }
}

impl Drop for PlayingCue {
    fn drop(&mut self) {
        self.engine.atomics().triggers.end_handle(&mut self.slot);
    }
}
