//! The parts of a song that matter only while several players share it.

use std::sync::Arc;

use super::{Audio, Delta, InstrumentSet, PlayerNumber, Recording, Section, SharedSectionId, Song};
use crate::{
    ClipNoteId, InstrumentId,
    param::{ParamChange, Unsaved},
};

impl Song {
    /// Returns the part of the song that is shared. An instrument's settings are private until it
    /// has notes.
    pub fn shared_part(&self) -> Self {
        let (mut song, played) = (self.clone(), self.instruments());
        let silent = |&id: &InstrumentId| !played.contains(id);
        let private: InstrumentSet =
            self.instruments_with_settings().iter().filter(silent).collect();
        if !private.is_empty() {
            song.reset_settings(private);
        }
        song
    }

    /// Returns the song with a delta [applied](Delta::apply).
    pub fn changed_by(mut self, delta: &Delta) -> Self {
        delta.apply(&mut self);
        self
    }

    /// Returns the audio of every clip. Audio that several clips play comes more than once.
    pub fn audio(&self) -> impl Iterator<Item = &Audio> {
        self.recordings().flat_map(Recording::clips).map(|clip| &clip.audio)
    }

    /// Names the author of every recording that has none.
    pub fn sign(&mut self, author: &Arc<str>) {
        let unsigned = self.recordings_mut().filter(|it| it.author.is_empty());
        unsigned.for_each(|it| it.author = author.clone());
    }

    /// Returns the highest player in whose range any of the song's ids lies.
    pub fn last_player(&self) -> PlayerNumber {
        let of_recordings = self.recordings().flat_map(|it| {
            [PlayerNumber::of_recording(it.id), PlayerNumber::of_note(it.last_note_id())]
        });
        let of_sections = self.sections.iter().map(|it| it.shared_id().player());
        of_recordings.chain(of_sections).max().unwrap_or_default()
    }

    /// Returns the player whose range the ids of new notes and sections are taken from.
    pub(crate) fn player(&self) -> PlayerNumber {
        PlayerNumber::of_note(self.last_note_id.0)
    }

    pub(crate) fn set_player(&mut self, player: PlayerNumber) {
        if player != self.player() {
            self.last_note_id.0 = ClipNoteId(player.id_base());
            self.count_note_ids();
        }
    }

    pub(crate) fn section_by_shared_id(&self, id: SharedSectionId) -> Option<&Section> {
        self.sections.iter().find(|section| section.shared_id() == id)
    }

    /// Advances the counter of sections, and returns a shared id that no player has used.
    pub(crate) fn new_shared_id(&mut self) -> Unsaved<SharedSectionId> {
        self.next_section.0 += 1;
        Unsaved(SharedSectionId(self.player().id_base() + self.next_section.0 - 1))
    }

    /// Makes many changes as [`set`](Self::set) would, but sorts the mix only once.
    pub(super) fn set_all(&mut self, changes: &[ParamChange]) {
        let (of_mix, others): (Vec<_>, Vec<_>) = changes.iter().partition(|it| it.is_of_the_mix());
        others.into_iter().for_each(|change| _ = self.set(change));
        if !of_mix.is_empty() {
            self.mix.set_all(of_mix);
        }
    }
}
