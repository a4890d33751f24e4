//! Carries out what the game asks of a scene.

use loop_core::{Frames, MachineEvent, When};
use note_library::Bus;

use super::{
    Deck, Part, Soundtrack, Table, Tag, Trigger,
    chooser::{Chooser, Pair},
    cues::{Cues, STOP_SECONDS},
    deck::Gates,
    table::FADE_SECONDS,
};
use crate::{link::Spent, render::sampler::Sampler};

const DRAWS_A_SECOND: u64 = 4;
/// Seldom enough that a damaged file does not stutter.
const DRAWS_TO_A_REVIVAL: u64 = 8;
const PAUSE_SECONDS: f32 = 0.01;

/// What the game can change.
pub(crate) enum SceneChange {
    Bank(Box<Table>),
    Trigger(Trigger),
    StopEvery(u16),
    Schemes(Pair),
    Hour(u8),
    Combat(bool),
    Soundtrack(Option<Box<Soundtrack>>),
    Sound(bool),
    PauseMusic(bool),
    Pause(bool),
    Stop,
}

pub(crate) struct ScenePlayer {
    pub gates: Gates,
    table: Box<Table>,
    cues: Cues,
    chooser: Chooser,
    soundtrack: Option<Box<Soundtrack>>,
    /// The frame that has been played up to.
    now: Frames,
    /// Draws are counted from a frame, so that they do not drift at any rate.
    first_draw: Frames,
    draws: u64,
    rate: u32,
}

impl ScenePlayer {
    pub fn new(rate: u32, seed: u64) -> Self {
        Self {
            gates: Gates { sound: true, music_paused: false, paused: false, pauses: 0 },
            table: Box::default(),
            cues: Cues::new(),
            chooser: Chooser::new(seed),
            soundtrack: None,
            now: Frames(0),
            first_draw: Frames(0),
            draws: 0,
            rate,
        }
    }

    pub fn set_rate(&mut self, rate: u32) {
        self.table.stretch_cooldowns(self.now, f64::from(rate) / f64::from(self.rate));
        (self.rate, self.first_draw, self.draws) = (rate, self.now, 0);
        self.soundtrack.iter_mut().for_each(|soundtrack| soundtrack.set_rate(rate));
    }

    pub fn begin_block(&mut self, deck: &mut Deck) {
        self.cues.keep_emitters(&self.table, deck);
        if self.chooser.waits_for_over() {
            self.chooser.follow_over(&mut self.table, deck);
        }
    }

    /// The frame on which ambient lines next get their chance.
    pub fn next_draw(&self) -> Frames {
        Frames(self.first_draw.0 + (self.draws + 1) * u64::from(self.rate) / DRAWS_A_SECOND)
    }

    pub fn draw(&mut self, deck: &mut Deck) {
        self.draws += 1;
        if !self.gates.paused {
            self.chooser.draw(&self.table, deck);
            if self.draws.is_multiple_of(DRAWS_TO_A_REVIVAL) {
                self.chooser.revive_loops(&self.table, deck);
                self.cues.revive_loops(deck);
            }
        }
    }

    /// Plays the soundtrack's frames before `until`.
    pub fn advance(&mut self, until: Frames, sampler: &mut Sampler) {
        let from = std::mem::replace(&mut self.now, until);
        if let Some(soundtrack) = &mut self.soundtrack
            && !self.gates.holds(Tag::SOUNDTRACK)
        {
            soundtrack.advance(from, until, sampler);
        }
    }

    /// Plays the cues that waited for what the loop machine has reached.
    pub fn follow(&mut self, event: MachineEvent, deck: &mut Deck) {
        let boundary = match event {
            MachineEvent::Tick { beat: 0, .. } => When::NextBar,
            MachineEvent::Tick { .. } => When::NextBeat,
            MachineEvent::Pause if self.gates.paused => return,
            // Once the loop has halted, no beat will come.
            MachineEvent::Cycle(_) | MachineEvent::Stop | MachineEvent::Pause => When::NextCycle,
            _ => return,
        };
        self.cues.cross(boundary, &mut self.table, deck);
    }

    /// Makes a change, and returns any memory that it has left over.
    pub fn change(&mut self, change: SceneChange, deck: &mut Deck) -> Option<Spent> {
        let mut spent = None;
        match change {
            SceneChange::Trigger(Trigger::Play(note, play)) => {
                self.cues.play(note, play, &mut self.table, deck);
                return None;
            }
            SceneChange::Trigger(Trigger::Stop(note)) => self.cues.stop(note, deck),
            SceneChange::StopEvery(cue) => self.cues.stop_every(cue, deck),
            SceneChange::Bank(table) => {
                deck.fade(FADE_SECONDS, |tag| matches!(tag.part, Part::Cue(_) | Part::Line(_)));
                self.cues.forget_all();
                self.chooser.clear();
                return Some(Spent::Table(std::mem::replace(&mut self.table, table)));
            }
            SceneChange::Schemes(pair) => self.chooser.set_schemes(pair, &self.table),
            SceneChange::Hour(hour) => self.chooser.hour = hour,
            SceneChange::Combat(on) => self.chooser.combat = on,
            SceneChange::Soundtrack(new) => spent = self.set_soundtrack(new, deck),
            SceneChange::Sound(on) if on != self.gates.sound => {
                self.chooser.sound = on;
                self.set_gates(Gates { sound: on, ..self.gates }, deck);
                deck.fade(STOP_SECONDS, |tag| match tag.part {
                    Part::Line(_) => !on && (tag.endless || tag.bus == Bus::Music),
                    part => part == Part::Soundtrack,
                });
                self.soundtrack.iter_mut().for_each(|soundtrack| soundtrack.rewind(on));
            }
            SceneChange::Sound(_) => {}
            SceneChange::PauseMusic(on) => {
                self.set_gates(Gates { music_paused: on, ..self.gates }, deck);
            }
            SceneChange::Pause(on) => {
                let pauses = self.gates.pauses.wrapping_add((on && !self.gates.paused).into());
                self.set_gates(Gates { paused: on, pauses, ..self.gates }, deck);
            }
            SceneChange::Stop => {
                let gates = self.gates;
                deck.fade(FADE_SECONDS, |tag| tag.endless || gates.holds(tag));
                self.gates = Gates { music_paused: false, paused: false, ..gates };
                self.cues.forget_all();
                self.chooser.set_schemes(Pair::default(), &self.table);
                self.chooser.combat = false;
                spent = self.set_soundtrack(None, deck);
            }
        }
        self.chooser.settle(&mut self.table, deck);
        spent
    }

    fn set_soundtrack(&mut self, new: Option<Box<Soundtrack>>, deck: &mut Deck) -> Option<Spent> {
        deck.fade(FADE_SECONDS, |tag| tag.part == Part::Soundtrack);
        let old = std::mem::replace(&mut self.soundtrack, new);
        if let Some(soundtrack) = &mut self.soundtrack {
            soundtrack.set_rate(self.rate);
            soundtrack.rewind(self.gates.sound);
        }
        old.map(Spent::Soundtrack)
    }

    fn set_gates(&mut self, gates: Gates, deck: &mut Deck) {
        let old = std::mem::replace(&mut self.gates, gates);
        deck.gates = gates;
        let changed = |_, tag| Some(gates.holds(tag)).filter(|&holds| holds != old.holds(tag));
        deck.sampler.set_paused(deck.offset(), PAUSE_SECONDS, changed);
    }
}
