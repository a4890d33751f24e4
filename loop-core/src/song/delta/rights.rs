//! Takes out of a delta what its player may not change.

use super::{Delta, SectionDelta};
use crate::{
    Error, RecordingId,
    param::{ParamChange, Target},
    song::{
        Player, Recording, Song,
        recording::{Copies, NamedNotes},
    },
};

impl Delta {
    /// Drops the changes to `song` that the player may not make, and returns the first refusal.
    ///
    /// Music is never dropped. What the player has added to someone else's recording becomes a
    /// recording of their own, under an id from `spare_id`.
    pub fn restrict(
        &mut self,
        song: &Song,
        player: &Player,
        mut spare_id: impl FnMut() -> RecordingId,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        let mut passes = |check: Result<(), Error>| {
            outcome = outcome.clone().and(check.clone());
            check.is_ok()
        };
        self.settings.retain(|&it| passes(song.check_right_to_set(it, player)));
        let is_restructured = self.meter.is_some()
            || self.order.is_some()
            || self.arrangement.is_some()
            || self.sections.iter().any(SectionDelta::changes_section);
        if is_restructured && !passes(player.rights.check_tempo()) {
            (self.meter, self.order, self.arrangement) = (None, None, None);
            self.sections.iter_mut().for_each(SectionDelta::keep_only_recordings);
        }
        for section in &mut self.sections {
            let existing = section.recordings.iter().filter_map(|it| song.recording(it.id).ok());
            let barred =
                Vec::from_iter(existing.filter(|it| !passes(player.check_author(&it.author))));
            section.drop_copies(song, &barred);
            section.recordings.retain_mut(|delta| {
                if player.check_author(&delta.author.value).is_err() {
                    (delta.author.value, delta.author.is_changed) = (player.name.clone(), false);
                }
                let is_barred = barred.iter().any(|it| it.id == delta.id);
                !is_barred || delta.keep_additions().then(|| delta.id = spare_id()).is_some()
            });
        }
        outcome
    }
}

impl SectionDelta {
    /// Drops the notes that the section has already, because another player has passed them on. A merge
    /// cannot take music out of a `barred` recording, so its copies of that music are dropped too.
    fn drop_copies(&mut self, song: &Song, barred: &[&Recording]) {
        let section = song.section_by_shared_id(self.id);
        let Some(section) = section.filter(|_| self.recordings.iter().any(|it| it.adds())) else {
            return;
        };
        let allowed =
            self.recordings.iter().filter(|delta| barred.iter().all(|it| it.id != delta.id));
        let [kept, _] = NamedNotes::kept_and_removed(section.recordings(), allowed);
        let [_, unmoved] = NamedNotes::kept_and_removed(
            &Vec::from_iter(barred.iter().copied().cloned()),
            self.recordings.iter(),
        );
        let (copies, certain) =
            (Copies::of(barred.iter().copied()), unmoved.with_unique_ids_of(&kept));
        for delta in &mut self.recordings {
            let is_new = delta.is_addition() && section.recording(delta.id).is_none();
            delta.drop_copies(&copies, if is_new { &certain } else { &kept });
        }
    }
}

impl Song {
    /// Refuses a change to one of the song's settings, unless the player may make it.
    pub fn check_right_to_set(&self, change: ParamChange, player: &Player) -> Result<(), Error> {
        match change.target() {
            Target::Song => player.rights.check_tempo(),
            Target::Recording(id) => player.check_author(&self.recording(id)?.author),
            _ => player.rights.check_mix(),
        }
    }
}
