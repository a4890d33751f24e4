//! Reads a font's modulators as routes from the note and the controllers to generators.

use super::generator::{ATTENUATION, CUTOFF, Generator, PAN, VIBRATO_TO_PITCH};
use super::tabulate::tabulate;
use crate::{Curve, ModSource};

/// The parts of a source's code. Its lowest seven bits are a controller's number, or else one of
/// the numbers that follow.
const INDEX: u16 = 0x7f;
const CONTROLLER: u16 = 1 << 7;
const REVERSED: u16 = 1 << 8;
const BIPOLAR: u16 = 1 << 9;
const SHAPE: u16 = !0 << 10;

const NO_SOURCE: u16 = 0;
const VELOCITY: u16 = 2;
const KEY: u16 = 3;
const KEY_PRESSURE: u16 = 10;
const CHANNEL_PRESSURE: u16 = 13;
const PITCH_WHEEL: u16 = 14;
const BEND_RANGE: u16 = 16;

const LINEAR: u16 = 0;
const CONCAVE: u16 = 1 << 10;
const CONVEX: u16 = 2 << 10;
const SWITCH: u16 = 3 << 10;

/// The transform that drops the sign of a modulator's output.
const ABSOLUTE: u16 = 2;

/// The attenuation at which a concave curve makes the level follow the square of its source.
pub(super) const SQUARE_LAW: f32 = 960.0;

/// The modulators that every instrument has until it replaces them, with their amounts. The others
/// that the format lists change nothing while the pressure and the pitch wheel are at rest.
pub(super) const DEFAULTS: [(Modulator, f32); 5] = [
    (Modulator::new(VELOCITY | CONCAVE | REVERSED, ATTENUATION), SQUARE_LAW),
    (Modulator::new(CONTROLLER | 1, VIBRATO_TO_PITCH), 50.0),
    (Modulator::new(CONTROLLER | 7 | CONCAVE | REVERSED, ATTENUATION), SQUARE_LAW),
    (Modulator::new(CONTROLLER | 10 | BIPOLAR, PAN), 500.0),
    (Modulator::new(CONTROLLER | 11 | CONCAVE | REVERSED, ATTENUATION), SQUARE_LAW),
];

/// The default modulator from velocity to cutoff. The versions of the format disagree about it, so
/// FluidSynth silences it at any amount, and fonts are voiced without it.
pub(super) const VELOCITY_TO_CUTOFF: Modulator =
    Modulator { via: VELOCITY | SWITCH, ..Modulator::new(VELOCITY | REVERSED, CUTOFF) };

/// A modulator as a font stores it, apart from its amount. A modulator replaces or adds to one that
/// is equal to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Modulator {
    pub source: u16,
    pub to: Generator,
    /// The source that scales the amount.
    pub via: u16,
    pub transform: u16,
}

/// The key and the velocity that a zone uses in place of the note's own.
#[derive(Clone, Copy)]
pub(super) struct Fixed {
    pub key: Option<u8>,
    pub velocity: Option<u8>,
}

/// Adds the product of its amount and its inputs to a generator.
#[derive(Clone, PartialEq)]
pub(super) struct Route {
    /// The sources that can vary, of which there are two at most.
    pub inputs: Vec<Input>,
    pub to: Generator,
    pub amount: f32,
}

#[derive(Clone, PartialEq)]
pub(super) struct Input {
    pub source: ModSource,
    pub curve: Curve,
}

impl Modulator {
    const fn new(source: u16, to: Generator) -> Self {
        Self { source, to, via: NO_SOURCE, transform: 0 }
    }

    /// Returns the modulator as a route, whose amount includes the sources that cannot vary.
    /// Returns `None` for a link from another modulator, and for a code that has no meaning.
    pub fn route(self, amount: f32, fixed: Fixed) -> Option<Route> {
        let mut route = Route { inputs: Vec::new(), to: self.to, amount };
        for code in [self.source, self.via] {
            let curve = curve(code)?;
            let (source, place) = match (code & CONTROLLER != 0, code & INDEX) {
                // These controllers select banks, parameters and modes, and are never sources.
                (true, 0 | 6 | 32 | 38 | 98..=101 | 120..) => return None,
                (true, number) => (Some(ModSource::Controller(number as u8)), None),
                (_, NO_SOURCE) => continue,
                (_, VELOCITY) => (Some(ModSource::Velocity), fixed.velocity.map(f32::from)),
                (_, KEY) => (Some(ModSource::Key), fixed.key.map(f32::from)),
                (_, KEY_PRESSURE | CHANNEL_PRESSURE) => (None, Some(0.0)),
                (_, PITCH_WHEEL) => (None, Some(63.5)),
                (_, BEND_RANGE) => (None, Some(2.0)),
                _ => return None,
            };
            match place {
                Some(place) => route.amount *= curve.at(place / 127.0),
                None => route.inputs.push(Input { source: source?, curve }),
            }
        }
        match self.transform {
            0 => Some(route),
            ABSOLUTE => Some(route.absolute()),
            _ => None,
        }
    }

    /// Returns whether the modulator follows a gesture that a preset has no source for.
    pub fn follows_pressure_or_bend(self) -> bool {
        [self.source, self.via].iter().any(|code| {
            matches!(code & (CONTROLLER | INDEX), KEY_PRESSURE | CHANNEL_PRESSURE | PITCH_WHEEL)
        })
    }
}

impl Route {
    fn absolute(mut self) -> Self {
        self.amount = self.amount.abs();
        for input in &mut self.inputs {
            let (curve, depth) = tabulate(input.source, |at| input.curve.at(at).abs());
            (input.curve, self.amount) = (curve, self.amount * depth);
        }
        self
    }
}

fn curve(code: u16) -> Option<Curve> {
    let is_bipolar = code & BIPOLAR != 0;
    let mirrored = |curve: Curve| if is_bipolar { Curve::Bipolar(curve.into()) } else { curve };
    let rising = match code & SHAPE {
        // A controller's middle is 64, which is not quite halfway from 0 to 127.
        LINEAR if is_bipolar && code & (CONTROLLER | REVERSED) == CONTROLLER => {
            Curve::Points([(1.0, -1.0), (127.0, 1.0)].into())
        }
        LINEAR => mirrored(Curve::Linear),
        CONCAVE => mirrored(Curve::Concave),
        CONVEX => mirrored(Curve::Convex),
        SWITCH => Curve::Points([(63.0, if is_bipolar { -1.0 } else { 0.0 }), (64.0, 1.0)].into()),
        _ => return None,
    };
    Some(if code & REVERSED == 0 { rising } else { Curve::Reversed(rising.into()) })
}
