//! Holds what a whole file says about controllers: their defaults, their curves, and which of them
//! its regions use.

use std::collections::{BTreeMap, BTreeSet};

use super::opcode::{Opcode, Source, Value};
use crate::{Curve, ModSource};

const VOLUME: u16 = 7;
const PAN: u16 = 10;
const EXPRESSION: u16 = 11;
const VOLUME_AT_REST: f64 = 100.0;
/// The extended controller that gives each note a random number from -1 to 1.
const BIPOLAR_CHANCE: u16 = 136;

/// The controllers that a player connects by itself unless the file uses them, each with the opcode
/// that it modulates and the number of its curve.
const STANDARD: [(u16, &str, f64); 3] =
    [(VOLUME, "amplitude", 4.0), (PAN, "pan", 1.0), (EXPRESSION, "amplitude", 4.0)];

#[derive(Default)]
pub struct Controllers {
    /// The values that `set_ccN` gives, from 0 to 127.
    defaults: BTreeMap<u16, f64>,
    curves: BTreeMap<u16, Curve>,
    used: BTreeSet<u16>,
}

impl Controllers {
    pub fn set_default(&mut self, number: u16, value: f64) {
        self.defaults.insert(number, value);
    }

    pub fn note_use(&mut self, opcode: Opcode) {
        let is_range = opcode.name.ends_with("cc") && !opcode.name.starts_with("set_");
        self.used.extend(opcode.controller().or(is_range.then_some(opcode.numbers[0])));
    }

    /// Adds the curve of a `<curve>` header. One with no index follows the curves before it.
    pub fn add_curve(&mut self, opcodes: &BTreeMap<Opcode, Value>) {
        let index = opcodes.get(&Opcode::plain("curve_index", [1, 1])).and_then(Value::number);
        let next = self.curves.last_key_value().map_or(7, |(last, _)| last.saturating_add(1));
        let points = opcodes.iter().filter(|(opcode, _)| opcode.name == "v");
        let points =
            points.filter_map(|(opcode, value)| Some((opcode.numbers[0], value.number()?)));
        self.curves.insert(index.map_or(next, |index| index as u16), curve_through(points));
    }

    /// Returns a controller's value before it is moved, from 0 to 127.
    pub fn default_of(&self, number: u16) -> f64 {
        self.defaults.get(&number).copied().unwrap_or(match number {
            VOLUME => VOLUME_AT_REST,
            PAN => 64.0,
            EXPRESSION => 127.0,
            _ => 0.0,
        })
    }

    /// Returns the defaults that the file sets for MIDI's own controllers.
    pub fn midi_defaults(&self) -> impl Iterator<Item = (u8, f64)> {
        self.defaults.range(..128).map(|(&number, &value)| (number as u8, value))
    }

    /// Returns the curve with this index, for a controller. SFZ defines the first seven.
    pub fn curve(&self, index: u16, controller: u16) -> Curve {
        let bipolar = || Curve::Bipolar(Curve::Linear.into());
        self.curves.get(&index).cloned().unwrap_or_else(|| match index {
            0 if controller == BIPOLAR_CHANCE => bipolar(),
            1 => bipolar(),
            2 => Curve::Reversed(Curve::Linear.into()),
            3 => Curve::Reversed(bipolar().into()),
            4 => Curve::Squared,
            5 => Curve::FadeIn(0.0, 127.0),
            6 => Curve::FadeOut(0.0, 127.0),
            _ => Curve::Linear,
        })
    }

    /// Returns the opcodes that connect volume, pan and expression, for those that the file sets
    /// but does not use. The others stay unconnected, so that the preset stays brief.
    pub fn standard_opcodes(&self) -> impl Iterator<Item = (Opcode, Value)> {
        let is_needed =
            |number| self.defaults.contains_key(&number) && !self.used.contains(&number);
        STANDARD.into_iter().filter(move |it| is_needed(it.0)).flat_map(|(number, name, curve)| {
            let from = Some(Source::Controller(number));
            let depth = Opcode { from, ..Opcode::plain(name, [1, 1]) };
            [
                (depth, Value::Number(100.0)),
                (Opcode { is_curve: true, ..depth }, Value::Number(curve)),
            ]
        })
    }

    /// Players start controller 7 at 100, which costs 4 dB, and presets omit that loss. A file that
    /// sets or uses it has no such default loss, so it is raised by 4 dB.
    pub fn make_up_gain(&self) -> f64 {
        let has_volume = self.defaults.contains_key(&VOLUME) || self.used.contains(&VOLUME);
        if has_volume { (127.0 / VOLUME_AT_REST).powi(2) } else { 1.0 }
    }
}

/// Returns the source that a controller's number stands for, if a zone has one. SFZ gives some
/// facts of the note the numbers above MIDI's.
pub fn source_of(controller: u16) -> Option<ModSource> {
    match controller {
        0..128 => Some(ModSource::Controller(controller as u8)),
        131 => Some(ModSource::Velocity),
        133 => Some(ModSource::Key),
        135 | BIPOLAR_CHANCE => Some(ModSource::Chance),
        _ => None,
    }
}

/// Joins points with straight lines. The curve runs from 0 to 1 unless points replace its ends.
pub fn curve_through(points: impl Iterator<Item = (u16, f64)>) -> Curve {
    let mut all = BTreeMap::from([(0, 0.0), (127, 1.0)]);
    all.extend(points.filter(|(place, _)| *place < 128));
    Curve::Points(all.into_iter().map(|(place, value)| (place.into(), value as f32)).collect())
}
