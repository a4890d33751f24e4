//! Plays cues. This handles cooldowns, channels, limits, and cues that wait for a beat.

mod instance;
mod instances;
mod review;

use std::{ops::RangeInclusive, sync::atomic::Ordering};

use loop_core::{Frames, NoteId, Random, When};

use self::{
    instance::{Instance, State},
    instances::Instances,
    review::{AUDIBLE, Round},
};
use super::context::{STOP_SECONDS, SceneContext};
use crate::{
    link::{CueChange, Notification, PLAYING_CUES, Part, Place, Play, Tag},
    prepared::{BankTable, Cue},
    render::{
        sampler::{BankSound, ChunkStatus},
        space::Route,
    },
};

/// The number of cues that can wait for a beat. Any more are dropped and counted.
const WAITING: usize = 256;
/// The time in which a sound fades out when a new sound starts on its channel.
const CUT_SECONDS: f32 = 0.005;

pub(super) struct Cues {
    instances: Instances,
    /// The slots of the cues that wait for a beat, in the order in which they were played.
    waiting: Vec<usize>,
    /// The slots of the cues that glide or are about to resume.
    busy: Vec<usize>,
    /// The number of voices that the cues that are about to resume will take.
    promised_voices: usize,
    round: Round,
    /// The frame on which a full table was last searched for cues that have ended.
    last_purge: Option<Frames>,
    /// The note that last started on each channel.
    channels: [Option<NoteId>; 256],
    random: Random,
}

impl Cues {
    pub fn new(seed: u64) -> Self {
        Self {
            instances: Instances::new(),
            waiting: Vec::with_capacity(WAITING),
            busy: Vec::with_capacity(PLAYING_CUES),
            promised_voices: 0,
            round: Round::default(),
            last_purge: None,
            channels: [None; _],
            random: Random::new(Random::hash(seed)),
        }
    }

    #[inline]
    pub fn begin_block(&mut self, context: &mut SceneContext) {
        let Self { instances, busy, promised_voices, .. } = self;
        *promised_voices = 0;
        busy.retain(|&slot| {
            let (is_used, cue) = (instances.is_used(slot), &mut instances[slot]);
            cue.is_busy = is_used && {
                // The cue resumes before it glides, since its chunks were asked for at this pitch.
                cue.try_to_resume(context);
                cue.glide(context) || cue.state == State::Resuming
            };
            if cue.is_busy && cue.state == State::Resuming {
                *promised_voices += cue.sound.zones.len();
            }
            cue.is_busy
        });
        self.review_some(context);
    }

    /// Returns whether the cues that are about to resume have the chunks that they need.
    pub fn chunk_status(&self, context: &mut SceneContext) -> ChunkStatus {
        let used = self.busy.iter().filter(|&&slot| self.instances.is_used(slot));
        let statuses = used.map(|&slot| self.instances[slot].chunk_status(context));
        statuses.max().unwrap_or(ChunkStatus::Ready)
    }

    pub fn play(
        &mut self,
        note: NoteId,
        play: Play,
        table: &mut BankTable,
        context: &mut SceneContext,
    ) {
        if play.generation == table.generation {
            let cue = &mut table.cues[usize::from(play.cue)];
            match self.add(note, play, cue, context) {
                Some(slot) if play.when == When::Now => self.start(slot, cue, context),
                Some(slot) => self.waiting.push(slot),
                None => {
                    context.link.atomics.triggers.dropped.fetch_add(1, Ordering::Relaxed);
                    context.announce(Notification::CueEnd(note, cue.name));
                }
            }
        }
        context.link.atomics.playing_cues.mark_taken(note);
    }

    /// Plays the cues that were waiting for this boundary or a smaller one. For example, a bar line
    /// is also a beat.
    pub fn play_waiting(
        &mut self,
        boundary: When,
        table: &mut BankTable,
        context: &mut SceneContext,
    ) {
        let is_due = |cue: &Instance| matches!(cue.state, State::Waiting(when) if when <= boundary);
        while let Some(index) = self.waiting.iter().position(|&slot| is_due(&self.instances[slot]))
        {
            let slot = self.waiting.remove(index);
            if let Part::Cue(cue) = self.instances[slot].tag.part {
                self.start(slot, &mut table.cues[cue as usize], context);
            }
        }
    }

    /// Changes a cue, unless it has ended.
    pub fn change(&mut self, note: NoteId, change: CueChange, context: &mut SceneContext) {
        let Some(slot) = self.instances.find(note) else { return };
        let cue = &mut self.instances[slot];
        match change {
            CueChange::FadeOut(seconds) if cue.state == State::Resuming => cue.set_fade(seconds),
            CueChange::FadeOut(seconds) => return self.stop_slot(slot, seconds, context),
            CueChange::Volume(volume) => cue.set_volume(volume, context),
            CueChange::Pitch(ratio) => cue.set_pitch(ratio, context),
            CueChange::LowPass(hertz) => cue.set_low_pass(hertz, context),
            CueChange::Position(position) => cue.move_to(position, context),
            CueChange::Pause(on) => {
                cue.is_paused_by_game = on;
                cue.follow_gates(context);
            }
        }
        if matches!(change, CueChange::Pitch(_) | CueChange::LowPass(_)) {
            self.keep_busy(slot);
        } else if matches!(self.instances[slot].state, State::Virtual(_)) {
            self.review(&[slot], context);
        }
    }

    pub fn stop(&mut self, note: NoteId, seconds: f32, context: &mut SceneContext) {
        self.instances.find(note).into_iter().for_each(|it| self.stop_slot(it, seconds, context));
    }

    pub fn stop_all(
        &mut self,
        seconds: f32,
        which: impl Fn(&Instance) -> bool,
        context: &mut SceneContext,
    ) {
        for slot in 0..self.instances.end() {
            if self.instances.is_used(slot) && which(&self.instances[slot]) {
                self.stop_slot(slot, seconds, context);
            }
        }
    }

    /// Pauses and resumes cues, after the scene's switches have changed.
    pub fn follow_gates(&mut self, context: &mut SceneContext) {
        for slot in 0..self.instances.end() {
            if self.instances.is_used(slot) {
                self.instances[slot].follow_gates(context);
            }
        }
        self.review_all(context);
    }

    /// Adapts to a sample rate that is `stretch` times the old one.
    pub fn stretch(&mut self, now: Frames, stretch: f64) {
        (0..self.instances.end()).for_each(|slot| self.instances[slot].stretch(now, stretch));
    }

    /// Adds an instance that has yet to start, and returns its slot if there was room.
    fn add(
        &mut self,
        note: NoteId,
        play: Play,
        cue: &Cue,
        context: &mut SceneContext,
    ) -> Option<usize> {
        if self.instances.is_full() && self.last_purge.replace(context.frame) != Some(context.frame)
        {
            self.review_all(context);
        }
        if self.instances.is_full() || (play.when != When::Now && self.waiting.len() == WAITING) {
            return None;
        }
        let space = &mut context.chain.space;
        let (route, gain) = match play.place {
            Place::Centre => (Route::default(), 1.0),
            Place::Emitter(id) => (space.hold(id), 1.0),
            Place::Distance(distance) => (Route::default(), space.gain_at(distance)),
            Place::Position(position) => (space.hold_position(position, Route::default())?, 1.0),
        };
        let (part, &Cue { bus, looping, priority, .. }) = (Part::Cue(play.cue.into()), cue);
        let tag = Tag { part, bus, endless: looping, played_in_pause: None, priority };
        let place = (route, matches!(play.place, Place::Position(_)));
        let mut instance =
            Instance::new((note, cue.name, tag), play.sound, place, (play.when, context.frame));
        (instance.distance_gain, instance.layer_gain) = (gain, cue.gain);
        Some(self.instances.add(instance, context))
    }

    fn start(&mut self, slot: usize, cue: &mut Cue, context: &mut SceneContext) {
        if context.frame.0 < cue.ready_from || !(context.gates.sound || cue.looping) {
            return self.instances.remove(slot, context);
        }
        let Instance { note, tag, route, volume, .. } = self.instances[slot];
        // A cue at a volume of 0 gets voices, because the game is probably about to fade it in.
        let route_gain = context.chain.space.audibility(context.offset()).of(route);
        let is_audible = route_gain * volume.get().max(1.0) * cue.gain >= AUDIBLE;
        if let Some(rival) = cue.limit.and_then(|limit| self.rival(tag.part, limit, context)) {
            if !is_audible && self.instances[rival].state == State::Sounding {
                return self.instances.remove(slot, context);
            }
            self.stop_slot(rival, STOP_SECONDS, context);
        }
        cue.ready_from = context.frame.0 + (cue.cooldown * context.rate()).round() as u64;
        if let Some(last) = cue.channel.and_then(|it| self.channels[usize::from(it)].replace(note))
        {
            self.stop(last, CUT_SECONDS, context);
        }
        let (gain, detune) = (self.draw(&cue.volume), self.draw(&cue.pitch));
        let instance = &mut self.instances[slot];
        (instance.gain, instance.detune) = (gain, detune);
        instance.sound = BankSound { zones: cue.zones.clone(), plays: Some(cue.plays) };
        instance.tag.played_in_pause = context.gates.paused.then_some(context.gates.pauses);
        cue.plays = cue.plays.wrapping_add(1);
        instance.start(is_audible, context);
    }

    /// Returns the slot of the sound that a new one replaces, if a cue has as many as its limit. That
    /// is the oldest of those that fade or have no voices, or else the oldest of all. Paused sounds
    /// do not count, so that a pause menu cannot end the game's.
    fn rival(&mut self, part: Part, limit: u16, context: &mut SceneContext) -> Option<usize> {
        let (mut count, mut first) = (0, (true, u64::MAX, 0));
        for slot in 0..self.instances.end() {
            let Instance { tag, state, number, is_paused, fade, .. } = self.instances[slot];
            let is_stopped = fade.is_some_and(|seconds| seconds <= STOP_SECONDS);
            let counts = tag.part == part
                && !is_paused
                && !is_stopped
                && !matches!(state, State::Waiting(_));
            if counts && self.instances.is_used(slot) && !self.has_ended(slot, context) {
                (count, first) = (count + 1, first.min((state == State::Sounding, number, slot)));
            }
        }
        (count >= limit).then_some(first.2)
    }

    /// Fades a cue out. One that has no voices ends at once.
    fn stop_slot(&mut self, slot: usize, seconds: f32, context: &mut SceneContext) {
        let cue = &mut self.instances[slot];
        if matches!(cue.state, State::Sounding | State::Stopping) {
            cue.fade_out(seconds, context);
        } else {
            self.waiting.retain(|&it| it != slot);
            self.instances.remove(slot, context);
        }
    }

    fn keep_busy(&mut self, slot: usize) {
        if !std::mem::replace(&mut self.instances[slot].is_busy, true) {
            self.busy.push(slot);
        }
    }

    fn draw(&mut self, range: &RangeInclusive<f32>) -> f32 {
        range.start() + (range.end() - range.start()) * Random::fraction(self.random.next_u64())
    }
}
