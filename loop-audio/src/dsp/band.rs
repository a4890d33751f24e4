//! Chooses the band-limited copies of a sample, so that any pitch plays without aliases.
//!
//! A sample that is pitched up pushes its treble past the output's Nyquist frequency. Filtering
//! each voice would triple its cost. So a sample is stored several times, like a texture's mipmaps:
//! each copy has less treble and fewer points than the last, and serves a range of higher pitches.

use std::ops::RangeInclusive;

use super::interpolator::{MAX_SHUFFLED_STEP, POINT, TOP_FREQUENCY};

/// Half the width of a copy's transition band, as a fraction of its cutoff.
pub(super) const HALF_TRANSITION: f64 = 0.025;
/// A band's ratio counts the points for this many frames.
pub(super) const RATIO_FRAMES: usize = 256;
/// The most that the ratios of a sample's copies may add up to. Four 16-bit points a frame take
/// twice the memory of floats. The limit is 2% lower, to leave room for the chunks' overlaps.
const MAX_RATIOS: usize = 4 * RATIO_FRAMES * 49 / 50;
/// The cutoff that keeps all of a 48 kHz recording, in hertz.
const FULL_CUTOFF: f64 = 24_000.0;
/// The cutoff that keeps what can be heard at the root. Such a copy is smaller, and goes higher.
const NARROW_CUTOFF: f64 = 19_300.0;
/// Below this pitch, which is half an octave down, the narrow cutoff would be plain to hear.
const LOW_PITCH: f64 = 0.7;
const MAX_POINTS_A_FRAME: f64 = (MAX_SHUFFLED_STEP / POINT) as f64;
/// No copies are made for pitches more than three octaves up.
pub(crate) const MAX_PLANNED_PITCH: f64 = 8.0;

/// The part of a sample's spectrum that one copy keeps, and the copy's rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Band {
    /// The sample's rate.
    pub(super) sample_rate: f64,
    /// The number of points for every [`RATIO_FRAMES`] frames.
    pub(super) ratio: usize,
    /// The frequency at which the gain has fallen to a half, in hertz.
    pub(super) cutoff: f64,
}

/// The bits of a [`Band`].
pub(crate) type BandKey = (u64, usize, u64);

/// The frequencies that matter at one output rate, in hertz.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutputBand {
    pub rate: f64,
    /// No alias may fall below this. It is 20 kHz, or at a rate below 44.1 kHz the same fraction of
    /// the rate as at 44.1 kHz.
    pub(super) audible: f64,
}

impl OutputBand {
    pub fn new(rate: u32) -> Self {
        let rate = f64::from(rate);
        Self { rate, audible: 20_000.0 * (rate / 44_100.0).min(1.0) }
    }

    /// Returns the frequency up to which every note's response is flat.
    fn flat(self) -> f64 {
        0.9 * self.audible
    }
}

impl Band {
    /// Returns the copies for a sample that plays at `pitches`, from the widest to the narrowest.
    ///
    /// If memory does not allow a copy for every pitch, those nearest the root are preferred. A
    /// voice at one of the other pitches plays a wider copy through the half-band filter.
    pub fn plan(sample_rate: f64, output: OutputBand, pitches: RangeInclusive<f64>) -> Vec<Self> {
        let (lowest, highest) = (*pitches.start(), pitches.end().min(MAX_PLANNED_PITCH));
        let next = |band: &Self| band.next(output).filter(|_| band.highest_pitch(output) < highest);
        let [full, narrow] = [FULL_CUTOFF, NARROW_CUTOFF].map(|cutoff| {
            Vec::from_iter(std::iter::successors(Some(Self::widest(sample_rate, cutoff)), next))
        });
        let fits = |bands: &[Self]| bands.iter().map(|it| it.ratio).sum::<usize>() <= MAX_RATIOS;
        let keeps_all = full.len() == 1 || (lowest < LOW_PITCH && fits(&full));
        let ladder = if keeps_all { full } else { narrow };

        // Copy `index` serves the pitches that the one before it cannot.
        let first_pitch = |index: usize| ladder[index - 1].highest_pitch(output);
        let is_played = |&index: &usize| ladder[index].highest_pitch(output) >= lowest.min(highest);
        let mut wanted: Vec<_> = (1..ladder.len()).filter(is_played).collect();
        let from_root = |index| first_pitch(index).max(ladder[index].highest_pitch(output).recip());
        wanted.sort_by(|&a, &b| from_root(a).total_cmp(&from_root(b)));
        loop {
            let mut bands = vec![ladder[0]];
            for index in (1..ladder.len()).filter(is_played) {
                let is_in_reach = ladder[index].highest_pitch(output).min(highest)
                    <= bands[bands.len() - 1].highest_filtered_pitch(output);
                if wanted.contains(&index) || !is_in_reach {
                    bands.push(ladder[index]);
                }
            }
            if fits(&bands) || wanted.pop().is_none() {
                return bands;
            }
        }
    }

    /// Returns the index of the copy that plays a pitch, among those that [`plan`](Self::plan)
    /// gave. The plan may have been made for another output rate.
    #[inline]
    pub fn choose(bands: impl Iterator<Item = Self>, output: OutputBand, pitch: f64) -> usize {
        let (mut chosen, mut can_be_filtered) = (0, false);
        for (index, band) in bands.enumerate() {
            if can_be_filtered && pitch * band.flat() < 0.999 * output.flat() {
                break;
            }
            chosen = index;
            // These are the tests of `highest_pitch` and `highest_filtered_pitch`. They are multiplied
            // out, because divisions would slow a burst of notes.
            let (top, points) = (pitch * top_of(band.cutoff), pitch * band.rate());
            if top <= output.rate - output.audible && points <= MAX_POINTS_A_FRAME * output.rate {
                break;
            }
            can_be_filtered = top <= 2.0 * output.rate - output.audible;
        }
        chosen
    }

    /// Returns the first copy, which keeps at least the frequencies up to `cutoff`.
    ///
    /// It has a whole number of points for every four frames. At the root pitch and the sample's own
    /// rate, the interpolator's weights then repeat every four frames, and need not be worked out.
    fn widest(sample_rate: f64, cutoff: f64) -> Self {
        let points = top_of(cutoff.min(sample_rate / 2.0)) / TOP_FREQUENCY / sample_rate;
        let ratio = (4.0 * points).ceil() as usize * RATIO_FRAMES / 4;
        Self { sample_rate, ratio, cutoff: (sample_rate / 2.0).min(FULL_CUTOFF) }.within_its_rate()
    }

    /// Returns the narrowest copy that is flat at the pitch where this one stops.
    fn next(self, output: OutputBand) -> Option<Self> {
        let cutoff = output.flat() / self.highest_pitch(output) / (1.0 - HALF_TRANSITION);
        let least = top_of(cutoff) / TOP_FREQUENCY / self.sample_rate * RATIO_FRAMES as f64;
        // The ratio is a factor of an FFT's length, which is quick only with small prime factors.
        // Every ratio whose prime factors are at most 7 divides this number.
        let is_smooth = |&ratio: &usize| (210_u64.pow(8) << 1).is_multiple_of(ratio as u64);
        let enough = (least.ceil() as usize..self.ratio).find(is_smooth);
        // The smallest ratios are far apart, so the next one may have to give up some treble.
        let ratio = enough.or_else(|| (1..self.ratio).rfind(is_smooth))?;
        Some(Self { ratio, cutoff, ..self }.within_its_rate())
    }

    /// Lowers the cutoff if the interpolator could not play it cleanly.
    fn within_its_rate(self) -> Self {
        Self { cutoff: self.cutoff.min(self.rate() * TOP_FREQUENCY / top_of(1.0)), ..self }
    }

    /// Returns the number of points in a second.
    pub fn rate(self) -> f64 {
        self.sample_rate * self.ratio as f64 * (1.0 / RATIO_FRAMES as f64)
    }

    /// Returns the number of points that fall within the first `frames` frames.
    pub(super) fn points_in(self, frames: usize) -> usize {
        (frames as u64 * self.ratio as u64).div_ceil(RATIO_FRAMES as u64) as usize
    }

    /// Returns a number of frames that hold at least `points` points, and that end on a point.
    pub(super) fn frames_for(self, points: usize) -> usize {
        self.whole_points((points * RATIO_FRAMES).div_ceil(self.ratio))
    }

    /// Rounds a number of frames up, so that they end on a point.
    pub(super) fn whole_points(self, frames: usize) -> usize {
        frames.next_multiple_of((RATIO_FRAMES >> self.ratio.trailing_zeros()).max(1))
    }

    /// Returns a value that identifies the band, for use in a hash map.
    pub fn key(self) -> BandKey {
        (self.sample_rate.to_bits(), self.ratio, self.cutoff.to_bits())
    }

    /// Returns the lowest pitch at which the copy's treble reaches high enough.
    #[inline]
    pub fn lowest_pitch(self, output: OutputBand) -> f64 {
        output.flat() / self.flat()
    }

    /// Returns the frequency up to which the copy's response is flat.
    fn flat(self) -> f64 {
        self.cutoff * (1.0 - HALF_TRANSITION)
    }

    /// Returns the highest pitch at which the copy has no audible aliases.
    #[inline]
    pub fn highest_clean_pitch(self, output: OutputBand) -> f64 {
        (output.rate - output.audible) / top_of(self.cutoff)
    }

    /// Returns the highest pitch at which the copy plays at the usual cost.
    #[inline]
    pub fn highest_pitch(self, output: OutputBand) -> f64 {
        let fastest = MAX_POINTS_A_FRAME * output.rate / self.rate();
        self.highest_clean_pitch(output).min(fastest)
    }

    /// Returns the highest pitch at which the half-band filter removes the copy's aliases.
    fn highest_filtered_pitch(self, output: OutputBand) -> f64 {
        (2.0 * output.rate - output.audible) / top_of(self.cutoff)
    }
}

/// Returns the highest frequency that passes a filter with this cutoff.
fn top_of(cutoff: f64) -> f64 {
    cutoff * (1.0 + HALF_TRANSITION)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATES: [u32; 7] = [8000, 22_050, 32_000, 44_100, 48_000, 96_000, 384_000];

    fn pitch(semitones: i32) -> f64 {
        (f64::from(semitones) / 12.0).exp2()
    }

    /// Returns the semitones from `low` to `high` at which a voice needs the half-band filter.
    fn filtered(sample_rate: u32, rate: u32, low: i32, high: i32) -> Vec<i32> {
        let output = OutputBand::new(rate);
        let bands = Band::plan(sample_rate.into(), output, pitch(low)..=pitch(high));
        assert!(bands.iter().map(|it| it.ratio).sum::<usize>() <= MAX_RATIOS, "{bands:?}");
        let is_filtered = |&semitones: &i32| {
            let index = Band::choose(bands.iter().copied(), output, pitch(semitones));
            let (band, pitch) = (bands[index], pitch(semitones));
            assert!(top_of(band.cutoff) <= 1.000_001 * TOP_FREQUENCY * band.rate(), "{band:?}");
            let is_bright = index == 0 || pitch > 0.99 * band.lowest_pitch(output);
            assert!(is_bright || sample_rate > 4 * rate, "{semitones}");
            let is_clean = semitones > 36 || pitch <= band.highest_filtered_pitch(output);
            assert!(is_clean, "{sample_rate} to {rate} Hz at {semitones}: {bands:?}");
            pitch > band.highest_pitch(output)
        };
        (low..=high).filter(is_filtered).collect()
    }

    #[test]
    fn at_any_rates_the_copies_fit_in_twice_the_floats_and_are_clean_for_three_octaves() {
        for (sample_rate, rate) in RATES.into_iter().flat_map(|a| RATES.map(|b| (a, b))) {
            filtered(sample_rate, rate, -60, 67);
            for semitones in -12..=36 {
                let filtered = filtered(sample_rate, rate, semitones, semitones);
                assert!(
                    filtered.is_empty() || sample_rate > 4 * rate,
                    "{sample_rate} to {rate} Hz"
                );
            }
        }
    }

    #[test]
    fn a_sample_on_every_key_needs_no_filter_near_its_root() {
        for sample_rate in [22_050, 44_100, 48_000, 96_000] {
            for (rate, semitones) in [(44_100, 6), (48_000, 24), (96_000, 24)] {
                let lowest = filtered(sample_rate, rate, -60, 67)[0];
                assert!(lowest > semitones, "{sample_rate} to {rate} Hz: {lowest}");
            }
        }
    }

    #[test]
    fn a_sample_that_is_played_far_down_keeps_its_whole_band() {
        let widest = |low| Band::plan(44_100.0, OutputBand::new(48_000), pitch(low)..=pitch(8))[0];
        assert!(widest(-24).cutoff == 22_050.0 && widest(-3).cutoff < 20_000.0);
    }

    #[test]
    fn a_sample_that_is_hardly_pitched_up_has_one_copy_with_its_whole_band() {
        for rate in [44_100.0, 48_000.0] {
            let bands = Band::plan(rate, OutputBand::new(48_000), 0.1..=pitch(2));
            assert_eq!(bands, [Band { sample_rate: rate, ratio: 448, cutoff: rate / 2.0 }]);
        }
    }
}
