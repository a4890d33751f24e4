use std::ops::Range;

use super::{
    Upsampler,
    kernel::{POINT, polynomial},
    upsampler::{FRAME, POINTS_A_FRAME, points_in},
};

/// The number of frames of filter ringing that are stored before the sample and after it.
pub(super) const RINGING: usize = 16;
/// The number of frames stored past the end, so that a kernel can finish a group that began before
/// the end.
const GUARD: usize = 128;
/// A shorter loop is repeated up to this many frames, so that voices seldom have to wrap.
const SHORTEST_LOOP: usize = 256;
/// The number of points that share one entry of `peaks_ahead`.
const PEAK_SPAN: usize = 4096;

/// A sample made ready to play: just under two 16-bit points a frame.
///
/// Positions count points, with 32 bits of fraction.
pub(crate) struct Wave {
    pub(super) left: Box<[i16]>,
    pub(super) right: Option<Box<[i16]>>,
    /// The level of a point whose value is 1.
    scale: f32,
    /// The number of points in a second.
    pub(super) rate: f64,
    /// The highest frequency in the wave, in hertz.
    pub(super) top: f64,
    /// The position at which playback ends, or wraps if the wave loops.
    pub(super) end: i64,
    /// The distance that a position jumps back when it wraps, or `None` if the wave does not loop.
    /// This need not be a whole number of points.
    pub(super) period: Option<i64>,
    /// The peak level from the start of each span to the end of the wave.
    peaks_ahead: Box<[f32]>,
    /// The frames of the sample that repeat.
    pub(super) repeat: Option<Range<usize>>,
}

impl Wave {
    /// The most frames that positions can count, with room to spare: 93 minutes at 48 kHz.
    pub const MAX_FRAMES: usize = 1 << 28;
    /// The position of the sample's first frame.
    pub(super) const START: i64 = RINGING as i64 * FRAME - polynomial::POINTS_BEFORE as i64 * POINT;

    /// Upsamples and stores one channel, or two of equal length. The loop, `repeat`, must be inside
    /// the channels and must not be empty.
    pub fn new(
        left: &[f32],
        right: Option<&[f32]>,
        repeat: Option<Range<usize>>,
        upsampler: &Upsampler,
    ) -> Self {
        let period = repeat.as_ref().map(|repeat| SHORTEST_LOOP.next_multiple_of(repeat.len()));
        let end = match repeat.as_ref().zip(period) {
            // The filtered loop repeats exactly only once the filter no longer reaches the frames
            // before the loop.
            Some((repeat, period)) => RINGING + repeat.start + upsampler.reach() + period,
            None => RINGING + left.len() + RINGING,
        };
        let upsample = |channel: &[f32]| {
            let mut played = vec![0.0; RINGING];
            if let Some(repeat) = &repeat {
                played.extend(&channel[..repeat.start]);
                let missing = end + GUARD + upsampler.reach() - played.len();
                played.extend(channel[repeat.clone()].iter().cycle().take(missing));
            } else {
                played.extend(channel);
            }
            let mut points = upsampler.run(&played, end + GUARD);
            if repeat.is_none() {
                points[points_in(end)..].fill(0.0);
            }
            points
        };
        let (left, right) = (upsample(left), right.map(upsample));
        Self { repeat, ..Self::from_points(&left, right.as_deref(), end, period, upsampler) }
    }

    /// Quantises and stores the points that `upsampler` made. `end` and `period` count frames.
    pub(super) fn from_points(
        left: &[f32],
        right: Option<&[f32]>,
        end: usize,
        period: Option<usize>,
        upsampler: &Upsampler,
    ) -> Self {
        let peaks_ahead = peaks_ahead(left, right.unwrap_or(left));
        // Unlike `max`, `clamp` keeps a NaN, so an overflow shows in the scale.
        let scale = (peaks_ahead[0] / f32::from(i16::MAX)).clamp(f32::MIN_POSITIVE, f32::INFINITY);
        Self {
            left: quantise(left, scale),
            right: right.map(|right| quantise(right, scale)),
            scale,
            rate: POINTS_A_FRAME * upsampler.rate(),
            top: upsampler.top(),
            end: end as i64 * FRAME,
            period: period.map(|frames| frames as i64 * FRAME),
            peaks_ahead,
            repeat: None,
        }
    }

    /// Returns the gain that restores the 16-bit points to the sample's original level.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    pub fn is_stereo(&self) -> bool {
        self.right.is_some()
    }

    pub fn loops(&self) -> bool {
        self.period.is_some()
    }

    /// Wraps a position back into the loop if it has passed the loop's end.
    #[inline(always)]
    pub(super) fn wrap(&self, position: i64) -> i64 {
        match self.period {
            Some(period) if position >= self.end => {
                self.end - period + (position - self.end) % period
            }
            _ => position,
        }
    }

    /// Returns the peak level that playback from `position` can reach, on the scale of the 16-bit
    /// points.
    pub(super) fn peak_from(&self, position: i64) -> f32 {
        let earliest = position.min(self.end - self.period.unwrap_or(0)).max(0);
        let span = (earliest / POINT) as usize / PEAK_SPAN;
        self.peaks_ahead.get(span).map_or(0.0, |peak| peak / self.scale)
    }
}

fn peaks_ahead(left: &[f32], right: &[f32]) -> Box<[f32]> {
    // Non-negative floats sort in the same order as their bits, and an integer maximum vectorises.
    let peak = |span: &[f32]| span.iter().map(|point| point.abs().to_bits()).fold(0, u32::max);
    let spans = left.chunks(PEAK_SPAN).zip(right.chunks(PEAK_SPAN));
    let mut greatest = 0;
    let backwards = spans.rev().map(|(left, right)| {
        greatest = greatest.max(peak(left)).max(peak(right));
        f32::from_bits(greatest)
    });
    let mut peaks: Box<[f32]> = backwards.collect();
    peaks.reverse();
    peaks
}

fn quantise(points: &[f32], scale: f32) -> Box<[i16]> {
    // Adding this leaves the nearest integer in the low bits. Unlike `round`, it vectorises.
    const ROUNDER: f32 = (3 << 22) as f32;
    let units = scale.recip();
    points.iter().map(|point| (point * units + ROUNDER).to_bits() as i16).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::Band;

    #[test]
    fn half_a_second_takes_less_memory_than_its_floats_guards_and_all() {
        let frames = [0.5; 24_000];
        for (band, repeat) in [(Band::Full, None), (Band::Narrow, Some(0..frames.len()))] {
            let wave = Wave::new(
                &frames,
                None,
                repeat,
                &Upsampler::new(48_000.0, band, &mut Default::default()),
            );
            let bytes =
                size_of_val(&wave) + size_of_val(&*wave.left) + size_of_val(&*wave.peaks_ahead);
            assert!(bytes < size_of_val(&frames), "{band:?}: {bytes}");
        }
    }
}
