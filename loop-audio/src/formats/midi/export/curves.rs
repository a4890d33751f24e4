//! Writes a part's mix and curves as bends, pressures and controllers.

use std::{collections::BTreeMap, f64::consts::FRAC_PI_2};

use loop_core::{Bpm, Curve, Expression, Ticks};
use midly::{MidiMessage, PitchBend};

use super::write::{Control, file_ticks};
use crate::{
    Error,
    error::check,
    formats::midi::message::{
        BRIGHTNESS, DATA_ENTRY, EXPRESSION, PAN, REGISTERED, REGISTERED_LOW, VOLUME, is_structural,
    },
};

/// The time between two values of a curve that moves.
const STEP_SECONDS: f64 = 0.005;
/// The most values of curves that an export works out.
const MAX_VALUES: u32 = 20_000_000;

/// The factors by which the values on a channel are divided, so that they fit MIDI's ranges.
#[derive(Clone, Copy)]
pub(super) struct Ranges {
    /// The semitones of a full bend.
    pub bend: f32,
    /// The gain at the top of controller 11.
    pub gain: f32,
}

impl Ranges {
    /// Returns the ranges that hold these curves, with a bend range of at least `usual_bend`.
    pub fn of<'a>(curves: impl IntoIterator<Item = &'a Curve>, usual_bend: f32) -> Self {
        let mut ranges = Self { bend: usual_bend, gain: 1.0 };
        for curve in curves {
            let peak = curve.points.iter().filter_map(|it| it.1).fold(0.0, |a, it| it.abs().max(a));
            match curve.expression {
                Expression::Pitch => ranges.bend = ranges.bend.max(peak.ceil()),
                Expression::Gain => ranges.gain = ranges.gain.max(peak),
                _ => {}
            }
        }
        ranges
    }
}

/// Collects the messages of one track after another.
pub(super) struct CurveWriter {
    controls: Vec<Control>,
    /// The last message of each channel and expression, so that none is repeated.
    last: BTreeMap<(u8, Expression), MidiMessage>,
    step: Ticks,
    values: u32,
}

impl CurveWriter {
    pub fn new(tempo: Bpm) -> Self {
        let step = tempo.ticks_in(STEP_SECONDS);
        Self { controls: vec![], last: BTreeMap::new(), step, values: 0 }
    }

    /// Returns the messages since the last call.
    pub fn take(&mut self) -> Vec<Control> {
        self.last.clear();
        std::mem::take(&mut self.controls)
    }

    /// Sets a registered parameter at the start, and then closes it against stray data.
    pub fn set_parameter(&mut self, channel: u8, parameter: u8, value: u8) {
        let chosen = [(REGISTERED, 0), (REGISTERED_LOW, parameter), (DATA_ENTRY, value)];
        for (number, value) in chosen.into_iter().chain([(REGISTERED, 127), (REGISTERED_LOW, 127)])
        {
            self.controls.push((0, channel, controller(number, value.into())));
        }
    }

    /// Sets a channel's volume and pan at the start, unless they have their defaults.
    pub fn set_mix(&mut self, channel: u8, gain: f64, pan: f64) {
        let (volume, pan) = (100.0 * gain.sqrt(), 64.0 + 63.0 * pan.asin() / FRAC_PI_2);
        for (number, value, default) in [(VOLUME, volume, 100.0), (PAN, pan, 64.0)] {
            if value.round() != default {
                self.controls.push((0, channel, controller(number, value as f32)));
            }
        }
    }

    pub fn set(
        &mut self,
        at: u64,
        channel: u8,
        ranges: Ranges,
        expression: Expression,
        value: f32,
    ) {
        if let Some(message) = message_of(expression, value, ranges)
            && self.last.insert((channel, expression), message) != Some(message)
        {
            self.controls.push((at, channel, message));
        }
    }

    /// Writes the values of a curve whose time 0 is `start`, up to `end`. `rest` is its value at
    /// rest.
    pub fn draw(
        &mut self,
        (curve, rest): (&Curve, f32),
        (start, end): (u64, u64),
        channel: u8,
        ranges: Ranges,
    ) -> Result<(), Error> {
        for (index, &(from, first)) in curve.points.iter().enumerate() {
            let (to, last) = curve.points.get(index + 1).copied().unwrap_or((from, first));
            let line = first.zip(last).filter(|(first, last)| first != last);
            let steps = if line.is_some() { (to - from).0 / self.step.0 + 1 } else { 1 };
            for share in (0..steps).map(|step| step as f64 / steps as f64) {
                let at = start + file_ticks(from + Ticks(((to - from).0 as f64 * share) as i64));
                if at >= end {
                    return Ok(());
                }
                self.values += 1;
                check("the number of values in a MIDI file's curves", self.values, 0, MAX_VALUES)?;
                let value = line.map(|(first, last)| first + (last - first) * share as f32);
                self.set(at, channel, ranges, curve.expression, value.or(first).unwrap_or(rest));
            }
        }
        Ok(())
    }
}

/// Returns the message for a value, unless MIDI gives its controller another meaning.
fn message_of(expression: Expression, value: f32, ranges: Ranges) -> Option<MidiMessage> {
    let vel = ((value * 127.0).round() as u8).into();
    Some(match expression {
        Expression::Pitch => {
            let steps = value / ranges.bend * if value < 0.0 { 8192.0 } else { 8191.0 };
            MidiMessage::PitchBend { bend: PitchBend::from_int(steps.round() as i16) }
        }
        Expression::Pressure => MidiMessage::ChannelAftertouch { vel },
        Expression::Grab(key) => MidiMessage::Aftertouch { key: key.get().into(), vel },
        Expression::Gain => controller(EXPRESSION, 127.0 * (value / ranges.gain).sqrt()),
        Expression::Brightness => {
            controller(BRIGHTNESS, 64.0 + (value - 0.5) * if value < 0.5 { 128.0 } else { 126.0 })
        }
        Expression::Controller(VOLUME | PAN | EXPRESSION) => return None,
        Expression::Controller(it) if !is_structural(it) => controller(it, value * 127.0),
        _ => return None,
    })
}

fn controller(number: u8, value: f32) -> MidiMessage {
    let value = (value.round() as u8).min(127);
    MidiMessage::Controller { controller: number.into(), value: value.into() }
}
