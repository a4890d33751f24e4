//! Reads back the settings of the engine, the mixer, the listener and the scene.

use std::time::Duration;

use loop_core::{Bus, Param, Target};

use super::{Engine, Listener, Mixer, Scene};
use crate::{
    Error,
    action::{Action, SoundRef},
    dsp::{Ducking, Falloff, Room},
    prepared::Hrtf,
};

impl Engine {
    /// Returns the present value of whatever number or switch an action sets. The action's own
    /// value is ignored. A switch is 0 or 1, and `None` means that the setting is off or at rest.
    ///
    /// A panel can use this to draw any slider or toggle from its action alone.
    ///
    /// ```
    /// use loop_audio::{Action, Config, Offline};
    ///
    /// let offline = Offline::new(Config::default())?;
    /// let metronome = Action::Metronome(true);
    /// offline.engine().perform(Action::Toggle(metronome.clone().into()))?;
    /// assert_eq!(offline.engine().setting(&metronome)?, Some(1.0));
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn setting(&self, action: &Action) -> Result<Option<f64>, Error> {
        self.control().setting(action)
    }

    /// Returns the latency that the game has set, or `None` if the output's own is used.
    pub fn latency(&self) -> Option<Duration> {
        self.param(Target::Timing, Param::Latency).map(Duration::from_secs_f64)
    }

    /// Returns the seconds by which the player is taken to be late.
    pub fn player_offset(&self) -> f64 {
        self.param(Target::Timing, Param::PlayerOffset).unwrap_or_default()
    }

    /// Returns the margin of the steady latency, or `None` if it is off.
    pub fn steady_latency(&self) -> Option<Duration> {
        self.param(Target::Timing, Param::SteadyLatency).map(Duration::from_secs_f64)
    }

    /// Returns the megabytes that the engine's samples may take.
    pub fn sample_budget(&self) -> f32 {
        self.number(Target::Memory, Param::SampleBudget)
    }

    fn param(&self, target: Target, param: Param) -> Option<f64> {
        self.lock().param(target, param)
    }

    pub(super) fn number(&self, target: Target, param: Param) -> f32 {
        self.param(target, param).unwrap_or_default() as f32
    }
}

impl Mixer {
    /// Returns a bus's volume.
    pub fn volume(&self, bus: Bus) -> f32 {
        self.0.number(Target::Bus(bus), Param::BusVolume)
    }

    /// Returns the cutoff of a bus's filter, or `None` if it is off.
    pub fn low_pass(&self, bus: Bus) -> Option<f32> {
        self.0.param(Target::Bus(bus), Param::LowPass).map(|hertz| hertz as f32)
    }

    /// Returns how much of a bus is sent to the reverb.
    pub fn reverb(&self, bus: Bus) -> f32 {
        self.0.number(Target::Bus(bus), Param::ReverbSend)
    }

    /// Returns how much of a bus is sent to the delay.
    pub fn delay(&self, bus: Bus) -> f32 {
        self.0.number(Target::Bus(bus), Param::DelaySend)
    }

    /// Returns the way in which `bus` ducks under `under`, if it does.
    pub fn ducking(&self, bus: Bus, under: Bus) -> Option<Ducking> {
        *self.0.lock().settings.duckings.get(&(bus, under))?
    }

    /// Returns the delay's time in quarter notes, and its feedback.
    pub fn echo(&self) -> (f32, f32) {
        [Param::DelayTime, Param::DelayFeedback]
            .map(|it| self.0.number(Target::SendEffects, it))
            .into()
    }
}

impl Listener {
    /// Returns whether emitters are rendered for headphones.
    pub fn headphones(&self) -> bool {
        self.engine.number(Target::Listener, Param::Headphones) != 0.0
    }

    /// Returns the head-related transfer function that is used for headphones.
    pub fn hrtf(&self) -> Hrtf {
        self.engine.lock().settings.hrtf.clone()
    }

    /// Returns the curve by which sounds fade with distance.
    pub fn falloff(&self) -> Falloff {
        self.engine.lock().settings.falloff
    }

    /// Returns how fast sounds fade with distance.
    pub fn rolloff(&self) -> f32 {
        self.engine.number(Target::Listener, Param::Rolloff)
    }

    /// Returns the lowest gain to which distance can fade a sound.
    pub fn floor(&self) -> f32 {
        self.engine.number(Target::Listener, Param::Floor)
    }

    /// Returns the factor by which speeds are scaled for the doppler shift.
    pub fn doppler_scale(&self) -> f32 {
        self.engine.number(Target::Listener, Param::DopplerScale)
    }

    /// Returns the number of metres in one unit of the game's world.
    pub fn distance_scale(&self) -> f32 {
        self.engine.number(Target::Listener, Param::DistanceScale)
    }

    /// Returns the factor by which the air's dulling of far sounds is scaled.
    pub fn air(&self) -> f32 {
        self.engine.number(Target::Listener, Param::Air)
    }

    /// Returns the room, or `None` in the open air.
    pub fn room(&self) -> Option<Room> {
        self.engine.lock().settings.room
    }
}

impl Scene {
    /// Returns the schemes that were last set, with `None` in place of each that was not.
    pub fn schemes(&self) -> [Option<SoundRef>; 2] {
        self.engine.lock().settings.schemes.clone()
    }

    /// Returns the hour of the game's day.
    pub fn hour(&self) -> u8 {
        self.engine.number(Target::Scene, Param::Hour) as u8
    }

    /// Returns whether combat is on.
    pub fn combat(&self) -> bool {
        self.engine.lock().settings.combat
    }

    /// Returns whether the sound is on.
    pub fn sound(&self) -> bool {
        self.engine.lock().settings.sound
    }

    /// Returns whether the music bus is paused.
    pub fn is_music_paused(&self) -> bool {
        self.engine.lock().settings.music_paused
    }

    /// Returns whether the scene is paused.
    pub fn is_paused(&self) -> bool {
        self.engine.lock().settings.paused
    }
}
