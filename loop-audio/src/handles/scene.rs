//! The game's handles on a scene.

use std::sync::{Arc, atomic::Ordering};

use note_library::Bank;

use super::{
    cue::{CuePlan, PlayingCue},
    engine::Engine,
    event::{CueEvent, Event, Events},
};
use crate::{
    Error,
    action::{Action, SongFile, SoundName},
    control::{Catalog, Channel},
};

/// A handle on a bank's cues and schemes, and on the soundtrack. Clones share it.
///
/// ```
/// use loop_audio::{Bank, Config, Offline, When};
///
/// let mut offline = Offline::new(Config::default())?;
/// let scene = offline.engine().load_bank(&Bank::builtin("forest")?)?;
/// scene.set_hour(6)?;
/// scene.set_schemes(["day"])?;
/// scene.play("step", 0.8)?;
/// scene.cue("pickup")?.when(When::NextBeat).play()?;
///
/// let hearth = offline.engine().add_emitter([2.0, 0.0, -1.0])?;
/// let fire = scene.cue("fire")?.at(&hearth).play()?;
/// assert!(offline.render(1.0)?.iter().any(|sample| sample.abs() > 0.01));
/// fire.stop()?;
/// # Ok::<(), loop_audio::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    pub(super) engine: Engine,
    pub(super) catalog: Arc<Catalog>,
    /// Whether cues go by the trigger queue. A log and an offline render need their exact frame,
    /// which only an order has.
    pub(super) lock_free: bool,
}

impl Engine {
    /// Loads a bank's sounds, on this thread, and adds its instruments under their names.
    ///
    /// An engine has one bank at a time. The sounds of the last one fade, and its handles play no
    /// more cues.
    pub fn load_bank(&self, bank: &Bank) -> Result<Scene, Error> {
        self.perform(Action::Bank(bank.clone()))?;
        Ok(self.scene())
    }

    /// The scene of the bank that is loaded. Without one, it has no cues or schemes.
    pub fn scene(&self) -> Scene {
        let control = self.lock();
        let lock_free = control.log.is_none() && control.timing.offline_now.is_none();
        Scene { engine: self.clone(), catalog: Arc::clone(&control.scene.catalog), lock_free }
    }
}

impl Scene {
    /// Plays a cue, by name or by id, at a volume from 0 to 4.
    ///
    /// It takes no lock and allocates nothing, unless the engine is offline or keeps a log. If the
    /// queue is full the sound is dropped, and [`dropped`](Self::dropped) counts it.
    pub fn play<'a>(
        &self,
        cue: impl Into<SoundName<'a>>,
        volume: f32,
    ) -> Result<PlayingCue, Error> {
        self.cue(cue)?.volume(volume).play()
    }

    /// A cue to be given a place or a time, and then played.
    pub fn cue<'a>(&self, cue: impl Into<SoundName<'a>>) -> Result<CuePlan<'_>, Error> {
        Ok(CuePlan::new(self, self.catalog.cue(cue.into())?))
    }

    /// Stops every sound of a cue, and any that waits for a beat.
    pub fn stop_cue<'a>(&self, cue: impl Into<SoundName<'a>>) -> Result<(), Error> {
        self.engine.perform(Action::StopCue(cue.into().into()))
    }

    /// How many cues have been dropped for want of room.
    pub fn dropped(&self) -> u64 {
        self.engine.atomics().triggers.dropped.load(Ordering::Relaxed)
    }

    /// A new reader of the starts of cues and of schemes' lines.
    pub fn events(&self) -> Events<CueEvent> {
        let pick = |event| if let Event::Cue(cue) = event { Some(cue) } else { None };
        Events::new(&self.engine, Some(Channel::Scene), pick)
    }

    /// Changes to one or two schemes, by name or by id. One that already plays goes on undisturbed.
    pub fn set_schemes<'a>(
        &self,
        schemes: impl IntoIterator<Item = impl Into<SoundName<'a>>>,
    ) -> Result<(), Error> {
        let schemes = schemes.into_iter().map(|scheme| scheme.into().into());
        self.engine.perform(Action::Schemes(schemes.collect()))
    }

    /// Fades the schemes out.
    pub fn clear_schemes(&self) -> Result<(), Error> {
        self.engine.perform(Action::Schemes(vec![]))
    }

    /// Sets the hour of the game's day, from 0 to 23. It starts at 12.
    pub fn set_hour(&self, hour: u8) -> Result<(), Error> {
        self.engine.perform(Action::Hour(hour))
    }

    /// Fades from the schemes to their combat music, or back.
    pub fn set_combat(&self, on: bool) -> Result<(), Error> {
        self.engine.perform(Action::Combat(on))
    }

    /// Loads a song's instruments, on this thread, and repeats it on the music bus at its own
    /// tempo. The loop machine and its instruments are not touched.
    pub fn play_soundtrack(&self, song: SongFile) -> Result<(), Error> {
        self.engine.perform(Action::Soundtrack(Arc::new(song)))
    }

    /// Fades the soundtrack out.
    pub fn stop_soundtrack(&self) -> Result<(), Error> {
        self.engine.perform(Action::StopSoundtrack)
    }

    /// Turns the sound off or on. While it is off no note or cue starts, those in flight finish,
    /// and the music and the schemes stop. They start from their beginning when it comes on.
    pub fn set_sound(&self, on: bool) -> Result<(), Error> {
        self.engine.perform(Action::Sound(on))
    }

    /// Holds all that is on the music bus where it is, or lets it go on.
    pub fn set_music_paused(&self, paused: bool) -> Result<(), Error> {
        self.engine.perform(Action::PauseMusic(paused))
    }

    /// Holds the cues, the schemes, the soundtrack and the loop machine where they are, or lets
    /// them go on. Cues and notes that are played meanwhile do sound.
    pub fn set_paused(&self, paused: bool) -> Result<(), Error> {
        self.engine.perform(Action::PauseScene(paused))
    }

    /// Fades the schemes, the soundtrack, looping cues and all that is paused, and ends combat.
    pub fn stop(&self) -> Result<(), Error> {
        self.engine.perform(Action::StopScene)
    }
}
