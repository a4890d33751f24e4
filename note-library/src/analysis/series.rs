//! Finds the harmonic series that best accounts for some partials.
//!
//! Autocorrelation would be shorter, but a stiff string is not periodic: its upper partials run
//! sharp, which blurs the period of a piano's bass and pulls the rest out of tune.

use std::ops::RangeInclusive;

use super::partials::Partial;

const FUNDAMENTALS: RangeInclusive<f64> = 24.0..=8400.0;
/// The number of partials, from the strongest, that are used as anchors. Each anchor is tried as
/// every harmonic up to `MAX_ANCHOR`.
const ANCHORS: usize = 5;
const MAX_ANCHOR: u32 = 12;

pub(super) struct Series {
    pub hertz: f64,
    /// The frequency of the strongest partial in the series.
    pub strongest: f64,
    /// The fraction of the spectrum's power that is in the series.
    pub share: f64,
    score: f64,
}

impl Series {
    /// Returns the series that best fits `partials`, which must be sorted with the strongest first.
    pub fn fit(partials: &[Partial]) -> Option<Self> {
        let mut best: Option<Self> = None;
        for anchor in partials.iter().take(ANCHORS) {
            for (number, stiffness) in
                (1..=MAX_ANCHOR).flat_map(|n| stiffnesses().map(move |s| (n, s)))
            {
                let first = anchor.hertz / ratio(number.into(), stiffness);
                if FUNDAMENTALS.contains(&first)
                    && let Some(series) = Self::on(first, stiffness, partials)
                    && best.as_ref().is_none_or(|best| series.score > best.score)
                {
                    best = Some(series);
                }
            }
        }
        best
    }

    fn on(first: f64, stiffness: f64, partials: &[Partial]) -> Option<Self> {
        let numbered = |partial: &Partial| {
            let number = number(partial.hertz / first, stiffness).round().max(1.0);
            let miss = (partial.hertz - first * ratio(number, stiffness)).abs();
            let tolerance = first * (0.02 * number).min(0.12);
            (miss < tolerance).then(|| (number, *partial, 1.0 - 0.2 * miss / tolerance))
        };
        let mut members: Vec<_> = partials.iter().filter_map(numbered).collect();
        let strongest = members.first()?.1.hertz;
        members.sort_by(|a, b| a.0.total_cmp(&b.0));

        // A series that is an octave too low matches the same partials, but lacks every other
        // harmonic. The score therefore favours a series with few gaps.
        let score = members.iter().zip(1_u8..).map(|((number, partial, closeness), count)| {
            let filled = (f64::from(count) / number).min(1.0);
            partial.level * closeness * (1.0 + filled)
        });
        // The lowest partials get the most weight, because they depend least on the stiffness.
        let (sum, weights) = members.iter().fold((0.0, 0.0), |(sum, all), (number, partial, _)| {
            let weight = (partial.level / number).powi(2);
            (sum + weight * partial.hertz / ratio(*number, stiffness), all + weight)
        });
        let share = members.iter().map(|(_, partial, _)| partial.level.powi(2)).sum::<f64>();
        Some(Self { hertz: sum / weights, strongest, share: share.min(1.0), score: score.sum() })
    }
}

/// Returns the stiffness values to try, from 0 (a pipe or an oscillator) up to the stiffness of a
/// piano's top strings.
fn stiffnesses() -> impl Iterator<Item = f64> {
    [0.0].into_iter().chain((0..56).map(|step| 3e-5 * 1.12_f64.powi(step)))
}

/// Returns the frequency of a stiff string's partial `number`, divided by that of its first
/// partial.
fn ratio(number: f64, stiffness: f64) -> f64 {
    number * ((1.0 + stiffness * number * number) / (1.0 + stiffness)).sqrt()
}

/// Returns the partial number that has a frequency ratio. This is the inverse of [`ratio`].
fn number(ratio: f64, stiffness: f64) -> f64 {
    let square = ratio * ratio * (1.0 + stiffness);
    (2.0 * square / (1.0 + (1.0 + 4.0 * stiffness * square).sqrt())).sqrt()
}
