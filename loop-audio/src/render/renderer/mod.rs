//! The audio thread's entry point: takes the game's messages, and renders block after block.

mod clock;
mod messages;
mod sink;

use std::{
    fmt,
    sync::{Arc, atomic::Ordering},
};

use loop_core::{Command, Frames, Machine, TransportState, When};
use ringbuf::traits::{Consumer, Observer};

pub(crate) use self::sink::Clicks;
use self::sink::SamplerSink;
use super::{
    mixer::Stems,
    sampler::ChunkStatus,
    scene::ScenePlayer,
    signal_chain::{SignalChain, offset_in_block},
};
use crate::{
    Config,
    dsp::{BLOCK, FlushToZero, Limiter, StereoBlock},
    link::{
        BackgroundWork, ChunkRequester, ChunkWorker, ClockFollower, ClockSource, ControlEnd,
        LoadMeter, METRONOME, OutputClock, OutputProgress, RateSpan, Receipt, SceneChange, Status,
        Trigger, connect,
    },
    prepared::Patch,
};

/// The audio thread's half of an engine. Call it from your audio callback to get the sound.
///
/// ```
/// use loop_audio::{Config, Engine, Preset};
///
/// let (engine, mut renderer) = Engine::new(Config::default())?;
/// let kit = engine.add_instrument(Preset::builtin("kit")?)?;
///
/// // The buffer holds 256 frames of interleaved stereo. Nothing is playing yet.
/// let mut buffer = [0.0; 2 * 256];
/// renderer.render(&mut buffer);
/// assert!(buffer.iter().all(|&sample| sample == 0.0));
///
/// // A game thread strikes a drum, and the next buffer holds its sound.
/// kit.strike("snare", 0.8)?;
/// renderer.render(&mut buffer);
/// assert!(buffer.iter().any(|&sample| sample.abs() > 0.01));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// The renderer works in blocks of 64 frames, and copies them out in pieces of whatever size the
/// host asks for. So its output does not depend on the size of the callbacks.
pub struct Renderer {
    machine: Machine,
    sink: SamplerSink,
    limiter: Limiter,
    block: StereoBlock,
    delivered: Frames,
    messages_taken: u64,
    follower: ClockFollower,
    clock: Option<OutputClock>,
    span: RateSpan,
    load_meter: LoadMeter,
    clock_source: Arc<dyn ClockSource>,
    /// Holding this keeps the threads that stream samples alive for as long as the renderer.
    chunk_worker: Arc<dyn ChunkWorker>,
    /// Holding this also keeps alive all the audio that the renderer has been sent.
    background: Arc<dyn BackgroundWork>,
    clicks_began: Option<Frames>,
}

/// The things that a renderer is made from, apart from its configuration.
pub(crate) struct RendererParts {
    pub clock_source: Arc<dyn ClockSource>,
    pub requester: ChunkRequester,
    pub chunk_worker: Arc<dyn ChunkWorker>,
    pub background: Arc<dyn BackgroundWork>,
    pub metronome: Patch,
    pub clicks: Clicks,
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Renderer");
        fields.field("rate", &self.rate()).field("frames", &self.delivered).finish_non_exhaustive()
    }
}

impl Renderer {
    pub(crate) fn new(config: &Config, parts: RendererParts) -> (Self, ControlEnd) {
        let RendererParts { clock_source, requester, chunk_worker, background, metronome, clicks } =
            parts;
        let machine = Machine::new(config.rate).with_seed(config.seed);
        let status = Status {
            transport: machine.transport().clone(),
            delivered: Frames(0),
            messages_taken: 0,
            clock: None,
            span: RateSpan::new(config.rate),
            load_meter: LoadMeter::default(),
            voices: 0,
            ringing: false,
            sounding_notes: 0,
            coming_notes: 0,
            unrecorded_notes: 0,
            late_reads: 0,
            input_overdue: 0,
            clicks_began: None,
        };
        let mut chain = SignalChain::new(config.rate, config.voices, config.seed, requester);
        let (control, link) = connect(config, &status);
        chain.sampler.set_patch(METRONOME, Box::new(metronome));
        let renderer = Self {
            machine,
            sink: SamplerSink {
                chain,
                scene: ScenePlayer::new(config.rate, config.seed),
                link,
                pitched: [true; 256],
                clicks,
                cycle: 0,
                silent_from: u64::MAX,
            },
            limiter: Limiter::new(config.rate),
            block: StereoBlock::SILENT,
            delivered: Frames(0),
            messages_taken: 0,
            follower: ClockFollower::default(),
            clock: None,
            span: RateSpan::new(config.rate),
            load_meter: LoadMeter::default(),
            clock_source,
            chunk_worker,
            background,
            clicks_began: None,
        };
        (renderer, control)
    }

    /// Returns the sample rate, in frames a second.
    pub fn rate(&self) -> u32 {
        self.machine.transport().rate()
    }

    /// Overwrites `out` with the next frames, as interleaved stereo.
    ///
    /// This never allocates, locks or waits. It reads no clock, so a live note is recorded at the
    /// frame on which it sounds, minus any latency that the game has set.
    ///
    /// Long samples are streamed only fast enough for real time. To render faster than that, call
    /// [`render_offline`](Self::render_offline).
    pub fn render(&mut self, out: &mut [f32]) {
        self.render_while(out, |_| true);
    }

    /// Renders until `out` is full, or until `should_continue` returns false before a block.
    /// Returns the number of samples that were not filled.
    pub(crate) fn render_while(
        &mut self,
        out: &mut [f32],
        should_continue: impl FnMut(&mut Self) -> bool,
    ) -> usize {
        let left = self.fill(out, should_continue);
        self.publish();
        left
    }

    fn fill(
        &mut self,
        out: &mut [f32],
        mut should_continue: impl FnMut(&mut Self) -> bool,
    ) -> usize {
        let _flush_to_zero = FlushToZero::new();
        // Messages that arrive during this callback wait for the next one, which bounds its work.
        let last_message = self.messages_taken + self.sink.link.messages.occupied_len() as u64;
        let last_trigger = self.sink.link.atomics.triggers.queue.end();
        if self.sink.link.atomics.is_metering.load(Ordering::Relaxed) {
            self.sink.chain.start_meters();
        }
        let (mut frames, odd_sample) = out.as_chunks_mut::<2>();
        odd_sample.fill(0.0);
        while !frames.is_empty() {
            let offset = offset_in_block(self.delivered);
            if offset == 0 {
                if !should_continue(self) {
                    break;
                }
                self.render_block(last_message, last_trigger);
            }
            let (piece, rest) = frames.split_at_mut(frames.len().min(BLOCK - offset));
            let block = self.block.left[offset..].iter().zip(&self.block.right[offset..]);
            piece.iter_mut().zip(block).for_each(|(frame, (&left, &right))| *frame = [left, right]);
            self.delivered.0 += piece.len() as u64;
            frames = rest;
        }
        self.send_retired_patches();
        if frames.is_empty() { 0 } else { 2 * frames.len() + odd_sample.len() }
    }

    /// Returns whether every streaming voice has the chunks that the next block needs.
    pub(crate) fn chunk_status(&mut self) -> ChunkStatus {
        let (scene, mut context) = self.sink.scene_at(self.delivered);
        scene.chunk_status(&mut context).max(self.sink.chain.sampler.chunk_status())
    }

    pub(crate) fn chunk_worker(&self) -> &dyn ChunkWorker {
        &*self.chunk_worker
    }

    /// Returns the work that must be done before each block, once the engine has had audio.
    pub(crate) fn background_work(&self) -> Option<&dyn BackgroundWork> {
        self.sink.link.atomics.has_audio.load(Ordering::Relaxed).then_some(&*self.background)
    }

    /// Returns the number of frames up to the end of the current block, or of the next.
    pub(crate) fn frames_left_in_block(&self) -> usize {
        BLOCK - offset_in_block(self.delivered)
    }

    /// Returns the stems of the last block, which are `None` unless stems are being rendered.
    pub(crate) fn stems(&mut self) -> &mut Option<Stems> {
        &mut self.sink.chain.stems
    }

    /// Silences the notes of `cycle` and later cycles. They still choke and steal other voices.
    pub(crate) fn silence_from_cycle(&mut self, cycle: u64) {
        self.sink.silent_from = cycle;
    }

    fn render_block(&mut self, last_message: u64, last_trigger: u64) {
        let end = Frames(self.delivered.0 + BLOCK as u64);
        self.sink.chain.begin_block();
        let (scene, mut context) = self.sink.scene_at(self.delivered);
        scene.begin_block(&mut context);
        self.follow_input();
        self.take_triggers(last_trigger);
        while self.messages_taken < last_message
            && self.sink.link.messages.first().is_some_and(|timed| {
                timed.due < end
                    && self.sink.link.atomics.triggers.queue.has_taken(timed.after_triggers)
            })
            && let Some(timed) = self.sink.link.messages.try_pop()
        {
            self.messages_taken += 1;
            self.advance(timed.due);
            self.apply(timed);
            self.take_triggers(last_trigger);
        }
        self.take_cue_changes();
        self.advance(end);
        self.sink.chain.render(self.delivered, &mut self.block);
        self.limiter.process(&mut self.block);
        self.sink.chain.mixer.meter_output(&self.block);
        self.sink.chain.stems.iter_mut().for_each(|stems| stems.scale(self.limiter.gains()));
    }

    /// Tells the machine of the input that the last block took, and the replica through a receipt.
    fn follow_input(&mut self) {
        if let Some(span) = self.sink.chain.input.take_news() {
            self.machine.run(Command::Input(span), self.delivered.into(), &mut self.sink);
            self.sink.link.send_receipt(self.delivered, Receipt::Input(span));
            self.sink.chain.input.retire_pages(&self.machine.unneeded_input());
        }
    }

    /// Runs the loop machine and the scene up to the frame `until`.
    fn advance(&mut self, until: Frames) {
        let until = until.max(self.machine.transport().now());
        let draw = self.sink.scene.next_draw();
        if draw < until {
            self.advance(draw);
            let (scene, mut context) = self.sink.scene_at(draw);
            scene.draw(&mut context);
        }
        self.machine.advance(until, &mut self.sink);
        self.sink.scene.advance(until, &mut self.sink.chain);
    }

    /// Applies the input that bypasses the message queue: first the poses that did not fit in that
    /// queue, and then the cue triggers.
    fn take_triggers(&mut self, end: u64) {
        let offset = self.offset();
        self.sink.link.atomics.poses.take(self.messages_taken, |pose| {
            self.sink.chain.space.change(offset, pose);
        });
        while let Some(trigger) = self.sink.link.atomics.triggers.take(self.messages_taken, end) {
            self.change_scene(SceneChange::Trigger(trigger));
        }
    }

    /// Applies the newest settings of the cues that the game has changed through their handles.
    fn take_cue_changes(&mut self) {
        if self.sink.link.atomics.triggers.has_changes() {
            // The renderer keeps its own reference, so dropping this one frees nothing.
            let atomics = Arc::clone(&self.sink.link.atomics);
            atomics.triggers.take_changes(|it| self.change_scene(SceneChange::Trigger(it)));
        }
    }

    fn change_scene(&mut self, mut change: SceneChange) {
        let transport = self.machine.transport();
        if let SceneChange::Trigger(Trigger::Play(_, play)) = &mut change
            && (transport.state() != TransportState::Playing || transport.is_free())
        {
            play.when = When::Now;
        }
        let now = transport.now();
        if matches!(change, SceneChange::Sound(_)) {
            self.machine.repeat_clip_list();
        }
        let (scene, mut context) = self.sink.scene_at(now);
        if let Some(garbage) = scene.change(change, &mut context) {
            self.send_garbage(garbage);
        }
    }

    /// Returns how far into the block the machine has played.
    fn offset(&self) -> usize {
        offset_in_block(self.machine.transport().now())
    }

    fn publish(&mut self) {
        let levels = self.sink.link.atomics.levels.iter().zip(self.sink.chain.mixer.levels());
        levels.for_each(|(atomic, level)| atomic.store(level, Ordering::Relaxed));
        if self.sink.chain.mixer.meters.is_on {
            let levels = self
                .sink
                .link
                .atomics
                .instrument_levels
                .iter()
                .zip(self.sink.chain.mixer.meters.levels);
            levels.for_each(|(atomic, level)| atomic.store(level, Ordering::Relaxed));
        }
        let (transport, input) = (self.machine.transport(), &mut self.sink.chain.input);
        input.publish(OutputProgress {
            clock: self.clock,
            delivered: self.delivered,
            rate: transport.rate(),
        });
        self.sink.link.atomics.input_level.store(input.level, Ordering::Relaxed);
        self.sink.link.atomics.t.store(transport.t_at(self.delivered.into()), Ordering::Relaxed);
        self.sink.link.status.write(Status {
            transport: transport.clone(),
            delivered: self.delivered,
            messages_taken: self.messages_taken,
            clock: self.clock,
            span: self.span,
            load_meter: self.load_meter,
            voices: self.sink.chain.sampler.voices() + self.sink.chain.clips.voices(),
            ringing: self.sink.chain.is_ringing(),
            sounding_notes: self.machine.sounding_notes(),
            coming_notes: self.machine.coming_notes() + self.machine.coming_clips(),
            unrecorded_notes: self.machine.unrecorded_notes(),
            late_reads: self.sink.chain.sampler.late_reads(),
            input_overdue: self.sink.chain.input.overdue,
            clicks_began: self.clicks_began,
        });
    }
}
