//! Going to another song: by opening it, or by undoing or redoing that.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use loop_core::{Change, Command, Editor, InstrumentId, InstrumentSet, When};

use super::{Control, Messages};
use crate::{
    Error, SongFile,
    control::{
        loaded::Renumbered,
        outbox::change,
        rack::{Claim, Plan, Provider},
    },
    link::{Message, patch::Patch},
    spatial::SpaceChange,
};

/// The most messages that going to another song takes, apart from its instruments.
pub(super) const RESTART_MESSAGES: usize = 8;

/// How the instruments stood in each song that undo or redo can lead back to, by its number.
#[derive(Default)]
pub(in crate::control) struct LeftSongs(BTreeMap<u64, Setup>);

struct Setup {
    /// The present sound of each instrument that the song has notes on or came with.
    picked: Vec<(Arc<str>, InstrumentId)>,
    came_with: InstrumentSet,
}

impl Setup {
    fn sounds(&self) -> InstrumentSet {
        self.came_with | self.picked.iter().map(|&(_, id)| id).collect()
    }
}

impl LeftSongs {
    /// The sounds that the songs of these numbers need back.
    pub fn sounds(&self, numbers: RangeInclusive<u64>) -> InstrumentSet {
        let setups = self.0.iter().filter(|(number, _)| numbers.contains(number));
        setups.fold(InstrumentSet::default(), |set, (_, setup)| set | setup.sounds())
    }
}

impl Control {
    /// Where the instruments of a song would go if it were opened now.
    pub(in crate::control) fn plan_opening(&mut self, file: &SongFile) -> Result<Plan, Error> {
        let claims = claims_of(file);
        for Claim { name, .. } in claims.iter().filter(|claim| claim.preset.is_none()) {
            self.rack.find(name).map_err(|_| Error::NoPreset(name.to_string()))?;
        }
        // What could only be captured does not count here, so that any song has room to open.
        let mut needed = self.outbox.replica.instruments();
        let may_report_notes = self.may_report_notes();
        if let Some(kept) = self.editor.work_kept_by_opening(may_report_notes) {
            let first = *self.editor.song_numbers().start();
            needed = needed | kept.instruments | self.left_songs.sounds(first..=kept.song_number);
            if kept.song_number == self.editor.song_number() {
                needed = needed | self.setup().sounds();
            }
        }
        self.rack.plan(&claims, needed)
    }

    pub(super) fn open(
        &mut self,
        file: &SongFile,
        patches: Vec<Option<Patch>>,
        mut renumbered: Renumbered,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let (plan, left) = (self.plan_opening(file)?, self.setup());
        let may_report_notes = self.may_report_notes();
        let kept = self.editor.work_kept_by_opening(may_report_notes).map(|it| it.song_number);
        self.install_sounds(
            &claims_of(file),
            patches,
            &plan,
            Provider::Song,
            RESTART_MESSAGES,
            out,
        )?;
        self.rack.set_sounds_of_song(plan.ids.iter().copied().collect());
        self.left_songs.0.insert(self.editor.song_number(), left);
        self.left_songs.0.retain(|&number, _| Some(number) <= kept);

        // Another thread may have changed the instruments while the lock was free.
        if renumbered.ids != plan.ids {
            renumbered = Renumbered::new(file, plan.ids);
        }
        // A file that holds the very song that is open has saved it.
        if renumbered.same_as.is_some_and(|song| song.is_clone_of(self.editor.song())) {
            self.editor.mark_saved();
        }
        self.withdraw_take(out);
        self.editor.open_over(renumbered.song, may_report_notes);
        self.restart(out);
        Ok(())
    }

    /// Takes a step of undo or redo. If that leads to another song, its instruments come back too.
    pub(super) fn walk_history(&mut self, step: fn(&mut Editor), out: &mut Messages) {
        let (number, song) = (self.editor.song_number(), self.editor.song().instruments());
        step(&mut self.editor);
        if self.editor.song_number() == number {
            return out.extend(self.editor.take_snapshot().map(Message::Snapshot));
        }
        self.left_songs.0.insert(number, self.setup_of(song));
        if let Some(Setup { picked, came_with }) =
            self.left_songs.0.remove(&self.editor.song_number())
        {
            self.rack.set_sounds_of_song(came_with);
            for (name, id) in picked {
                self.rack.find_mut(&name).into_iter().for_each(|instrument| instrument.sound = id);
            }
        }
        self.restart(out);
    }

    /// Stops the machine, and sends it to the start of the song that is now open.
    fn restart(&mut self, out: &mut Messages) {
        self.emitters.forget_recordings();
        out.extend([Command::WithdrawTake, Command::CancelQueued].map(Message::Command));
        out.push(change(When::Now, Change::Stop));
        out.push(Message::Space(SpaceChange::ForgetRecordings));
        out.extend(self.editor.take_snapshot().map(Message::Snapshot));
        let first = self.editor.song().sections()[0].id();
        out.extend([Change::Switch(first), Change::Arrange].map(|it| change(When::Now, it)));
    }

    fn may_report_notes(&mut self) -> bool {
        self.has_unreported_take() || self.outbox.replica.may_record_notes()
    }

    /// How the instruments stand in the open song, with its take in progress.
    fn setup(&mut self) -> Setup {
        let played = self.editor.instruments_of_takes() | self.outbox.replica.instruments();
        self.setup_of(self.editor.song().instruments() | played)
    }

    fn setup_of(&self, played: InstrumentSet) -> Setup {
        let came_with = self.rack.sounds_of_song();
        let names = (played | came_with).iter().map(|id| &self.rack.sound(id).name);
        let instruments = names.filter_map(|name| self.rack.find(name).ok());
        Setup { picked: instruments.map(|it| (it.name.clone(), it.sound)).collect(), came_with }
    }
}

fn claims_of(file: &SongFile) -> Vec<Claim<'_>> {
    let claim = |(listed_name, preset)| {
        let name = file.instrument_of(listed_name);
        Claim { name, preset, is_earlier: name != listed_name }
    };
    file.instruments().map(claim).collect()
}
