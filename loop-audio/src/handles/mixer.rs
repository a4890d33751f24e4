use std::sync::atomic::Ordering;

use loop_core::Volume;
use note_library::Bus;

use super::engine::Engine;
use crate::{Error, action::Action, dsp::Ducking};

/// A handle on the mixer, which sets each bus's volume, filter and effects.
///
/// ```
/// use loop_audio::{Bank, Bus, Config, Offline};
///
/// let mut offline = Offline::new(Config::default())?;
/// let mixer = offline.engine().mixer();
/// mixer.set_volume(Bus::Effects, 0.0)?;
/// offline.engine().load_bank(&Bank::builtin("forest")?)?.play("hit", 1.0)?;
/// assert!(offline.render(0.1)?.iter().all(|&sample| sample == 0.0));
/// assert_eq!(mixer.level(Bus::Effects), 0.0);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// The settings of the `Instruments` and `Master` buses and of the delay belong to the song. They
/// are saved with it, and undone with it. The other buses belong to the game.
///
/// Changes glide over 20 ms, except on a bus that is silent. The mixer needs no bank. An effect
/// runs only while it has sound in it. On headphones, each bus that has a sound on an emitter costs
/// one binaural decoder.
#[derive(Clone, Debug)]
pub struct Mixer(pub(super) Engine);

impl Engine {
    /// Returns a handle on the mixer.
    pub fn mixer(&self) -> Mixer {
        Mixer(self.clone())
    }
}

impl Mixer {
    /// Sets a bus's volume, from 0 to 4. The default is 1.
    pub fn set_volume(&self, bus: Bus, volume: f32) -> Result<(), Error> {
        self.0.perform(Action::BusVolume(bus, Volume::new(volume)?))
    }

    /// Returns a bus's peak level, measured after its volume is applied. The reading decays by 20
    /// dB in 0.3 seconds. This takes no lock.
    pub fn level(&self, bus: Bus) -> f32 {
        self.0.atomics().levels[bus as usize].load(Ordering::Relaxed)
    }

    /// Sets the cutoff of a bus's low-pass filter, from 20 to 20,000 Hz. `None` turns the filter
    /// off.
    pub fn set_low_pass(&self, bus: Bus, hertz: Option<f32>) -> Result<(), Error> {
        self.0.perform(Action::LowPass(bus, hertz))
    }

    /// Sets how much of a bus is sent to the reverb, from 0 to 4. The default is 0.
    pub fn set_reverb(&self, bus: Bus, level: f32) -> Result<(), Error> {
        self.0.perform(Action::Reverb(bus, Volume::new(level)?))
    }

    /// Sets how much of a bus is sent to the delay, from 0 to 4. The default is 0.
    pub fn set_delay(&self, bus: Bus, level: f32) -> Result<(), Error> {
        self.0.perform(Action::Delay(bus, Volume::new(level)?))
    }

    /// Turns `bus` down while `under` sounds, or with `None` stops doing so. Neither may be the
    /// master. A bus may duck under several others, and the lowest gain then applies.
    ///
    /// ```
    /// use loop_audio::{Bus, Config, Ducking, Offline};
    ///
    /// let offline = Offline::new(Config::default())?;
    /// let ducking = Ducking { gain: 0.3, ..Ducking::default() };
    /// offline.engine().mixer().set_ducking(Bus::Music, Bus::Effects, Some(ducking))?;
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn set_ducking(&self, bus: Bus, under: Bus, ducking: Option<Ducking>) -> Result<(), Error> {
        self.0.perform(Action::Duck(bus, under, ducking))
    }

    /// Sets the delay's time and feedback. The time is from 1/8 to 4 quarter notes at the loop
    /// machine's tempo. The feedback is the level of each echo relative to the one before, up to
    /// 0.9. The defaults are 0.75 and 0.35.
    pub fn set_echo(&self, quarters: f32, feedback: f32) -> Result<(), Error> {
        self.0.perform(Action::Echo(quarters, feedback))
    }
}
