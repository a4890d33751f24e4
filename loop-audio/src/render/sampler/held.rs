//! The notes that are held on instruments with release, first or legato triggers. Such a zone
//! depends on notes whose own voices may have ended long ago.

use loop_core::NoteId;

use super::{VoiceChange, VoiceStart, Voices};

/// The most notes that are remembered. A note past these starts no release zone.
const MAX_NOTES: usize = 1024;

/// Each held note, with the frame on which it started.
pub(super) struct HeldNotes(Vec<(VoiceStart, u64)>);

impl HeldNotes {
    pub fn new() -> Self {
        Self(Vec::with_capacity(MAX_NOTES))
    }

    /// Remembers a note if it is sustained. Returns whether the same player, which is the live
    /// player or one recording, already held a note on its instrument.
    pub fn press(&mut self, start: &VoiceStart, frame: u64) -> bool {
        let player = |it: &VoiceStart| (it.instrument, it.owner, it.tag.part);
        let is_legato = self.0.iter().any(|(held, _)| player(held) == player(start));
        if start.sustained && self.0.len() < MAX_NOTES {
            self.0.push((*start, frame));
        }
        is_legato
    }

    /// Forgets a note, and returns it with the frame on which it started.
    pub fn release(&mut self, note: NoteId) -> Option<(VoiceStart, u64)> {
        let index = self.0.iter().position(|(held, _)| held.note == note)?;
        Some(self.0.swap_remove(index))
    }

    /// Applies a change to the held notes too. A new volume or pan is kept for their release zones.
    /// A note that is faded out is forgotten, so it plays none.
    pub fn follow(&mut self, voices: Voices, change: VoiceChange) {
        self.0.retain_mut(|(held, _)| match change {
            _ if !voices.include(held.note, held.owner, held.tag) => true,
            VoiceChange::Mix(volume, pan) => {
                (held.volume, held.pan) = (volume, pan);
                true
            }
            VoiceChange::Pause { .. } | VoiceChange::Resume { .. } => true,
            VoiceChange::Release | VoiceChange::FadeOut { .. } => false,
        });
    }
}
