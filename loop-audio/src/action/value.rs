//! The one number or switch that an action sets.

use super::Action;
use crate::Error;

impl Action {
    /// Returns the same action with another value, for an action that sets one number or one
    /// switch. A switch is on from 0.5 up.
    pub fn with_value(&self, value: f64) -> Result<Self, Error> {
        use Action::*;
        let (mut action, single) = (self.clone(), value as f32);
        if let Some(on) = action.switch_mut() {
            *on = value >= 0.5;
            return Ok(action);
        }
        match &mut action {
            Volume(_, it) | BusVolume(_, it) | Reverb(_, it) | Delay(_, it) => {
                *it = loop_core::Volume::new(single)?
            }
            InstrumentVolume(_, it) | InstrumentReverb(_, it) | InstrumentDelay(_, it) => {
                *it = loop_core::Volume::new(single)?
            }
            Monitor(it) => *it = loop_core::Volume::new(single)?,
            InputGain(it) | InputThreshold(it) => *it = single,
            RoundTrip(it) => *it = Some(value),
            Pan(_, it) | InstrumentPan(_, it) => *it = loop_core::Pan::new(single)?,
            Transpose(_, it) => *it = loop_core::Semitones::new(value.round() as i8)?,
            Tempo(it) => *it = loop_core::Bpm::new(value)?,
            Hour(it) => *it = value.round() as u8,
            Rolloff(it) | Floor(it) | DopplerScale(it) | DistanceScale(it) | SampleBudget(it) => {
                *it = single
            }
            EchoTime(it) | EchoFeedback(it) | Air(it) => *it = single,
            Occlusion(_, it) | EmitterSize(_, it) => *it = single,
            EmitterRange(_, it) | EmitterRolloff(_, it) => *it = Some(single),
            PlayerOffset(it) => *it = value,
            Latency(it) | SteadyLatency(it) | InstrumentOffset(_, it) => *it = Some(value),
            LowPass(_, it) | InstrumentLowPass(_, it) | Controller(.., it) => *it = Some(single),
            Express(.., it) | ExpressNote(.., it) | ExpressNth(.., it) => *it = Some(single),
            _ => return Err(Error::NotASetting),
        }
        Ok(action)
    }

    /// Returns whether the action sets its number or its switch to this value.
    pub(crate) fn has_value(&self, value: Option<f64>) -> bool {
        use Action::*;
        match value {
            Some(value) => self.with_value(value).is_ok_and(|it| it == *self),
            None => {
                matches!(self, Latency(None) | SteadyLatency(None) | InstrumentOffset(_, None))
                    || matches!(
                        self,
                        RoundTrip(None) | LowPass(_, None) | InstrumentLowPass(_, None)
                    )
                    || matches!(self, Controller(.., None) | Express(.., None))
                    || matches!(self, EmitterRange(_, None) | EmitterRolloff(_, None))
            }
        }
    }

    pub(crate) fn is_a_switch(&self) -> bool {
        self.clone().switch_mut().is_some()
    }

    fn switch_mut(&mut self) -> Option<&mut bool> {
        use Action::*;
        match self {
            Mute(_, on) | Solo(_, on) | InstrumentMute(_, on) | Doppler(_, on) | Pedal(_, on) => {
                Some(on)
            }
            Metronome(on) | Headphones(on) | Combat(on) | Sound(on) => Some(on),
            PauseMusic(on) | PauseScene(on) => Some(on),
            _ => None,
        }
    }
}
