//! The audio that has come from the input, which takes are cut from.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use super::audio::{Audio, PAGE_FRAMES, Pages, peak_of};

/// The input's recent audio, in pages.
///
/// The input is converted to the output's rate and clock. Each of its frames has the number of the
/// output frame that was being rendered when it arrived. A frame with no page is silent.
#[derive(Clone, Debug, Default)]
pub struct InputHistory(VecDeque<InputPage>);

/// [`PAGE_FRAMES`] frames of the input. Clones share the samples.
#[derive(Clone, Debug)]
pub struct InputPage {
    /// The number of the page's first frame, divided by [`PAGE_FRAMES`].
    pub number: i64,
    /// The only channel of a mono input, or the left one.
    pub left: Arc<[f32]>,
    /// The right channel of a stereo input.
    pub right: Option<Arc<[f32]>>,
    /// The greatest level in the page.
    pub peak: f32,
}

/// Some frames of an [`InputHistory`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputRange {
    /// The number of the first frame.
    pub first: i64,
    /// The number of frames.
    pub frames: usize,
    /// The output's rate when the frames arrived.
    pub rate: u32,
}

impl InputPage {
    /// Measures [`peak`](Self::peak), once the samples have been written.
    pub fn measure(&mut self) {
        self.peak = peak_of(self.channel(0)).max(peak_of(self.channel(1)));
    }

    /// Returns a channel's samples. A mono page gives the same samples for both channels.
    pub fn channel(&self, channel: usize) -> &Arc<[f32]> {
        self.right.as_ref().filter(|_| channel > 0).unwrap_or(&self.left)
    }
}

impl InputHistory {
    /// Creates a history that holds this many pages without allocating.
    pub fn with_capacity(pages: usize) -> Self {
        Self(VecDeque::with_capacity(pages))
    }

    /// Returns whether one more page would allocate.
    pub fn is_full(&self) -> bool {
        self.0.len() == self.0.capacity()
    }

    /// Returns the number of the frame after the newest page.
    pub fn end(&self) -> i64 {
        self.0.back().map_or(0, |page| (page.number + 1) * PAGE_FRAMES as i64)
    }

    /// Adds a page that is newer than all the others.
    pub fn push(&mut self, page: InputPage) {
        self.0.push_back(page);
    }

    /// Removes and returns the oldest page that lies wholly within these frames.
    pub fn remove_within(&mut self, frames: &Range<i64>) -> Option<InputPage> {
        let index = self.0.partition_point(|page| page.number <= page_of(frames.start));
        self.0.get(index).filter(|page| page.number < page_of(frames.end))?;
        self.0.remove(index)
    }

    /// Returns whether any of these frames is stereo.
    pub fn is_stereo(&self, range: InputRange) -> bool {
        self.pages_in(range.first..range.first + range.frames as i64).any(|it| it.right.is_some())
    }

    /// Fills `out` with a channel's samples from the frame `first` on. This never allocates.
    pub fn read(&self, channel: usize, first: i64, out: &mut [f32]) {
        out.fill(0.0);
        let end = first + out.len() as i64;
        for page in self.pages_in(first..end) {
            let start = page.number * PAGE_FRAMES as i64;
            let (from, to) = (start.max(first), end.min(start + PAGE_FRAMES as i64));
            let samples = &page.channel(channel)[(from - start) as usize..(to - start) as usize];
            out[(from - first) as usize..(to - first) as usize].copy_from_slice(samples);
        }
    }

    /// Returns some frames as audio that shares their pages.
    pub fn audio(&self, range: InputRange, is_growing: bool) -> Audio {
        let (first, end) = (range.first, range.first + range.frames as i64);
        let silence: Arc<[f32]> = [0.0; PAGE_FRAMES].into();
        let channel = |channel| {
            let mut pages = self.pages_in(first..end).peekable();
            let page = |number| {
                let found = pages.next_if(|page| page.number == number);
                found.map_or(&silence, |page| page.channel(channel)).clone()
            };
            (page_of(first)..=page_of(end - 1)).map(page).collect()
        };
        let channels = (0..1 + usize::from(self.is_stereo(range))).map(channel).collect();
        let skipped = first.rem_euclid(PAGE_FRAMES as i64) as usize;
        Audio::from(Pages {
            channels,
            shift: PAGE_FRAMES.ilog2(),
            range: skipped..skipped + range.frames,
            rate: range.rate,
            input_frame: Some(first),
            is_growing,
        })
    }

    /// Returns the greatest level within these frames, widened to whole pages.
    pub(crate) fn peak(&self, frames: Range<i64>) -> f32 {
        self.pages_in(frames).map(|page| page.peak).fold(0.0, f32::max)
    }

    fn pages_in(&self, frames: Range<i64>) -> impl Iterator<Item = &InputPage> {
        let first = self.0.partition_point(|page| page.number < page_of(frames.start));
        self.0.range(first..).take_while(move |page| page.number <= page_of(frames.end - 1))
    }
}

fn page_of(frame: i64) -> i64 {
    frame.div_euclid(PAGE_FRAMES as i64)
}
