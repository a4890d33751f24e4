use std::ops::Range;

use super::{
    Band, BandLimiter,
    band::RATIO_FRAMES,
    interpolator::{BLOCK_POINTS, POINT, POINTS_BEFORE},
};

/// The number of points of the filter's ringing that are stored before the sample and after it.
const RINGING: usize = 28;
/// A shorter loop is repeated up to this many points, so that voices seldom have to wrap.
const SHORTEST_LOOP: usize = 512;
/// The furthest that the half-band filter reads behind a voice, in points, at a pitch that it can
/// keep clean.
const LOOK_BEHIND: usize = 192;
/// A chunk has at least this many points, unless it is the last.
const CHUNK_POINTS: usize = 12_288;

/// Where one copy of a sample has its start, its loop, its end and its chunks.
///
/// The copy holds the frames in the order in which they play, with the loop written out until it
/// repeats exactly. Positions count points, with 32 bits of fraction.
///
/// The points are cut into chunks. Each chunk overlaps the next, so a block that starts in a chunk
/// can finish in it.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub band: Band,
    /// The position at which playback ends, or wraps if the sample loops.
    pub end: i64,
    /// The distance that a position jumps back when it wraps, or `None` if the sample does not
    /// loop. This need not be a whole number of points.
    pub period: Option<i64>,
    /// The distance between the starts of two neighbouring chunks.
    pub span: i64,
    /// The length of one frame.
    frame: i64,
    /// The frames of silence before the sample.
    lead: usize,
    /// The frames that the sample has, up to the end of its loop if it has one.
    frames: usize,
    repeat: Option<Range<usize>>,
    reach: usize,
}

/// Some of the frames that a chunk is made from.
pub(crate) enum Run {
    Silence(usize),
    Frames(Range<usize>),
}

impl Layout {
    /// The most frames that positions can count, with room to spare: 93 minutes at 48 kHz.
    pub const MAX_FRAMES: usize = 1 << 28;

    /// Lays out a sample. The loop, `repeat`, must be inside its frames and must not be empty.
    pub fn new(frames: usize, repeat: Option<Range<usize>>, limiter: &BandLimiter) -> Self {
        let (band, reach) = (limiter.band(), limiter.reach());
        let (frame, lead) =
            (POINT / RATIO_FRAMES as i64 * band.ratio as i64, band.frames_for(RINGING));
        let period =
            repeat.as_ref().map(|it| band.frames_for(SHORTEST_LOOP).next_multiple_of(it.len()));
        let played = match repeat.as_ref().zip(period) {
            // The points repeat only after the band limiter and the half-band filter have both
            // passed the frames before the loop.
            Some((repeat, period)) => repeat.start + reach + band.frames_for(LOOK_BEHIND) + period,
            None => frames + lead,
        };
        // A chunk and its overlap take a whole number of FFTs.
        let with_overlap = band.frames_for(CHUNK_POINTS).next_multiple_of(limiter.hop());
        Self {
            band,
            end: (lead + played) as i64 * frame,
            period: period.map(|frames| frames as i64 * frame),
            span: (with_overlap - band.frames_for(BLOCK_POINTS)) as i64 * frame,
            frame,
            lead,
            frames: repeat.as_ref().map_or(frames, |it| it.end),
            repeat,
            reach,
        }
    }

    /// Returns the position of a frame of the sample, in the loop's first pass.
    #[inline]
    pub fn position_of(&self, frame: f64) -> i64 {
        let start = self.lead as i64 * self.frame - POINTS_BEFORE as i64 * POINT;
        start + frame as i64 * self.frame + (frame.fract() * self.frame as f64) as i64
    }

    /// Returns the frame of the sample that plays at a position, in any pass of the loop.
    pub fn frame_at(&self, position: i64) -> f64 {
        let frame = (position - self.position_of(0.0)) as f64 / self.frame as f64;
        match &self.repeat {
            Some(it) if frame >= it.end as f64 => {
                it.start as f64 + (frame - it.end as f64) % it.len() as f64
            }
            _ => frame.max(0.0),
        }
    }

    /// Wraps a position back into the loop if it has passed the loop's end.
    #[inline]
    pub fn wrap(&self, position: i64) -> i64 {
        match self.period {
            Some(period) if position >= self.end => {
                self.end - period + (position - self.end) % period
            }
            _ => position,
        }
    }

    pub fn chunks(&self) -> usize {
        self.chunks_before(self.end)
    }

    /// Returns the number of chunks that begin before a position.
    pub fn chunks_before(&self, position: i64) -> usize {
        (position.clamp(0, self.end) as u64).div_ceil(self.span as u64) as usize
    }

    /// Returns the chunks that a voice reads while it moves `distance` on from `position`, in the
    /// order in which it reaches them. Each comes with the distance to it. The voice also reads the
    /// points that are up to `behind` before its position.
    pub fn chunks_ahead(
        &self,
        position: i64,
        behind: i64,
        distance: i64,
    ) -> impl Iterator<Item = (usize, i64)> {
        let run = move |from: i64, to: i64, origin: i64| {
            let numbers = ((from - behind).max(0) / self.span) as usize..self.chunks_before(to);
            numbers.map(move |it| (it, (it as i64 * self.span).max(from) - origin))
        };
        let last = position + distance + 1;
        let period = self.period.filter(|_| last > self.end);
        let wrapped = period.map(|it| run(self.end - it, last - it, position - it));
        run(position, last, position).chain(wrapped.into_iter().flatten())
    }

    /// Returns the frames, in playing order, that a chunk is made from. Frame 0 is the sample's
    /// first.
    pub fn input(&self, chunk: usize) -> Range<i64> {
        let start = chunk as i64 * self.span;
        let frames = (self.end - start).min(self.span) / self.frame;
        let first = start / self.frame - (self.lead + self.reach) as i64;
        first..first + frames + (self.band.frames_for(BLOCK_POINTS) + 2 * self.reach) as i64
    }

    /// Returns the number of a chunk's points that come before the end, if the sample does not
    /// loop.
    pub fn points_to_end(&self, chunk: usize) -> Option<usize> {
        self.period.is_none().then(|| ((self.end - chunk as i64 * self.span) / POINT) as usize)
    }

    /// Returns the number of the sample's frames that the first `chunks` chunks are made from.
    pub fn frames_in(&self, chunks: usize) -> usize {
        (self.input(chunks - 1).end as usize).min(self.frames)
    }

    pub fn is_whole_loop(&self, frames: &Range<usize>) -> bool {
        self.repeat.as_ref() == Some(frames)
    }

    /// Splits frames that are in playing order into runs of the sample's own frames.
    pub fn runs(&self, mut played: Range<i64>) -> impl Iterator<Item = Run> {
        std::iter::from_fn(move || {
            let (left, first) = ((played.end - played.start) as usize, played.start as usize);
            let until_the_end = |first: usize| Run::Frames(first..self.frames.min(first + left));
            let run = match &self.repeat {
                _ if played.is_empty() => return None,
                _ if played.start < 0 => Run::Silence(left.min(-played.start as usize)),
                _ if first < self.frames => until_the_end(first),
                Some(repeat) => until_the_end(repeat.start + (first - repeat.end) % repeat.len()),
                None => Run::Silence(left),
            };
            played.start += match &run {
                Run::Silence(count) => *count as i64,
                Run::Frames(frames) => frames.len() as i64,
            };
            Some(run)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::OutputBand;

    #[test]
    fn looking_ahead_over_the_wrap_takes_in_the_points_behind_it() {
        let band = Band::plan(48_000.0, OutputBand::new(48_000), 1.0..=1.0)[0];
        let limiter = BandLimiter::new(band, &mut Default::default());
        let layout = Layout::new(100_000, Some(30_000..100_000), &limiter);
        let (last, wrap) = (layout.chunks() - 1, layout.end - layout.period.unwrap());
        let ahead =
            |behind| Vec::from_iter(layout.chunks_ahead(layout.end - POINT, behind, 2 * POINT));
        let first = (wrap / layout.span) as usize;
        assert_eq!(ahead(0), [(last, 0), (first, POINT)]);
        assert!(ahead(wrap % layout.span + 1).ends_with(&[(first - 1, POINT), (first, POINT)]));
    }
}
