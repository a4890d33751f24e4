//! Live notes that wait for a frame or a beat.

use std::collections::VecDeque;

use super::{
    Machine,
    command::{Due, NoteCommand, Subject, When},
    sink::SinkWriter,
    transport::Transport,
};
use crate::{
    InstrumentId, NoteId, limits,
    song::{Expression, InstrumentSet},
    time::{Frames, Moment, Ticks},
};

/// The waiting notes and releases, in the order in which they were scheduled.
#[derive(Clone, Debug, Default)]
pub(super) struct Schedule(VecDeque<Entry>);

#[derive(Clone, Copy, Debug)]
struct Entry {
    time: Time,
    command: NoteCommand,
    /// The frames by which the note is recorded earlier than it sounds.
    lag: f64,
    /// The values that the note starts with, in the order of [`Expression::OF_A_NOTE`].
    values: [Option<f32>; 4],
}

#[derive(Clone, Copy, Debug)]
enum Time {
    Due(Due),
    Tick(Ticks),
}

impl Entry {
    /// Returns the tick on which the entry is due, unless it waits for a loop that is halted.
    fn tick(&self, transport: &Transport) -> Option<Ticks> {
        let (cursor, is_looping) = (transport.cursor, transport.is_looping());
        match self.time {
            Time::Tick(tick) => Some(tick),
            Time::Due(Due::Frame(frame)) => Some(transport.span.clock.first_tick_of(frame)),
            Time::Due(Due::Next(when)) => {
                (is_looping || when == When::Now).then(|| transport.next(when, cursor))
            }
            Time::Due(Due::Beat(beat)) => is_looping.then(|| {
                let (position, length) = (transport.position(), transport.span.cycle.length());
                let count_in = (Ticks::ZERO - position).max(Ticks::ZERO);
                cursor + count_in + (beat - position - count_in).wrapped(length)
            }),
        }
    }

    fn waits_for_loop(&self) -> bool {
        !matches!(self.time, Time::Tick(_) | Time::Due(Due::Frame(_) | Due::Next(When::Now)))
    }

    fn starts(&self, id: Option<NoteId>) -> bool {
        matches!(self.command, NoteCommand::Start(note, _) if id.is_none_or(|id| id == note.id))
    }
}

impl Schedule {
    pub fn preallocated() -> Self {
        Self(VecDeque::with_capacity(limits::SCHEDULED_NOTES))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns the number of entries that will come due even if the loop stays as it is.
    pub fn coming(&self, transport: &Transport) -> usize {
        self.0.iter().filter(|it| transport.is_looping() || !it.waits_for_loop()).count()
    }

    pub fn next_tick(&self, transport: &Transport) -> Option<Ticks> {
        self.0.iter().filter_map(|entry| entry.tick(transport)).min()
    }

    pub fn instruments(&self) -> InstrumentSet {
        let instrument = |entry: &Entry| match entry.command {
            NoteCommand::Start(note, _) => Some(note.instrument),
            NoteCommand::Release(_) => None,
        };
        self.0.iter().filter_map(instrument).collect()
    }

    /// Cancels the start of one note, or of all. Releases stay, so that no note is left sounding.
    pub fn cancel(&mut self, id: Option<NoteId>) {
        self.0.retain(|entry| !entry.starts(id));
    }

    /// Cancels the notes that wait for the loop.
    pub fn cancel_those_on_beats(&mut self) {
        self.0.retain(|it| !(it.starts(None) && it.waits_for_loop()));
    }

    /// Gives a note that has yet to start a value to start with.
    pub fn express(&mut self, id: NoteId, expression: Expression, value: Option<f32>) {
        let index = expression.index_in_a_note();
        if let Some((entry, index)) = self.0.iter_mut().find(|it| it.starts(Some(id))).zip(index) {
            entry.values[index] = value;
        }
    }

    /// Keeps the notes' times in seconds. From `now` on, each old frame is `factor` new frames.
    pub fn rescale(&mut self, now: Frames, factor: f64) {
        for entry in &mut self.0 {
            if let Time::Due(Due::Frame(frame)) = &mut entry.time {
                *frame = frame.rescaled(now, factor);
            }
        }
    }
}

impl Machine {
    pub(super) fn schedule(
        &mut self,
        due: Due,
        command: NoteCommand,
        heard: Moment,
        out: &mut SinkWriter,
    ) {
        let lag = self.moment().frames() - heard.frames();
        let is_at_once = matches!(due, Due::Next(_)) && !self.transport.is_looping();
        let time = Time::Due(if is_at_once { Due::Next(When::Now) } else { due });
        self.wait(Entry { time, command, lag, values: [None; 4] }, out);
    }

    /// Makes the releases that wait for the loop due at once, so that a halt leaves no key down.
    pub(super) fn hurry_releases_on_beats(&mut self) {
        self.hurry_releases(|entry, _| entry.waits_for_loop());
    }

    /// Cancels the waiting notes of these instruments, and makes their waiting releases due at
    /// once.
    pub(super) fn clear_schedule_of(&mut self, instruments: InstrumentSet) {
        self.schedule.0.retain(|entry| match entry.command {
            NoteCommand::Start(note, _) => !instruments.contains(note.instrument),
            NoteCommand::Release(_) => true,
        });
        self.hurry_releases(|_, instrument| instruments.contains(instrument));
    }

    fn hurry_releases(&mut self, chosen: impl Fn(&Entry, InstrumentId) -> bool) {
        for entry in &mut self.schedule.0 {
            if let NoteCommand::Release(id) = entry.command
                && self.sounding.find_held(id).is_some_and(|it| chosen(entry, it.note.instrument))
            {
                entry.time = Time::Due(Due::Next(When::Now));
            }
        }
    }

    /// Plays the notes and releases that are due at the cursor. The releases come first.
    pub(super) fn play_scheduled(&mut self, moment: Moment, out: &mut SinkWriter) {
        let cursor = self.transport.cursor;
        for is_start in [false, true] {
            let mut index = 0;
            while let Some(&entry) = self.schedule.0.get(index) {
                let is_due = entry.tick(&self.transport).is_some_and(|tick| tick <= cursor);
                if is_due && entry.starts(None) == is_start {
                    self.schedule.0.remove(index);
                    self.play_entry(entry, moment, out);
                } else {
                    index += 1;
                }
            }
        }
    }

    fn play_entry(&mut self, entry: Entry, moment: Moment, out: &mut SinkWriter) {
        self.play_note(entry.command, moment, entry.lag, out);
        let NoteCommand::Start(note, _) = entry.command else { return };
        let heard = Moment::from_frames(moment.frames() - entry.lag);
        for (expression, value) in Expression::OF_A_NOTE.into_iter().zip(entry.values) {
            if value.is_some() {
                self.express((Subject::Note(note.id), expression), value, heard, out);
            }
        }
    }

    /// Carries out a command at `moment`, and records it `lag` frames earlier.
    pub(super) fn play_note(
        &mut self,
        command: NoteCommand,
        moment: Moment,
        lag: f64,
        out: &mut SinkWriter,
    ) {
        let heard = Moment::from_frames(moment.frames() - lag);
        match command {
            NoteCommand::Release(id) => self.release_live(id, heard, out),
            NoteCommand::Start(note, length) => {
                self.start_live(note, heard, out);
                if let Some(length) = length {
                    let time = Time::Tick(self.transport.tick_at(moment) + length.max(Ticks(1)));
                    self.wait(
                        Entry {
                            time,
                            command: NoteCommand::Release(note.id),
                            lag,
                            values: [None; 4],
                        },
                        out,
                    );
                }
            }
        }
    }

    /// Adds an entry to the schedule. If that is full, the entry is played at once.
    fn wait(&mut self, entry: Entry, out: &mut SinkWriter) {
        if self.schedule.len() < limits::SCHEDULED_NOTES {
            self.schedule.0.push_back(entry);
        } else {
            self.play_note(entry.command, self.moment(), entry.lag, out);
        }
    }
}
