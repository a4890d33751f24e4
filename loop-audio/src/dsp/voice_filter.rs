//! The filters of voices, run sixteen channels at a time.
//!
//! Each frame of a filter's output depends on the frame before, so one filter cannot be vectorised
//! across time. Instead each channel gets one lane of a vector. The block is transposed, filtered
//! and transposed back.
//!
//! Every kind of filter is a mix of the outputs of one state-variable filter, integrated by the
//! trapezoidal rule. That form stays stable and quiet while its cutoff moves.

use std::f32::consts::{PI, SQRT_2};

use note_library::{Filter, FilterKind};

use super::{
    BLOCK, Row,
    exp2::{exp2, gain_of_decibels},
    kernel::{Group, Kernel, MAX_LANES},
};

/// The number of channels that are filtered together.
pub(crate) const LANES: usize = MAX_LANES;
/// The range of the cutoff, as a share of the output's rate.
const CUTOFF: (f32, f32) = (1e-4, 0.45);

/// The greatest value that one filter passes to the next. It is 90 dB above full scale, and
/// keeps a chain of resonant filters from overflowing.
const CEILING: f32 = 32_768.0;

/// One of a voice's filters.
#[derive(Clone, Copy)]
pub(crate) struct VoiceFilter {
    /// The base-2 logarithm of the cutoff in hertz.
    pub octaves: f32,
    response: Response,
    /// The two integrators of the left channel, and those of the right.
    state: [[f32; 2]; 2],
    kind: FilterKind,
    /// The resonance and the gain that `response` was made for.
    shape: [f32; 2],
}

/// The part of a filter's coefficients that does not depend on its cutoff.
#[derive(Clone, Copy)]
struct Response {
    /// The reciprocal of Q.
    damping: f32,
    /// A factor on the warped cutoff, which centres a shelf's slope on the cutoff.
    shift: f32,
    /// The shares of the input, the band-pass output and the low-pass output.
    mix: [f32; 3],
}

impl Response {
    /// The response that passes the input unchanged.
    const FLAT: Self = Self { damping: 2.0, shift: 1.0, mix: [1.0, 0.0, 0.0] };

    fn new(kind: FilterKind, [resonance, gain]: [f32; 2]) -> Self {
        let resonance = resonance.clamp(*Filter::RESONANCE.start(), *Filter::RESONANCE.end());
        let gain = gain.clamp(*Filter::GAIN.start(), *Filter::GAIN.end());
        let (k, a) = (SQRT_2 * gain_of_decibels(-resonance), gain_of_decibels(gain / 2.0));
        let (damping, shift, mix) = match kind {
            FilterKind::LowPass => (k, 1.0, [0.0, 0.0, 1.0]),
            FilterKind::HighPass => (k, 1.0, [1.0, -k, -1.0]),
            FilterKind::BandPass => (k, 1.0, [0.0, k, 0.0]),
            FilterKind::Notch => (k, 1.0, [1.0, -k, 0.0]),
            // With a damping of 2 the two poles coincide, and these mixes cancel one of them.
            FilterKind::OnePoleLowPass => (2.0, 1.0, [0.0, 1.0, 1.0]),
            FilterKind::OnePoleHighPass => (2.0, 1.0, [1.0, -1.0, -1.0]),
            FilterKind::Peak => (k / a, 1.0, [1.0, k * (a - 1.0 / a), 0.0]),
            FilterKind::LowShelf => (k, a.sqrt().recip(), [1.0, k * (a - 1.0), a * a - 1.0]),
            FilterKind::HighShelf => (k, a.sqrt(), [a * a, k * (1.0 - a) * a, 1.0 - a * a]),
        };
        Self { damping, shift, mix }
    }
}

impl VoiceFilter {
    pub fn new(filter: &Filter) -> Self {
        let shape = [filter.resonance, filter.gain];
        Self {
            octaves: filter.cutoff.log2(),
            response: Response::new(filter.kind, shape),
            state: [[0.0; 2]; 2],
            kind: filter.kind,
            shape,
        }
    }

    /// Sets the resonance and the gain, both in decibels.
    #[inline(always)]
    pub fn set_shape(&mut self, shape: [f32; 2]) {
        if shape != self.shape {
            (self.response, self.shape) = (Response::new(self.kind, shape), shape);
        }
    }
}

/// The first filter of every lane, or the second, and so on.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Stage {
    octaves: Group,
    damping: Group,
    shift: Group,
    mix: [Group; 3],
    state: [Group; 2],
    coefficients: Coefficients,
}

/// The factors that give the next state and the output from the two integrators, `band` and `low`,
/// and from `high`, which is the input less `low`.
#[derive(Clone, Copy)]
struct Coefficients {
    /// From `band` to itself.
    keep: Group,
    /// From `high` to `band`, and from `band` to `low`.
    couple: Group,
    /// From `high` to `low`.
    feed: Group,
    from_band: Group,
    from_low: Group,
    from_high: Group,
}

impl Stage {
    const FLAT: Self = Self {
        octaves: [0.0; _],
        damping: [Response::FLAT.damping; _],
        shift: [Response::FLAT.shift; _],
        mix: [[1.0; _], [0.0; _], [0.0; _]],
        state: [[0.0; _]; _],
        coefficients: Coefficients {
            keep: [0.0; _],
            couple: [0.0; _],
            feed: [0.0; _],
            from_band: [0.0; _],
            from_low: [0.0; _],
            from_high: [0.0; _],
        },
    };
}

/// The channels that are waiting to be filtered, each with its chain of filters.
#[repr(C, align(64))]
pub(crate) struct FilterBank {
    /// Each lane's block, which [`run`](Self::run) filters in place.
    pub rows: [Row; LANES],
    stages: [Stage; note_library::Zone::MAX_FILTERS],
    /// The length of the longest chain.
    depth: usize,
}

impl FilterBank {
    pub fn new() -> Self {
        let (rows, stages) = ([[0.0; _]; _], [Stage::FLAT; _]);
        Self { rows, stages, depth: 0 }
    }

    /// Leaves every lane with no filters.
    pub fn clear(&mut self) {
        self.stages[..std::mem::take(&mut self.depth)].fill(Stage::FLAT);
    }

    /// Gives a lane the filters of one of a voice's channels.
    #[inline(always)]
    pub fn load(&mut self, lane: usize, filters: &[VoiceFilter], channel: usize) {
        self.depth = self.depth.max(filters.len());
        for (stage, filter) in self.stages.iter_mut().zip(filters) {
            let Response { damping, shift, mix } = filter.response;
            (stage.octaves[lane], stage.damping[lane]) = (filter.octaves, damping);
            stage.shift[lane] = shift;
            [stage.mix[0][lane], stage.mix[1][lane], stage.mix[2][lane]] = mix;
            [stage.state[0][lane], stage.state[1][lane]] = filter.state[channel];
        }
    }

    /// Hands a lane's state back to the filters that it was loaded from.
    #[inline(always)]
    pub fn store(&self, lane: usize, filters: &mut [VoiceFilter], channel: usize) {
        for (stage, filter) in self.stages.iter().zip(filters) {
            filter.state[channel] = [stage.state[0][lane], stage.state[1][lane]];
        }
    }

    /// Filters every row, for an output of `rate` frames a second.
    #[inline(always)]
    pub fn run(&mut self, kernel: impl Kernel, rate: f32) {
        let (rows, stages) = (&mut self.rows, &mut self.stages[..self.depth]);
        for stage in stages.iter_mut() {
            stage.tune(rate);
        }
        // The filters wait on their own results, and the transpositions do not. Working a group of
        // frames at a time lets the processor overlap the two.
        let mut frames = [[0.0; LANES]; LANES];
        for part in 0..BLOCK / LANES {
            kernel.transpose(
                |lane| rows[lane].as_chunks().0[part],
                |frame, lanes| frames[frame] = lanes,
            );
            for (number, stage) in stages.iter_mut().enumerate() {
                if number > 0 {
                    for value in frames.as_flattened_mut() {
                        *value = value.clamp(-CEILING, CEILING);
                    }
                }
                stage.filter(kernel, &mut frames);
            }
            kernel.transpose(
                |frame| frames[frame],
                |lane, group| rows[lane].as_chunks_mut().0[part] = group,
            );
        }
    }
}

impl Stage {
    /// Works out the coefficients. The filter's usual equations are multiplied out here, so that
    /// each frame waits for only two operations of the frame before it.
    #[inline(always)]
    fn tune(&mut self, rate: f32) {
        let Coefficients { keep, couple, feed, from_band, from_low, from_high } =
            &mut self.coefficients;
        for lane in 0..LANES {
            let cutoff = (exp2(self.octaves[lane]) / rate).clamp(CUTOFF.0, CUTOFF.1);
            let g = tan(PI * cutoff) * self.shift[lane];
            let a1 = 1.0 / (1.0 + g * (g + self.damping[lane]));
            let (a2, a3) = (g * a1, g * g * a1);
            let (input, band, low) = (self.mix[0][lane], self.mix[1][lane], self.mix[2][lane]);
            (keep[lane], couple[lane], feed[lane]) = (2.0 * a1 - 1.0, 2.0 * a2, 2.0 * a3);
            from_band[lane] = band * a1 + low * a2;
            from_low[lane] = input + low;
            from_high[lane] = input + band * a2 + low * a3;
        }
    }

    #[inline(always)]
    fn filter<K: Kernel>(&mut self, _: K, frames: &mut [Group; LANES]) {
        let Coefficients { keep, couple, feed, from_band, from_low, from_high } = self.coefficients;
        let [mut band, mut low] = self.state;
        for frame in frames {
            for lane in 0..LANES {
                let (b, l, h) = (band[lane], low[lane], frame[lane] - low[lane]);
                let from_state = K::mul_add(from_band[lane], b, from_low[lane] * l);
                frame[lane] = K::mul_add(from_high[lane], h, from_state);
                band[lane] = K::mul_add(couple[lane], h, keep[lane] * b);
                low[lane] = K::mul_add(feed[lane], h, K::mul_add(couple[lane], b, l));
            }
        }
        self.state = [band, low];
    }
}

/// Returns the tangent of an angle from 0 to 0.45π, by a Padé approximant, which vectorises.
#[inline(always)]
fn tan(x: f32) -> f32 {
    let square = x * x;
    let numerator = 135_135.0 - square * (17_325.0 - square * (378.0 - square));
    let denominator = 135_135.0 - square * (62_370.0 - square * (3150.0 - square * 28.0));
    x * numerator / denominator
}
