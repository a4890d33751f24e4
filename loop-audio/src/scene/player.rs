//! Carries out what the game asks of a scene.

use std::ops::Range;

use loop_core::{Frames, InstrumentId, Key, MachineEvent, NoteId, Pan, Velocity, Volume, When};
use note_library::{Bus, Role};

use super::{
    Part, Soundtrack, Table, Tag, Trigger,
    chooser::{Choice, Chooser, Pair, Performer},
    cues::{Cues, STOP_SECONDS},
    table::{FADE_SECONDS, Line},
};
use crate::{
    dsp::BLOCK,
    link::{News, RenderEnd, Spent},
    render::sampler::{Sampler, VoiceStart},
    spatial::Route,
};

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

/// A cue or a line has started.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Started {
    pub name: u32,
    pub line: Option<u8>,
    pub volume: f32,
    pub pan: Pan,
}

/// The switches that hold sounds back.
#[derive(Clone, Copy)]
pub(crate) struct Gates {
    pub sound: bool,
    pub music_paused: bool,
    pub paused: bool,
    /// How many times the scene has been paused.
    pub pauses: u32,
}

impl Gates {
    /// A looping cue would never finish, so it is held while the sound is off.
    pub(super) fn holds(self, tag: Tag) -> bool {
        let muted = !self.sound && tag.endless && matches!(tag.part, Part::Cue(_));
        let scene_paused = self.paused && tag.played_in_pause != Some(self.pauses);
        let paused = scene_paused || (self.music_paused && tag.bus == Bus::Music);
        tag.part != Part::Notes && (muted || paused)
    }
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

/// What a scene plays on, at one frame.
pub(crate) struct Deck<'a> {
    pub sampler: &'a mut Sampler,
    pub link: &'a mut RenderEnd,
    pub frame: Frames,
    pub gates: Gates,
}

/// Some zones of the bank, to be played together.
pub(super) struct Sound {
    pub note: NoteId,
    pub zones: Range<usize>,
    pub tag: Tag,
    pub route: Route,
    /// Whether it starts paused.
    pub held: bool,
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
                self.cues.forget_waiting();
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
                self.cues.forget_waiting();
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
        deck.sampler.hold(deck.offset(), PAUSE_SECONDS, changed);
    }
}

impl Deck<'_> {
    pub(super) fn offset(&self) -> usize {
        (self.frame.0 % BLOCK as u64) as usize
    }

    pub(super) fn fade(&mut self, seconds: f32, which: impl Fn(Tag) -> bool) {
        self.sampler.fade_tagged(self.offset(), seconds, which);
    }

    pub(super) fn start(&mut self, sound: Sound, started: Started) {
        let Sound { note, zones, tag, route, held } = sound;
        let (Ok(key), Ok(velocity)) = (Key::new(0), Velocity::new(1.0)) else { return };
        let start = VoiceStart {
            note,
            instrument: InstrumentId(0),
            key,
            velocity,
            sustained: false,
            owner: None,
            volume: Volume::new(started.volume).unwrap_or(Volume::SILENT),
            pan: started.pan,
            route,
            tag,
        };
        self.sampler.start_from_bank(self.offset(), start, zones);
        if held {
            let is_new = |id, other: Tag| (id == note && other.part == tag.part).then_some(true);
            self.sampler.hold(self.offset(), 0.0, is_new);
        }
        self.link.announce(self.frame, News::Scene(started));
    }
}

impl Performer for Deck<'_> {
    fn start(&mut self, index: usize, line: &Line, choice: Choice) {
        let (role, bus) = (line.rules.role, line.rules.bus);
        let tag = Tag { part: Part::Line(index as u32), bus, endless: role.loops(), ..Tag::NOTES };
        let held = self.gates.holds(tag);
        if held && matches!(role, Role::Ambient { .. }) {
            return;
        }
        let (offset, space) = (self.offset(), self.sampler.mixer().space(bus));
        let scatter = |(angle, metres)| space.scatter(offset, angle, metres);
        let route = choice.place.map(scatter).unwrap_or_default();
        let sound = Sound { note: Tag::LINE_NOTE, zones: line.zones.clone(), tag, route, held };
        let (volume, pan) = (choice.volume, Pan::new(choice.pan).unwrap_or_default());
        Deck::start(self, sound, Started { name: line.name, line: Some(line.number), volume, pan });
    }

    fn stop(&mut self, index: usize) {
        self.fade(FADE_SECONDS, |tag| tag.part == Part::Line(index as u32));
    }

    fn is_sounding(&mut self, index: usize) -> bool {
        self.sampler.is_playing(Part::Line(index as u32))
    }
}
