//! Converts a region's filters and the bands of its equaliser.

use std::{
    collections::BTreeSet,
    f64::consts::{LN_2, SQRT_2, TAU},
};

use super::{Builder, tidy};
use crate::{Filter, FilterKind, ModTarget, Zone};

/// The filters that each `fil_type` and `eqN_type` stands for. An all-pass changes no level, and
/// has none.
#[rustfmt::skip]
const KINDS: &[(&[&str], &[FilterKind])] = {
    use FilterKind::*;
    &[
        (&["lpf_1p"], &[OnePoleLowPass]),
        (&["lpf_2p", "lpf_2p_sv"], &[LowPass]),
        (&["lpf_4p"], &[LowPass; 2]),
        (&["lpf_6p"], &[LowPass; 3]),
        (&["hpf_1p"], &[OnePoleHighPass]),
        (&["hpf_2p", "hpf_2p_sv"], &[HighPass]),
        (&["hpf_4p"], &[HighPass; 2]),
        (&["hpf_6p"], &[HighPass; 3]),
        (&["bpf_1p"], &[OnePoleLowPass, OnePoleHighPass]),
        (&["bpf_2p", "bpf_2p_sv"], &[BandPass]),
        (&["brf_1p", "brf_2p", "brf_2p_sv"], &[Notch]),
        (&["pkf_2p", "peq", "peak"], &[Peak]),
        (&["lsh", "lshelf"], &[LowShelf]),
        (&["hsh", "hshelf"], &[HighShelf]),
    ]
};

/// The default centres of the first three bands, in hertz.
const BAND_HERTZ: [f64; 3] = [50.0, 500.0, 5000.0];
/// The sample rate for which a band's width is converted.
const RATE: f64 = 48_000.0;

/// The opcodes that one of a zone's filters comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FilterName {
    /// `cutoffN` and `filN_`.
    Filter(u16),
    /// `eqN_`.
    Band(u16),
}

impl Builder<'_> {
    pub(super) fn add_filters(&mut self) {
        let region = self.region;
        let mut filters = Vec::new();
        let mut add = |name, word, hertz: f64, q: f64, gain: f64| {
            let kinds = KINDS.iter().filter(|(words, _)| words.contains(&word));
            for &kind in kinds.flat_map(|(_, kinds)| *kinds) {
                let resonance = (20.0 * (q * SQRT_2).log10()).clamp(-24.0, 96.0);
                let (resonance, gain) = (tidy(resonance), tidy(gain));
                filters.push((name, Filter { resonance, gain, ..Filter::new(kind, tidy(hertz)) }));
            }
        };
        for ([number, _], hertz) in region.all("cutoff") {
            // SFZ's resonance is the gain at the cutoff, which is Q.
            let q = 10_f64.powf(region.number_in(number, "resonance") / 20.0);
            let (word, gain) =
                (region.word_in(number, "fil_type"), region.number_in(number, "fil_gain"));
            add(FilterName::Filter(number), word, hertz, q, gain);
        }
        let modulated = region.depths().filter(|(it, _)| it.name == "eq_gain");
        let gains = region.all("eq_gain").chain(modulated.map(|(it, depth)| (it.numbers, depth)));
        let bands: BTreeSet<_> =
            gains.filter(|it| it.1 != 0.0).map(|(numbers, _)| numbers[0]).collect();
        for number in bands {
            let usual = BAND_HERTZ[usize::from(number.clamp(1, 3)) - 1];
            let hertz =
                region.written_in(number, "eq_freq").filter(|it| *it >= 1.0).unwrap_or(usual);
            let q = q_of_band(region.number_in(number, "eq_bw"), hertz);
            let (word, gain) =
                (region.word_in(number, "eq_type"), region.number_in(number, "eq_gain"));
            add(FilterName::Band(number), word, hertz, q, gain);
        }
        self.keep_first(Zone::MAX_FILTERS, &mut filters, "filters");
        (self.filters, self.zone.filters) = filters.into_iter().unzip();
    }

    /// Converts the modulations of each band's centre from SFZ's hertz to cents.
    pub(super) fn set_band_frequencies(&mut self) {
        for index in 0..self.filters.len() {
            if let FilterName::Band(_) = self.filters[index] {
                let target = ModTarget::Cutoff(index as u8 + 1);
                let hertz = self.take_sum(target, self.zone.filters[index].cutoff.into());
                let cents =
                    self.follow(&hertz, target, |it| 1200.0 * it.clamp(1.0, 30_000.0).log2());
                self.zone.filters[index].cutoff = tidy((cents / 1200.0).exp2());
            }
        }
    }
}

/// Returns the Q of a digital filter that is `octaves` wide, by the Audio EQ Cookbook's formula.
fn q_of_band(octaves: f64, hertz: f64) -> f64 {
    let angle = TAU * hertz.min(20_000.0) / RATE;
    0.5 / (0.5 * LN_2 * octaves * angle / angle.sin()).sinh()
}
