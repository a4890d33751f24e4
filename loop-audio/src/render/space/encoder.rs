//! Adds the sound of each emitter to the ambisonic field.
//!
//! Each channel of the field is a weighted sum of the emitters. A gain that moves in a straight
//! line is the sum of two fixed gains: one on the sound, and one on the sound as it fades in. So
//! the whole encoding is one product of matrices, whose sums can stay in registers.

use crate::dsp::{BLOCK, CHANNELS, Kernel, RAMP, Row};

/// The number of rows that are collected before they are added to the field.
const ROWS: usize = 64;
/// The channels, and the vectors of frames, whose sums are held in registers together.
const TILE: (usize, usize) = (2, 4);

#[repr(C, align(64))]
pub(super) struct Encoder {
    /// One block of the field, which holds every emitter's sound, encoded by direction.
    field: [Row; CHANNELS],
    rows: [Row; ROWS],
    /// Each row's gain in each channel.
    gains: [[f32; CHANNELS]; ROWS],
    count: usize,
}

impl Encoder {
    pub fn new() -> Self {
        Self { field: [[0.0; _]; _], rows: [[0.0; _]; _], gains: [[0.0; _]; _], count: 0 }
    }

    /// Adds a sound whose gains begin at `starts`, and move by `changes` over the block.
    #[inline(always)]
    pub fn add<K: Kernel>(
        &mut self,
        kernel: K,
        sound: &Row,
        starts: [f32; CHANNELS],
        changes: [f32; CHANNELS],
    ) {
        if self.count + 2 > ROWS {
            self.flush(kernel);
        }
        let (rows, gains) = (&mut self.rows[self.count..][..2], &mut self.gains[self.count..][..2]);
        (gains[0], gains[1]) = (starts, changes);
        for at in (0..BLOCK).step_by(K::LANES) {
            let frames = kernel.load(&sound[at..]);
            kernel.store(frames, &mut rows[0][at..]);
            kernel.store(kernel.mul(frames, kernel.load(&RAMP[at..])), &mut rows[1][at..]);
        }
        // A sound that stands still does not need its second row.
        let is_moving = changes.iter().fold(false, |any, &change| any | (change != 0.0));
        self.count += 1 + usize::from(is_moving);
    }

    /// Returns the field of all the sounds that have been added. The caller must clear it.
    #[inline(always)]
    pub fn finish(&mut self, kernel: impl Kernel) -> &mut [Row; CHANNELS] {
        self.flush(kernel);
        &mut self.field
    }

    #[inline(always)]
    fn flush<K: Kernel>(&mut self, kernel: K) {
        let rows = &self.rows[..std::mem::take(&mut self.count)];
        for first in (0..CHANNELS).step_by(TILE.0) {
            for frame in (0..BLOCK).step_by(TILE.1 * K::LANES) {
                let mut sums = [[kernel.splat(0.0); TILE.1]; TILE.0];
                for (row, gains) in rows.iter().zip(&self.gains) {
                    for vector in 0..TILE.1 {
                        let frames = kernel.load(&row[frame + vector * K::LANES..]);
                        for (sums, &gain) in sums.iter_mut().zip(&gains[first..]) {
                            sums[vector] = kernel.fma(kernel.splat(gain), frames, sums[vector]);
                        }
                    }
                }
                for (sums, channel) in sums.into_iter().zip(&mut self.field[first..]) {
                    for (sum, out) in sums.into_iter().zip(channel[frame..].chunks_mut(K::LANES)) {
                        kernel.store(kernel.add(kernel.load(out), sum), out);
                    }
                }
            }
        }
    }
}
