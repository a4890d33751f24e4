//! Takes the audio input block by block: measures it, monitors it, and stores it in pages.

mod monitor;

use std::{ops::Range, sync::Arc};

use loop_core::{Frames, InputHistory, InputPage, InputSpan, PAGE_FRAMES, Param, ParamChange};
use ringbuf::traits::{Consumer, Observer, Producer};

use self::monitor::Monitor;
use super::{
    mixer::{fall_in_a_block, next_block, next_level},
    sampler::Outputs,
};
use crate::{
    dsp::{BLOCK, Ramp, Row, StereoBlock},
    link::{InputSource, InputTiming, OutputProgress, RenderPages, STALL_SECONDS, UsedPage},
};

/// The most old pages that are retired for each new one, which bounds the work of a block.
const RETIRED_FOR_EACH_PAGE: usize = 3;

pub(crate) struct Input {
    pub pages: Option<Box<RenderPages>>,
    pub timing: InputTiming,
    /// The level on the input's meter.
    pub level: f32,
    /// The frames by which the next block is overdue.
    pub overdue: u64,
    source: Option<Box<InputSource>>,
    /// The frame on which the source was opened. It is silent before then.
    opened: i64,
    /// The number of the next frame to store, or `None` while the input is closed.
    cursor: Option<i64>,
    /// The page that is being filled.
    page: Option<InputPage>,
    /// What the machine must be told next: of a page, or with `Some(None)` that the input has closed.
    news: Option<Option<InputSpan>>,
    gain: Ramp,
    threshold: f32,
    monitor: Monitor,
    rate: u32,
    meter_fall: f32,
}

impl Input {
    pub fn new(rate: u32) -> Self {
        let default = |param: Param| param.default_value().number() as f32;
        Self {
            pages: None,
            timing: InputTiming::default(),
            level: 0.0,
            overdue: 0,
            source: None,
            opened: 0,
            cursor: None,
            page: None,
            news: None,
            gain: Ramp::steady(default(Param::InputGain)),
            threshold: default(Param::InputThreshold),
            monitor: Monitor::new(default(Param::Monitor)),
            rate,
            meter_fall: fall_in_a_block(rate),
        }
    }

    pub fn set_rate(&mut self, rate: u32) {
        (self.rate, self.meter_fall) = (rate, fall_in_a_block(rate));
    }

    /// Opens a source on a frame, or with `None` closes the input. Returns the previous source.
    pub fn open(
        &mut self,
        source: Option<Box<InputSource>>,
        frame: Frames,
    ) -> Option<Box<InputSource>> {
        self.opened = frame.0 as i64;
        if source.is_some() {
            let page_start = self.opened - self.opened % PAGE_FRAMES as i64;
            self.cursor.get_or_insert(page_start.max(self.history().map_or(0, InputHistory::end)));
        }
        std::mem::replace(&mut self.source, source)
    }

    /// Sets one of the input's parameters. While the input is closed, it changes at once.
    pub fn set(&mut self, change: ParamChange) {
        let (param, value) = (change.param(), change.value().number() as f32);
        let seconds = if self.cursor.is_some() { param.spec().glide_seconds } else { 0.0 };
        let frames = (seconds * self.rate as f32) as u32;
        match param {
            Param::InputGain => self.gain.glide(value, frames),
            Param::InputThreshold => self.threshold = value,
            Param::Monitor => self.monitor.volume.glide(value, frames),
            param => debug_assert!(false, "the input has no handler for {param:?}"),
        }
    }

    pub fn history(&self) -> Option<&InputHistory> {
        self.pages.as_ref().map(|pages| &pages.history)
    }

    /// Returns what the machine has yet to be told, if anything.
    pub fn take_news(&mut self) -> Option<Option<InputSpan>> {
        self.news.take()
    }

    /// Tells a feed how far the output has come.
    pub fn publish(&mut self, progress: OutputProgress) {
        if let Some(InputSource::Feed(feed)) = self.source.as_deref_mut() {
            feed.output.write(Some(progress));
        }
    }

    /// Retires some of the pages within these frames, or the oldest if there is no room for more.
    pub fn retire_pages(&mut self, unneeded: &[Range<i64>]) {
        let Some(RenderPages { history, used, .. }) = self.pages.as_deref_mut() else { return };
        // A slot stays free for the page that is being filled.
        for _ in 0..RETIRED_FOR_EACH_PAGE.min(used.vacant_len().saturating_sub(1)) {
            let oldest = history.is_full().then_some(i64::MIN..i64::MAX);
            let page =
                unneeded.iter().chain(&oldest).find_map(|frames| history.remove_within(frames));
            std::mem::forget(page.map(|page| used.try_push(UsedPage::Retired(page))));
        }
    }

    /// Takes the input that is due in the block that begins on the frame `first`. An input that is
    /// late catches up by as much as a page in each block.
    pub fn render(&mut self, first: Frames, outputs: Outputs) {
        if self.cursor.is_none() {
            return;
        }
        let (due, mut monitored) = (first.0 as i64 - i64::from(self.timing.delay), None);
        let mut loudest = StereoBlock::SILENT;
        while let Some(cursor) = self.cursor.filter(|&cursor| cursor <= due && self.news.is_none())
            && let Some(block) = self.take_block(cursor, due)
        {
            if block.peak() > loudest.peak() {
                loudest.clone_from(&block);
            }
            monitored = (cursor == due).then_some(block);
        }
        self.overdue = self.cursor.map_or(0, |cursor| (due - cursor).max(0) as u64);
        self.level =
            self.cursor.map_or(0.0, |_| next_level(self.level, self.meter_fall, loudest.peak()));
        self.monitor.render(monitored.map(|block| (due, block)), self.is_stereo(), outputs);
    }

    /// Stores and returns the block at the cursor, unless it or a page for it has yet to arrive.
    fn take_block(&mut self, cursor: i64, due: i64) -> Option<StereoBlock> {
        if self.page.is_none() && self.source.is_none() {
            (self.cursor, self.news) = (None, Some(None));
            return None;
        }
        self.begin_page(cursor)?;
        let [left, right] = self.read(cursor, due)?;
        let mut block = StereoBlock { left, right: if self.is_stereo() { right } else { left } };
        block.scale(&next_block(&mut self.gain));

        let (page, offset) = (self.page.as_mut()?, cursor as usize % PAGE_FRAMES);
        for (samples, row) in [Some(&mut page.left), page.right.as_mut()]
            .into_iter()
            .flatten()
            .zip([&block.left, &block.right])
        {
            Arc::get_mut(samples)
                .into_iter()
                .for_each(|it| it[offset..offset + BLOCK].copy_from_slice(row));
        }
        self.cursor = Some(cursor + BLOCK as i64);
        if offset + BLOCK == PAGE_FRAMES {
            self.finish_page();
        }
        Some(block)
    }

    fn read(&mut self, cursor: i64, due: i64) -> Option<[Row; 2]> {
        let mut rows = [[0.0; BLOCK]; 2];
        match self.source.as_deref_mut() {
            Some(InputSource::Audio(audio)) => {
                rows.iter_mut()
                    .zip(0..)
                    .for_each(|(row, channel)| audio.read(channel, cursor - self.opened, row));
            }
            Some(InputSource::Feed(feed)) if cursor + BLOCK as i64 > self.opened => {
                while feed.blocks.first().is_some_and(|block| block.first < cursor) {
                    feed.blocks.skip(1);
                }
                match feed.blocks.first() {
                    Some(block) if block.first == cursor => rows = block.rows,
                    None if ((due - cursor) as f64) < STALL_SECONDS * f64::from(self.rate) => {
                        return None;
                    }
                    // The feed has skipped this block, or has stalled.
                    _ => {}
                }
                let early = (self.opened - cursor).max(0) as usize;
                rows.iter_mut().for_each(|row| row[..early].fill(0.0));
            }
            _ => {}
        }
        Some(rows)
    }

    /// Makes sure that a page is being filled. Returns `None` if there is no spare one.
    fn begin_page(&mut self, cursor: i64) -> Option<()> {
        let is_stereo = self.is_stereo();
        let RenderPages { spare, used, .. } = self.pages.as_deref_mut()?;
        if self.page.is_none() && spare.occupied_len() >= 2 && !used.is_full() {
            let (left, right) = (spare.try_pop()?, is_stereo.then(|| spare.try_pop()).flatten());
            self.page =
                Some(InputPage { number: cursor / PAGE_FRAMES as i64, left, right, peak: 0.0 });
        }
        self.page.as_ref().map(drop)
    }

    fn finish_page(&mut self) {
        self.retire_pages(&[]);
        let Some((mut page, pages)) = self.page.take().zip(self.pages.as_mut()) else { return };
        page.measure();
        let is_loud = |&frame: &u8| {
            (0..2).any(|it| page.channel(it)[usize::from(frame)].abs() > self.threshold)
        };
        let sound = (page.peak > self.threshold)
            .then(|| (0..=u8::MAX).find(is_loud).zip((0..=u8::MAX).rfind(is_loud)));
        self.news = Some(Some(InputSpan {
            page: page.number,
            lag: self.timing.lag,
            sound: sound.flatten(),
        }));
        if !pages.history.is_full() {
            pages.history.push(page.clone());
        }
        std::mem::forget(pages.used.try_push(UsedPage::Filled(page)));
    }

    fn is_stereo(&self) -> bool {
        match self.source.as_deref() {
            Some(InputSource::Feed(feed)) => feed.is_stereo,
            Some(InputSource::Audio(audio)) => audio.channels() == 2,
            None => false,
        }
    }
}
