use std::sync::Arc;

use loopwood_fft::{Complex, ComplexToReal, Planner, RealToComplex};

use super::{kernel::polynomial, low_pass::LowPass};

/// The filter passes up to this share below its cutoff, and stops from this share above it.
const SKIRT: f64 = 0.025;

/// How much of a sample's spectrum is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Band {
    /// All that a 48 kHz recording holds.
    Full,
    /// Up to 19 kHz. At 48 kHz it rises six semitones before it needs filtering as it plays.
    Narrow,
}

/// Doubles the rate of samples as they load, and undoes the droop of the interpolation to come.
pub(crate) struct Upsampler {
    rate: f64,
    cutoff: f64,
    reach: usize,
    /// The filter's gain in each bin of the doubled spectrum, with the transform's scale.
    response: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

impl Upsampler {
    /// An upsampler for samples of one rate.
    pub fn new(rate: f64, band: Band) -> Self {
        let cutoff = (rate / 2.0).min(match band {
            Band::Full => 24_000.0,
            Band::Narrow => 19_300.0,
        });
        let filter = LowPass::new(cutoff / (2.0 * rate), SKIRT * cutoff / rate);
        // Undoing the droop lengthens the filter a little.
        let reach = filter.reach() / 2 + 16;
        let size = (10 * reach).next_power_of_two();

        let mut planner = Planner::default();
        let design = planner.forward(2 * size);
        let (mut taps, mut spectrum) = (design.make_input_vec(), design.make_output_vec());
        for distance in 0..=filter.reach() {
            taps[distance] = filter.tap(distance) as f32;
            taps[(2 * size - distance) % (2 * size)] = taps[distance];
        }
        design.process(&mut taps, &mut spectrum).expect("the plan made the buffers");
        let response = spectrum.iter().enumerate().map(|(bin, gain)| {
            // The droop nears zero in the stop band, where there is nothing to restore.
            let frequency = (bin as f64 / (2 * size) as f64).min(0.3);
            gain.re / (polynomial::gain_at(frequency) * size as f64) as f32
        });

        Self {
            rate,
            cutoff,
            reach,
            response: response.collect(),
            forward: planner.forward(size),
            inverse: planner.inverse(2 * size),
        }
    }

    pub(super) fn rate(&self) -> f64 {
        self.rate
    }

    /// The highest frequency that it lets through, in hertz.
    pub(super) fn top(&self) -> f64 {
        self.cutoff * (1.0 + SKIRT)
    }

    /// How many frames away the input still affects the output.
    pub(super) fn reach(&self) -> usize {
        self.reach
    }

    /// Two points for each of the first `frames` frames of `input`, which is silent before its
    /// start and after its end.
    pub(super) fn run(&self, input: &[f32], frames: usize) -> Vec<f32> {
        let size = self.forward.len();
        let hop = size - 2 * self.reach;
        let (mut chunk, mut doubled) = (vec![0.0; size], vec![0.0; 2 * size]);
        let mut spectrum = self.inverse.make_input_vec();
        let scratch_len = self.forward.get_scratch_len().max(self.inverse.get_scratch_len());
        let mut scratch = vec![Complex::ZERO; scratch_len];

        let mut output = Vec::with_capacity(2 * (frames + hop));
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
            // Both ends are real already, unless the input was great enough to overflow.
            (spectrum[0].im, spectrum[size].im) = (0.0, 0.0);
            self.inverse
                .process_with_scratch(&mut spectrum, &mut doubled, &mut scratch)
                .expect("the buffers fit the plan");
            output.extend_from_slice(&doubled[2 * self.reach..][..2 * hop]);
        }
        output.truncate(2 * frames);
        output
    }
}
