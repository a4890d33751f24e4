//! Reads audio at a steady speed.

use loop_core::{Audio, ClipSource, InputHistory, InputRange};

use crate::dsp::{BLOCK, prefetch_block};

/// No reader moves through more frames than this for each frame of the output.
pub(super) const FASTEST_STEP: f64 = 16.0;

/// The audio that a voice reads.
///
/// The game's side keeps a clone of all the audio that it has sent, so dropping one frees nothing.
#[derive(Clone)]
pub(super) enum Source {
    Audio(Audio),
    /// Frames of the input, and whether they are stereo.
    Input(InputRange, bool),
}

impl Source {
    pub fn new(source: ClipSource, history: Option<&InputHistory>) -> Self {
        match source {
            ClipSource::Audio(audio) => Self::Audio(audio.clone()),
            ClipSource::Input(range) => {
                Self::Input(range, history.is_some_and(|it| it.is_stereo(range)))
            }
        }
    }

    /// Returns the rate, the number of frames and the number of channels.
    #[inline]
    pub fn format(&self) -> (u32, usize, usize) {
        match self {
            Self::Audio(audio) => (audio.rate(), audio.frames(), audio.channels()),
            Self::Input(range, is_stereo) => {
                (range.rate, range.frames, 1 + usize::from(*is_stereo))
            }
        }
    }

    pub fn input_frame(&self) -> Option<i64> {
        match self {
            Self::Audio(audio) => audio.input_frame(),
            Self::Input(range, _) => Some(range.first),
        }
    }

    /// Returns whether both have the same samples, as a take has before and after the song holds it.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Audio(this), Self::Audio(that)) => this.is_clone_of(that),
            _ => self.input_frame() == other.input_frame(),
        }
    }

    #[inline(always)]
    fn read(&self, channel: usize, first: i64, history: Option<&InputHistory>, out: &mut [f32]) {
        match (self, history) {
            (Self::Audio(audio), _) => audio.read(channel, first, out),
            (Self::Input(range, _), Some(history)) => {
                history.read(channel, range.first + first, out);
                let outside = out
                    .iter_mut()
                    .zip(first..)
                    .filter(|(_, at)| !(0..range.frames as i64).contains(at));
                outside.for_each(|(frame, _)| *frame = 0.0);
            }
            (Self::Input(..), None) => out.fill(0.0),
        }
    }
}

/// A place in a source that moves by the same step on each frame of the output.
#[derive(Clone)]
pub(super) struct Reader {
    pub source: Source,
    /// The frame of the source that plays on the output's frame `anchor`.
    pub position: f64,
    pub anchor: i64,
    pub step: f64,
}

impl Reader {
    #[inline(always)]
    pub fn position_at(&self, frame: i64) -> f64 {
        self.position + (frame - self.anchor) as f64 * self.step
    }

    /// Returns the samples for a block that begins on the frame `first`, if they lie side by side
    /// in memory just as they are played.
    #[inline(always)]
    pub fn plain_block(&self, channel: usize, first: i64) -> Option<&[f32; BLOCK]> {
        let Source::Audio(audio) = &self.source else { return None };
        let at = usize::try_from(self.position as i64 + first - self.anchor)
            .ok()
            .filter(|_| self.step == 1.0)?;
        prefetch_block(audio.run(channel, at + 2 * BLOCK));
        audio.run(channel, at).first_chunk()
    }

    /// Fills `out` with the samples that play from the output's frame `first` on.
    pub fn read(
        &self,
        channel: usize,
        first: i64,
        history: Option<&InputHistory>,
        out: &mut [f32],
    ) {
        let ends = [first, first + out.len() as i64 - 1].map(|frame| self.position_at(frame));
        let lowest = ends[0].min(ends[1]).floor() as i64;
        if self.step.abs() != 1.0 {
            return self.interpolate(channel, (first, lowest), history, out);
        }
        self.source.read(channel, lowest, history, out);
        if self.step < 0.0 {
            out.reverse();
        }
    }

    /// Reads between the source's frames along cubic curves, which is good enough until a stretched
    /// copy takes over.
    fn interpolate(
        &self,
        channel: usize,
        (first, lowest): (i64, i64),
        history: Option<&InputHistory>,
        out: &mut [f32],
    ) {
        let mut near = [0.0; 2 * BLOCK * FASTEST_STEP as usize];
        let near = &mut near[..(out.len() as f64 * self.step.abs()) as usize + 6];
        self.source.read(channel, lowest - 1, history, near);
        for (out, frame) in out.iter_mut().zip(first..) {
            let position = self.position_at(frame) - lowest as f64;
            let Some(&[a, b, c, d]) = near.get(position as usize..).and_then(<[f32]>::first_chunk)
            else {
                continue;
            };
            let x = (position - position as usize as f64) as f32;
            *out = b + 0.5
                * x
                * (c - a + x * (2.0 * a - 5.0 * b + 4.0 * c - d + x * (3.0 * (b - c) + d - a)));
        }
    }
}
