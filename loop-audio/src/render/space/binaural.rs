//! Turns the ambisonic field into what the two ears hear.

use std::f32::consts::PI;

use crate::{
    dsp::{BLOCK, CHANNELS, Kernel, SYMMETRIC, StereoBlock},
    prepared::{Filters, RATE, TAPS},
};

/// The number of zero crossings on each side of the sinc that resamples the filters.
const LOBES: f32 = 12.0;

/// One block of the ambisonic field, which holds every emitter's sound, encoded by direction.
#[repr(C, align(64))]
pub(super) struct Field(pub [[f32; BLOCK]; CHANNELS]);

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
    pub fn decode<K: Kernel>(
        &self,
        field: &mut Field,
        history: &mut FieldHistory,
        out: &mut StereoBlock,
    ) {
        let mut channels = history.0.chunks_exact_mut(self.taps + BLOCK).zip(&mut field.0);
        for (input, block) in &mut channels {
            input.copy_within(BLOCK.., 0);
            input[self.taps..].copy_from_slice(block);
            *block = [0.0; BLOCK];
        }
        let mid = self.filter::<K>(history, 0..SYMMETRIC);
        let side = self.filter::<K>(history, SYMMETRIC..CHANNELS);
        for i in 0..BLOCK {
            out.left[i] += mid[i] + side[i];
            out.right[i] += mid[i] - side[i];
        }
    }

    /// Filters each of `channels` and returns their sum. The loops are arranged so that the sums
    /// stay in registers.
    #[inline(always)]
    fn filter<K: Kernel>(
        &self,
        history: &FieldHistory,
        channels: std::ops::Range<usize>,
    ) -> [f32; BLOCK] {
        let mut sums = [0.0; BLOCK];
        for channel in channels {
            let input = &history.0[channel * (self.taps + BLOCK) + 1..];
            let filter = &self.filters[channel * self.taps..][..self.taps];
            for (&weight, frames) in filter.iter().zip(input.windows(BLOCK)) {
                for i in 0..BLOCK {
                    sums[i] = K::mul_add(weight, frames[i], sums[i]);
                }
            }
        }
        sums
    }
}
