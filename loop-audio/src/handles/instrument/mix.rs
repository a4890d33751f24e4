//! The instrument's part of the song's mix. These settings are saved with the song, and undone with
//! it.

use std::sync::atomic::Ordering;

use loop_core::{InstrumentId, Pan, Param, Volume};

use super::Instrument;
use crate::{Error, action::Action};

impl Instrument {
    /// Sets the volume of the instrument's live and recorded notes, from 0 to 4. The default is 1.
    pub fn set_volume(&self, volume: f32) -> Result<(), Error> {
        self.engine.perform(Action::InstrumentVolume(self.name.clone(), Volume::new(volume)?))
    }

    /// Returns the instrument's volume.
    pub fn volume(&self) -> Result<f32, Error> {
        self.number(Param::Volume)
    }

    /// Sets the pan, from -1 (left) to 1 (right). It adds to a recording's, and an emitter ignores
    /// it.
    pub fn set_pan(&self, pan: f32) -> Result<(), Error> {
        self.engine.perform(Action::InstrumentPan(self.name.clone(), Pan::new(pan)?))
    }

    /// Returns the instrument's pan.
    pub fn pan(&self) -> Result<f32, Error> {
        self.number(Param::Pan)
    }

    /// Mutes or unmutes the instrument. Its notes still raise events, and are still recorded.
    pub fn set_muted(&self, muted: bool) -> Result<(), Error> {
        self.engine.perform(Action::InstrumentMute(self.name.clone(), muted))
    }

    /// Returns whether the instrument is muted.
    pub fn is_muted(&self) -> Result<bool, Error> {
        Ok(self.param(Param::Mute)? == Some(1.0))
    }

    /// Sets the cutoff of a low-pass filter, from 20 to 20,000 Hz. `None` turns the filter off.
    pub fn set_low_pass(&self, hertz: Option<f32>) -> Result<(), Error> {
        self.engine.perform(Action::InstrumentLowPass(self.name.clone(), hertz))
    }

    /// Returns the filter's cutoff, or `None` if it is off.
    pub fn low_pass(&self) -> Result<Option<f32>, Error> {
        Ok(self.param(Param::LowPass)?.map(|hertz| hertz as f32))
    }

    /// Sets how much of the instrument is sent to the reverb, from 0 to 4. The default is 0.
    pub fn set_reverb(&self, level: f32) -> Result<(), Error> {
        self.engine.perform(Action::InstrumentReverb(self.name.clone(), Volume::new(level)?))
    }

    /// Returns how much of the instrument is sent to the reverb.
    pub fn reverb(&self) -> Result<f32, Error> {
        self.number(Param::ReverbSend)
    }

    /// Sets how much of the instrument is sent to the delay, from 0 to 4. The default is 0.
    pub fn set_delay(&self, level: f32) -> Result<(), Error> {
        self.engine.perform(Action::InstrumentDelay(self.name.clone(), Volume::new(level)?))
    }

    /// Returns how much of the instrument is sent to the delay.
    pub fn delay(&self) -> Result<f32, Error> {
        self.number(Param::DelaySend)
    }

    /// Returns the instrument's peak level, after its own volume and before any emitter. The
    /// reading decays by 20 dB in 0.3 seconds.
    ///
    /// The meters start with the first call, which therefore returns 0. They then add to the cost
    /// of every voice.
    pub fn level(&self) -> f32 {
        let atomics = self.engine.atomics();
        atomics.is_metering.store(true, Ordering::Relaxed);
        let sounds = self.engine.lock().instruments.sounds_of(&self.name);
        let level =
            |id: InstrumentId| atomics.instrument_levels[usize::from(id.0)].load(Ordering::Relaxed);
        sounds.iter().map(level).fold(0.0, f32::max)
    }

    fn number(&self, param: Param) -> Result<f32, Error> {
        Ok(self.param(param)?.unwrap_or_default() as f32)
    }
}
