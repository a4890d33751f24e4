use std::sync::atomic::Ordering;

use loop_core::{Volume, When};
use mint::Vector3;

use super::{
    cue::{PlayingCue, Sent},
    emitter::Emitter,
    scene::Scene,
};
use crate::{
    Error,
    action::{Action, CueOptions, CuePlace, SoundRef},
    control::{Stamp, checked_place, checked_sound},
    link::Play,
};

/// A builder that sets a cue's volume, pitch, filter, position and start time, and then plays the cue.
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
    pitch: f32,
    low_pass: Option<f32>,
    paused: bool,
    source: Source<'a>,
    when: When,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Centre,
    Emitter(&'a Emitter),
    Distance(f32),
    Position([f32; 3]),
}

impl<'a> CuePlan<'a> {
    pub(super) fn new(scene: &'a Scene, cue: u16) -> Self {
        Self {
            scene,
            cue,
            volume: 1.0,
            pitch: 1.0,
            low_pass: None,
            paused: false,
            source: Source::Centre,
            when: When::Now,
        }
    }

    /// Sets the volume, from 0 to 4. The default is 1.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Multiplies the pitch and the speed by a ratio from 0.25 to 4.
    pub fn pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Gives the cue a low-pass filter with a cutoff from 20 to 20,000 Hz, or with `None` none.
    pub fn low_pass(self, hertz: Option<f32>) -> Self {
        Self { low_pass: hertz, ..self }
    }

    /// Starts the cue paused, until [`PlayingCue::set_paused`] resumes it.
    pub fn paused(self, paused: bool) -> Self {
        Self { paused, ..self }
    }

    /// Plays the cue from a position of its own, which [`PlayingCue::move_to`] changes. For a
    /// doppler shift, occlusion, a cone or a range, use an emitter instead.
    pub fn position(self, position: impl Into<Vector3<f32>>) -> Self {
        Self { source: Source::Position(position.into().into()), ..self }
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
        let (place, emitter) = match self.source {
            Source::Centre => (CuePlace::Centre, None),
            Source::Emitter(it) => {
                (CuePlace::Emitter(it.name_in(engine)?), Some(it.id_in(engine)?))
            }
            Source::Distance(distance) => (CuePlace::Distance(distance), None),
            Source::Position(position) => (CuePlace::Position(position), None),
        };
        let Self { cue, pitch, low_pass, paused, when, .. } = self;
        let options =
            CueOptions { volume: Volume::new(self.volume)?, pitch, low_pass, paused, place };
        let find_emitter = |name: &str| emitter.ok_or_else(|| Error::NoEmitter(name.into()));
        let (sound, place) =
            (checked_sound(&options)?, checked_place(&options.place, find_emitter)?);
        if triggers.generation.load(Ordering::Relaxed) != catalog.generation {
            return Err(Error::BankReplaced);
        }
        let mut playing = PlayingCue::reserve(engine)?;
        playing.sent = if *lock_free {
            let play = Play { generation: catalog.generation, cue, sound, place, when };
            triggers.play(play).map_or(Sent::Dropped, Sent::Triggered)
        } else {
            self.send_as_action(options)?
        };
        if let Sent::Dropped = playing.sent {
            triggers.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(playing)
    }

    fn send_as_action(self, options: CueOptions) -> Result<Sent, Error> {
        let Scene { engine, catalog, .. } = self.scene;
        let cue = SoundRef::Name(catalog.cues()[usize::from(self.cue)].name.clone());
        let mut control = engine.control();
        match control.perform(Action::CueWith(cue, options), self.when, Stamp::Now) {
            Ok(()) => Ok(Sent::AsAction(control.scene.cues_played)),
            Err(Error::QueueFull) => Ok(Sent::Dropped),
            Err(error) => Err(error),
        }
    }
}
