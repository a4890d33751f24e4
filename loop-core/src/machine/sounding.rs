use std::collections::VecDeque;

use super::sink::{Out, PlayedNote, Signal};
use crate::{
    NoteId, limits,
    song::{Pan, Volume},
    time::{Clock, Frames, Ticks},
};

/// The time from an impact note's start to its release: long enough for a light to be seen.
const IMPACT_SECONDS: f64 = 0.1;

/// The notes between their start and their release.
///
/// Notes enter and leave only through here, which is why each start gets exactly one release.
#[derive(Clone, Debug, Default)]
pub(super) struct Sounding {
    /// Oldest first, which is also how most leave.
    notes: VecDeque<Entry>,
    // No note ends before these. The one that set them may have been released early.
    next_end: Option<Ticks>,
    next_impact_end: Option<Frames>,
    /// No impact note that sounds started before this.
    oldest_impact: Option<Frames>,
    replayed: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub note: PlayedNote,
    pub start: Frames,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    KeyUp,
    PedalUp,
    At(Ticks),
    /// An impact note ends on a frame, whatever the tempo does meanwhile.
    Impact(Frames),
}

impl End {
    pub fn of_impact(start: Frames, clock: &Clock) -> Self {
        Self::Impact(Frames(start.0 + (IMPACT_SECONDS * f64::from(clock.rate())).round() as u64))
    }

    fn frame(self) -> Option<Frames> {
        if let Self::Impact(frame) = self { Some(frame) } else { None }
    }

    fn tick(self) -> Option<Ticks> {
        if let Self::At(tick) = self { Some(tick) } else { None }
    }
}

impl Sounding {
    pub fn with_room() -> Self {
        Self { notes: VecDeque::with_capacity(limits::SOUNDING_NOTES), ..Self::default() }
    }

    pub fn next_replayed_id(&mut self) -> NoteId {
        self.replayed += 1;
        NoteId((1 << 63) + self.replayed)
    }

    pub fn next_end(&self, clock: &Clock) -> Option<Ticks> {
        let impact = self.next_impact_end.map(|frame| clock.first_tick_of(frame));
        self.next_end.into_iter().chain(impact).min()
    }

    #[inline]
    pub fn start(&mut self, entry: Entry, volume: Volume, pan: Pan, out: &mut Out) {
        let Entry { note, start, end } = entry;
        // In a roll, each stroke ends the one before, so that starts and releases alternate.
        while !note.sustained
            && let Some(index) = self.earlier_stroke(&note, start)
        {
            self.release_at(index, out);
        }
        if self.notes.len() == limits::SOUNDING_NOTES {
            let oldest = self.notes.iter().position(|other| other.end != End::KeyUp);
            self.release_at(oldest.unwrap_or(0), out);
        }
        self.notes.push_back(entry);
        self.next_end = self.next_end.into_iter().chain(end.tick()).min();
        self.next_impact_end = self.next_impact_end.into_iter().chain(end.frame()).min();
        self.oldest_impact = self.oldest_impact.or(end.frame().and(Some(start)));
        out.signal(Signal::Start(note, volume, pan));
    }

    /// From `now` on, each frame at the old rate is `factor` frames. Impact notes keep their length
    /// in seconds.
    pub fn stretch(&mut self, now: Frames, factor: f64) {
        let stretched =
            |end: Frames| Frames(now.0 + (end.0.saturating_sub(now.0) as f64 * factor) as u64);
        for entry in &mut self.notes {
            entry.end = entry.end.frame().map_or(entry.end, |end| End::Impact(stretched(end)));
        }
        self.next_impact_end = self.next_impact_end.map(stretched);
    }

    pub fn find_mut(&mut self, id: NoteId) -> Option<&mut Entry> {
        self.notes.iter_mut().find(|entry| entry.note.id == id)
    }

    pub fn release_key(&mut self, id: NoteId, out: &mut Out) {
        if let Some(index) = self.notes.iter().position(|entry| entry.note.id == id) {
            self.release_at(index, out);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.notes.iter()
    }

    /// Releases the notes that end by a tick, or by the stage's frame. The tick takes a long
    /// division, and is seldom needed.
    pub fn release_due(&mut self, tick: impl FnOnce() -> Ticks, out: &mut Out) {
        let frame = out.frame;
        if self.next_impact_end.is_some_and(|end| end <= frame) {
            // Impact notes all last alike, so they end in the order that they began.
            let mut index = 0;
            while let Some(entry) = self.notes.get(index) {
                match entry.end.frame() {
                    Some(end) if end > frame => break,
                    Some(_) => self.release_at(index, out),
                    None => index += 1,
                }
            }
            self.next_impact_end = self.notes.get(index).and_then(|entry| entry.end.frame());
            self.oldest_impact = self.notes.get(index).map(|entry| entry.start);
        }
        if let Some(next_end) = self.next_end
            && let tick = tick()
            && next_end <= tick
        {
            self.release(out, |entry| entry.end.tick().is_some_and(|end| end <= tick));
            self.next_end = self.notes.iter().filter_map(|entry| entry.end.tick()).min();
        }
    }

    pub fn release(&mut self, out: &mut Out, chosen: impl Fn(&Entry) -> bool) {
        self.notes.retain(|entry| {
            let release = chosen(entry);
            if release {
                out.signal(Signal::Release(entry.note));
            }
            !release
        });
    }

    fn release_at(&mut self, index: usize, out: &mut Out) {
        if let Some(entry) = self.notes.remove(index) {
            out.signal(Signal::Release(entry.note));
        }
    }

    /// An impact note like this one, from before `start`.
    fn earlier_stroke(&self, note: &PlayedNote, start: Frames) -> Option<usize> {
        let drum = |it: &PlayedNote| (it.key, it.instrument, it.sustained, it.recording);
        // Keys that have been held for longer need no look.
        let oldest = self.oldest_impact?;
        let [first, end] =
            [oldest, start].map(|frame| self.notes.partition_point(|it| it.start < frame));
        (first..end).find(|&index| drum(&self.notes[index].note) == drum(note))
    }
}
