mod clock;
mod orders;

use std::sync::{Arc, atomic::Ordering};

use loop_core::{Frames, Machine, TransportState, When};
use ringbuf::traits::{Consumer, Observer};

use super::{
    sampler::{Sampler, Stems, Supply},
    stage::{Clicks, SamplerStage},
};
use crate::{
    Config,
    dsp::{BLOCK, FlushToZero, Limiter, StereoBlock},
    link::{
        self, ClockFollower, ControlEnd, METRONOME, OutputClock, Pace, RateSpan, Status,
        patch::Patch,
    },
    scene::{SceneChange, ScenePlayer, Trigger},
    stream::Streamer,
};

/// The audio thread's half of an engine.
///
/// It works in blocks of 64 frames on its own clock and hands them out in whatever pieces the
/// host asks for, so its output does not depend on the size of the callbacks.
pub struct Renderer {
    machine: Machine,
    stage: SamplerStage,
    limiter: Limiter,
    block: StereoBlock,
    delivered: Frames,
    orders_taken: u64,
    follower: ClockFollower,
    clock: Option<OutputClock>,
    span: RateSpan,
    pace: Pace,
}

impl Renderer {
    pub(crate) fn new(config: &Config, metronome: Patch, clicks: Clicks) -> (Self, ControlEnd) {
        let machine = Machine::new(config.rate);
        let status = Status {
            transport: machine.transport().clone(),
            delivered: Frames(0),
            orders_taken: 0,
            clock: None,
            span: RateSpan::new(config.rate),
            pace: Pace::default(),
            voices: 0,
            ringing: false,
            sounding_notes: 0,
            unrecorded_notes: 0,
            late_reads: 0,
        };
        let mut sampler = Sampler::new(config.rate, config.voices, config.seed);
        let (control, link) = link::link(config, sampler.voice_slots(), &status);
        sampler.set_patch(METRONOME, Box::new(metronome));
        let renderer = Self {
            machine,
            stage: SamplerStage {
                sampler,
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
            orders_taken: 0,
            follower: ClockFollower::default(),
            clock: None,
            span: RateSpan::new(config.rate),
            pace: Pace::default(),
        };
        (renderer, control)
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.machine.transport().rate()
    }

    /// Overwrites `out` with the next frames, as interleaved stereo.
    ///
    /// It never allocates, locks or waits, and it reads no clock: live notes are recorded on the
    /// frame they sound, less any latency that the game has set.
    ///
    /// Long samples stream at the pace of real time. To go faster than that, call
    /// [`render_offline`](Self::render_offline).
    pub fn render(&mut self, out: &mut [f32]) {
        self.render_while(out, |_| true);
    }

    /// Renders until `out` is full or `go_on` refuses a block, and counts the samples left.
    pub(crate) fn render_while(
        &mut self,
        out: &mut [f32],
        go_on: impl FnMut(&mut Self) -> bool,
    ) -> usize {
        let left = self.fill(out, go_on);
        self.publish();
        left
    }

    fn fill(&mut self, out: &mut [f32], mut go_on: impl FnMut(&mut Self) -> bool) -> usize {
        let _flush_to_zero = FlushToZero::new();
        // Orders that come during the callback wait for the next, so its work is bounded.
        let last_order = self.orders_taken + self.stage.link.orders.occupied_len() as u64;
        let last_trigger = self.stage.link.gauges.triggers.queue.end();
        let (mut frames, odd_sample) = out.as_chunks_mut::<2>();
        odd_sample.fill(0.0);
        while !frames.is_empty() {
            let offset = (self.delivered.0 % BLOCK as u64) as usize;
            if offset == 0 {
                if !go_on(self) {
                    break;
                }
                self.render_block(last_order, last_trigger);
            }
            let (piece, rest) = frames.split_at_mut(frames.len().min(BLOCK - offset));
            let block = self.block.left[offset..].iter().zip(&self.block.right[offset..]);
            piece.iter_mut().zip(block).for_each(|(frame, (&left, &right))| *frame = [left, right]);
            self.delivered.0 += piece.len() as u64;
            frames = rest;
        }
        self.give_back_retired_patches();
        if frames.is_empty() { 0 } else { 2 * frames.len() + odd_sample.len() }
    }

    /// Whether every streaming voice has what the next block needs.
    pub(crate) fn supply(&mut self) -> Supply {
        self.stage.sampler.supply()
    }

    pub(crate) fn streamer(&self) -> &Arc<Streamer> {
        self.stage.sampler.streamer()
    }

    /// The stems of the last block, if they are kept.
    pub(crate) fn stems(&mut self) -> &mut Option<Stems> {
        self.stage.sampler.stems()
    }

    /// Makes the notes of this cycle and later ones silent. They still choke and steal.
    pub(crate) fn silence_from_cycle(&mut self, cycle: u64) {
        self.stage.silent_from = cycle;
    }

    fn render_block(&mut self, last_order: u64, last_trigger: u64) {
        let end = Frames(self.delivered.0 + BLOCK as u64);
        self.stems().iter_mut().for_each(Stems::clear);
        self.stage.sampler.fade_starved();
        let (scene, mut deck) = self.stage.scene_at(self.delivered);
        scene.begin_block(&mut deck);
        self.take_triggers(last_trigger);
        while self.orders_taken < last_order
            && self.stage.link.orders.first().is_some_and(|order| {
                order.due < end
                    && self.stage.link.gauges.triggers.queue.has_taken(order.after_triggers)
            })
            && let Some(order) = self.stage.link.orders.try_pop()
        {
            self.orders_taken += 1;
            self.advance(order.due);
            self.obey(order);
            self.take_triggers(last_trigger);
        }
        self.advance(end);
        self.stage.sampler.render(&mut self.block);
        self.limiter.process(&mut self.block);
        self.stage.sampler.mixer().meter_output(&self.block);
        self.stage.sampler.stems().iter_mut().for_each(|stems| stems.scale(self.limiter.gains()));
    }

    /// Plays the machine's and the scene's frames before `until`.
    fn advance(&mut self, until: Frames) {
        let until = until.max(self.machine.transport().now());
        let draw = self.stage.scene.next_draw();
        if draw < until {
            self.advance(draw);
            let (scene, mut deck) = self.stage.scene_at(draw);
            scene.draw(&mut deck);
        }
        self.machine.advance(until, &mut self.stage);
        self.stage.scene.advance(until, &mut self.stage.sampler);
    }

    /// Takes what bypasses the queue of orders: the poses that found no room, and then the cues.
    fn take_triggers(&mut self, end: u64) {
        let offset = (self.machine.transport().now().0 % BLOCK as u64) as usize;
        self.stage.link.gauges.poses.take(self.orders_taken, |pose| {
            self.stage.sampler.mixer().spaces().for_each(|space| space.change(offset, pose));
        });
        while let Some(trigger) = self.stage.link.gauges.triggers.take(self.orders_taken, end) {
            self.change_scene(SceneChange::Trigger(trigger));
        }
    }

    fn change_scene(&mut self, mut change: SceneChange) {
        let transport = self.machine.transport();
        if let SceneChange::Trigger(Trigger::Play(_, play)) = &mut change
            && (transport.state() != TransportState::Playing || transport.is_free())
        {
            play.when = When::Now;
        }
        let (scene, mut deck) = self.stage.scene_at(transport.now());
        if let Some(spent) = scene.change(change, &mut deck) {
            self.give_back(spent);
        }
    }

    fn publish(&mut self) {
        let levels = self.stage.link.gauges.levels.iter().zip(self.stage.sampler.mixer().levels());
        levels.for_each(|(gauge, level)| gauge.store(level, Ordering::Relaxed));
        let transport = self.machine.transport();
        self.stage.link.gauges.t.store(transport.t_at(self.delivered.into()), Ordering::Relaxed);
        self.stage.link.status.write(Status {
            transport: transport.clone(),
            delivered: self.delivered,
            orders_taken: self.orders_taken,
            clock: self.clock,
            span: self.span,
            pace: self.pace,
            voices: self.stage.sampler.voices(),
            ringing: self.stage.sampler.mixer().is_ringing(),
            sounding_notes: self.machine.sounding_notes(),
            unrecorded_notes: self.machine.unrecorded_notes(),
            late_reads: self.stage.sampler.late_reads(),
        });
    }
}
