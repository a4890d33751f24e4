//! Firing the notes of recordings.

use super::{
    Machine,
    sink::{Out, PlayedNote, Signal},
    sounding::{End, Entry},
};
use crate::{
    RecordingId, limits,
    song::{Mix, Note, NoteKind, Quantize},
    time::Ticks,
};

/// How much a machine does with the notes of recordings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Replay {
    /// Nothing, which is all that a [`Replica`](super::Replica) needs.
    Off,
    /// It signals their starts and keeps no track of their ends, for a forecast.
    Starts,
    Whole,
}

/// A note whose time has come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Due {
    recording: RecordingId,
    mix: Mix,
    note: Note,
}

impl Machine {
    /// The first place at or after `position` where a note may sound.
    pub(super) fn next_note(&mut self, position: Ticks) -> Option<Ticks> {
        let section =
            self.score.section(self.transport.section()).filter(|_| self.replay != Replay::Off)?;
        let stored = self.playheads.next_note(section, position);
        let mut next = stored.into_iter().chain(self.recorder.next_note(position)).min();
        self.recorder.late_notes(section, &self.score, |place, _, _| {
            if place >= position {
                next = Some(place.min(next.unwrap_or(place)));
            }
        });
        next
    }

    /// Starts the notes that sound at the cursor.
    pub(super) fn fire_notes(&mut self, out: &mut Out) {
        self.collect_due_notes();
        // A note is in the snapshot or still with the recorder, depending on when the editor last
        // ran. Sorting keeps that from being heard.
        let key = |due: &Due| (due.recording, due.note.instrument, due.note.key);
        let loudest_first = |due: &Due| std::cmp::Reverse(due.note.velocity.get().to_bits());
        self.due.sort_unstable_by_key(|due| (key(due), loudest_first(due), due.note.order()));
        // Two strokes quantised to one step are one note, not one twice as loud.
        self.due.dedup_by(|next, kept| key(next) == key(kept) && next.note.at != kept.note.at);

        let (start, cursor) = (out.frame, self.transport.cursor);
        let cycle = self.transport.span.cycle.length();
        for &Due { recording, mix, note } in &self.due {
            let Note { instrument, velocity, kind, .. } = note;
            let Some(key) = mix.key_of(&note, out.sink.is_pitched(instrument)) else { continue };
            let end = match kind {
                NoteKind::Impact => End::of_impact(start, &self.transport.span.clock),
                NoteKind::Sustained(length) => End::At(cursor + length.clamp(Ticks(1), cycle)),
            };
            let (id, recording) = (self.sounding.next_replayed_id(), Some(recording));
            let sustained = kind != NoteKind::Impact;
            let note = PlayedNote { id, instrument, key, velocity, sustained, recording };
            if self.replay == Replay::Starts {
                out.signal(Signal::Start(note, mix.volume, mix.pan));
            } else {
                self.sounding.start(Entry { note, start, end }, mix.volume, mix.pan, out);
            }
        }
    }

    fn collect_due_notes(&mut self) {
        self.due.clear();
        let transport = &self.transport;
        let Some(section) =
            self.score.section(transport.section()).filter(|_| self.replay != Replay::Off)
        else {
            return;
        };
        let position = transport.position();
        // The player has only just sounded these, and quantising may have moved them ahead.
        let reach = Quantize::LONGEST_SHIFT.min(Ticks(section.cycle.length().0 / 2));
        let fresh_since = transport.loop_time(transport.cursor - reach);
        let mut add = |recording, mix, note: Note| {
            if !note.played.0.follows(fresh_since) && self.due.len() < limits::SOUNDING_NOTES {
                self.due.push(Due { recording, mix, note });
            }
        };
        self.playheads.pass(section, position, |it, note| add(it.id, it.mix, note));

        let any_solo = self.playheads.any_solo();
        let pending = self.recorder.notes_at(position, section, &self.score);
        let audible = pending.filter(|(_, mix, _)| mix.is_audible(any_solo));
        audible.for_each(|(recording, mix, note)| add(recording, mix, note));
        self.recorder.late_notes(section, &self.score, |place, recording, note| {
            if place == position && recording.mix.is_audible(any_solo) {
                add(recording.id, recording.mix, note);
            }
        });
    }

    /// Makes a change to the song, then tells the stage whose sound it silenced or moved.
    pub(super) fn remix<T>(&mut self, out: &mut Out, change: impl FnOnce(&mut Self) -> T) -> T {
        let section = self.transport.section();
        self.mixes.clear();
        if let Some(section) = self.score.section(section).filter(|_| self.replay != Replay::Off) {
            let any_solo = section.has_solo();
            let stored = section.recordings.iter().map(|recording| (recording.id, recording.mix));
            let taken = self.recorder.recordings_to_come(section, &self.score);
            let all = stored.chain(taken.map(|id| (id, Mix::default())));
            let audible = all.filter(|(_, mix)| mix.is_audible(any_solo));
            self.mixes.extend(audible.take(limits::RECORDINGS));
        }

        let result = change(self);
        self.playheads.invalidate();

        let section = self.score.section(section);
        let any_solo = section.is_some_and(|section| section.has_solo());
        for &(id, before) in &self.mixes {
            let after = section.and_then(|section| {
                let mut taken = self.recorder.recordings_to_come(section, &self.score);
                let stored = section.recording(id).map(|recording| recording.mix);
                stored.or_else(|| taken.any(|taken| taken == id).then(Mix::default))
            });
            match after.filter(|mix| mix.is_audible(any_solo)) {
                None => {
                    self.sounding.release(out, |entry| entry.note.recording == Some(id));
                    out.signal(Signal::Silence(id));
                }
                Some(Mix { volume, pan, .. }) if (volume, pan) != (before.volume, before.pan) => {
                    out.signal(Signal::Mix(id, volume, pan));
                }
                Some(_) => {}
            }
        }
        result
    }

    pub(super) fn release_replayed(&mut self, out: &mut Out) {
        self.sounding.release(out, |entry| entry.note.recording.is_some());
    }
}
