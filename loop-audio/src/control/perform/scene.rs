//! Cues, schemes, and the scene's switches.

use std::{collections::HashMap, sync::Arc};

use loop_core::{Change, TransportState, Volume, When};

use super::{Control, Messages};
use crate::{
    Action, Error, SoundRef,
    control::{outbox::change, scene::Catalog},
    error::check,
    link::Message,
    scene::{Place, Play, SceneChange, Tag, Trigger},
};

/// What the control side knows of the scene.
#[derive(Default)]
pub(in crate::control) struct SceneState {
    pub catalog: Arc<Catalog>,
    /// The cues that have gone by the order queue.
    pub cues_played: u64,
    /// Whether something may go on until the scene is stopped.
    pub endless: bool,
    /// The names of every bank so far, since an event may be read after its bank has gone.
    pub names: Vec<Arc<str>>,
    pub(super) numbers: HashMap<Arc<str>, u32>,
    pub(super) has_sends: bool,
    /// Whether pausing the scene paused the loop machine.
    paused_loop: bool,
}

impl Control {
    /// Handles an action on the scene, and says whether this was such.
    pub(super) fn direct_scene(
        &mut self,
        action: &Action,
        when: When,
        out: &mut Messages,
    ) -> Result<bool, Error> {
        use Action::*;

        // Not the action of that name.
        use crate::scene::Place;
        let wanted = match action {
            Cue(cue, volume) => self.cue(cue, *volume, Place::Centre, when)?,
            CueAt(cue, volume, emitter) => {
                self.cue(cue, *volume, Place::Emitter(self.emitters.find(emitter)?), when)?
            }
            CueFrom(cue, volume, distance) => {
                self.cue(cue, *volume, Place::Distance(check_distance(*distance)?), when)?
            }
            StopCue(cue) => SceneChange::StopEvery(self.scene.catalog.cue(cue.into())?),
            StopNthCue(number) => SceneChange::Trigger(Trigger::Stop(Tag::ordered_note(*number))),
            Schemes(schemes) => SceneChange::Schemes(self.pair(schemes)?),
            Hour(hour) => SceneChange::Hour(check("the hour", *hour, 0, 23)?),
            Combat(on) => SceneChange::Combat(*on),
            StopSoundtrack => SceneChange::Soundtrack(None),
            Sound(on) => SceneChange::Sound(*on),
            PauseMusic(on) => SceneChange::PauseMusic(*on),
            PauseScene(on) => SceneChange::Pause(*on),
            StopScene => SceneChange::Stop,
            _ => return Ok(false),
        };
        match action {
            StopCue(_) | StopNthCue(_) | StopSoundtrack | StopScene => {
                self.outbox.check_room_for_stop()?;
            }
            PauseScene(_) => self.outbox.check_room(2)?,
            // A cue has checked before it took its number, so this cannot refuse one.
            _ => self.outbox.check_room(1)?,
        }
        match wanted {
            SceneChange::Stop => (self.scene.endless, self.scene.paused_loop) = (false, false),
            SceneChange::Schemes([Some(_), _])
            | SceneChange::PauseMusic(true)
            | SceneChange::Pause(true) => self.scene.endless = true,
            _ => {}
        }
        out.push(Message::Scene(wanted));
        // After the scene's own pause, so that cues go on waiting for their beat.
        if let PauseScene(on) = action {
            out.extend(self.pause_loop(*on).map(|it| change(When::Now, it)));
        }
        Ok(true)
    }

    fn cue(
        &mut self,
        cue: &SoundRef,
        volume: Volume,
        place: Place,
        when: When,
    ) -> Result<SceneChange, Error> {
        let SceneState { catalog, cues_played, endless, .. } = &mut self.scene;
        let cue = catalog.cue(cue.into())?;
        self.outbox.check_room(1)?;
        *cues_played += 1;
        *endless |= catalog.cues()[usize::from(cue)].looping;
        let play = Play { generation: catalog.generation, cue, volume, place, when };
        Ok(SceneChange::Trigger(Trigger::Play(Tag::ordered_note(*cues_played), play)))
    }

    fn pair(&self, schemes: &[SoundRef]) -> Result<[Option<u16>; 2], Error> {
        if schemes.len() > 2 {
            return Err(Error::TooMany { what: "schemes at once", limit: 2 });
        }
        let find = |at: usize| schemes.get(at).map(|it| self.scene.catalog.scheme(it.into()));
        let (first, second) = (find(0).transpose()?, find(1).transpose()?);
        Ok([first, second.filter(|_| second != first)])
    }

    /// What the loop machine has to do as the scene pauses or resumes.
    fn pause_loop(&mut self, pause: bool) -> Option<Change> {
        let state = self.transport().state();
        if pause {
            self.scene.paused_loop |= state == TransportState::Playing;
            return (state == TransportState::Playing).then_some(Change::Pause);
        }
        let resumes = std::mem::take(&mut self.scene.paused_loop);
        (resumes && state == TransportState::Paused).then_some(Change::Play)
    }
}

pub(in crate::control) fn check_distance(distance: f32) -> Result<f32, Error> {
    check("a distance", distance, 0.0, 1e9)
}
