//! Replays the notes of recordings.

use super::{
    Machine,
    sink::{PlayedNote, Signal, SinkWriter},
    sounding::{End, SoundingNote},
};
use crate::{
    RecordingId, limits,
    song::{Mix, Note, NoteKind, Quantize},
    time::Ticks,
};

/// How much of the playback of recordings a machine performs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Replay {
    /// The machine replays nothing. A [`Replica`](crate::Replica) needs no more.
    Off,
    /// The machine signals the starts of notes but does not track their ends. A forecast uses this.
    Starts,
    /// The machine signals both starts and releases.
    Full,
}

/// A recorded note that starts at the cursor.
#[derive(Clone, Copy, Debug)]
pub(super) struct DueNote {
    recording: RecordingId,
    mix: Mix,
    note: Note,
}

impl Machine {
    /// Returns the first position at or after `position` at which a note may start.
    pub(super) fn next_note(&mut self, position: Ticks) -> Option<Ticks> {
        let section = self
            .song_copy
            .section(self.transport.section())
            .filter(|_| self.replay != Replay::Off)?;
        let stored = self.playheads.next_note(section, position);
        let mut next = stored.into_iter().chain(self.recorder.next_note(position)).min();
        self.recorder.late_notes(section, &self.song_copy, |note_position, _, _| {
            if note_position >= position {
                next = Some(note_position.min(next.unwrap_or(note_position)));
            }
        });
        next
    }

    /// Starts the notes that sound at the cursor.
    pub(super) fn start_due_notes(&mut self, out: &mut SinkWriter) {
        self.collect_due_notes();
        // A note comes from the snapshot or from the recorder, depending on when the editor last
        // ran. Sorting makes the output the same in both cases.
        let key = |due: &DueNote| (due.recording, due.note.instrument, due.note.key);
        let loudest_first = |due: &DueNote| std::cmp::Reverse(due.note.velocity.get().to_bits());
        self.due.sort_unstable_by_key(|due| (key(due), loudest_first(due), due.note.sort_key()));
        // If two strokes are quantised to the same step, only the louder one sounds. Both together
        // would be twice as loud.
        self.due.dedup_by(|next, kept| key(next) == key(kept) && next.note.at != kept.note.at);

        let (start, cursor) = (out.frame, self.transport.cursor);
        let cycle = self.transport.span.cycle.length();
        for &DueNote { recording, mix, note } in &self.due {
            let Note { instrument, switch, velocity, kind, .. } = note;
            let Some(key) = mix.key_of(&note, out.sink.is_pitched(instrument)) else { continue };
            let end = match kind {
                NoteKind::Impact => End::of_impact(start, &self.transport.span.clock),
                NoteKind::Sustained(length) => End::At(cursor + length.clamp(Ticks(1), cycle)),
            };
            let (id, recording) = (self.sounding.next_replayed_id(), Some(recording));
            let sustained = kind != NoteKind::Impact;
            let note = PlayedNote { id, instrument, key, switch, velocity, sustained, recording };
            if self.replay == Replay::Starts {
                out.signal(Signal::Start(note, mix.volume, mix.pan));
            } else {
                self.sounding.start(SoundingNote { note, start, end }, mix.volume, mix.pan, out);
            }
        }
    }

    fn collect_due_notes(&mut self) {
        self.due.clear();
        let transport = &self.transport;
        let Some(section) =
            self.song_copy.section(transport.section()).filter(|_| self.replay != Replay::Off)
        else {
            return;
        };
        let position = transport.position();
        // Skip notes that the player has only just played. Quantising may have moved them later,
        // and they would then sound twice in the same pass.
        let reach = Quantize::LONGEST_SHIFT.min(Ticks(section.cycle.length().0 / 2));
        let fresh_since = transport.loop_time(transport.cursor - reach);
        let mut add = |recording, mix, note: Note| {
            if !note.played.0.follows(fresh_since) && self.due.len() < limits::SOUNDING_NOTES {
                self.due.push(DueNote { recording, mix, note });
            }
        };
        self.playheads.advance_past(section, position, |it, note| add(it.id, it.mix, note));

        let any_solo = self.playheads.any_solo();
        let pending = self.recorder.notes_at(position, section, &self.song_copy);
        let audible = pending.filter(|(_, mix, _)| mix.is_audible(any_solo));
        audible.for_each(|(recording, mix, note)| add(recording, mix, note));
        self.recorder.late_notes(section, &self.song_copy, |note_position, recording, note| {
            if note_position == position && recording.mix.is_audible(any_solo) {
                add(recording.id, recording.mix, note);
            }
        });
    }

    /// Runs `change`, which edits the song. Then signals each recording that it silenced, or whose
    /// volume or pan it changed.
    pub(super) fn edit_and_signal_mixes<T>(
        &mut self,
        out: &mut SinkWriter,
        change: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let section = self.transport.section();
        self.mixes.clear();
        if let Some(section) =
            self.song_copy.section(section).filter(|_| self.replay != Replay::Off)
        {
            let any_solo = section.has_solo();
            let stored = section.recordings.iter().map(|recording| (recording.id, recording.mix));
            let pending = self.recorder.pending_recordings(section, &self.song_copy);
            let all = stored.chain(pending.map(|id| (id, Mix::default())));
            let audible = all.filter(|(_, mix)| mix.is_audible(any_solo));
            self.mixes.extend(audible.take(limits::RECORDINGS));
        }

        let result = change(self);
        self.playheads.invalidate();

        let section = self.song_copy.section(section);
        let any_solo = section.is_some_and(|section| section.has_solo());
        for &(id, before) in &self.mixes {
            let after = section.and_then(|section| {
                let mut pending = self.recorder.pending_recordings(section, &self.song_copy);
                let stored = section.recording(id).map(|recording| recording.mix);
                stored.or_else(|| pending.any(|pending| pending == id).then(Mix::default))
            });
            match after.filter(|mix| mix.is_audible(any_solo)) {
                None => {
                    // `Silence` comes before the releases, so that they start no release zones.
                    out.signal(Signal::Silence(id));
                    self.sounding.release(out, |entry| entry.note.recording == Some(id));
                }
                Some(Mix { volume, pan, .. }) if (volume, pan) != (before.volume, before.pan) => {
                    out.signal(Signal::Mix(id, volume, pan));
                }
                Some(_) => {}
            }
        }
        result
    }

    pub(super) fn release_replayed(&mut self, out: &mut SinkWriter) {
        self.sounding.release(out, |entry| entry.note.recording.is_some());
    }
}
