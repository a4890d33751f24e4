use std::sync::Arc;

use loopwood_fft::{Complex, ComplexToReal, Planner, RealToComplex};

use super::{
    kernel::{POINT, polynomial},
    low_pass::LowPass,
};

/// The upsampling ratio: 32 frames become 63 points. Exactly two 16-bit points a frame would take
/// as much memory as the original floats. Using 63 points instead of 64 saves enough memory for the
/// padding (guard frames) around any sample of half a second or more.
const RATIO: (usize, usize) = (32, 63);
/// The length of one frame, in the units of a position.
pub(super) const FRAME: i64 = POINT / RATIO.0 as i64 * RATIO.1 as i64;
pub(super) const POINTS_A_FRAME: f64 = RATIO.1 as f64 / RATIO.0 as f64;

/// Half the width of the transition band, as a fraction of the cutoff.
const HALF_TRANSITION: f64 = 0.025;

/// How much of a sample's spectrum is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Band {
    /// Keeps every frequency that a 48 kHz recording can hold.
    Full,
    /// Keeps up to 19 kHz. At 48 kHz the sample can then be played six semitones higher before it
    /// needs the half-band filter.
    Narrow,
}

/// Nearly doubles the rate of samples as they load. It also boosts the treble, to cancel the droop
/// of the interpolator that will play them.
pub(crate) struct Upsampler {
    rate: f64,
    cutoff: f64,
    reach: usize,
    /// The filter's gain for each bin of the upsampled spectrum, including the FFT's normalisation.
    response: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

#[expect(clippy::expect_used, reason = "samples are upsampled only as they load")]
impl Upsampler {
    /// Makes an upsampler for samples of one rate. Upsamplers that are made with the same planner
    /// share their FFT plans.
    pub fn new(rate: f64, band: Band, planner: &mut Planner) -> Self {
        let cutoff = (rate / 2.0).min(match band {
            Band::Full => 24_000.0,
            Band::Narrow => 19_300.0,
        });
        let filter = LowPass::new(cutoff / (2.0 * rate), HALF_TRANSITION * cutoff / rate);
        // Correcting the droop lengthens the filter a little. The reach is rounded up so that each
        // FFT window begins exactly on a point.
        let reach = (filter.reach() / 2 + 16).next_multiple_of(RATIO.0);
        let size = (10 * reach).next_power_of_two();

        let design = planner.forward(2 * size);
        let (mut taps, mut spectrum) = (design.make_input_vec(), design.make_output_vec());
        for distance in 0..=filter.reach() {
            taps[distance] = filter.tap(distance) as f32;
            taps[(2 * size - distance) % (2 * size)] = taps[distance];
        }
        design.process(&mut taps, &mut spectrum).expect("the plan made the buffers");
        let response = spectrum[..=points_in(size) / 2].iter().enumerate().map(|(bin, gain)| {
            // The interpolator's gain nears zero in the stop band, so limit the correction. There
            // is nothing to restore in that band.
            let frequency = (bin as f64 / points_in(size) as f64).min(0.3);
            gain.re / (polynomial::gain_at(frequency) * size as f64) as f32
        });

        Self {
            rate,
            cutoff,
            reach,
            response: response.collect(),
            forward: planner.forward(size),
            inverse: planner.inverse(points_in(size)),
        }
    }

    pub(super) fn rate(&self) -> f64 {
        self.rate
    }

    /// Returns the highest frequency that the filter passes, in hertz.
    pub(super) fn top(&self) -> f64 {
        self.cutoff * (1.0 + HALF_TRANSITION)
    }

    /// Returns the greatest distance, in frames, at which the input still affects the output.
    pub(super) fn reach(&self) -> usize {
        self.reach
    }

    /// Upsamples the first `frames` frames of `input` and returns their points. The input counts as
    /// silent before its start and after its end.
    pub(super) fn run(&self, input: &[f32], frames: usize) -> Vec<f32> {
        let size = self.forward.len();
        let hop = size - 2 * self.reach;
        let (mut chunk, mut points) = (vec![0.0; size], self.inverse.make_output_vec());
        let mut spectrum = self.inverse.make_input_vec();
        let scratch_len = self.forward.get_scratch_len().max(self.inverse.get_scratch_len());
        let mut scratch = vec![Complex::ZERO; scratch_len];

        let mut output = Vec::with_capacity(points_in(frames + hop));
        for start in (0..frames).step_by(hop) {
            let known = input.get(start.saturating_sub(self.reach)..).unwrap_or_default();
            chunk.clear();
            chunk.resize(self.reach.saturating_sub(start), 0.0);
            chunk.extend(known.iter().take(size - chunk.len()));
            chunk.resize(size, 0.0);

            let (lower, upper) = spectrum.split_at_mut(size / 2 + 1);
            self.forward
                .process_with_scratch(&mut chunk, lower, &mut scratch)
                .expect("the buffers fit the plan");
            // Putting a zero after each frame would mirror the spectrum like this.
            upper.iter_mut().zip(lower[..size / 2].iter().rev()).for_each(|(u, l)| *u = l.conj());
            spectrum.iter_mut().zip(&self.response).for_each(|(bin, gain)| *bin *= gain);
            // The inverse FFT needs the first and last bins to be real. The last bin is far into
            // the stop band, so changing it is harmless.
            (spectrum[0].im, spectrum[points_in(size) / 2].im) = (0.0, 0.0);
            self.inverse
                .process_with_scratch(&mut spectrum, &mut points, &mut scratch)
                .expect("the buffers fit the plan");
            output.extend_from_slice(&points[points_in(self.reach)..][..points_in(hop)]);
        }
        output.truncate(points_in(frames));
        output
    }
}

/// Returns the number of points that fall within the first `frames` frames.
pub(super) const fn points_in(frames: usize) -> usize {
    frames / RATIO.0 * RATIO.1 + (frames % RATIO.0 * RATIO.1).div_ceil(RATIO.0)
}
