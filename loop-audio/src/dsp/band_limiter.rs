use std::sync::Arc;

use loopwood_fft::{Complex, ComplexToReal, Planner, RealToComplex};

use super::{
    Band,
    band::HALF_TRANSITION,
    interpolator::{self, TOP_FREQUENCY},
    low_pass::LowPass,
};

/// Turns a sample's frames into the points of one of its copies. In one pass through the FFT, it
/// limits the band, changes the rate, and boosts the treble to cancel the interpolator's droop.
pub(crate) struct BandLimiter {
    band: Band,
    reach: usize,
    /// The filter's gain for each bin of the points' spectrum, including the FFT's normalisation.
    response: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

#[expect(clippy::expect_used, reason = "the audio thread never limits a band")]
impl BandLimiter {
    /// Makes a band limiter. Those that are made with the same planner share their FFT plans.
    pub fn new(band: Band, planner: &mut Planner) -> Self {
        let cutoff = band.cutoff / band.sample_rate;
        // The filter is designed at twice the sample's rate, where its whole transition band fits.
        let filter = LowPass::new(cutoff / 2.0, HALF_TRANSITION * cutoff);
        // Correcting the droop lengthens the filter a little. The reach is rounded up so that each
        // FFT window begins exactly on a point.
        let reach = band.whole_points(filter.reach() / 2 + band.frames_for(16));
        let size = (8 * reach).next_power_of_two();
        let points = band.points_in(size);

        let design = planner.forward(2 * size);
        let (mut taps, mut spectrum) = (design.make_input_vec(), design.make_output_vec());
        for distance in 0..=filter.reach() {
            taps[distance] = filter.tap(distance) as f32;
            taps[(2 * size - distance) % (2 * size)] = taps[distance];
        }
        design.process(&mut taps, &mut spectrum).expect("the plan made the buffers");
        // The rest of the spectrum is in the stop band, and is left at zero.
        let bins = (1.02 * TOP_FREQUENCY * points as f64) as usize;
        let response = spectrum[..bins].iter().enumerate().map(|(bin, gain)| {
            gain.re / (interpolator::gain_at(bin as f64 / points as f64) * size as f64) as f32
        });

        Self {
            band,
            reach,
            response: response.collect(),
            forward: planner.forward(size),
            inverse: planner.inverse(points),
        }
    }

    pub fn band(&self) -> Band {
        self.band
    }

    /// Returns the greatest distance, in frames, at which the input still affects the output.
    pub(super) fn reach(&self) -> usize {
        self.reach
    }

    /// Returns the number of frames that one FFT turns into points.
    pub(super) fn hop(&self) -> usize {
        self.forward.len() - 2 * self.reach
    }

    /// Appends the points of `input` to `output`, except for [`reach`](Self::reach) frames at each
    /// end of `input`.
    pub(super) fn run(&self, input: &[f32], output: &mut Vec<f32>) {
        let (size, frames) = (self.forward.len(), input.len() - 2 * self.reach);
        let (mut window, mut points) = (Vec::with_capacity(size), self.inverse.make_output_vec());
        let (mut lower, mut spectrum) =
            (self.forward.make_output_vec(), self.inverse.make_input_vec());
        let scratch_len = self.forward.get_scratch_len().max(self.inverse.get_scratch_len());
        let mut scratch = vec![Complex::ZERO; scratch_len];

        for start in (0..frames).step_by(self.hop()) {
            window.clear();
            window.extend_from_slice(&input[start..input.len().min(start + size)]);
            window.resize(size, 0.0);
            self.forward
                .process_with_scratch(&mut window, &mut lower, &mut scratch)
                .expect("the buffers fit the plan");

            let (kept, rest) = spectrum.split_at_mut(self.response.len());
            rest.fill(Complex::ZERO);
            let (below, above) = kept.split_at_mut(kept.len().min(lower.len()));
            below.copy_from_slice(&lower[..below.len()]);
            // Past its Nyquist frequency, a sample's spectrum is the mirror image of itself.
            above.iter_mut().zip(lower.iter().rev().skip(1)).for_each(|(a, l)| *a = l.conj());
            kept.iter_mut().zip(&self.response).for_each(|(bin, gain)| *bin *= gain);
            // The inverse FFT refuses a first bin that is not real, as after an overflow.
            spectrum[0].im = 0.0;
            self.inverse
                .process_with_scratch(&mut spectrum, &mut points, &mut scratch)
                .expect("the buffers fit the plan");
            let count = self.band.points_in(self.hop().min(frames - start));
            output.extend_from_slice(&points[self.band.points_in(self.reach)..][..count]);
        }
    }
}
