//! A loop machine that steps one frame at a time, in plain beats. It shares no code with the
//! engine.

use std::{cell::RefCell, collections::BTreeMap};

use super::command::{Command, Pad};
use crate::model::rig::SECOND;

/// The number of beats in a cycle.
pub const CYCLE: f64 = 2.0;
const EARLY_SECONDS: f64 = 0.05;
const LEAST_CHASED_SECONDS: f64 = 0.005;
const IMPACT_FRAMES: u64 = SECOND / 10;
/// Two times that differ by less than `SAME` beats are equal in this model. Times that differ by
/// less than `CLOSE` may be equal or swapped in the engine, which rounds to ticks.
const SAME: f64 = 1e-9;
const CLOSE: f64 = 1e-5;

#[derive(Default)]
pub struct Model {
    pub frame: u64,
    pub tempo: f64,
    /// Every note that has sounded, with its `end` once it is released.
    pub sounds: Vec<Sound>,
    pub recordings: BTreeMap<u32, Recording>,
    /// The frames on which two times were so close that rounding to ticks may have swapped them.
    pub ambiguous_frames: RefCell<Vec<u64>>,
    /// The number of beats since frame 0. This clock keeps running while the loop is halted.
    clock: f64,
    /// The number of beats played since the last stop.
    played: f64,
    next_downbeat: f64,
    playing: bool,
    /// Whether the long notes that the loop is inside must be started on the next frame.
    is_entering: bool,
    /// The id of the next take, if recording is armed.
    armed: Option<u32>,
    records: u32,
    take: Option<Take>,
    /// The notes that are not yet released. These and `keys_down` are indices into `sounds`.
    sounding: Vec<usize>,
    keys_down: Vec<usize>,
    pedals: [bool; 2],
}

#[derive(Clone, Debug)]
pub struct Sound {
    /// The number of the command that first played the note.
    pub tag: usize,
    pub pad: Pad,
    pub recording: Option<u32>,
    pub start: u64,
    pub end: Option<u64>,
    until: Until,
    /// The time on the clock at which the note started. `to` is the time at which it ended.
    from: f64,
    to: f64,
    /// The time on the clock at which the note's key came up.
    key_up_at: f64,
    /// True for a live note that is in no take.
    is_unrecorded: bool,
    /// The time on the clock up to which a take already covers this note, while its key is down.
    covered_until: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Until {
    KeyUp,
    PedalUp,
    Beat(f64),
    RungOut,
}

#[derive(Default)]
pub struct Recording {
    pub notes: Vec<Note>,
    pub muted: bool,
}

pub struct Note {
    pub tag: usize,
    pub pad: Pad,
    pub at: f64,
    /// `None` for an impact note.
    pub length: Option<f64>,
    /// The time at which the note next sounds, in beats played.
    next: f64,
    /// The time at which a pass last reached the note, in beats played.
    last: Option<f64>,
    /// The time on the clock from which the note's length is counted, while its key is down.
    growing_from: Option<f64>,
}

struct Take {
    id: u32,
    /// The take's start, in beats played.
    start: f64,
    early: f64,
    early_downbeats: Vec<Pad>,
    notes: Vec<Note>,
    /// Notes that came near the end of a take that was still empty, each with its beat. They become
    /// the downbeat of the next take, and stay in this take only if none follows.
    deferred: Vec<(usize, f64)>,
}

impl Model {
    pub fn new(tempo: f64) -> Self {
        Self { tempo, ..Self::default() }
    }

    pub fn run(&mut self, command: Command, tag: usize) {
        if matches!(command, Command::Pause | Command::Stop | Command::Record) {
            self.begin_take_played_into();
            self.keep_deferred_notes();
        }
        self.is_entering |= !self.playing || matches!(command, Command::Mute(_, false));
        match command {
            Command::Play => self.playing = true,
            Command::Pause if self.playing => self.halt(),
            Command::Pause => {}
            Command::Stop => self.stop(),
            Command::Record => {
                self.records += 1;
                (self.playing, self.armed) = (true, Some(self.records));
                self.take.take_if(|take| take.notes.is_empty());
            }
            Command::Cancel => {
                self.armed = None;
                for note in self.take.take().into_iter().flat_map(|take| take.notes) {
                    let live = self.sounds.iter_mut().find(|sound| sound.tag == note.tag);
                    live.unwrap().is_unrecorded = true;
                }
            }
            Command::Tempo(tempo) if tempo == self.tempo => {}
            Command::Tempo(tempo) => {
                self.keep_deferred_notes();
                self.tempo = tempo;
                let early = self.beats(EARLY_SECONDS);
                self.take.iter_mut().for_each(|take| take.early = early);
            }
            Command::Mute(id, muted) => {
                self.recordings.entry(id).and_modify(|recording| recording.muted = muted);
                self.release(|sound| muted && sound.recording == Some(id));
            }
            Command::Delete(id) => {
                self.recordings.remove(&id);
                self.release(|sound| sound.recording == Some(id));
            }
            Command::Strike(pad) => self.play_live(tag, pad, Until::RungOut),
            Command::Press(pad) => self.play_live(tag, pad, Until::KeyUp),
            Command::Release(pad) => {
                let oldest = self.keys_down.iter().position(|&it| self.sounds[it].pad == pad);
                let Some(oldest) = oldest else { return };
                let sound = &mut self.sounds[self.keys_down.remove(oldest)];
                (sound.until, sound.key_up_at) = (Until::PedalUp, self.clock);
                self.lift_unless_pedalled(pad.instrument);
            }
            Command::Pedal(instrument, down) => {
                self.pedals[instrument] = down;
                self.lift_unless_pedalled(instrument);
            }
        }
    }

    pub fn frames_to_downbeat(&self) -> u64 {
        ((self.next_downbeat - self.played) / self.beats(1.0 / SECOND as f64)).round() as u64
    }

    /// Plays one frame, with every event that is nearer to this frame than to the next.
    pub fn step(&mut self) {
        let step = self.beats(1.0 / SECOND as f64);
        let (frame, clock) = (self.frame, self.clock);
        self.release(|sound| match sound.until {
            Until::Beat(end) => end < clock + step / 2.0,
            Until::RungOut => frame == sound.start + IMPACT_FRAMES,
            Until::KeyUp | Until::PedalUp => false,
        });
        if self.playing {
            let until = self.played + step / 2.0;
            if std::mem::take(&mut self.is_entering) {
                self.chase();
            }
            if self.is_before(self.next_downbeat, until) {
                self.begin_cycle();
            }
            self.replay(until);
            self.played += step;
        }
        self.clock += step;
        self.frame += 1;
    }

    /// Begins a take that is due on this frame if a note has already been played into it. That note
    /// belongs to the take, whatever other command comes on the same frame.
    fn begin_take_played_into(&mut self) {
        let downbeat = self.clock + self.next_downbeat - self.played;
        let is_in_it = |sound: &Sound| sound.is_unrecorded && !self.is_before(sound.from, downbeat);
        if self.playing && self.armed.is_some() && self.sounds.iter().any(is_in_it) {
            self.end_take();
            if self.armed.is_some() {
                self.begin_cycle();
            }
        }
    }

    fn begin_cycle(&mut self) {
        let start = self.next_downbeat;
        self.next_downbeat += CYCLE;
        self.end_take();
        let Some(id) = self.armed else { return };
        let early = self.beats(EARLY_SECONDS);
        let (early_downbeats, notes, deferred) = Default::default();
        self.take = Some(Take { id, start, early, early_downbeats, notes, deferred });

        let downbeat = self.clock + start - self.played;
        for index in self.sounding.clone() {
            let Sound { tag, from, covered_until, .. } = self.sounds[index];
            if self.is_held(index) && (from + CYCLE - downbeat).abs() < CLOSE {
                self.ambiguous_frames.get_mut().push(self.sounds[index].start);
            }
            if self.keys_down.contains(&index) && covered_until < downbeat + SAME {
                self.end_growth(downbeat, |note| note.tag == tag);
                self.sounds[index].is_unrecorded = true;
            }
        }
        for index in
            (0..self.sounds.len()).filter(|&it| self.sounds[it].is_unrecorded).collect::<Vec<_>>()
        {
            let Sound { from, key_up_at, pad, .. } = self.sounds[index];
            if !self.is_before(from, downbeat - early) {
                if self.is_before(from, downbeat) {
                    self.take.as_mut().unwrap().early_downbeats.push(pad);
                }
                self.record(index, (from - downbeat).max(0.0), from);
            } else if self.keys_down.contains(&index) || self.is_before(downbeat, key_up_at) {
                self.record(index, 0.0, downbeat);
            }
        }
    }

    fn end_take(&mut self) {
        if let Some(take) = self.take.take().filter(|take| !take.notes.is_empty()) {
            self.armed.take_if(|id| *id == take.id);
            self.recordings.insert(take.id, Recording { notes: take.notes, muted: false });
        }
    }

    /// Starts the sustained notes that began earlier and have yet to end, unless they sound
    /// already.
    fn chase(&mut self) {
        let mut due = vec![];
        for (&id, recording) in self.recordings.iter().filter(|(_, it)| !it.muted) {
            for note in &recording.notes {
                let Some(end) = note.last.zip(note.length).map(|(at, it)| at + it) else {
                    continue;
                };
                let is_it = |&it: &usize| {
                    (self.sounds[it].tag, self.sounds[it].recording) == (note.tag, Some(id))
                };
                if self.is_before(self.played + self.beats(LEAST_CHASED_SECONDS), end)
                    && !self.sounding.iter().any(is_it)
                {
                    due.push((note.tag, note.pad, id, self.clock + end - self.played));
                }
            }
        }
        for (tag, pad, id, end) in due {
            self.start(tag, pad, Some(id), Until::Beat(end));
        }
    }

    fn replay(&mut self, until: f64) {
        let mut due = vec![];
        for (&id, recording) in &mut self.recordings {
            for note in &mut recording.notes {
                if is_close(note.next, until) {
                    self.ambiguous_frames.get_mut().push(self.frame);
                }
                if note.next < until {
                    let start = self.clock + note.next - self.played;
                    let end = note.length.map_or(Until::RungOut, |it| Until::Beat(start + it));
                    due.extend((!recording.muted).then_some((note.tag, note.pad, id, end)));
                    (note.last, note.next) = (Some(note.next), note.next + CYCLE);
                }
            }
        }
        for (tag, pad, id, end) in due {
            self.start(tag, pad, Some(id), end);
        }
    }

    fn play_live(&mut self, tag: usize, pad: Pad, until: Until) {
        self.release(|sound| sound.pad == pad && sound.until == Until::PedalUp);
        let index = self.start(tag, pad, None, until);
        if until == Until::KeyUp {
            self.keys_down.push(index);
        }
        let Some(take) = self.take.as_ref().filter(|_| self.playing) else {
            return;
        };
        let at = self.played - take.start;
        let near_end = !self.is_before(at, CYCLE - take.early);
        if !self.is_before(at, CYCLE) || (near_end && take.early_downbeats.contains(&pad)) {
            return;
        }
        if near_end && take.notes.is_empty() {
            self.take.as_mut().unwrap().deferred.push((index, at));
        } else {
            self.record(index, at.max(0.0), self.clock);
        }
    }

    /// Puts a live note into the take, with its length counted `from` a time on the clock.
    fn record(&mut self, index: usize, at: f64, from: f64) {
        let held = self.is_held(index);
        let (take, sound) = (self.take.as_mut().unwrap(), &mut self.sounds[index]);
        (sound.is_unrecorded, sound.covered_until) = (false, from + CYCLE);
        let length = if held { CYCLE } else { (sound.to - from).min(CYCLE) };
        take.notes.push(Note {
            tag: sound.tag,
            pad: sound.pad,
            at,
            length: (sound.until != Until::RungOut).then_some(length),
            next: take.start + at + CYCLE,
            last: None,
            growing_from: held.then_some(from),
        });
    }

    fn halt(&mut self) {
        self.playing = false;
        self.release(|sound| sound.recording.is_some());
        self.end_growth(self.clock, |_| true);
        self.sounds.iter_mut().for_each(|sound| sound.covered_until = 0.0);
    }

    fn keep_deferred_notes(&mut self) {
        let deferred = self.take.as_mut().map(|take| std::mem::take(&mut take.deferred));
        for (index, at) in deferred.unwrap_or_default() {
            self.record(index, at, self.sounds[index].from);
        }
    }

    fn stop(&mut self) {
        self.halt();
        self.end_take();
        (self.armed, self.played, self.next_downbeat) = (None, 0.0, 0.0);
        self.notes_mut().for_each(|note| (note.last, note.next) = (None, note.at));
    }

    fn start(&mut self, tag: usize, pad: Pad, recording: Option<u32>, until: Until) -> usize {
        let (start, from) = (self.frame, self.clock);
        if until == Until::RungOut {
            let stroke = (pad, recording, until);
            self.release(|it| (it.pad, it.recording, it.until) == stroke && it.start < start);
        }
        let is_unrecorded = recording.is_none();
        let (to, covered_until) = (from, from);
        self.sounds.push(Sound {
            tag,
            pad,
            recording,
            start,
            end: None,
            until,
            from,
            to,
            key_up_at: from,
            is_unrecorded,
            covered_until,
        });
        self.sounding.push(self.sounds.len() - 1);
        self.sounds.len() - 1
    }

    fn lift_unless_pedalled(&mut self, instrument: usize) {
        if !self.pedals[instrument] {
            self.release(|it| it.pad.instrument == instrument && it.until == Until::PedalUp);
        }
    }

    fn release(&mut self, chosen: impl Fn(&Sound) -> bool) {
        while let Some(place) = self.sounding.iter().position(|&it| chosen(&self.sounds[it])) {
            let sound = &mut self.sounds[self.sounding.remove(place)];
            sound.end = Some(self.frame);
            if sound.until == Until::PedalUp {
                sound.to = self.clock;
                let tag = sound.tag;
                self.end_growth(self.clock, |note| note.tag == tag);
            }
        }
    }

    fn end_growth(&mut self, clock: f64, chosen: impl Fn(&Note) -> bool) {
        // Drop a note that was held from before the take if it ends just as the take begins.
        let is_older =
            |note: &Note| self.sounds.iter().any(|it| it.tag == note.tag && it.from < clock - SAME);
        let has_just_begun =
            |note: &Note| note.growing_from.is_some_and(|from| clock - from < SAME);
        if let Some(take) = &mut self.take {
            take.notes.retain(|note| !(chosen(note) && has_just_begun(note) && is_older(note)));
        }
        for note in self.notes_mut().filter(|note| chosen(note)) {
            if let Some(from) = note.growing_from.take() {
                note.length = Some((clock - from).min(CYCLE));
            }
        }
    }

    fn is_held(&self, index: usize) -> bool {
        let sound = &self.sounds[index];
        sound.end.is_none() && matches!(sound.until, Until::KeyUp | Until::PedalUp)
    }

    fn notes_mut(&mut self) -> impl Iterator<Item = &mut Note> {
        let stored = self.recordings.values_mut().flat_map(|recording| &mut recording.notes);
        stored.chain(self.take.iter_mut().flat_map(|take| &mut take.notes))
    }

    fn beats(&self, seconds: f64) -> f64 {
        seconds * self.tempo / 60.0
    }

    fn is_before(&self, a: f64, b: f64) -> bool {
        if is_close(a, b) {
            self.ambiguous_frames.borrow_mut().push(self.frame);
        }
        a < b - SAME
    }
}

fn is_close(a: f64, b: f64) -> bool {
    (SAME..CLOSE).contains(&(a - b).abs())
}
