//! Turns the ambisonic field into what the two ears hear.

use std::f32::consts::PI;

use crate::{
    dsp::{BLOCK, CHANNELS, Kernel, MAX_LANES, Row, SYMMETRIC, StereoBlock},
    prepared::{Filters, RATE, TAPS},
};

/// The number of zero crossings on each side of the sinc that resamples the filters.
const LOBES: f32 = 12.0;

/// Decodes the field for headphones. One filter for each channel serves both ears, because the head
/// is assumed to be symmetric.
pub(super) struct Decoder {
    /// The HRTF's filters at their original rate.
    table: Box<Filters>,
    rate: u32,
    taps: usize,
    /// Each channel's filter, last tap first.
    filters: Box<[f32]>,
}

/// The decoder's input on one bus: each channel's last `taps` frames, and then the block.
pub(super) struct FieldHistory(Box<[f32]>);

impl Decoder {
    pub fn new(table: &Filters, rate: u32) -> Self {
        let taps = (TAPS * rate as usize).div_ceil(RATE as usize);
        let taps = taps.next_multiple_of(2 * MAX_LANES);
        let mut decoder = Self {
            table: Box::new(*table),
            rate,
            taps,
            filters: vec![0.0; CHANNELS * taps].into(),
        };
        decoder.set_table(table);
        decoder
    }

    pub fn new_history(&self) -> FieldHistory {
        FieldHistory(vec![0.0; CHANNELS * (self.taps + BLOCK)].into())
    }

    pub fn table(&self) -> &Filters {
        &self.table
    }

    /// Returns the number of blocks for which the filters ring after their last input.
    pub fn tail_blocks(&self) -> usize {
        self.taps.div_ceil(BLOCK)
    }

    /// Replaces the filters, and resamples them to the output rate. This does not allocate, so the
    /// audio thread may call it.
    pub fn set_table(&mut self, table: &Filters) {
        *self.table = *table;
        self.filters.fill(0.0);
        let stride = RATE as f32 / self.rate as f32;
        let band = stride.recip().min(1.0);
        let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        for tap in 0..self.taps {
            for source in 0..TAPS {
                let away = (tap as f32 * stride - source as f32) * band;
                if away.abs() < LOBES {
                    let weight = sinc(away) * sinc(away / LOBES) * band * stride;
                    for (filter, from) in self.filters.chunks_exact_mut(self.taps).zip(table) {
                        filter[self.taps - 1 - tap] += weight * from[source];
                    }
                }
            }
        }
    }

    /// Adds the binaural sound of `field` to `out`, and clears `field`.
    #[inline(always)]
    pub fn decode(
        &self,
        kernel: impl Kernel,
        field: &mut [Row; CHANNELS],
        history: &mut FieldHistory,
        out: &mut StereoBlock,
    ) {
        let (mut mid, mut side) = ([0.0; BLOCK], [0.0; BLOCK]);
        let inputs = history.0.chunks_exact_mut(self.taps + BLOCK);
        for (input, block) in inputs.zip(field) {
            input.copy_within(BLOCK.., 0);
            input[self.taps..].copy_from_slice(block);
            *block = [0.0; BLOCK];
        }
        let inputs = history.0.chunks_exact(self.taps + BLOCK);
        for (channel, (input, filter)) in
            inputs.zip(self.filters.chunks_exact(self.taps)).enumerate()
        {
            convolve(
                kernel,
                &input[1..],
                filter,
                if channel < SYMMETRIC { &mut mid } else { &mut side },
            );
        }
        for i in 0..BLOCK {
            out.left[i] += mid[i] + side[i];
            out.right[i] += mid[i] - side[i];
        }
    }
}

/// Adds a filtered block to `out`. The filter has its last tap first, and `input` begins with the
/// frame that this tap falls on.
///
/// Two taps that are a vector apart read the same vectors of input, for neighbouring vectors of
/// output. Taking them together saves loads, many of which straddle two cache lines.
#[inline(always)]
fn convolve<K: Kernel>(kernel: K, input: &[f32], filter: &[f32], out: &mut Row) {
    const VECTORS: usize = 4;
    for frame in (0..BLOCK).step_by(VECTORS * K::LANES) {
        let mut sums = [[kernel.splat(0.0); 2]; VECTORS];
        for (run, taps) in filter.chunks_exact(2 * K::LANES).enumerate() {
            let input = &input[frame + run * 2 * K::LANES..][..(VECTORS + 2) * K::LANES - 1];
            for lane in 0..K::LANES {
                let (first, second) =
                    (kernel.splat(taps[lane]), kernel.splat(taps[lane + K::LANES]));
                let mut frames = kernel.load(&input[lane..]);
                for (vector, sums) in sums.iter_mut().enumerate() {
                    sums[0] = kernel.fma(first, frames, sums[0]);
                    frames = kernel.load(&input[lane + (vector + 1) * K::LANES..]);
                    sums[1] = kernel.fma(second, frames, sums[1]);
                }
            }
        }
        for ([first, second], out) in sums.into_iter().zip(out[frame..].chunks_mut(K::LANES)) {
            kernel.store(kernel.add(kernel.add(first, second), kernel.load(out)), out);
        }
    }
}
