//! Firing the notes of recordings.

use super::{
    Machine, Out, PlayedNote, Signal,
    sounding::{End, Entry},
};
use crate::{Mix, Note, NoteKind, Quantize, RecordingId, Ticks, limits};

/// A note whose time has come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Due {
    recording: RecordingId,
    mix: Mix,
    note: Note,
}

impl Machine {
    /// The first place at or after `position` where a note may sound.
    pub(super) fn next_note(&self, position: Ticks) -> Option<Ticks> {
        let section = self.score.section(self.transport.section())?;
        let stored = section.recordings.iter().zip(self.bookmarks.iter().cycle());
        let stored = stored.filter(|(recording, _)| !recording.mix.muted);
        let stored =
            stored.filter_map(|(it, bookmark)| it.schedule_from(position, bookmark).next());
        let mut next = stored.map(|(at, _)| at).chain(self.recorder.next_note(position)).min();
        self.recorder.late_notes(section, self.score.reports_absorbed(), |place, _, _| {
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
            let Some(key) = mix.key_of(&note, out.stage.is_pitched(instrument)) else { continue };
            let end = match kind {
                NoteKind::Impact => End::of_impact(start, &self.transport.span.clock),
                NoteKind::Sustained(length) => End::At(cursor + length.clamp(Ticks(1), cycle)),
            };
            let (id, recording) = (self.sounding.next_replayed_id(), Some(recording));
            let sustained = kind != NoteKind::Impact;
            let note = PlayedNote { id, instrument, key, velocity, sustained, recording };
            self.sounding.start(Entry { note, start, end }, mix.volume, mix.pan, out);
        }
    }

    fn collect_due_notes(&mut self) {
        self.due.clear();
        let transport = &self.transport;
        let Some(section) = self.score.section(transport.section()) else { return };
        let position = transport.position();
        let stored = section.recordings.iter().zip(self.bookmarks.iter().cycle());
        let stored = stored.flat_map(|(recording, bookmark)| {
            let notes =
                recording.schedule_from(position, bookmark).take_while(|&(at, _)| at == position);
            notes.map(|(_, &note)| Due { recording: recording.id, mix: recording.mix, note })
        });
        let loose = self.recorder.notes_at(position, section, self.score.reports_absorbed());
        let loose = loose.map(|(recording, mix, note)| Due { recording, mix, note });

        // The player has only just sounded these, and quantising may have moved them ahead.
        let reach = Quantize::LONGEST_SHIFT.min(Ticks(section.cycle.length().0 / 2));
        let fresh_since = transport.loop_time(transport.cursor - reach);
        let any_solo = section.has_solo();
        let sounds =
            |due: &Due| due.mix.is_audible(any_solo) && !due.note.played.0.follows(fresh_since);
        self.due.extend(stored.chain(loose).filter(sounds).take(limits::SOUNDING_NOTES));
        self.recorder.late_notes(
            section,
            self.score.reports_absorbed(),
            |place, recording, note| {
                let due = Due { recording: recording.id, mix: recording.mix, note };
                if place == position && sounds(&due) && self.due.len() < limits::SOUNDING_NOTES {
                    self.due.push(due);
                }
            },
        );
    }

    /// Makes a change to the song, then tells the stage whose sound it silenced or moved.
    pub(super) fn remix<T>(&mut self, out: &mut Out, change: impl FnOnce(&mut Self) -> T) -> T {
        let section = self.transport.section();
        self.mixes.clear();
        if let Some(section) = self.score.section(section) {
            let any_solo = section.has_solo();
            let stored = section.recordings.iter().map(|recording| (recording.id, recording.mix));
            let taken = self.recorder.recordings_to_come(section, self.score.reports_absorbed());
            let all = stored.chain(taken.map(|id| (id, Mix::default())));
            let audible = all.filter(|(_, mix)| mix.is_audible(any_solo));
            self.mixes.extend(audible.take(limits::RECORDINGS));
        }

        let result = change(self);

        let section = self.score.section(section);
        let any_solo = section.is_some_and(|section| section.has_solo());
        for &(id, before) in &self.mixes {
            let after = section.and_then(|section| {
                let mut taken =
                    self.recorder.recordings_to_come(section, self.score.reports_absorbed());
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
