//! Finds the tempo and the metre that a file opens with, and its pickup bar if it has one.

use loop_core::{Bpm, Meter};

use super::MidiFile;
use crate::Error;

/// Times that differ by less than this many quarter notes differ only by rounding.
const ROUNDING: f64 = 1e-6;
/// If the first metre returns within this many bars of the second, the two metres alternate.
const ALTERNATION_BARS: f64 = 2.0;

/// A time signature as a file gives it. It is checked only if it is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Signature {
    pub second: f64,
    pub beats: u8,
    /// The denominator is 2 to this power.
    pub power: u8,
}

impl Signature {
    fn has_meter_of(self, other: Self) -> bool {
        (self.beats, self.power) == (other.beats, other.power)
    }

    fn unit(self) -> f64 {
        2f64.powi(self.power.into())
    }

    fn quarters_in_bar(self) -> f64 {
        4.0 * f64::from(self.beats) / self.unit()
    }
}

impl MidiFile {
    pub(crate) fn change_signature(&mut self, new: Signature) {
        // A signature replaces an earlier one at the same time, which never had any effect.
        self.signatures.pop_if(|last| last.second == new.second);
        if !self.signatures.last().is_some_and(|last| last.has_meter_of(new)) {
            self.signatures.push(new);
        }
    }

    /// Returns the time in seconds at which the pickup ends, if there is one. Notation programs
    /// write a pickup as one short bar with a time signature of its own.
    pub(crate) fn pickup_end(&self) -> Option<f64> {
        let &[first, next] = self.signatures.first_chunk()?;
        let lasts_one_bar = first.second == 0.0
            && (self.quarters_at(next.second)? - first.quarters_in_bar()).abs() < ROUNDING;
        let is_shorter = first.quarters_in_bar() < next.quarters_in_bar();
        (lasts_one_bar && is_shorter && !self.meters_alternate()).then_some(next.second)
    }

    /// Returns whether the first two metres alternate. Only a prompt return of the first metre
    /// counts, because a piece with a pickup may well have another short bar later.
    fn meters_alternate(&self) -> bool {
        let Some(&[first, next, third]) = self.signatures.first_chunk() else { return false };
        let limit = first.quarters_in_bar() + ALTERNATION_BARS * next.quarters_in_bar() + ROUNDING;
        third.has_meter_of(first) && self.quarters_at(third.second).is_some_and(|at| at < limit)
    }

    /// Returns the tempo of the first full bar. If no tempo is set by then, the file's first tempo
    /// is used.
    pub(crate) fn first_tempo(&self) -> Result<Bpm, Error> {
        let downbeat = self.pickup_end().unwrap_or(0.0);
        let set_by_then = self.stated_tempos().take_while(|&(second, _)| second <= downbeat).last();
        let tempo = set_by_then.or_else(|| self.stated_tempos().next());
        let tempo = tempo.map_or(Ok(Bpm::default()), |(_, tempo)| Bpm::new(tempo));
        tempo.map_err(|error| self.problem(format!("its first {error}; choose another")))
    }

    /// Returns the metre of the first full bar.
    pub(crate) fn first_meter(&self) -> Result<Meter, Error> {
        let index = usize::from(self.pickup_end().is_some());
        let Some(signature) = self.signatures.get(index) else { return Ok(Meter::default()) };
        let meter = format!("{}/{}", signature.beats, signature.unit()).parse();
        meter.map_err(|error| self.problem(format!("its first time signature {error}")))
    }
}
