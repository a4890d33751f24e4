//! Finds the partials of a sound, which are the peaks of its spectrum.

use std::{f64::consts::PI, ops::Range};

use loopwood_fft::Planner;

const LOWEST: f64 = 20.0;
const HIGHEST: f64 = 16_000.0;
/// Power below this frequency in hertz is given less weight, as it is by the ear. This reduces the
/// effect of hum and thumps.
const BASS: f64 = 150.0;
/// How far a partial spreads to each side, as a fraction of its frequency. Vibrato and strings in
/// unison cause the spread.
const SPREAD: f64 = 0.02;
/// The power of the weakest peak that counts as a partial, relative to the strongest peak.
const FLOOR: f64 = 1e-4;
const MAX_PARTIALS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub(super) struct Partial {
    pub hertz: f64,
    /// The partial's amplitude, scaled so that the squares of all that was searched add up to 1.
    pub level: f64,
}

pub(super) struct Spectrum {
    powers: Vec<f64>,
    bin_hertz: f64,
    /// Half the width of a pure tone's peak, in hertz.
    peak_half_width: f64,
}

impl Spectrum {
    pub fn of(frames: &[f32], rate: f64) -> Option<Self> {
        let length = frames.len() as f64;
        let mean = frames.iter().copied().map(f64::from).sum::<f64>() / length;
        let size = (2 * frames.len()).next_power_of_two();
        let fft = Planner::default().forward(size);
        let (mut input, mut bins) = (fft.make_input_vec(), fft.make_output_vec());
        for (index, (slot, value)) in input.iter_mut().zip(frames).enumerate() {
            *slot =
                ((f64::from(*value) - mean) * (PI * index as f64 / length).sin().powi(2)) as f32;
        }
        fft.process(&mut input, &mut bins).ok()?;
        let powers = bins.iter().map(|bin| bin.norm_sqr().into()).collect();
        Some(Self { powers, bin_hertz: rate / size as f64, peak_half_width: 2.0 * rate / length })
    }

    /// Returns the strongest peaks above `lowest` hertz, with the strongest first.
    pub fn partials(&self, lowest: f64) -> Vec<Partial> {
        let hertz = |bin: usize| bin as f64 * self.bin_hertz;
        let weight = |hertz: f64| hertz.powi(2) / (hertz.powi(2) + BASS.powi(2));
        let (audible, wanted) =
            (self.bins(LOWEST, HIGHEST), self.bins(lowest.max(LOWEST), HIGHEST));
        let total: f64 = wanted.clone().map(|bin| self.powers[bin] * weight(hertz(bin))).sum();
        let floor = FLOOR * self.powers[audible].iter().copied().fold(0.0, f64::max);

        let mut partials = Vec::new();
        for bin in wanted.filter(|bin| self.powers[*bin] > floor) {
            let near = &self.powers[self.around(hertz(bin))];
            if near.iter().all(|power| *power <= self.powers[bin]) {
                let level = (near.iter().sum::<f64>() * weight(hertz(bin)) / total).sqrt();
                // With vibrato, the highest sideband is off centre. A second estimate, which starts
                // from the first, gets closer to the true frequency.
                partials.push(Partial { hertz: self.centre(self.centre(hertz(bin))), level });
            }
        }
        partials.sort_by(|a, b| b.level.total_cmp(&a.level));
        partials.truncate(MAX_PARTIALS);
        partials
    }

    /// Returns the power-weighted mean frequency of the bins around `hertz`.
    pub fn centre(&self, hertz: f64) -> f64 {
        let moment: f64 = self.around(hertz).map(|bin| bin as f64 * self.powers[bin]).sum();
        self.bin_hertz * moment / self.powers[self.around(hertz)].iter().sum::<f64>()
    }

    fn around(&self, hertz: f64) -> Range<usize> {
        let reach = (SPREAD * hertz).max(1.5 * self.peak_half_width);
        self.bins(hertz - reach, hertz + reach)
    }

    fn bins(&self, from: f64, to: f64) -> Range<usize> {
        let bin = |hertz: f64| ((hertz / self.bin_hertz).ceil() as usize).min(self.powers.len());
        bin(from)..bin(to)
    }
}
