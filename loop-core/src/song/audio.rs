//! Recorded sound.

use std::{
    fmt,
    ops::Range,
    path::Path,
    sync::{Arc, OnceLock},
};

use xxhash_rust::xxh3::Xxh3Default;

use crate::{Error, limits};

/// The frames in a page of the input, and in one step of an outline.
pub const PAGE_FRAMES: usize = 256;
/// No sample may be louder than this, so that no sum of samples can overflow.
const LOUDEST_SAMPLE: f32 = 65_536.0;

/// Mono or stereo sound that never changes. Cloning is cheap, because clones share the samples.
///
/// ```
/// use loop_core::Audio;
///
/// let audio = Audio::new(48_000, vec![vec![0.25; 24_000]])?;
/// assert_eq!(audio.seconds(), 0.5);
///
/// // Frames outside the audio read as silence.
/// let mut frames = [1.0; 3];
/// audio.read(0, -1, &mut frames);
/// assert_eq!(frames, [0.0, 0.25, 0.25]);
/// # Ok::<(), loop_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Audio(Arc<Samples>);

struct Samples {
    pages: Pages,
    peaks: OnceLock<Box<[f32]>>,
    fingerprint: OnceLock<u128>,
    parts: OnceLock<Box<[Audio]>>,
    file: Option<Arc<Path>>,
}

/// The storage of some audio. A take shares the pages that its input arrived in, so it is never
/// copied. Other audio is one long page.
#[derive(Clone)]
pub(super) struct Pages {
    pub channels: Vec<Arc<[Arc<[f32]>]>>,
    /// The base-2 logarithm of the frames in a page.
    pub shift: u32,
    /// The frames of the pages that belong to the audio.
    pub range: Range<usize>,
    pub rate: u32,
    pub input_frame: Option<i64>,
    pub is_growing: bool,
}

impl Audio {
    /// Creates audio from one or two channels of equal length, at `rate` frames a second.
    pub fn new(rate: u32, channels: Vec<Vec<f32>>) -> Result<Self, Error> {
        let frames = channels.first().map_or(0, Vec::len);
        Self::check_size(rate.into(), channels.len(), frames)?;
        for channel in &channels {
            if channel.len() != frames {
                return Err(Error::Inconsistent("audio whose channels differ in length"));
            }
            Error::check_range("a sample's level", peak_of(channel), 0.0, LOUDEST_SAMPLE)?;
        }
        let channels = channels.into_iter().map(|channel| [channel.into()].into()).collect();
        let (shift, range) = (usize::BITS - 1, 0..frames);
        Ok(Pages { channels, shift, range, rate, input_frame: None, is_growing: false }.into())
    }

    /// Joins pieces of audio end to end. They must have the same rate and channels.
    pub fn join(parts: &[Self]) -> Result<Self, Error> {
        let format = |it: &Self| (it.rate(), it.channels());
        let (rate, channels) = parts.first().map(format).unwrap_or_default();
        if parts.iter().any(|it| format(it) != (rate, channels)) {
            return Err(Error::Inconsistent("a clip whose parts differ in their rate or channels"));
        }
        if let [whole] = parts {
            return Ok(whole.clone());
        }
        let joined =
            |channel| Vec::from_iter(parts.iter().flat_map(|it| it.runs(channel))).concat();
        Self::new(rate, (0..channels).map(joined).collect())
    }

    /// Refuses audio of a size that [`new`](Self::new) would refuse. Use it before decoding a file.
    pub fn check_size(rate: f64, channels: usize, frames: usize) -> Result<(), Error> {
        Error::check_range("the audio's rate", rate, 1000.0, 384_000.0)?;
        Error::check_range("the number of channels", channels as f64, 1.0, 2.0)?;
        Error::check_range("the number of frames", frames as f64, 1.0, f64::MAX)?;
        let seconds = frames as f64 / rate;
        Error::check_range("the audio's length in seconds", seconds, 0.0, limits::AUDIO_SECONDS)
    }

    /// Returns the number of frames in a second.
    pub fn rate(&self) -> u32 {
        self.0.pages.rate
    }

    /// Returns the number of channels, which is 1 or 2.
    pub fn channels(&self) -> usize {
        self.0.pages.channels.len()
    }

    /// Returns the length in frames.
    pub fn frames(&self) -> usize {
        self.0.pages.range.len()
    }

    /// Returns the length in seconds.
    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate())
    }

    /// Returns the samples of a channel that lie side by side in memory, from the frame `first` on.
    /// The slice is empty past the end. Mono audio gives the same samples for every channel.
    #[inline]
    pub fn run(&self, channel: usize, first: usize) -> &[f32] {
        let Pages { channels, shift, range, .. } = &self.0.pages;
        let (at, left) = (range.start.saturating_add(first), range.len().saturating_sub(first));
        let page = channels[channel.min(channels.len() - 1)].get(at >> shift);
        let run = page.and_then(|page| page.get(at & ((1 << shift) - 1)..)).unwrap_or_default();
        &run[..run.len().min(left)]
    }

    /// Fills `out` with a channel's samples from the frame `first` on. This never allocates.
    #[inline]
    pub fn read(&self, channel: usize, first: i64, out: &mut [f32]) {
        let before = usize::try_from(-first).unwrap_or(0).min(out.len());
        let (silence, mut out) = out.split_at_mut(before);
        silence.fill(0.0);
        let mut at = usize::try_from(first.max(0)).unwrap_or(usize::MAX);
        while !out.is_empty() {
            let run = self.run(channel, at);
            let count = run.len().min(out.len());
            if count == 0 {
                return out.fill(0.0);
            }
            out[..count].copy_from_slice(&run[..count]);
            (at, out) = (at + count, &mut out[count..]);
        }
    }

    /// Returns a copy of every channel.
    pub fn to_channels(&self) -> Vec<Vec<f32>> {
        let copy = |channel| {
            let mut samples = vec![0.0; self.frames()];
            self.read(channel, 0, &mut samples);
            samples
        };
        (0..self.channels()).map(copy).collect()
    }

    /// Returns a part of the audio, which shares its samples. The range is cut to fit.
    pub fn part(&self, frames: Range<usize>) -> Self {
        let pages = &self.0.pages;
        let [start, end] =
            [frames.start, frames.end].map(|it| pages.range.start + it.min(self.frames()));
        Pages { range: start..end, input_frame: None, is_growing: false, ..pages.clone() }.into()
    }

    /// Returns the audio cut into parts of a few seconds. They are kept, so that each is
    /// [hashed](Self::fingerprint) only once.
    pub fn parts(&self) -> &[Self] {
        const FRAMES: usize = 1 << 17;
        let firsts = (0..self.frames()).step_by(FRAMES);
        self.0.parts.get_or_init(|| firsts.map(|first| self.part(first..first + FRAMES)).collect())
    }

    /// Returns a hash of the rate and the samples. The first call reads them all.
    pub fn fingerprint(&self) -> u128 {
        *self.0.fingerprint.get_or_init(|| {
            let (mut hasher, mut bytes) = (Xxh3Default::new(), [[0; 4]; PAGE_FRAMES]);
            hasher
                .update([self.rate(), self.channels() as u32].map(u32::to_le_bytes).as_flattened());
            for run in (0..self.channels()).flat_map(|channel| self.runs(channel)) {
                for samples in run.chunks(PAGE_FRAMES) {
                    bytes.iter_mut().zip(samples).for_each(|(bytes, it)| *bytes = it.to_le_bytes());
                    hasher.update(bytes[..samples.len()].as_flattened());
                }
            }
            hasher.digest128()
        })
    }

    /// Returns the same audio, marked as having been read from this file.
    pub fn with_file(&self, file: Arc<Path>) -> Self {
        let (pages, (peaks, fingerprint, parts)) = (self.0.pages.clone(), Default::default());
        Self(Arc::new(Samples { pages, peaks, fingerprint, parts, file: Some(file) }))
    }

    /// Returns the file that the audio was read from, so that a tool can avoid writing over it.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// Returns whether both are clones of the same audio.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Returns whether any other clone of this audio exists.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Returns the frame of the input on which the audio began, if this engine recorded it.
    pub fn input_frame(&self) -> Option<i64> {
        self.0.pages.input_frame
    }

    /// Returns whether this is the start of a take that is still being recorded.
    pub fn is_growing(&self) -> bool {
        self.0.pages.is_growing
    }

    /// Returns the greatest level within these frames, widened to whole steps of the outline.
    pub(crate) fn peak(&self, frames: Range<i64>) -> f32 {
        let peaks = self.0.peaks.get_or_init(|| {
            let mut samples = [0.0; PAGE_FRAMES];
            let mut peak = |channel, first| {
                self.read(channel, first as i64, &mut samples);
                peak_of(&samples)
            };
            let firsts = (0..self.frames()).step_by(PAGE_FRAMES);
            firsts.map(|first| peak(0, first).max(peak(1, first))).collect()
        });
        let [first, last] =
            [frames.start, frames.end - 1].map(|it| it.max(0) as usize / PAGE_FRAMES);
        peak_of(peaks.get(first..peaks.len().min(last + 1)).unwrap_or_default())
    }

    /// Returns the address and the size of the memory that clones share.
    pub fn shared_memory(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.0).addr(), self.frames() * self.channels() * size_of::<f32>())
    }

    fn runs(&self, channel: usize) -> impl Iterator<Item = &[f32]> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let run = self.run(channel, at);
            at += run.len();
            (!run.is_empty()).then_some(run)
        })
    }
}

/// Returns the greatest magnitude among some samples, or a NaN if one of them is that.
pub(super) fn peak_of(samples: &[f32]) -> f32 {
    // Magnitudes sort in the same order as their bits, with a NaN above them all, and an integer
    // maximum vectorises.
    f32::from_bits(samples.iter().map(|sample| sample.abs().to_bits()).fold(0, u32::max))
}

impl From<Pages> for Audio {
    fn from(pages: Pages) -> Self {
        Self(Arc::new(Samples {
            pages,
            peaks: OnceLock::new(),
            fingerprint: OnceLock::new(),
            parts: OnceLock::new(),
            file: None,
        }))
    }
}

impl PartialEq for Audio {
    fn eq(&self, other: &Self) -> bool {
        self.is_clone_of(other)
            || self.frames() == other.frames() && self.fingerprint() == other.fingerprint()
    }
}

/// Shows the size of the audio, and not its samples.
impl fmt::Debug for Audio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audio")
            .field("rate", &self.rate())
            .field("channels", &self.channels())
            .field("frames", &self.frames())
            .finish()
    }
}
