//! The editor's part in a song that several players share.

use std::{collections::BTreeMap, sync::Arc};

use super::{Editor, edits::Edit};
use crate::{
    Error, RecordingId, SectionId, limits,
    machine::TakeNumbering,
    param::ParamChange,
    song::{Audio, Delta, InstrumentSet, Player, PlayerNumber, Rights, Section, Song},
};

/// The number of sections that can be brought back for a take, after others have deleted them.
const REMEMBERED_SECTIONS: usize = limits::SECTIONS;

#[derive(Clone, Debug, Default)]
pub(super) struct Sharing {
    /// The player at this editor, while the song is shared.
    player: Option<Player>,
    is_guest: bool,
    /// The starts of other players' takes in progress. They are played, but are not in the song.
    previews: BTreeMap<PlayerNumber, Arc<Delta>>,
    /// The sections that other players have deleted most recently, without their recordings.
    deleted: Vec<Section>,
    /// The highest layer of any curve that another player has recorded.
    last_layer: u64,
}

impl Sharing {
    pub fn instruments(&self) -> InstrumentSet {
        self.previews.values().fold(InstrumentSet::default(), |set, it| set | it.instruments())
    }

    pub fn numbering(&self) -> Option<TakeNumbering> {
        let after = (self.last_layer >> 32) as u32;
        self.player.as_ref().map(|it| TakeNumbering { player: it.number, after })
    }

    pub fn forget_song(&mut self) {
        self.previews.clear();
    }
}

impl Editor {
    /// Returns the player at this editor, while the song is shared.
    pub fn player(&self) -> Option<&Player> {
        self.sharing.player.as_ref()
    }

    /// Returns whether the song belongs to another player, who hosts it.
    pub fn is_guest(&self) -> bool {
        self.sharing.is_guest
    }

    /// Names the player whose ids, name and rights apply from now on. `None` ends the sharing.
    pub fn set_player(&mut self, player: Option<Player>, is_guest: bool) {
        if let Some(&Player { number, .. }) = player.as_ref() {
            self.history.parts_mut().0.set_player(number);
            if PlayerNumber::of_recording(RecordingId(self.last_recording)) != number {
                self.last_earlier_recording = self.last_earlier_recording.max(self.last_recording);
                self.last_recording = number.recording_base().0;
            }
        } else {
            self.sharing.forget_song();
        }
        (self.sharing.player, self.sharing.is_guest) = (player, is_guest);
        self.count_recording_ids();
        self.needs_snapshot = true;
    }

    /// Returns a number for the first host of this song, with most of its range of ids unused.
    pub fn number_for_host(&self) -> PlayerNumber {
        let own = PlayerNumber::of_recording(RecordingId(self.last_recording));
        match self.song().last_player().max(own) {
            PlayerNumber(0) if self.last_recording < PlayerNumber::RECORDINGS / 2 => {
                PlayerNumber(0)
            }
            last => PlayerNumber(last.0.saturating_add(1)),
        }
    }

    /// Makes other players' changes, which undo and redo leave alone.
    ///
    /// `result` may give a song and what the delta makes of it. If that song is the present one,
    /// the work is not done again.
    pub fn apply_remote(
        &mut self,
        delta: &Delta,
        result: Option<(Song, Song)>,
    ) -> Result<(), Error> {
        let mut song = match result {
            Some((before, after)) if before.is_clone_of(self.song()) => after,
            _ => self.song().clone().changed_by(delta),
        };
        // A section that comes back gets its old id, because a take in progress may still name that.
        for deleted in &self.sharing.deleted {
            if self.song().section_by_shared_id(deleted.shared_id()).is_none()
                && let Some(back) =
                    song.sections.iter_mut().find(|it| it.shared_id() == deleted.shared_id())
            {
                back.id = deleted.id;
            }
        }
        song.check_size()?;
        song.check_consistency()?;
        let is_deleted = |it: &&Section| song.section_by_id(it.id).is_none();
        let deleted = self.history.song().sections.iter().filter(is_deleted);
        self.sharing.deleted.extend(deleted.map(|it| Section { recordings: vec![], ..it.clone() }));
        let excess = self.sharing.deleted.len().saturating_sub(REMEMBERED_SECTIONS);
        self.sharing.deleted.drain(..excess);
        self.sharing.last_layer = self.sharing.last_layer.max(delta.last_layer());
        self.history.push_remote(song);
        self.count_recording_ids();
        (self.needs_snapshot, self.is_edited) = (true, true);
        Ok(())
    }

    /// Plays the start of another player's take in progress, or with `None` stops doing so.
    pub fn set_preview(&mut self, player: PlayerNumber, preview: Option<Arc<Delta>>) {
        match preview {
            Some(preview) => self.sharing.previews.insert(player, preview),
            None => self.sharing.previews.remove(&player),
        };
        self.needs_snapshot = true;
    }

    /// Returns the audio of the song and of the previews.
    pub fn played_audio(&self) -> Vec<Audio> {
        let of_previews = self.sharing.previews.values().flat_map(|it| &it.audio);
        self.song().audio().chain(of_previews).cloned().collect()
    }

    /// Refuses a change to one of the song's settings, unless the player may make it.
    pub fn check_right_to_set(&self, change: ParamChange) -> Result<(), Error> {
        self.player().map_or(Ok(()), |player| self.song().check_right_to_set(change, player))
    }

    /// Applies a change that another player had queued, and that the machine has made on its beat.
    pub(super) fn apply_queued_remote(&mut self, change: ParamChange) {
        let mut song = self.song().clone();
        if song.set(change).is_some_and(|earlier| earlier != change) {
            self.history.push_remote(song);
        }
        self.needs_snapshot = true;
    }

    pub(super) fn check_right_to(&self, edit: &Edit) -> Result<(), Error> {
        let Some(player) = self.player().filter(|it| it.rights != Rights::ALL) else {
            return Ok(());
        };
        let mut edited = self.song().clone();
        edit.clone().apply(&mut edited)?;
        Delta::between(self.song(), &edited).restrict(self.song(), player, || RecordingId(0))
    }

    /// Returns whether undo would replace the host's song by one that the guest had open before.
    pub(super) fn is_undo_barred(&self) -> bool {
        self.is_guest() && self.history.would_undo_opening()
    }

    pub(super) fn author(&self) -> Arc<str> {
        self.player().map(|it| it.name.clone()).unwrap_or_default()
    }

    pub(super) fn song_with_previews(&self) -> Song {
        let previews = self.sharing.previews.values();
        let song = previews.fold(self.song().clone(), |song, it| song.changed_by(it));
        // The machine has no room for a song that is past its limits.
        let fits = self.sharing.previews.is_empty() || song.check_size().is_ok();
        if fits { song } else { self.song().clone() }
    }

    /// Raises the counter of recording ids above the song's own. Other players' ranges do not count.
    pub(super) fn count_recording_ids(&mut self) {
        let limit = self.last_allowed_recording();
        let ids = self.song().recordings().map(|it| it.id.0).filter(|&id| id <= limit);
        self.last_recording = ids.fold(self.last_recording, u32::max);
    }

    pub(super) fn last_allowed_recording(&self) -> u32 {
        let base = self.last_recording - self.last_recording % PlayerNumber::RECORDINGS;
        self.player().map_or(u32::MAX, |_| base.saturating_add(PlayerNumber::RECORDINGS - 1))
    }

    /// Brings back a section that another player has deleted, because a take needs it. This player
    /// could not undo the deletion, so the take would be lost otherwise.
    pub(super) fn restore_section(&mut self, id: SectionId) {
        let Some(deleted) = self.sharing.deleted.iter().rfind(|it| it.id == id) else { return };
        let song = self.history.parts_mut().0;
        if song.section_by_shared_id(deleted.shared_id()).is_none() {
            let name = song.free_section_name(&deleted.name);
            let mut section = Section { name, ..deleted.clone() };
            section.cycle.meter = song.meter();
            // This fails only if the song has no room for another section.
            let _ = self.history.push(Edit::InsertSection(usize::MAX, section));
        }
    }
}
