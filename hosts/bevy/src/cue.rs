use std::sync::Arc;

use bevy_asset::AssetServer;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use loop_audio::{CueId, Error, PlayingCue};

use crate::{
    ActiveBank, BankLoaded, Emitter, EmitterHandle, Loopwood, also_remove, bank::LoadingBank,
    logged,
};

/// The time in which the engine fades a cue that is stopped.
const STOP_SECONDS: f32 = 0.03;

/// A sound that belongs to its entity, such as a fire's crackle.
///
/// It starts once the bank is loaded, from the entity's [`Emitter`](crate::Emitter) if there is
/// one, and fades out when it is removed or despawned. Inserting the component again, adding an emitter
/// or changing the bank restarts the sound. For a sound that should outlive its entity, call
/// [`Scene::play`](loop_audio::Scene::play).
#[derive(Clone, Debug, PartialEq, Component, Reflect)]
#[component(on_discard = also_remove::<Started>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Cue {
    /// The cue's name in the bank. Changing it stops the sound and plays the other cue.
    pub name: Arc<str>,
    /// The volume, from 0 to 4. The sound glides to a new volume, so a fade may set this in every
    /// frame.
    pub volume: f32,
    /// The ratio by which the pitch and the speed are multiplied, from 0.25 to 4. It glides too.
    pub pitch: f32,
    /// The cutoff of a low-pass filter, from 20 to 20,000 Hz, or `None` for no filter.
    pub low_pass: Option<f32>,
    /// True to hold the sound where it is.
    pub paused: bool,
    /// The seconds in which the sound fades when it is removed or replaced.
    pub fade_out: f32,
}

#[derive(Component)]
pub(crate) struct Started {
    /// The sound, or `None` if the engine refused it.
    playing: Option<PlayingCue>,
    /// The values that the engine was last given. Bevy reports only that some field was written.
    name: Arc<str>,
    settings: [Option<u32>; 4],
    fade_out: f32,
}

impl Cue {
    /// Creates the cue of this name, at full volume.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        let (low_pass, paused) = Default::default();
        Self {
            name: name.into(),
            volume: 1.0,
            pitch: 1.0,
            low_pass,
            paused,
            fade_out: STOP_SECONDS,
        }
    }

    /// Returns the bits of each setting, so that a NaN is refused once and not in every frame.
    fn settings(&self) -> [Option<u32>; 4] {
        let paused = f32::from(self.paused);
        [Some(self.volume), Some(self.pitch), self.low_pass, Some(paused)]
            .map(|it| it.map(f32::to_bits))
    }
}

impl Default for Cue {
    fn default() -> Self {
        Self::new("")
    }
}

impl Started {
    /// Returns whether `cue` needs a new sound, and not just a change to this one.
    fn is_outdated_by(&self, cue: &Cue) -> bool {
        self.name != cue.name || (self.playing.is_none() && self.settings != cue.settings())
    }

    pub(crate) fn id(&self) -> Option<CueId> {
        self.playing.as_ref()?.id()
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        // Stopping works even when the queue is full, which a longer fade may not.
        let fades =
            |it: &PlayingCue| self.fade_out > STOP_SECONDS && it.fade_out(self.fade_out).is_ok();
        self.playing.take().filter(|playing| !fades(playing)).map(PlayingCue::stop);
    }
}

type Cues<'a> =
    (Entity, &'a Cue, Has<Emitter>, Option<Ref<'a, EmitterHandle>>, Option<&'a mut Started>);

pub(crate) fn play(
    mut commands: Commands,
    mut cues: Query<Cues>,
    mut loaded: MessageReader<BankLoaded>,
    (active, loading): (Option<Res<ActiveBank>>, Res<LoadingBank>),
    (engine, server): (Res<Loopwood>, Res<AssetServer>),
) {
    if active.is_some_and(|bank| loading.0.is_busy() && !server.load_state(&bank.0).is_failed()) {
        return;
    }
    let new_bank = loaded.read().count() > 0;
    for (entity, cue, has_emitter, emitter, started) in &mut cues {
        let newly_placed = emitter.as_ref().is_some_and(Ref::is_added);
        let is_outdated = started.as_ref().is_none_or(|it| it.is_outdated_by(cue));
        let due = new_bank || newly_placed || is_outdated;
        if due && has_emitter == emitter.is_some() {
            let scene = engine.scene();
            let playing = scene.cue(&*cue.name).and_then(|plan| {
                let plan = plan
                    .volume(cue.volume)
                    .pitch(cue.pitch)
                    .low_pass(cue.low_pass)
                    .paused(cue.paused);
                emitter.iter().fold(plan, |plan, it| plan.at(it)).play()
            });
            let (name, fade_out) = (cue.name.clone(), cue.fade_out);
            match (logged(entity, playing), started.filter(|it| !new_bank && it.playing.is_some()))
            {
                // If the engine refuses a new name, the old sound goes on.
                (None, Some(mut earlier)) => earlier.name = name,
                (playing, _) => {
                    let started = Started { playing, name, settings: cue.settings(), fade_out };
                    commands.entity(entity).try_insert(started);
                }
            }
        }
    }
}

/// Gives one of a component's settings to its sound.
type Sender = fn(&PlayingCue, &Cue) -> Result<(), Error>;

pub(crate) fn send_changes(mut cues: Query<(Entity, &Cue, &mut Started)>) {
    let senders: [Sender; 4] = [
        |playing, cue| playing.set_volume(cue.volume),
        |playing, cue| playing.set_pitch(cue.pitch),
        |playing, cue| playing.set_low_pass(cue.low_pass),
        |playing, cue| playing.set_paused(cue.paused),
    ];
    for (entity, cue, mut started) in &mut cues {
        let Started { playing: Some(playing), settings, fade_out, .. } = &mut *started else {
            continue;
        };
        *fade_out = cue.fade_out;
        for ((sent, wanted), send) in settings.iter_mut().zip(cue.settings()).zip(senders) {
            // A value that a full queue refuses is sent again in the next frame.
            if *sent != wanted
                && let outcome = send(playing, cue)
                && outcome != Err(Error::QueueFull)
            {
                logged(entity, outcome);
                *sent = wanted;
            }
        }
    }
}
