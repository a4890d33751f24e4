//! The notes that are held on instruments with release, first or legato triggers. Such a zone
//! depends on notes whose own voices may have ended long ago.
//!
//! A recording does not keep the order of the events on one frame, so nothing here depends on it. A
//! note that ends is therefore remembered until its frame has passed.

use loop_core::NoteId;

use super::{VoiceChange, VoiceStart, Voices};

/// The most notes that are remembered. A note past these starts no release zone.
const MAX_NOTES: usize = 1024;

pub(super) struct HeldNotes {
    notes: Vec<HeldNote>,
    /// The frame on which the notes that have ended did so, if there are any.
    ending: Option<u64>,
}

struct HeldNote {
    start: VoiceStart,
    /// The frame on which the note started.
    pressed: u64,
    /// Whether the note has been released. An impact note ends as it starts.
    has_ended: bool,
}

impl HeldNotes {
    pub fn new() -> Self {
        Self { notes: Vec::with_capacity(MAX_NOTES), ending: None }
    }

    /// Remembers a note. Returns whether its player held another key just before `frame`.
    pub fn press(&mut self, start: &VoiceStart, frame: u64) -> bool {
        let is_legato =
            self.of_player(start).any(|it| it.start.key != start.key && it.pressed < frame);
        if self.notes.len() < MAX_NOTES {
            let has_ended = !start.sustained;
            self.notes.push(HeldNote { start: *start, pressed: frame, has_ended });
            self.ending = self.ending.or(has_ended.then_some(frame));
        }
        is_legato
    }

    /// Marks a note as ended on `frame`.
    pub fn release(&mut self, note: NoteId, frame: u64) {
        if let Some(held) = self.notes.iter_mut().find(|it| it.start.note == note) {
            (held.has_ended, self.ending) = (true, Some(frame));
        }
    }

    /// Returns the frame on which some notes ended, if it is before `frame`. The caller must then
    /// [take](Self::take_released) all of those notes.
    #[inline]
    pub fn take_ending_before(&mut self, frame: u64) -> Option<u64> {
        self.ending.take_if(|ended| *ended < frame)
    }

    /// Forgets the next note whose release on `frame` is to be heard, and returns it with the frame
    /// on which it started. When none is left, this forgets the other notes that have ended.
    pub fn take_released(&mut self, frame: u64) -> Option<(VoiceStart, u64)> {
        let is_heard = |HeldNote { start, has_ended, .. }: &HeldNote| {
            let restarts = |other: &HeldNote| {
                (other.start.key, other.pressed) == (start.key, frame)
                    && other.start.note != start.note
            };
            *has_ended && start.sustained && !self.of_player(start).any(restarts)
        };
        let Some(index) = self.notes.iter().position(is_heard) else {
            self.notes.retain(|it| !it.has_ended);
            return None;
        };
        let HeldNote { start, pressed, .. } = self.notes.remove(index);
        Some((start, pressed))
    }

    /// Applies a change to the held notes too. A new volume or pan is kept for their release zones.
    /// A note that is faded out is forgotten, so it plays none.
    pub fn follow(&mut self, voices: Voices, change: VoiceChange) {
        self.notes.retain_mut(|HeldNote { start, has_ended, .. }| match change {
            _ if !voices.include(start.note, start.owner, start.tag) => true,
            VoiceChange::Mix(volume, pan) => {
                (start.volume, start.pan) = (volume, pan);
                true
            }
            // A release zone that has yet to start would play on through the pause.
            VoiceChange::Pause { .. } => !*has_ended,
            VoiceChange::Resume { .. } | VoiceChange::CueVolume { .. } => true,
            VoiceChange::CuePitch(_) | VoiceChange::CueLowPass(_) => true,
            VoiceChange::Release | VoiceChange::FadeOut { .. } | VoiceChange::CueFadeOut { .. } => {
                false
            }
        });
    }

    /// Returns the notes on the same instrument by the same player, which is the live player or one
    /// recording.
    fn of_player(&self, start: &VoiceStart) -> impl Iterator<Item = &HeldNote> {
        let player = |it: &VoiceStart| (it.instrument, it.owner, it.tag.part);
        self.notes.iter().filter(move |held| player(&held.start) == player(start))
    }
}
