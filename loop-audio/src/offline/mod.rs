//! Runs an engine without a sound card, and plays scripts. Time moves only when the caller asks.
//!
//! Thread: caller. Imports: `handles`.

mod length;
mod played;
mod script_player;
mod script_render;
mod script_test;
mod stem;

use std::sync::Arc;

use loop_core::{Frames, Moment};

pub use self::{
    played::Played,
    script_player::ScriptPlayer,
    script_render::ScriptRender,
    script_test::{Outcome, ScriptTest},
    stem::{Stem, StemSource},
};
use crate::{
    Config, Error,
    action::Script,
    dsp::BLOCK,
    error::check,
    handles::Engine,
    link::{ClockSource, HostTime, VirtualClock},
    render::{ChunkStatus, Renderer, StemKey, Stems, guarded},
};

const DEFAULT_CALLBACK: usize = 4096;

/// An engine with no sound card, for tests and for rendering files.
///
/// ```
/// use loop_audio::{Config, Offline, Preset};
///
/// let mut offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
///
/// let mut audio = offline.render(0.5)?;
/// kit.strike("snare", 0.8)?;
/// audio.extend(offline.render(0.5)?);
///
/// // The audio is interleaved stereo at 48 kHz, and the snare starts at exactly 0.5 s.
/// assert_eq!(audio.iter().position(|&sample| sample != 0.0), Some(2 * 24_000));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Time advances only in [`render`](Self::render). A call that is made between two renders takes
/// effect on the exact frame that the first render reached.
#[derive(Debug)]
pub struct Offline {
    engine: Engine,
    renderer: Renderer,
    now: Moment,
    clock: Arc<VirtualClock>,
    rendered: Frames,
    callback: usize,
    /// Each stem's audio, aligned with the mix.
    stems: Vec<(StemKey, Vec<f32>)>,
}

impl Offline {
    /// Creates an engine at frame 0.
    pub fn new(config: Config) -> Result<Self, Error> {
        let clock = Arc::new(VirtualClock::default());
        let (engine, renderer) = Engine::with_clock(config, clock.clone())?;
        engine.set_offline_now(Moment::default());
        let (now, rendered) = Default::default();
        Ok(Self {
            engine,
            renderer,
            now,
            clock,
            rendered,
            callback: DEFAULT_CALLBACK,
            stems: vec![],
        })
    }

    /// Returns the engine.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Sets the largest number of frames that the renderer is asked for at a time. This does not
    /// change the output.
    pub fn set_callback_frames(&mut self, frames: usize) {
        self.callback = frames.max(1);
    }

    /// Advances time by `seconds`, and returns the new audio as interleaved stereo.
    ///
    /// Audio and events come in whole blocks of 64 frames. If the last block is incomplete, its
    /// audio and events come with the next call. A cycle ends on the first frame of the next one,
    /// so render a block past the end of a take before you use its recording.
    ///
    /// This waits for streamed samples, and fails if one of their files cannot be read.
    pub fn render(&mut self, seconds: f64) -> Result<Vec<f32>, Error> {
        let what = "a render's length in seconds";
        let seconds = check(what, seconds.clamp(0.0, f64::INFINITY), 0.0, Script::MAX_SECONDS)?;
        let frames = seconds * f64::from(self.renderer.rate());
        let mut audio = vec![];
        self.render_until(Moment::from_frames(self.now.frames() + frames), &mut audio)?;
        Ok(audio)
    }

    /// Renders this many quarter notes at the song's tempo, as [`render`](Self::render) does.
    pub fn render_beats(&mut self, beats: f64) -> Result<Vec<f32>, Error> {
        self.render(beats * 60.0 / self.engine.looper().tempo().get())
    }

    /// Renders this many cycles of the current section, as [`render`](Self::render) does.
    pub fn render_cycles(&mut self, cycles: f64) -> Result<Vec<f32>, Error> {
        self.render_beats(cycles * self.beats_in_a_cycle()?)
    }

    /// Returns the time on the engine's virtual clock, which moves only as audio is rendered.
    ///
    /// Pass it, or a time reckoned from it, to the `_at` calls and to sticks. They then behave as
    /// on a device with no latency, and do so in the same way on every run.
    pub fn now(&self) -> HostTime {
        self.clock.now()
    }

    fn beats_in_a_cycle(&self) -> Result<f64, Error> {
        let looper = self.engine.looper();
        Ok(looper.song().section(&looper.section())?.cycle().length().quarters())
    }

    pub(crate) fn callback_frames(&self) -> usize {
        self.callback
    }

    pub(crate) fn moment(&self) -> Moment {
        self.now
    }

    /// Appends the blocks that end by `moment`. The block that contains `moment` is not rendered
    /// yet, so that calls can still take effect in it.
    pub(crate) fn render_until(
        &mut self,
        moment: Moment,
        audio: &mut Vec<f32>,
    ) -> Result<(), Error> {
        self.now = self.now.max(moment);
        self.clock.set(self.now.frames() / f64::from(self.renderer.rate()));
        let end = self.now.nearest_frame().0 / BLOCK as u64 * BLOCK as u64;
        let start = audio.len();
        audio.resize(start + 2 * (end - self.rendered.0) as usize, 0.0);
        self.rendered = Frames(end);
        // Stems are read after each block.
        let frames = if self.renderer.stems().is_some() { BLOCK } else { self.callback };
        let mut outcome = Ok(());
        for (index, callback) in audio[start..].chunks_mut(frames.saturating_mul(2)).enumerate() {
            outcome = outcome.and(self.renderer.render_offline(callback));
            // This also empties the queues of events and takes after each callback.
            self.engine.set_offline_now(self.now);
            self.collect_stems(start + 2 * index * frames);
        }
        self.engine.set_offline_now(self.now);
        outcome
    }

    pub(crate) fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    pub(crate) fn stems(&mut self) -> &mut [(StemKey, Vec<f32>)] {
        &mut self.stems
    }

    /// Appends the last block to each stem. A new stem is first padded with `samples` of silence,
    /// which is the length of the mix before that block.
    fn collect_stems(&mut self, samples: usize) {
        let blocks = self.renderer.stems().as_ref().and_then(Stems::blocks).unwrap_or_default();
        let new = blocks.iter().skip(self.stems.len());
        self.stems.extend(new.map(|(key, _)| (*key, vec![0.0; samples])));
        for ((_, audio), (_, block)) in self.stems.iter_mut().zip(blocks) {
            audio.extend(
                block.left.iter().zip(&block.right).flat_map(|(left, right)| [*left, *right]),
            );
        }
    }
}

impl Renderer {
    /// Renders like [`render`](Self::render), but waits for streamed samples and for stretched
    /// takes, so it may be called faster than real time. The output is bit-identical to a real-time run with no late read.
    ///
    /// This may read files, so do not call it from an audio callback. If a file cannot be read, the
    /// error names it, and `out` is still filled, with that voice faded out.
    pub fn render_offline(&mut self, mut out: &mut [f32]) -> Result<(), Error> {
        let mut outcome = Ok(());
        // Any block may change what the audio of takes needs, so such an engine renders one at a time.
        while let Some(work) = self.background_work().filter(|_| !out.is_empty()) {
            work.catch_up();
            let (block, rest) = out.split_at_mut(out.len().min(2 * self.frames_left_in_block()));
            (outcome, out) = (outcome.and(self.render_with_streams(block)), rest);
        }
        outcome.and(self.render_with_streams(out))
    }

    fn render_with_streams(&mut self, mut out: &mut [f32]) -> Result<(), Error> {
        let mut problem = None;
        let mut failed = false;
        loop {
            let can_continue = |it: &mut Self| {
                std::mem::take(&mut failed) || it.chunk_status() == ChunkStatus::Ready
            };
            let left = guarded(|| self.render_while(out, can_continue));
            if left == 0 {
                return problem.map_or(Ok(()), |problem| Err(Error::File(problem)));
            }
            let done = out.len() - left;
            out = &mut out[done..];
            failed = self.wait_for_streams() == ChunkStatus::Failed;
            if failed {
                problem = problem.or(self.chunk_worker().problem());
            }
        }
    }

    fn wait_for_streams(&mut self) -> ChunkStatus {
        loop {
            let status = self.chunk_status();
            if status != ChunkStatus::Pending {
                return status;
            }
            self.chunk_worker().catch_up();
        }
    }
}
