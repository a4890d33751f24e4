//! The game's handle on a scene.

use std::sync::{Arc, atomic::Ordering};

use note_library::Bank;

use super::{
    cue::PlayingCue,
    cue_plan::CuePlan,
    engine::Engine,
    event::{CueEndEvent, CueEvent, Event, Events},
};
use crate::{
    Error,
    action::{Action, SongFile, SoundName},
    control::{Catalog, Channel},
};

/// A handle that plays a bank's cues and schemes, and the soundtrack.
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
///
/// A cue is a sound effect that the game plays. A scheme is a set of ambient sounds and music that
/// plays by itself. Clones refer to the same scene.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(super) engine: Engine,
    pub(super) catalog: Arc<Catalog>,
    /// True if cues use the lock-free trigger queue. A performance log and an offline render need
    /// each cue's exact frame, which only a `TimedMessage` has.
    pub(super) lock_free: bool,
}

impl Engine {
    /// Loads a bank's sounds on the calling thread, and adds its instruments under their names.
    ///
    /// An engine has one bank at a time. The previous bank's sounds fade out, and its `Scene`
    /// handles can no longer play cues.
    pub fn load_bank(&self, bank: &Bank) -> Result<Scene, Error> {
        self.perform(Action::Bank(bank.clone()))?;
        Ok(self.scene())
    }

    /// Returns the scene of the loaded bank. If no bank is loaded, the scene has no cues or
    /// schemes.
    pub fn scene(&self) -> Scene {
        let control = self.lock();
        let lock_free = control.log.is_none() && control.timing.offline_now.is_none();
        Scene { engine: self.clone(), catalog: Arc::clone(&control.scene.catalog), lock_free }
    }
}

impl Scene {
    /// Plays a cue, by name or by id, at a volume from 0 to 4.
    ///
    /// This takes no lock and allocates nothing. A name is found fastest if it is spelt exactly as
    /// in the bank. If the queue is full, the sound is dropped and [`dropped`](Self::dropped)
    /// counts it.
    ///
    /// An [`Offline`](crate::Offline) engine, or an engine that logs its performance, is the
    /// exception. It sends cues as it sends notes: under the engine's lock, for their exact frame.
    ///
    /// A cue never takes a voice from the player's notes. One that is too quiet to hear, or a loop
    /// that loses its voices, keeps its place in the sound and comes back in step.
    pub fn play<'a>(
        &self,
        cue: impl Into<SoundName<'a>>,
        volume: f32,
    ) -> Result<PlayingCue, Error> {
        self.cue(cue)?.volume(volume).play()
    }

    /// Returns a builder that sets a cue's sound, position and start time before playing it.
    pub fn cue<'a>(&self, cue: impl Into<SoundName<'a>>) -> Result<CuePlan<'_>, Error> {
        Ok(CuePlan::new(self, self.catalog.cue(cue.into())?))
    }

    /// Fades out every sound of a cue in 30 ms, and cancels any play of it that is waiting for a
    /// beat.
    pub fn stop_cue<'a>(&self, cue: impl Into<SoundName<'a>>) -> Result<(), Error> {
        self.engine.perform(Action::StopCue(cue.into().into()))
    }

    /// Returns the number of cues that have been dropped because a queue was full.
    ///
    /// Up to 1,024 cues can wait for the audio thread, and up to 256 for a beat. Up to 8,192 can
    /// play at once. Stops still work at these limits.
    pub fn dropped(&self) -> u64 {
        self.engine.atomics().triggers.dropped.load(Ordering::Relaxed)
    }

    /// Returns a new reader that gets an event whenever a cue or a scheme's line starts.
    pub fn events(&self) -> Events<CueEvent> {
        let pick = |event| if let Event::Cue(cue) = event { Some(cue) } else { None };
        Events::new(&self.engine, Some(Channel::Scene), pick)
    }

    /// Returns a new reader that gets one event for each cue that is played, when that cue ends.
    pub fn end_events(&self) -> Events<CueEndEvent> {
        let pick = |event| if let Event::CueEnd(end) = event { Some(end) } else { None };
        Events::new(&self.engine, Some(Channel::CueEnds), pick)
    }

    /// Changes to one or two schemes, by name or by id. A scheme that is already playing continues
    /// undisturbed.
    ///
    /// Random choices are made on the audio clock from [`Config::seed`](crate::Config::seed). Long
    /// files stream, and loop without a gap.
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

    /// Sets the hour of the game's day, from 0 to 23. The default is 12.
    pub fn set_hour(&self, hour: u8) -> Result<(), Error> {
        self.engine.perform(Action::Hour(hour))
    }

    /// Fades from the schemes to their combat music, or back.
    pub fn set_combat(&self, on: bool) -> Result<(), Error> {
        self.engine.perform(Action::Combat(on))
    }

    /// Loads a song's instruments on the calling thread, and repeats the song on the music bus at
    /// its own tempo.
    ///
    /// The loop machine, its instruments and the undo history are not affected. Cues that wait for
    /// a beat follow the loop machine's beats, not the soundtrack's.
    pub fn play_soundtrack(&self, song: SongFile) -> Result<(), Error> {
        self.engine.perform(Action::Soundtrack(Arc::new(song)))
    }

    /// Fades the soundtrack out.
    pub fn stop_soundtrack(&self) -> Result<(), Error> {
        self.engine.perform(Action::StopSoundtrack)
    }

    /// Turns the sound off or on. While it is off, no note or cue starts, and those that are
    /// already sounding finish. The music and the schemes stop, and restart from their beginning
    /// when the sound is turned on.
    pub fn set_sound(&self, on: bool) -> Result<(), Error> {
        self.engine.perform(Action::Sound(on))
    }

    /// Pauses or resumes everything on the music bus.
    pub fn set_music_paused(&self, paused: bool) -> Result<(), Error> {
        self.engine.perform(Action::PauseMusic(paused))
    }

    /// Pauses or resumes the cues, the schemes, the soundtrack and the loop machine. Cues and notes
    /// that are played during the pause still sound.
    pub fn set_paused(&self, paused: bool) -> Result<(), Error> {
        self.engine.perform(Action::PauseScene(paused))
    }

    /// Fades out the schemes, the soundtrack, looping cues and every paused sound, and ends combat.
    pub fn stop(&self) -> Result<(), Error> {
        self.engine.perform(Action::StopScene)
    }
}
