//! Loads the band-limited copies of one sample.

use std::{collections::HashMap, ops::Range, sync::Arc};

use loopwood_fft::Planner;
use note_library::{Problem, SampleReader, SampleSource};
use parking_lot::Mutex;

use super::residency;
use crate::{
    dsp::{Band, BandKey, BandLimiter, ExactWave, Layout},
    load::chunks::{Channels, ChunkMaker, copy_frames, too_loud},
    prepared::{SampleFormat, SampleMemory, Slot, Stream, Wave},
};

/// A bound on the sum of a filter's weights, used to check that filtering cannot overflow.
const HEADROOM: f32 = 1024.0;

/// The settings that, with its sample and its loop, determine a wave.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct WavePlan {
    pub band: Band,
    pub head_frames: usize,
    /// Whether the wave would stream in a big preset.
    pub can_stream: bool,
    pub streams: bool,
}

/// The band limiters that have been made for one patch, so that its samples can share them.
#[derive(Default)]
pub(super) struct Limiters(Mutex<(HashMap<BandKey, Arc<BandLimiter>>, Planner)>);

impl Limiters {
    fn get(&self, band: Band) -> Arc<BandLimiter> {
        let (made, planner) = &mut *self.0.lock();
        Arc::clone(made.entry(band.key()).or_insert_with(|| BandLimiter::new(band, planner).into()))
    }
}

/// An open sample, and the part of it that plays.
pub(super) struct Loading<'a> {
    pub source: &'a SampleSource,
    pub reader: SampleReader,
    /// The frames up to the end of the loop or, with no loop, of the file.
    pub frames: usize,
    pub repeat: Option<Range<usize>>,
}

impl Loading<'_> {
    /// Makes a wave for each plan. The sample is decoded once, and only as far as they need.
    pub fn waves(
        mut self,
        plans: &[WavePlan],
        limiters: &Limiters,
        memory: &Arc<SampleMemory>,
    ) -> Result<Vec<Arc<Wave>>, Problem> {
        self.check_length()?;
        let (source, format) = (self.source, SampleFormat::of(&self.reader));
        let mut decoded = vec![vec![]; format.channels.min(2)];
        let wave = |plan: &WavePlan| {
            let limiter = limiters.get(plan.band);
            let layout = Layout::new(self.frames, self.repeat.clone(), &limiter);
            let head = residency::head_chunks(&layout, plan.head_frames);
            let count = if plan.streams { head } else { layout.chunks() };
            let missing = layout.frames_in(count).saturating_sub(decoded[0].len());
            self.reader.read(missing, &mut decoded)?;

            let mut maker = ChunkMaker::new(decoded.len());
            let read = |frames, out: &mut Channels| {
                copy_frames(&decoded, frames, out);
                Ok(())
            };
            let chunk = |number| maker.make((&layout, number), (source, &limiter), read);
            let resident = (0..count).map(chunk).collect::<Result<_, _>>()?;
            let slots: Box<[_]> = (count..layout.chunks()).map(|_| Slot::default()).collect();
            let stream = (!slots.is_empty()).then(|| Stream {
                source: source.clone(),
                format: format.clone(),
                limiter,
                slots,
            });
            let streaming = (stream, plan.can_stream);
            Ok(Wave::new((layout, decoded.len()), (resident, head), streaming, memory).into())
        };
        plans.iter().map(wave).collect()
    }

    pub fn exact_wave(mut self) -> Result<Arc<ExactWave>, Problem> {
        self.check_length()?;
        let mut channels = vec![vec![]; self.reader.channels().min(2)];
        self.reader.read(self.frames, &mut channels)?;
        let wave = ExactWave::new(channels, self.repeat, self.reader.rate());
        (wave.peak() * HEADROOM)
            .is_finite()
            .then(|| wave.into())
            .ok_or_else(|| too_loud(self.source))
    }

    fn check_length(&self) -> Result<(), Problem> {
        let limit = Layout::MAX_FRAMES;
        let too_long = || format!("the sample is longer than the limit of {limit} frames");
        if self.frames > limit { Err(self.source.problem(too_long())) } else { Ok(()) }
    }
}
