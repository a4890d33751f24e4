use std::sync::Arc;

use super::{
    BLOCK, BandLimiter, FlushToZero,
    interpolator::{BLOCK_POINTS, UNITY},
    kernel::{Cache, prefetch},
};

/// A piece of one copy of a sample, as 16-bit points that are scaled to the piece's own peak.
///
/// A chunk depends only on the frames that it is made from. So it has the same bits whether it was
/// made as its preset loaded or just before it played. Clones share their points.
#[derive(Clone)]
pub(crate) struct Chunk {
    /// The left channel's points, and then the right channel's if there is one.
    points: Arc<[i16]>,
    /// The number of points in each channel.
    length: u32,
    /// The level of a point whose value is 1, divided by the sum of the interpolator's weights.
    pub(super) gain: f32,
}

impl Chunk {
    /// Makes a chunk from one or two channels of its [input](super::Layout::input). The points from
    /// `end` on are silent. Returns `None` if the frames are so great that filtering overflows.
    pub fn new(input: &[Vec<f32>], end: Option<usize>, limiter: &BandLimiter) -> Option<Self> {
        // Any thread may make a chunk, and every thread must compute exactly the same bits.
        let _flush_to_zero = FlushToZero::new();
        let length = limiter.band().points_in(input[0].len() - 2 * limiter.reach());
        let mut points = Vec::with_capacity(length * input.len());
        for channel in input {
            let first = points.len();
            limiter.run(channel, &mut points);
            points[first + end.unwrap_or(length).min(length)..].fill(0.0);
        }
        // Non-negative floats sort in the same order as their bits, with NaN last. Unlike a
        // maximum of floats, a maximum of integers vectorises.
        let peak = f32::from_bits(
            points.iter().map(|it| it.abs().to_bits() as i32).fold(0, i32::max) as u32,
        );
        let scale = (peak / f32::from(i16::MAX)).max(UNITY * f32::MIN_POSITIVE);
        // Adding this leaves the nearest integer in the low bits. Unlike `round`, it vectorises.
        const ROUNDER: f32 = (3 << 22) as f32;
        let units = scale.recip();
        let points = points.iter().map(|point| (point * units + ROUNDER).to_bits() as i16);
        peak.is_finite().then(|| Self {
            points: points.collect(),
            length: length as u32,
            gain: scale / UNITY,
        })
    }

    /// Returns a channel's points from `first` on.
    #[inline(always)]
    pub(super) fn points_from(&self, channel: usize, first: usize) -> &[i16] {
        let length = self.length as usize;
        self.points.get(channel * length + first..(channel + 1) * length).unwrap_or_default()
    }

    /// Returns the points that a block may read in a channel, from `first` on.
    #[inline(always)]
    pub(super) fn block(&self, channel: usize, first: usize) -> Option<&[i16; BLOCK_POINTS]> {
        self.points.get(channel * self.length as usize + first..)?.first_chunk()
    }

    /// Prefetches the first channel's points for a block that starts at `first`.
    #[inline(always)]
    pub fn prefetch(&self, first: usize) {
        prefetch(self.points.as_ptr().wrapping_add(first), 2 * BLOCK, Cache::Near);
    }

    /// Returns whether a clone of the chunk exists.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.points) > 1
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.points)
    }

    /// Returns the chunk's peak level.
    pub fn peak(&self) -> f32 {
        self.gain * UNITY * f32::from(i16::MAX)
    }

    /// Returns the peak level in each of `N` equal parts of a span of `points`.
    pub fn peaks<const N: usize>(&self, points: usize) -> [f32; N] {
        let mut peaks = [0; N];
        for channel in self.points.chunks(self.length as usize) {
            for (peak, part) in peaks.iter_mut().zip(channel.chunks(points.div_ceil(N))) {
                *peak = part.iter().map(|point| point.wrapping_abs()).fold(*peak, i16::max);
            }
        }
        peaks.map(|peak| self.gain * UNITY * f32::from(peak))
    }
}
