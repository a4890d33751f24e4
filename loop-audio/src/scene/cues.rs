//! Cooldowns, channels, and cues that wait for a beat.

use std::sync::atomic::Ordering;

use loop_core::{NoteId, Pan, When};

use super::{Deck, Part, Place, Play, Started, Table, Tag, deck::Sound, looping::LoopingCues};
use crate::spatial::Route;

/// Cues that can wait for a beat. More are dropped and counted.
const WAITING: usize = 256;
/// Seconds in which a new sound on a channel cuts the last.
const CUT_SECONDS: f32 = 0.005;
pub(super) const STOP_SECONDS: f32 = 0.03;

pub(super) struct Cues {
    playing: Playing,
    waiting: Vec<Request>,
}

struct Playing {
    /// The last sound on each.
    channels: [Option<NoteId>; 256],
    looping: LoopingCues,
}

#[derive(Clone, Copy)]
struct Request {
    note: NoteId,
    cue: u16,
    volume: f32,
    route: Route,
    when: When,
}

impl Cues {
    pub fn new() -> Self {
        let playing = Playing { channels: [None; _], looping: LoopingCues::new() };
        Self { playing, waiting: Vec::with_capacity(WAITING) }
    }

    pub fn play(&mut self, note: NoteId, play: Play, table: &mut Table, deck: &mut Deck) {
        let Play { generation, cue, volume, place, when } = play;
        if generation != table.generation {
            return;
        }
        let space = deck.sampler.mixer().space(table.cues[usize::from(cue)].bus);
        let (route, gain) = match place {
            Place::Centre => (Route::default(), 1.0),
            Place::Emitter(id) => (space.route_to(id), 1.0),
            Place::Distance(distance) => (Route::default(), space.gain_at(distance)),
        };
        let request = Request { note, cue, volume: volume.get() * gain, route, when };
        if when == When::Now {
            self.playing.start(request, table, deck);
        } else if self.waiting.len() < WAITING {
            space.open(0, route);
            self.waiting.push(request);
        } else {
            deck.link.gauges.triggers.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Plays the cues that waited for this boundary or a lesser one.
    pub fn cross(&mut self, boundary: When, table: &mut Table, deck: &mut Deck) {
        for request in self.waiting.extract_if(.., |request| request.when <= boundary) {
            self.playing.start(request, table, deck);
        }
    }

    /// Keeps the emitters of waiting cues for one more block, even if the game has removed them.
    pub fn keep_emitters(&self, table: &Table, deck: &mut Deck) {
        self.playing.looping.keep_emitters(deck);
        for request in &self.waiting {
            let bus = table.cues[usize::from(request.cue)].bus;
            deck.sampler.mixer().space(bus).open(0, request.route);
        }
    }

    pub fn stop(&mut self, note: NoteId, deck: &mut Deck) {
        self.waiting.retain(|request| request.note != note);
        self.playing.looping.forget(|sound| sound.note == note);
        deck.sampler.fade(deck.offset(), note, STOP_SECONDS);
    }

    pub fn stop_every(&mut self, cue: u16, deck: &mut Deck) {
        self.waiting.retain(|request| request.cue != cue);
        self.playing.looping.forget(|sound| sound.tag.part == Part::Cue(cue.into()));
        deck.fade(STOP_SECONDS, |tag| tag.part == Part::Cue(cue.into()));
    }

    pub fn revive_loops(&self, deck: &mut Deck) {
        self.playing.looping.revive(deck);
    }

    /// Keeps every cue from starting, or starting again. The caller fades those that sound.
    pub fn forget_all(&mut self) {
        self.waiting.clear();
        self.playing.looping.forget(|_| true);
    }
}

impl Playing {
    fn start(&mut self, request: Request, table: &mut Table, deck: &mut Deck) {
        let Request { note, volume, route, .. } = request;
        let cue = &mut table.cues[usize::from(request.cue)];
        if deck.frame.0 < cue.ready_from || !(deck.gates.sound || cue.looping) {
            return;
        }
        cue.ready_from = deck.frame.0 + (cue.cooldown * deck.sampler.rate()).round() as u64;
        if let Some(last) = cue.channel.and_then(|it| self.channels[usize::from(it)].replace(note))
        {
            deck.sampler.fade(deck.offset(), last, CUT_SECONDS);
            self.looping.forget(|sound| sound.note == last);
        }
        let played_in_pause = deck.gates.paused.then_some(deck.gates.pauses);
        let part = Part::Cue(request.cue.into());
        let tag = Tag { part, bus: cue.bus, endless: cue.looping, played_in_pause };
        let held = deck.gates.holds(tag);
        let started = Started { name: cue.name, line: None, volume, pan: Pan::default() };
        let sound = Sound { note, zones: cue.zones.clone(), tag, route, held };
        if cue.looping {
            self.looping.watch(&sound, started);
        }
        deck.start(sound, started);
    }
}
