use std::sync::Arc;

use loopwood_fft::{Complex, ComplexToReal, Planner, RealToComplex};

use super::{
    kernel::{POINT, polynomial},
    low_pass::LowPass,
};

/// This many frames become so many points. Two points a frame would take the memory of plain
/// floats, and one point fewer pays for the guards around a sample of half a second.
const RATIO: (usize, usize) = (32, 63);
/// One frame, as a position.
pub(super) const FRAME: i64 = POINT / RATIO.0 as i64 * RATIO.1 as i64;
pub(super) const POINTS_A_FRAME: f64 = RATIO.1 as f64 / RATIO.0 as f64;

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

/// Nearly doubles the rate of samples as they load, and undoes the droop of the interpolation to
/// come.
pub(crate) struct Upsampler {
    rate: f64,
    cutoff: f64,
    reach: usize,
    /// The filter's gain in each bin of the points' spectrum, with the transform's scale.
    response: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

#[expect(clippy::expect_used, reason = "samples are upsampled only as they load")]
impl Upsampler {
    /// An upsampler for samples of one rate. Those of one planner share their transforms.
    pub fn new(rate: f64, band: Band, planner: &mut Planner) -> Self {
        let cutoff = (rate / 2.0).min(match band {
            Band::Full => 24_000.0,
            Band::Narrow => 19_300.0,
        });
        let filter = LowPass::new(cutoff / (2.0 * rate), SKIRT * cutoff / rate);
        // Undoing the droop lengthens the filter a little. Pieces must begin on a point.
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
            // The droop nears zero in the stop band, where there is nothing to restore.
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

    /// The highest frequency that it lets through, in hertz.
    pub(super) fn top(&self) -> f64 {
        self.cutoff * (1.0 + SKIRT)
    }

    /// How many frames away the input still affects the output.
    pub(super) fn reach(&self) -> usize {
        self.reach
    }

    /// The points of the first `frames` frames of `input`, which is silent before its
    /// start and after its end.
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
            // The transform wants both ends real. The top one is far into the stop band.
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

/// The points that fall within the first so many frames.
pub(super) const fn points_in(frames: usize) -> usize {
    frames / RATIO.0 * RATIO.1 + (frames % RATIO.0 * RATIO.1).div_ceil(RATIO.0)
}
