use std::collections::VecDeque;

use super::sink::{PlayedNote, Signal, SinkWriter};
use crate::{
    NoteId, limits,
    song::{CurveLink, Key, Note, Pan, Volume},
    time::{Clock, Frames, Ticks},
};

/// The time from an impact note's start to its release. It is long enough for a player to see a
/// light that the note turns on.
const IMPACT_SECONDS: f64 = 0.1;

/// The notes that have started and have not been released.
///
/// Every note is started and released through this type, which guarantees that each start gets
/// exactly one release.
#[derive(Clone, Debug, Default)]
pub(super) struct SoundingNotes {
    /// The notes, oldest first. Most are also released in that order.
    notes: VecDeque<SoundingNote>,
    // No note ends before these two times. They are only lower bounds, because the note that set
    // one may have been released early.
    next_end: Option<Ticks>,
    next_impact_end: Option<Frames>,
    /// No sounding impact note started before this frame.
    oldest_impact: Option<Frames>,
    /// The number of ids that have been given to replayed notes.
    replayed: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SoundingNote {
    pub note: PlayedNote,
    pub start: Frames,
    pub end: End,
    /// The stored note behind a sustained note that is replayed.
    pub origin: Option<Origin>,
}

/// The facts by which a replayed note finds its stored note and its curves again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub at: Ticks,
    pub key: Key,
    pub curves: CurveLink,
    /// The tick on which the note began, even if playback entered it later.
    pub start: Ticks,
    /// The last value that was signalled for each of the note's own expressions.
    pub signalled: [Option<f32>; 4],
}

impl Origin {
    pub fn new(note: &Note, start: Ticks) -> Self {
        Self { at: note.at, key: note.key, curves: note.curves.0, start, signalled: [None; 4] }
    }
}

/// The event or the time that ends a note.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    KeyUp,
    PedalUp,
    At(Ticks),
    /// An impact note ends on a fixed frame, even if the tempo changes.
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

impl SoundingNotes {
    pub fn preallocated() -> Self {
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
    pub fn start(&mut self, entry: SoundingNote, volume: Volume, pan: Pan, out: &mut SinkWriter) {
        let SoundingNote { note, start, end, .. } = entry;
        // In a drum roll, each stroke releases the previous stroke, so that starts and releases
        // alternate.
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

    /// Adjusts the ends of impact notes for a new frame rate, so that they keep their length in
    /// seconds. From `now` on, each old frame is `factor` new frames.
    pub fn rescale_impacts(&mut self, now: Frames, factor: f64) {
        let stretched = |end: Frames| end.rescaled(now, factor);
        for entry in &mut self.notes {
            entry.end = entry.end.frame().map_or(entry.end, |end| End::Impact(stretched(end)));
        }
        self.next_impact_end = self.next_impact_end.map(stretched);
    }

    /// Returns a live note whose key is down.
    pub fn find_held(&mut self, id: NoteId) -> Option<&mut SoundingNote> {
        self.notes.iter_mut().find(|entry| entry.note.id == id && entry.end == End::KeyUp)
    }

    pub fn release_key(&mut self, id: NoteId, out: &mut SinkWriter) {
        if let Some(index) = self.notes.iter().position(|entry| entry.note.id == id) {
            self.release_at(index, out);
        }
    }

    pub fn len(&self) -> usize {
        self.notes.len()
    }

    /// Returns whether a recording holds a sustained note.
    pub fn has_replayed(&self) -> bool {
        self.notes.iter().any(|entry| entry.origin.is_some())
    }

    /// Returns the notes. A caller that changes an end must then call `release_changed`.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut SoundingNote> {
        self.notes.iter_mut()
    }

    /// Releases the notes that end by `tick`, and finds the next end again.
    pub fn release_changed(&mut self, tick: Ticks, out: &mut SinkWriter) {
        self.release(out, |entry| entry.end.tick().is_some_and(|end| end <= tick));
        self.next_end = self.notes.iter().filter_map(|entry| entry.end.tick()).min();
    }

    /// Releases the notes that end by `tick` or by the frame of `out`. `tick` is a closure because
    /// computing it takes a slow division, and it is seldom needed.
    pub fn release_due(&mut self, tick: impl FnOnce() -> Ticks, out: &mut SinkWriter) {
        let frame = out.frame;
        if self.next_impact_end.is_some_and(|end| end <= frame) {
            // All impact notes have the same length, so they end in the order in which they began.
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
            self.release_changed(tick, out);
        }
    }

    pub fn release(&mut self, out: &mut SinkWriter, chosen: impl Fn(&SoundingNote) -> bool) {
        self.notes.retain(|entry| {
            let release = chosen(entry);
            if release {
                out.signal(Signal::Release(entry.note));
            }
            !release
        });
    }

    fn release_at(&mut self, index: usize, out: &mut SinkWriter) {
        if let Some(entry) = self.notes.remove(index) {
            out.signal(Signal::Release(entry.note));
        }
    }

    /// Returns the index of an impact note that started before `start`, with the same key,
    /// instrument and recording as `note`.
    fn earlier_stroke(&self, note: &PlayedNote, start: Frames) -> Option<usize> {
        let drum = |it: &PlayedNote| (it.key, it.instrument, it.sustained, it.owner());
        // Skip the notes that are older than every impact note, which are all sustained notes.
        let oldest = self.oldest_impact?;
        let [first, end] =
            [oldest, start].map(|frame| self.notes.partition_point(|it| it.start < frame));
        (first..end).find(|&index| drum(&self.notes[index].note) == drum(note))
    }
}
