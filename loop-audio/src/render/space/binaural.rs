//! Turns the ambisonic field into what the two ears hear.

use std::f32::consts::PI;

use crate::{
    dsp::{BLOCK, CHANNELS, Convolver, Kernel, RUN, Row, SYMMETRIC, StereoBlock, Taps},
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
    /// The first run of every channel's filter, then the second, and so on. A filter has its last tap
    /// first.
    filters: Box<[[Taps; CHANNELS]]>,
}

/// The decoder's input on one bus: each channel's last `taps` frames, the block, and a spare frame.
pub(super) struct FieldHistory(Box<[f32]>);

impl Decoder {
    pub fn new(table: &Filters, rate: u32) -> Self {
        let taps = (TAPS * rate as usize).div_ceil(RATE as usize);
        let taps = taps.next_multiple_of(RUN);
        let mut decoder = Self {
            table: Box::new(*table),
            rate,
            taps,
            filters: vec![[(); _].map(|()| Taps::new(&[0.0; _])); taps / RUN].into(),
        };
        decoder.set_table(table);
        decoder
    }

    pub fn new_history(&self) -> FieldHistory {
        FieldHistory(vec![0.0; CHANNELS * (self.taps + BLOCK + 1)].into())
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
        let stride = RATE as f32 / self.rate as f32;
        let band = stride.recip().min(1.0);
        let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        for (run, filters) in self.filters.iter_mut().rev().enumerate() {
            let mut taps = [[0.0; RUN]; CHANNELS];
            for (tap, source) in (0..RUN).flat_map(|tap| (0..TAPS).map(move |it| (tap, it))) {
                let away = ((run * RUN + tap) as f32 * stride - source as f32) * band;
                if away.abs() < LOBES {
                    let weight = sinc(away) * sinc(away / LOBES) * band * stride;
                    for (filter, from) in taps.iter_mut().zip(table) {
                        filter[RUN - 1 - tap] += weight * from[source];
                    }
                }
            }
            *filters = taps.each_ref().map(Taps::new);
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
        let length = self.taps + BLOCK + 1;
        for (input, block) in history.0.chunks_exact_mut(length).zip(field) {
            input.copy_within(BLOCK..length - 1, 0);
            input[self.taps..][..BLOCK].copy_from_slice(block);
            *block = [0.0; BLOCK];
        }
        let (mut mid, mut side) = (Convolver::EMPTY, Convolver::EMPTY);
        for (run, filters) in self.filters.iter().enumerate() {
            for (channel, (input, taps)) in history.0.chunks_exact(length).zip(filters).enumerate()
            {
                let sum = if channel < SYMMETRIC { &mut mid } else { &mut side };
                if let Some(input) = input[1 + run * RUN..].first_chunk() {
                    sum.add(kernel, input, taps);
                }
            }
        }
        let (mid, side) = (mid.output(), side.output());
        for i in 0..BLOCK {
            out.left[i] += mid[i] + side[i];
            out.right[i] += mid[i] - side[i];
        }
    }
}
