//! Plays cues. This handles cooldowns, channels, and cues that wait for a beat.

use std::sync::atomic::Ordering;

use loop_core::{NoteId, Pan, Volume, When};

use super::{
    context::{SceneContext, Sound},
    looping::LoopingCues,
};
use crate::{
    link::{CueChange, Part, Place, Play, Started, Tag},
    prepared::BankTable,
    render::{
        sampler::{VoiceChange, Voices},
        space::Route,
    },
};

/// The number of cues that can wait for a beat. Any more are dropped and counted.
const WAITING: usize = 256;
/// The time in which a sound fades out when a new sound starts on its channel.
const CUT_SECONDS: f32 = 0.005;
pub(super) const STOP_SECONDS: f32 = 0.03;
/// The time in which a cue glides to a new volume. It is longer than a game's frame, so the glides
/// of a fade join into one slope, with no flat steps between them.
const GLIDE_SECONDS: f32 = 0.03;

pub(super) struct Cues {
    playing: Playing,
    waiting: Vec<Request>,
}

struct Playing {
    /// The note that last started on each channel.
    channels: [Option<NoteId>; 256],
    looping: LoopingCues,
}

#[derive(Clone, Copy)]
struct Request {
    note: NoteId,
    cue: u16,
    volume: Volume,
    distance_gain: f32,
    route: Route,
    when: When,
}

impl Cues {
    pub fn new() -> Self {
        let playing = Playing { channels: [None; _], looping: LoopingCues::new() };
        Self { playing, waiting: Vec::with_capacity(WAITING) }
    }

    pub fn play(
        &mut self,
        note: NoteId,
        play: Play,
        table: &mut BankTable,
        context: &mut SceneContext,
    ) {
        let Play { generation, cue, volume, place, when } = play;
        if generation != table.generation {
            return;
        }
        let space = &mut context.chain.space;
        let (route, distance_gain) = match place {
            Place::Centre => (Route::default(), 1.0),
            Place::Emitter(id) => (space.route_to(id), 1.0),
            Place::Distance(distance) => (Route::default(), space.gain_at(distance)),
        };
        let request = Request { note, cue, volume, distance_gain, route, when };
        if when == When::Now {
            self.playing.start(request, table, context);
        } else if self.waiting.len() < WAITING {
            space.open(table.cues[usize::from(cue)].bus, 0, route);
            self.waiting.push(request);
        } else {
            context.link.atomics.triggers.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Plays the cues that were waiting for this boundary or a smaller one. For example, a bar line
    /// is also a beat.
    pub fn play_waiting(
        &mut self,
        boundary: When,
        table: &mut BankTable,
        context: &mut SceneContext,
    ) {
        for request in self.waiting.extract_if(.., |request| request.when <= boundary) {
            self.playing.start(request, table, context);
        }
    }

    /// Keeps the emitters of waiting and looping cues alive for one more block, even if the game
    /// has removed them.
    pub fn keep_emitters(&self, table: &BankTable, context: &mut SceneContext) {
        self.playing.looping.keep_emitters(context);
        for request in &self.waiting {
            let bus = table.cues[usize::from(request.cue)].bus;
            context.chain.space.open(bus, 0, request.route);
        }
    }

    /// Changes a cue that is sounding or waiting.
    pub fn change(&mut self, note: NoteId, change: CueChange, context: &mut SceneContext) {
        let waiting = self.waiting.iter_mut().find(|request| request.note == note);
        match change {
            CueChange::Volume(volume) => {
                waiting.into_iter().for_each(|request| request.volume = volume);
                self.playing.looping.set_volume(note, volume);
                let glide = VoiceChange::CueVolume { volume, seconds: GLIDE_SECONDS };
                context.change(Voices::OfNote(note), glide);
            }
        }
    }

    pub fn stop(&mut self, note: NoteId, context: &mut SceneContext) {
        self.waiting.retain(|request| request.note != note);
        self.playing.looping.forget(|sound| sound.note == note);
        context.fade_note(note, STOP_SECONDS);
    }

    pub fn stop_every(&mut self, cue: u16, context: &mut SceneContext) {
        self.waiting.retain(|request| request.cue != cue);
        self.playing.looping.forget(|sound| sound.tag.part == Part::Cue(cue.into()));
        context.fade(STOP_SECONDS, |tag| tag.part == Part::Cue(cue.into()));
    }

    pub fn restart_loops(&self, context: &mut SceneContext) {
        self.playing.looping.restart(context);
    }

    /// Cancels every waiting cue, and stops restarting the looping cues. The caller fades the cues
    /// that are sounding.
    pub fn forget_all(&mut self) {
        self.waiting.clear();
        self.playing.looping.forget(|_| true);
    }
}

impl Playing {
    fn start(&mut self, request: Request, table: &mut BankTable, context: &mut SceneContext) {
        let Request { note, distance_gain, route, .. } = request;
        let volume = request.volume.get() * distance_gain;
        let cue = &mut table.cues[usize::from(request.cue)];
        if context.frame.0 < cue.ready_from || !(context.gates.sound || cue.looping) {
            return;
        }
        cue.ready_from =
            context.frame.0 + (cue.cooldown * context.chain.sampler.rate()).round() as u64;
        if let Some(last) = cue.channel.and_then(|it| self.channels[usize::from(it)].replace(note))
        {
            context.fade_note(last, CUT_SECONDS);
            self.looping.forget(|sound| sound.note == last);
        }
        let played_in_pause = context.gates.paused.then_some(context.gates.pauses);
        let part = Part::Cue(request.cue.into());
        let tag = Tag { part, bus: cue.bus, endless: cue.looping, played_in_pause, distance_gain };
        let starts_paused = context.gates.should_pause(tag);
        let started = Started { name: cue.name, line: None, volume, pan: Pan::default() };
        let sound = Sound { note, zones: cue.zones.clone(), tag, route, starts_paused };
        if cue.looping {
            self.looping.watch(&sound, started);
        }
        context.start(sound, started);
    }
}
