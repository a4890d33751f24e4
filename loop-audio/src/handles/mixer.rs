use std::sync::atomic::Ordering;

use loop_core::Volume;
use note_library::Bus;

use super::engine::Engine;
use crate::{Error, action::Action};

/// A handle on the buses. Changes glide over 20 ms, except on a bus that is silent.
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
#[derive(Clone, Debug)]
pub struct Mixer(Engine);

impl Engine {
    /// The buses.
    pub fn mixer(&self) -> Mixer {
        Mixer(self.clone())
    }
}

impl Mixer {
    /// Sets a bus's volume, from 0 to 4. It starts at 1.
    pub fn set_volume(&self, bus: Bus, volume: f32) -> Result<(), Error> {
        self.0.perform(Action::BusVolume(bus, Volume::new(volume)?))
    }

    /// A bus's peak after its volume, which falls by 20 dB in 0.3 seconds. It takes no lock.
    pub fn level(&self, bus: Bus) -> f32 {
        self.0.atomics().levels[bus as usize].load(Ordering::Relaxed)
    }

    /// Muffles a bus above a frequency from 20 to 20,000 Hz, or with `None` does not.
    pub fn set_low_pass(&self, bus: Bus, hertz: Option<f32>) -> Result<(), Error> {
        self.0.perform(Action::LowPass(bus, hertz))
    }

    /// Sets how much of a bus goes to the reverb, from 0 to 4. It starts at 0.
    pub fn set_reverb(&self, bus: Bus, level: f32) -> Result<(), Error> {
        self.0.perform(Action::Reverb(bus, Volume::new(level)?))
    }

    /// Sets how much of a bus goes to the delay, from 0 to 4. It starts at 0.
    pub fn set_delay(&self, bus: Bus, level: f32) -> Result<(), Error> {
        self.0.perform(Action::Delay(bus, Volume::new(level)?))
    }

    /// Sets the delay's time, from 1/8 to 4 quarter notes of the loop machine, and the level of
    /// each echo against the last, up to 0.9. They start at 0.75 and 0.35.
    pub fn set_echo(&self, quarters: f32, feedback: f32) -> Result<(), Error> {
        self.0.perform(Action::Echo(quarters, feedback))
    }
}
