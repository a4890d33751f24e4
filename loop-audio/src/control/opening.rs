//! Opening a song, undo and redo. Each can lead to another song, which brings its own instruments.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use loop_core::{Change, Command, Editor, InstrumentId, InstrumentSet, When};

use super::{
    Control,
    instruments::{Claim, Plan, Provider},
};
use crate::{
    Error,
    action::SongFile,
    link::{Message, SpaceChange},
    load::Renumbered,
    prepared::Patch,
};

/// The most messages that going to another song takes, apart from its instruments.
const RESTART_MESSAGES: usize = 8;

/// How the instruments stood in each song that undo or redo can lead back to, by its number.
#[derive(Default)]
pub(crate) struct LeftSongs(BTreeMap<u64, Setup>);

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
    /// Takes back the last edit. During a take that has notes, it takes back that take, since that is
    /// the last thing that the player did.
    pub(super) fn undo(&mut self) -> Result<(), Error> {
        self.link.check_room(RESTART_MESSAGES)?;
        if !self.song.withdraw_take(&mut self.link) && self.transport().is_free() {
            // Undo ends a free take even if it has no notes, since no loop runs meanwhile.
            self.link.push(Message::Command(Command::WithdrawTake));
        } else {
            self.walk_history(Editor::undo);
        }
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Result<(), Error> {
        self.link.check_room(RESTART_MESSAGES)?;
        self.song.expect_ending_takes(&mut self.link);
        self.walk_history(Editor::redo);
        Ok(())
    }

    /// Where the instruments of a song would go if it were opened now.
    pub(crate) fn plan_opening(&mut self, file: &SongFile) -> Result<Plan, Error> {
        let claims = claims_of(file);
        for Claim { name, .. } in claims.iter().filter(|claim| claim.preset.is_none()) {
            self.instruments.find(name).map_err(|_| Error::NoPreset(name.to_string()))?;
        }
        // What could only be captured does not count here, so that any song has room to open.
        let mut needed = self.link.replica.instruments();
        let may_report_notes = self.may_report_notes();
        if let Some(kept) = self.song.editor.work_kept_by_opening(may_report_notes) {
            let first = *self.song.editor.song_numbers().start();
            needed =
                needed | kept.instruments | self.song.left_songs.sounds(first..=kept.song_number);
            if kept.song_number == self.song.editor.song_number() {
                needed = needed | self.setup().sounds();
            }
        }
        self.instruments.plan(&claims, needed)
    }

    pub(crate) fn open(
        &mut self,
        file: &SongFile,
        patches: Vec<Option<Patch>>,
        mut renumbered: Renumbered,
    ) -> Result<(), Error> {
        let (plan, left) = (self.plan_opening(file)?, self.setup());
        let may_report_notes = self.may_report_notes();
        let kept = self.song.editor.work_kept_by_opening(may_report_notes).map(|it| it.song_number);
        self.install_sounds(&claims_of(file), patches, &plan, Provider::Song, RESTART_MESSAGES)?;
        self.instruments.set_sounds_of_song(plan.ids.iter().copied().collect());
        self.song.left_songs.0.insert(self.song.editor.song_number(), left);
        self.song.left_songs.0.retain(|&number, _| Some(number) <= kept);

        // Another thread may have changed the instruments while the lock was free.
        if renumbered.ids != plan.ids {
            renumbered = Renumbered::new(file, plan.ids);
        }
        // A file that holds the very song that is open has saved it.
        if renumbered.same_as.is_some_and(|song| song.is_clone_of(self.song.editor.song())) {
            self.song.editor.mark_saved();
        }
        self.song.withdraw_take(&mut self.link);
        self.song.editor.open_over(renumbered.song, may_report_notes);
        self.restart();
        Ok(())
    }

    /// Takes a step of undo or redo. If that leads to another song, its instruments come back too.
    fn walk_history(&mut self, step: fn(&mut Editor)) {
        let (number, song) =
            (self.song.editor.song_number(), self.song.editor.song().instruments());
        step(&mut self.song.editor);
        if self.song.editor.song_number() == number {
            return self.song.push_snapshot(&mut self.link);
        }
        self.song.left_songs.0.insert(number, self.setup_of(song));
        if let Some(Setup { picked, came_with }) =
            self.song.left_songs.0.remove(&self.song.editor.song_number())
        {
            self.instruments.set_sounds_of_song(came_with);
            for (name, id) in picked {
                self.instruments
                    .find_mut(&name)
                    .into_iter()
                    .for_each(|instrument| instrument.sound = id);
            }
        }
        self.restart();
    }

    /// Stops the machine, and sends it to the start of the song that is now open.
    fn restart(&mut self) {
        self.space.emitters.forget_recordings();
        self.link.extend([Command::WithdrawTake, Command::CancelQueued].map(Message::Command));
        self.link.push_change(When::Now, Change::Stop);
        self.link.push(Message::Space(SpaceChange::ForgetRecordings));
        self.song.push_snapshot(&mut self.link);
        let first = self.song.editor.song().sections()[0].id();
        self.link.push_change(When::Now, Change::Switch(first));
        self.link.push_change(When::Now, Change::Arrange);
    }

    fn may_report_notes(&mut self) -> bool {
        self.song.has_unreported_take(&mut self.link) || self.link.replica.may_record_notes()
    }

    /// How the instruments stand in the open song, with its take in progress.
    fn setup(&mut self) -> Setup {
        let played = self.song.editor.instruments_of_takes() | self.link.replica.instruments();
        self.setup_of(self.song.editor.song().instruments() | played)
    }

    fn setup_of(&self, played: InstrumentSet) -> Setup {
        let came_with = self.instruments.sounds_of_song();
        let names = (played | came_with).iter().map(|id| &self.instruments.sound(id).name);
        let instruments = names.filter_map(|name| self.instruments.find(name).ok());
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
