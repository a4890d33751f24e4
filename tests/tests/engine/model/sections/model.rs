//! A model of two sections that loop without stopping, timed in whole frames. It shares no code
//! with the engine.

use std::collections::BTreeMap;

use loop_audio::When;

use super::command::Command;

/// The sections' names. The first is one bar of 2/4 long, and the second is two bars.
pub const SECTIONS: [&str; 2] = ["main", "long"];
pub const BEAT: u64 = 960;
const BAR: u64 = 2 * BEAT;
const EIGHTH: u64 = BEAT / 2;

type Song = BTreeMap<u32, Recording>;

#[derive(Default)]
pub struct Model {
    pub frame: u64,
    pub position: u64,
    pub song: Song,
    /// The frame, recording and key of each replayed note.
    pub replays: Vec<(u64, u32, u8)>,
    /// The frame on which the machine last changed the song by itself.
    pub changed_at: u64,
    pub series: Option<TakeSeries>,
    section: usize,
    jumps: u32,
    strikes: u8,
    numbers_used: u32,
    take: Option<(u32, Recording)>,
    queue: Vec<(When, Command)>,
    past: Vec<Song>,
    undone: Vec<Song>,
    /// True if the current edit was requested before the last undo. Such an edit does not clear the
    /// redo history.
    keeps_redo: bool,
    recorded_since_undo: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Recording {
    pub notes: Vec<Note>,
    section: usize,
    muted: bool,
    solo: bool,
    transpose: i8,
    quantized: bool,
}

#[derive(Clone, PartialEq)]
pub struct Note {
    at: u64,
    key: u8,
    /// The number of jumps before the note was played, and the frame on which it was played.
    played: (u32, u64),
}

pub struct TakeSeries {
    next: u32,
    left: u32,
    overdub: Option<u32>,
}

impl Model {
    pub fn length(&self) -> u64 {
        BAR * (self.section as u64 + 1)
    }

    /// Returns the key for the next stroke. Strokes get different keys, so that quantising does not
    /// merge them.
    pub fn next_key(&self) -> u8 {
        24 + self.strikes % 37
    }

    /// Applies or queues a command, and returns false if it is refused.
    pub fn run(&mut self, command: Command) -> bool {
        use Command::*;
        if let Mute(id, ..)
        | Solo(id, ..)
        | Transpose(id, _)
        | Quantize(id, _)
        | Delete(id)
        | Record { overdub: Some(id), .. } = command
            && !self.song.contains_key(&id)
        {
            return false;
        }
        let when = match command {
            Mute(.., when) | Solo(.., when) | Switch(_, when) => when,
            _ => When::Now,
        };
        self.queue.retain(|&(_, queued)| match (command, queued) {
            (Mute(a, ..), Mute(b, ..)) | (Solo(a, ..), Solo(b, ..)) => a != b || when == When::Now,
            (Switch(..), Switch(..)) => false,
            _ => true,
        });
        if when == When::Now {
            self.apply(command);
        } else {
            self.queue.push((when, command));
        }
        true
    }

    pub fn step(&mut self) {
        if self.position == self.length() {
            self.end_take();
            self.position = 0;
        }
        let boundary = match self.position {
            0 => When::NextCycle,
            at if at % BAR == 0 => When::NextBar,
            at if at % BEAT == 0 => When::NextBeat,
            _ => When::Now,
        };
        while let Some(index) = self.queue.iter().position(|(when, _)| *when <= boundary) {
            let (_, command) = self.queue.remove(index);
            self.keeps_redo = !matches!(command, Command::Switch(..));
            self.apply(command);
            self.keeps_redo = false;
            self.changed_at = self.frame;
        }
        if self.position == 0 {
            self.begin_take();
        }
        // If an overdub's recording is removed during the take, the take becomes a new recording
        // with the same quantising and transposition.
        if let Some((id, take)) = &mut self.take
            && let Some(recording) = self.song.get(id)
        {
            (take.quantized, take.transpose) = (recording.quantized, recording.transpose);
        }
        self.replay();
        self.position += 1;
        self.frame += 1;
    }

    fn apply(&mut self, command: Command) {
        match command {
            Command::Strike => {
                let (at, key, played) = (self.position, self.next_key(), (self.jumps, self.frame));
                if let Some((_, take)) = &mut self.take {
                    let key = key.wrapping_add_signed(-take.transpose);
                    take.notes.push(Note { at, key, played });
                }
                self.strikes += 1;
                self.changed_at = self.frame;
            }
            Command::Record { takes, overdub } => {
                self.series =
                    Some(TakeSeries { next: self.numbers_used + 1, left: takes, overdub });
                self.numbers_used += takes;
                self.recorded_since_undo = true;
            }
            Command::Mute(id, on, _) => self.set(id, |it| it.muted = on),
            Command::Solo(id, on, _) => self.set(id, |it| it.solo = on),
            Command::Transpose(id, by) => self.set(id, |it| it.transpose = by),
            Command::Quantize(id, on) => self.set(id, |it| it.quantized = on),
            Command::Delete(id) => self.edit(|song| song.retain(|&other, _| other != id)),
            Command::Seek(to) => self.jump(self.section, to),
            Command::Switch(to, _) if to == self.section && self.position < BAR => {}
            Command::Switch(to, _) => self.jump(to, self.position % BAR),
            Command::Undo => {
                if self.take.as_ref().is_some_and(|(_, it)| !it.notes.is_empty()) {
                    self.recorded_since_undo = false;
                    self.end_take();
                    self.series = None;
                }
                self.recorded_since_undo &= self.past.is_empty();
                step_history(&mut self.past, &mut self.song, &mut self.undone);
            }
            Command::Redo => step_history(&mut self.undone, &mut self.song, &mut self.past),
        }
    }

    fn jump(&mut self, section: usize, position: u64) {
        self.end_take();
        (self.section, self.position) = (section, position);
        self.jumps += 1;
    }

    fn begin_take(&mut self) {
        let Some(series) = &self.series else { return };
        let is_here = |id: &u32| self.song.get(id).is_some_and(|it| it.section == self.section);
        let id = series.overdub.filter(is_here).unwrap_or(series.next);
        self.take = Some((id, Recording { section: self.section, ..Recording::default() }));
    }

    fn end_take(&mut self) {
        let Some((id, take)) = self.take.take().filter(|(_, it)| !it.notes.is_empty()) else {
            return;
        };
        let empty = Recording { notes: vec![], ..take };
        self.keeps_redo = !self.recorded_since_undo;
        self.edit(|song| song.entry(id).or_insert(empty.clone()).notes.extend(take.notes.clone()));
        self.keeps_redo = false;
        let series = self.series.take().unwrap();
        self.series = (series.left > 1).then_some(TakeSeries {
            next: series.next + 1,
            left: series.left - 1,
            ..series
        });
        self.changed_at = self.frame;
    }

    fn replay(&mut self) {
        let here = || self.song.iter().filter(|(_, it)| it.section == self.section);
        let any_solo = here().any(|(_, it)| it.solo);
        for (&id, recording) in here().filter(|(_, it)| !it.muted && (it.solo || !any_solo)) {
            for &Note { at, key, played: (jumps, frame) } in &recording.notes {
                let nearest = (at + EIGHTH / 2) / EIGHTH * EIGHTH % self.length();
                let place = if recording.quantized { nearest } else { at };
                let just_played = jumps == self.jumps && self.frame - frame < self.length() / 2;
                if place == self.position && !just_played {
                    self.replays.push((
                        self.frame,
                        id,
                        key.wrapping_add_signed(recording.transpose),
                    ));
                }
            }
        }
    }

    fn set(&mut self, id: u32, set: impl Fn(&mut Recording)) {
        self.edit(|song| song.get_mut(&id).map_or((), &set));
    }

    fn edit(&mut self, edit: impl Fn(&mut Song)) {
        let before = self.song.clone();
        edit(&mut self.song);
        if self.song != before {
            self.past.push(before);
            self.undone.retain(|_| self.keeps_redo);
            self.undone.iter_mut().for_each(edit);
        }
    }
}

fn step_history(from: &mut Vec<Song>, present: &mut Song, to: &mut Vec<Song>) {
    to.extend(from.pop().map(|song| std::mem::replace(present, song)));
}
