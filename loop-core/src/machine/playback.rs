//! Replays the notes of recordings.

use std::cmp::Reverse;

use super::{
    Machine,
    recorder::Home,
    sink::{PlayedNote, Signal, SinkWriter},
    sounding::{End, Origin, SoundingNote},
    transport::Transport,
};
use crate::{
    InstrumentId, RecordingId, limits,
    song::{Key, Mix, Note, NoteKind, Quantize},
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

/// A recorded note that is to sound at the cursor.
#[derive(Clone, Copy, Debug)]
pub(super) struct DueNote {
    pub home: Home,
    pub note: Note,
    /// The time since the note's start. It is 0 unless the note is being chased.
    age: Ticks,
    /// Whether a chase has found that the note sounds already.
    pub is_sounding: bool,
}

/// A recording, an instrument and a stored key.
pub(super) type Group = (RecordingId, InstrumentId, Key);

impl DueNote {
    /// Adds a note that began `age` ago to a list, unless it is to be left out of this pass.
    pub fn offer(
        list: &mut Vec<Self>,
        home: Home,
        note: Note,
        age: Ticks,
        (transport, seed): (&Transport, u64),
    ) {
        // A note that the player has only just played is left out. Quantising may have moved it
        // later, and it would then sound twice in the same pass.
        let reach = Quantize::LONGEST_SHIFT.min(Ticks(home.timing.length().0 / 2));
        let is_fresh = note.played.0.follows(transport.loop_time(transport.cursor - age - reach));
        if !is_fresh
            && note.is_drawn(home.recording, transport.played_in_all() - age, seed)
            && list.len() < limits::SOUNDING_NOTES
        {
            list.push(Self { home, note, age, is_sounding: false });
        }
    }

    pub fn group(&self) -> Group {
        (self.home.recording, self.note.instrument, self.note.key)
    }

    /// Returns the tick on which a sustained note ends.
    pub fn end(&self, cursor: Ticks) -> Ticks {
        let length = self.note.kind.length().unwrap_or_default();
        cursor - self.age + length.clamp(Ticks(1), self.home.timing.length())
    }
}

impl Machine {
    /// Returns the first position at or after the cursor's at which a note may start.
    pub(super) fn next_note(&mut self) -> Option<Ticks> {
        let transport = &self.transport;
        let section =
            self.song_copy.section(transport.section()).filter(|_| self.replay != Replay::Off)?;
        let position = transport.position();
        let stored = self.playheads.next_note(section, transport);
        let mut next = stored.into_iter().chain(self.recorder.next_note(position)).min();
        self.recorder.visit_notes(section, &self.song_copy, false, |home, note| {
            next = next.into_iter().chain(transport.next_start(&note, &home.timing)).min();
        });
        next
    }

    /// Starts the notes that begin at the cursor.
    pub(super) fn start_due_notes(&mut self, out: &mut SinkWriter) {
        self.collect_due_notes();
        self.sort_due_notes();
        self.start_collected_notes(out);
    }

    pub(super) fn sort_due_notes(&mut self) {
        // A note comes from the snapshot or from the recorder, depending on when the editor last
        // ran. Sorting makes the output the same in both cases.
        let loudest_first = |due: &DueNote| Reverse(due.note.velocity.get().to_bits());
        self.due
            .sort_unstable_by_key(|it| (it.group(), it.age, loudest_first(it), it.note.sort_key()));
        self.due.dedup_by(|next, kept| {
            (next.home.recording, next.age) == (kept.home.recording, kept.age)
                && kept.note.hides(&next.note)
        });
    }

    pub(super) fn start_collected_notes(&mut self, out: &mut SinkWriter) {
        // A note must start with the values that the curves have on its own tick.
        let has_curves = !self.due.is_empty() && self.replay == Replay::Full && self.has_curves();
        if has_curves {
            self.signal_instrument_curves(out);
        }
        let (start, cursor) = (out.frame, self.transport.cursor);
        for due @ &DueNote { home: Home { recording, mix, timing }, note, age, .. } in &self.due {
            let Note { instrument, switch, velocity, kind, .. } = note;
            let Some(key) = mix.key_of(&note, out.sink.is_pitched(instrument)) else { continue };
            let sustained = kind != NoteKind::Impact;
            let (end, origin) = match sustained {
                true => (End::At(due.end(cursor)), Some(Origin::new(&note, cursor - age))),
                false => (End::of_impact(start, &self.transport.span.clock), None),
            };
            let group = self.lane_values.group_of(recording, &note, age, &timing);
            let (id, recording) = (self.sounding.next_replayed_id(), Some(recording));
            let note = PlayedNote {
                id,
                instrument,
                key,
                switch,
                velocity,
                sustained,
                recording,
                group,
                lag: 0.0,
            };
            if self.replay == Replay::Starts {
                out.signal(Signal::Start(note, mix.volume, mix.pan));
            } else {
                let entry = SoundingNote { note, start, end, origin };
                self.sounding.start(entry, mix.volume, mix.pan, out);
            }
        }
        if has_curves {
            self.signal_note_curves(self.sounding.len().saturating_sub(self.due.len()), out);
        }
    }

    fn collect_due_notes(&mut self) {
        self.due.clear();
        let (transport, due) = (&self.transport, &mut self.due);
        let Some(section) =
            self.song_copy.section(transport.section()).filter(|_| self.replay != Replay::Off)
        else {
            return;
        };
        let position = transport.position();
        let mut add =
            |home, note| DueNote::offer(due, home, note, Ticks::ZERO, (transport, self.seed));
        self.playheads.advance_past(section, transport, |it, note| add(Home::of(it), note));

        let any_solo = self.playheads.any_solo();
        let pending = self.recorder.notes_at(position, section, &self.song_copy);
        let audible = pending.filter(|(home, _)| home.mix.is_audible(any_solo));
        audible.for_each(|(home, note)| add(home, note));
        self.recorder.visit_notes(section, &self.song_copy, false, |home, note| {
            let is_due = transport.next_start(&note, &home.timing) == Some(position);
            if is_due && home.mix.is_audible(any_solo) {
                add(home, note);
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
