//! Sounds the long notes that playback has landed in.
//!
//! After a jump, a resume or an edit, the sustained notes that sound are made to be those that the
//! cursor is inside. Impact notes are never caught up.

use super::{
    Machine,
    playback::{DueNote, Group, Replay},
    recorder::Home,
    sink::SinkWriter,
    sounding::{End, SoundingNote},
};
use crate::{song::Note, time::Ticks};

/// A note is not started if it has less time left than this, because it would only click.
const LEAST_SECONDS: f64 = 0.005;

/// The reason why the sounding notes may not be the right ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Chase {
    /// The song has been edited.
    Edit,
    /// Playback has entered the loop, and no replayed note sounds.
    Entry,
}

impl Machine {
    /// Makes the machine chase long notes on the next tick that the loop plays.
    pub(super) fn request_chase(&mut self, cause: Chase) {
        self.chase = self.chase.max(Some(cause));
    }

    pub(super) fn chase_notes(&mut self, out: &mut SinkWriter) {
        let is_replaying = self.replay != Replay::Off && self.transport.position() >= Ticks::ZERO;
        let Some(cause) = self.chase.take().filter(|_| is_replaying) else { return };
        self.collect_spanning_notes();
        self.sort_due_notes();
        if self.replay == Replay::Starts && cause == Chase::Edit {
            // A forecast does not know which notes sound, only which recordings were audible.
            self.due.retain(|due| self.mixes.iter().all(|&(id, _)| id != due.home.recording));
        }

        // A note that already sounds is not started twice, but it ends where it now should.
        let cursor = self.transport.cursor;
        let mut has_changed = false;
        for entry in self.sounding.iter_mut() {
            let Some((group, at)) = entry.identity() else { continue };
            let end = claim(&mut self.due, group, at).map_or(cursor, |due| due.end(cursor));
            has_changed |= entry.end != End::At(end);
            entry.end = End::At(end);
        }
        if has_changed {
            self.sounding.release_changed(cursor, out);
        }
        // A key that the player is still recording sounds live already.
        self.due.retain(|due| !due.is_sounding && !self.recorder.is_growing(&due.note, cursor));
        let soonest_end = cursor + self.transport.tempo().ticks_in(LEAST_SECONDS);
        self.due.retain(|due| due.end(cursor) > soonest_end);
        self.start_collected_notes(out);
    }

    /// Collects the sustained notes that began before the cursor and end after it.
    fn collect_spanning_notes(&mut self) {
        self.due.clear();
        let (transport, due) = (&self.transport, &mut self.due);
        let Some(section) = self.song_copy.section(transport.section()) else { return };
        let any_solo = section.has_solo();
        let mut add = |home: Home, note: Note| {
            let Some(start) = home.timing.position_of(note.at) else { return };
            let position = transport.position_in(&home.timing);
            let age = (position - start).wrapped(home.timing.length());
            let is_inside = age > Ticks::ZERO && Some(age) < note.kind.length();
            // A note comes over the recording's end only from a pass that was played.
            let was_reached = age <= position || age <= transport.played_since_entry();
            if is_inside && was_reached && home.mix.is_audible(any_solo) {
                DueNote::offer(due, home, note, age, (transport, self.seed));
            }
        };
        for recording in &section.recordings {
            let around = recording.notes_around(transport.position_in(recording.timing()));
            around.for_each(|&note| add(Home::of(recording), note));
        }
        self.recorder.visit_notes(section, &self.song_copy, true, add);
    }
}

/// Finds the due note that a sounding note stands for, and marks it. A note whose instrument has
/// been swapped is still the same note, and plays to its end on the old one.
fn claim(due: &mut [DueNote], group @ (recording, _, key): Group, at: Ticks) -> Option<&DueNote> {
    let is_it = |it: &DueNote| !it.is_sounding && (it.note.key, it.note.at) == (key, at);
    let search = |first: usize, is_near: &dyn Fn(&DueNote) -> bool| {
        due[first..].iter().take_while(|it| is_near(it)).position(is_it).map(|it| first + it)
    };
    let index = search(due.partition_point(|it| it.group() < group), &|it| it.group() == group)
        .or_else(|| {
            let first = due.partition_point(|it| it.home.recording < recording);
            search(first, &|it| it.home.recording == recording)
        })?;
    due[index].is_sounding = true;
    Some(&due[index])
}

impl SoundingNote {
    /// Returns the [group](DueNote::group) and the stored time of a replayed, sustained note.
    fn identity(&self) -> Option<(Group, Ticks)> {
        let origin = self.origin?;
        Some(((self.note.recording?, self.note.instrument, origin.key), origin.at))
    }
}
