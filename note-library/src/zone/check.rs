//! Refuses a zone that could not be played.

use std::ops::RangeInclusive;

use super::{Envelope, Filter, Lfo, Looping, Modulation, Zone};
use crate::range::within;

pub(crate) const GAIN: RangeInclusive<f32> = 0.0..=16.0;
pub(crate) const TUNE: RangeInclusive<f32> = -4800.0..=4800.0;

impl Zone {
    /// Checks the whole zone.
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.keys.is_empty() {
            return Err("the lowest key is above the highest".into());
        }
        if self.velocities.is_empty() {
            return Err("the lowest velocity is above the highest".into());
        }
        if *self.velocities.start() > 127 || *self.velocities.end() == 0 {
            return Err("no note has these velocities, which run from 1 to 127".into());
        }
        if self.samples.is_empty() {
            return Err("there is no sample".into());
        }
        within("tune", self.tune, *TUNE.start(), *TUNE.end())?;
        within("gain", self.gain, *GAIN.start(), *GAIN.end())?;
        self.check_settings()?;
        self.modulations.iter().try_for_each(|modulation| modulation.check_parts(self))?;
        if matches!(&self.looping, Looping::Frames(frames) if frames.is_empty()) {
            return Err("a loop must end after it starts".into());
        }
        self.samples.iter().try_for_each(|source| source.check(&self.looping))
    }

    /// Checks the settings that are right or wrong by themselves, whatever else the zone has.
    pub(crate) fn check_settings(&self) -> Result<(), String> {
        within("velocity_tracking", self.velocity_tracking, -1.0, 1.0)?;
        self.velocity_curve.check()?;
        within("width", self.width, -1.0, 1.0)?;
        self.envelope().check()?;
        self.check_modulations()?;
        self.check_conditions()?;
        within("choke_time", self.choke_time.unwrap_or(0.0), 0.0, Envelope::MAX_SECONDS)?;
        within("polyphony", self.polyphony.unwrap_or(1), 1, u16::MAX)?;
        within("key_polyphony", self.key_polyphony.unwrap_or(1), 1, u16::MAX)
    }

    fn check_modulations(&self) -> Result<(), String> {
        let moving = self.modulations.iter().filter(|it| it.from.moves()).count();
        for (parts, count, most) in [
            ("filters", self.filters.len(), Self::MAX_FILTERS),
            ("LFOs", self.lfos.len(), Self::MAX_LFOS),
            ("modulation envelopes", self.mod_envelopes.len(), Self::MAX_MOD_ENVELOPES),
            ("modulations", self.modulations.len(), Self::MAX_MODULATIONS),
            ("modulations from LFOs and envelopes", moving, Self::MAX_MOVING_MODULATIONS),
        ] {
            if count > most {
                return Err(format!("a zone has at most {most} {parts}, and this has {count}"));
            }
        }
        self.filters.iter().try_for_each(Filter::check)?;
        self.lfos.iter().try_for_each(Lfo::check)?;
        self.mod_envelopes.iter().try_for_each(Envelope::check)?;
        self.modulations.iter().try_for_each(Modulation::check)?;
        self.controllers
            .iter()
            .try_for_each(|(&number, &value)| check_controller(number, 0.0, value))
    }

    fn check_conditions(&self) -> Result<(), String> {
        let ((turn, turns), (least, most)) = (self.sequence, self.chance);
        within("the number of turns in a sequence", turns, 1, u16::MAX)?;
        within("the turn in a sequence", turn, 1, turns)?;
        within("the start of `chance`", least, 0.0, 1.0)?;
        within("the end of `chance`", most, least, 1.0)?;
        if self.switches.as_ref().is_some_and(RangeInclusive::is_empty) {
            return Err("the lowest key switch is above the highest".into());
        }
        self.when.iter().try_for_each(|(&number, &(low, high))| check_controller(number, low, high))
    }
}

/// Checks a controller's number, and two of its values that must be in order.
fn check_controller(number: u8, low: f32, high: f32) -> Result<(), String> {
    within("a controller's number", number, 0, 127)?;
    within("a controller's value", low, 0.0, 127.0)?;
    within("a controller's value", high, 0.0, 127.0)?;
    if high < low {
        return Err(format!("a range must be from low to high, not from {low} to {high}"));
    }
    Ok(())
}
