use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::range::within;

/// The most points in a curve: one for each MIDI value.
const MAX_POINTS: usize = 128;

/// A function that shapes a velocity, a key or a controller before it is used.
///
/// The input runs from 0 to 1. Where a curve names a place on the input, it uses MIDI's scale of 0
/// to 127.
///
/// ```
/// use note_library::Curve;
///
/// assert_eq!(Curve::Squared.at(0.5), 0.25);
/// assert_eq!(Curve::Bipolar(Curve::Linear.into()).at(0.0), -1.0);
/// assert_eq!(Curve::Points([(0.0, 0.0), (40.0, 1.0)].into()).at(20.0 / 127.0), 0.5);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Curve {
    /// The input itself.
    #[default]
    Linear,
    /// The square of the input.
    Squared,
    /// SoundFont's concave curve, which stays low and then rises steeply. Reversed, and with a
    /// depth of -96 dB, it gives a level that follows the square of the input.
    Concave,
    /// SoundFont's convex curve, which rises steeply and then levels off.
    Convex,
    /// A fade from 0 to 1 between two places, at constant power with the matching `FadeOut`.
    FadeIn(f32, f32),
    /// A fade from 1 to 0 between two places.
    FadeOut(f32, f32),
    /// Straight lines through places and their values. It is level outside the first and the last.
    Points(Arc<[(f32, f32)]>),
    /// Another curve, with the input running from 1 down to 0.
    Reversed(Arc<Curve>),
    /// Another curve, running both ways from the middle of the input. The lower half is negative.
    Bipolar(Arc<Curve>),
}

impl Curve {
    /// Returns the curve's value for an input from 0 to 1.
    pub fn at(&self, input: f32) -> f32 {
        // Rounding keeps a MIDI value exactly on its place, although it has been divided by 127.
        let place = || (input * 127.0 * 1024.0).round() / 1024.0;
        match self {
            Self::Linear => input,
            Self::Squared => input * input,
            Self::Concave => concave(input),
            Self::Convex => 1.0 - concave(1.0 - input),
            Self::FadeIn(low, _) if place() < *low => 0.0,
            Self::FadeIn(_, high) if place() >= *high => 1.0,
            Self::FadeIn(low, high) => ((place() - low) / (high - low)).sqrt(),
            Self::FadeOut(low, _) if place() <= *low => 1.0,
            Self::FadeOut(_, high) if place() >= *high => 0.0,
            Self::FadeOut(low, high) => ((high - place()) / (high - low)).sqrt(),
            Self::Points(points) => interpolate(points, place()),
            Self::Reversed(curve) => curve.at(1.0 - input),
            Self::Bipolar(curve) => {
                let from_middle = 2.0 * input - 1.0;
                curve.at(from_middle.abs()) * from_middle.signum()
            }
        }
    }

    /// Returns a bound on the size of the curve's values.
    pub(super) fn bound(&self) -> f32 {
        match self {
            Self::Points(points) => points.iter().map(|point| point.1.abs()).fold(0.0, f32::max),
            Self::Reversed(curve) | Self::Bipolar(curve) => curve.bound(),
            _ => 1.0,
        }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        match self {
            Self::Linear | Self::Squared | Self::Concave | Self::Convex => Ok(()),
            Self::FadeIn(low, high) | Self::FadeOut(low, high) => {
                within("a fade's start", *low, 0.0, 127.0)?;
                within("a fade's end", *high, *low, 127.0)
            }
            Self::Points(points) => {
                within(
                    "the number of a curve's points",
                    points.len() as f64,
                    1.0,
                    MAX_POINTS as f64,
                )?;
                if !points.is_sorted_by(|a, b| a.0 < b.0) {
                    return Err("a curve's points go from low to high".into());
                }
                points.iter().try_for_each(|&(place, value)| {
                    within("a point's place", place, 0.0, 127.0)?;
                    within("a point's value", value, -16.0, 16.0)
                })
            }
            Self::Reversed(curve) | Self::Bipolar(curve) => curve.check(),
        }
    }
}

fn concave(input: f32) -> f32 {
    (-40.0 / 96.0 * (1.0 - input).max(f32::MIN_POSITIVE).log10()).clamp(0.0, 1.0)
}

fn interpolate(points: &[(f32, f32)], place: f32) -> f32 {
    let (before, after) = points.split_at(points.partition_point(|point| point.0 <= place));
    match (before.last(), after.first()) {
        (Some(a), Some(b)) => a.1 + (b.1 - a.1) * (place - a.0) / (b.0 - a.0),
        (a, b) => a.or(b).map_or(0.0, |nearest| nearest.1),
    }
}
