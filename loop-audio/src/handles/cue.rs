use std::sync::atomic::Ordering;

use loop_core::{NoteId, Volume, When};

use super::{emitter::Emitter, engine::Engine, scene::Scene};
use crate::{
    Error,
    action::{Action, SoundRef},
    control::{Stamp, check_distance},
    link::{HANDLES, Place, Play},
};

/// A cue that is about to be played. It can be kept and played many times.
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

/// A handle that can stop one sound of a cue. If it is dropped, the sound plays on.
#[derive(Debug)]
pub struct PlayingCue {
    engine: Engine,
    sent: Sent,
}

#[derive(Clone, Copy, Debug)]
enum Sent {
    Dropped,
    Triggered(NoteId),
    Ordered(u64),
}

impl<'a> CuePlan<'a> {
    pub(super) fn new(scene: &'a Scene, cue: u16) -> Self {
        Self { scene, cue, volume: 1.0, source: Source::Centre, when: When::Now }
    }

    /// At a volume from 0 to 4, rather than 1.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// From an emitter, which it follows.
    pub fn at(self, emitter: &'a Emitter) -> Self {
        Self { source: Source::Emitter(emitter), ..self }
    }

    /// As loud as the listener's falloff makes it at this distance, from no direction.
    pub fn distance(self, distance: f32) -> Self {
        Self { source: Source::Distance(distance), ..self }
    }

    /// On the loop machine's next beat, bar or cycle. Unless the loop plays, that is now.
    pub fn when(self, when: When) -> Self {
        Self { when, ..self }
    }

    /// Plays it, as [`Scene::play`] does.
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
        let mut playing = PlayingCue { engine: engine.clone(), sent: Sent::Dropped };
        let Self { cue, when, .. } = self;
        playing.sent = if *lock_free {
            let play = Play { generation: catalog.generation, cue, volume, place, when };
            triggers.play(play).map_or(Sent::Dropped, Sent::Triggered)
        } else {
            self.order(volume)?
        };
        if let Sent::Dropped = playing.sent {
            triggers.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(playing)
    }

    fn order(self, volume: Volume) -> Result<Sent, Error> {
        let Scene { engine, catalog, .. } = self.scene;
        let cue = SoundRef::Name(catalog.cues()[usize::from(self.cue)].name.clone());
        let action = match self.source {
            Source::Centre => Action::Cue(cue, volume),
            Source::Emitter(emitter) => Action::CueAt(cue, volume, emitter.name_in(engine)?),
            Source::Distance(distance) => Action::CueFrom(cue, volume, distance),
        };
        let mut control = engine.control();
        match control.perform(action, self.when, Stamp::Now) {
            Ok(()) => Ok(Sent::Ordered(control.scene.cues_played)),
            Err(Error::QueueFull) => Ok(Sent::Dropped),
            Err(error) => Err(error),
        }
    }
}

impl PlayingCue {
    /// Fades the sound within 30 ms, or keeps it from starting. This works with the queue full.
    pub fn stop(self) -> Result<(), Error> {
        match self.sent {
            Sent::Dropped => {}
            Sent::Triggered(note) => self.engine.atomics().triggers.stop(note),
            Sent::Ordered(number) => self.engine.perform(Action::StopNthCue(number))?,
        }
        Ok(())
    }
}

impl Drop for PlayingCue {
    fn drop(&mut self) {
        self.engine.atomics().triggers.queue.end_reservation();
    }
}
