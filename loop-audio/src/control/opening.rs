//! Opening a song, undo and redo. Each of these can switch to another song, which has its own
//! instruments.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use loop_core::{Change, Command, Editor, InstrumentId, InstrumentSet, Target, When};

use super::{
    Control,
    instruments::{Plan, Provider, SoundRequest},
};
use crate::{
    Error,
    action::SongFile,
    link::{Message, SpaceChange},
    load::Renumbered,
    prepared::Patch,
};

/// The maximum number of messages needed to switch songs, not counting those for instruments.
const RESTART_MESSAGES: usize = 8;

/// The instrument setup of each song that undo or redo can return to, keyed by song number.
#[derive(Default)]
pub(crate) struct ClosedSongs(BTreeMap<u64, InstrumentSetup>);

struct InstrumentSetup {
    /// The current sound of each instrument that has notes in the song or was opened with it.
    current_sounds: Vec<(Arc<str>, InstrumentId)>,
    came_with: InstrumentSet,
}

impl InstrumentSetup {
    fn sounds(&self) -> InstrumentSet {
        self.came_with | self.current_sounds.iter().map(|&(_, id)| id).collect()
    }
}

impl ClosedSongs {
    /// Returns the sounds that are needed to restore the songs with these numbers.
    pub fn sounds(&self, numbers: RangeInclusive<u64>) -> InstrumentSet {
        let setups = self.0.iter().filter(|(number, _)| numbers.contains(number));
        setups.fold(InstrumentSet::default(), |set, (_, setup)| set | setup.sounds())
    }
}

impl Control {
    /// Undoes the last edit. During a take that has notes, this undoes the take instead, because
    /// that is the last thing that the player did.
    pub(super) fn undo(&mut self) -> Result<(), Error> {
        self.link.check_room(RESTART_MESSAGES)?;
        if !self.song.withdraw_take(&mut self.link) && self.transport().is_free() {
            // Undo ends a free take even if it has no notes, since no loop runs meanwhile.
            self.link.push(Message::Command(Command::WithdrawTake));
        } else {
            self.step_history(Editor::undo);
        }
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Result<(), Error> {
        self.link.check_room(RESTART_MESSAGES)?;
        self.song.expect_ending_takes(&mut self.link);
        self.step_history(Editor::redo);
        Ok(())
    }

    /// Returns the ids that a song's instruments would get if the song were opened now.
    pub(crate) fn plan_opening(&mut self, file: &SongFile) -> Result<Plan, Error> {
        let requests = requests_of(file);
        for SoundRequest { name, .. } in requests.iter().filter(|request| request.preset.is_none())
        {
            self.instruments.find(name).map_err(|_| file.no_preset(name))?;
        }
        // Sounds that only a later capture could need are not kept, so that any song has enough
        // free ids to open.
        let mut needed = self.link.replica.instruments();
        let may_report_notes = self.may_report_notes();
        if let Some(kept) = self.song.editor.work_kept_by_opening(may_report_notes) {
            let first = *self.song.editor.song_numbers().start();
            needed =
                needed | kept.instruments | self.song.closed_songs.sounds(first..=kept.song_number);
            if kept.song_number == self.song.editor.song_number() {
                needed = needed | self.setup().sounds();
            }
        }
        self.instruments.plan(&requests, needed)
    }

    pub(crate) fn open(
        &mut self,
        file: &SongFile,
        patches: Vec<Option<Patch>>,
        mut renumbered: Renumbered,
    ) -> Result<(), Error> {
        self.scene.provide_effects_for(file.song(), &mut self.link)?;
        let (plan, closing) = (self.plan_opening(file)?, self.setup());
        let may_report_notes = self.may_report_notes();
        let kept = self.song.editor.work_kept_by_opening(may_report_notes).map(|it| it.song_number);
        self.install_sounds(&requests_of(file), patches, &plan, Provider::Song, RESTART_MESSAGES)?;
        self.instruments.set_sounds_of_song(plan.ids.iter().copied().collect());
        self.song.closed_songs.0.insert(self.song.editor.song_number(), closing);
        self.song.closed_songs.0.retain(|&number, _| Some(number) <= kept);

        // Another thread may have changed the instruments while the lock was free.
        if renumbered.ids != plan.ids {
            renumbered = Renumbered::new(file, plan.ids);
        }
        // If the file holds exactly the song that is open, that song has no unsaved work.
        if renumbered.same_as.is_some_and(|song| song.is_clone_of(self.song.editor.song())) {
            self.song.editor.mark_saved();
        }
        if !file.sets_buses {
            let settings = self.song.editor.song().mix().iter();
            let of_buses = settings.filter(|it| !matches!(it.target(), Target::Instrument(_)));
            of_buses.for_each(|change| _ = renumbered.song.set(change));
        }
        self.song.withdraw_take(&mut self.link);
        self.song.editor.open_over(renumbered.song, may_report_notes);
        self.restart();
        Ok(())
    }

    /// Takes one step of undo or redo. If the step switches to another song, that song's
    /// instruments are restored too.
    fn step_history(&mut self, step: fn(&mut Editor)) {
        let (number, song) =
            (self.song.editor.song_number(), self.song.editor.song().instruments());
        step(&mut self.song.editor);
        if self.song.editor.song_number() == number {
            return self.song.push_snapshot(&mut self.link);
        }
        self.song.closed_songs.0.insert(number, self.setup_of(song));
        if let Some(InstrumentSetup { current_sounds, came_with }) =
            self.song.closed_songs.0.remove(&self.song.editor.song_number())
        {
            self.instruments.set_sounds_of_song(came_with);
            for (name, id) in current_sounds {
                self.instruments
                    .find_mut(&name)
                    .into_iter()
                    .for_each(|instrument| instrument.sound = id);
            }
        }
        self.restart();
    }

    /// Stops the loop machine, and moves it to the start of the song that has just been opened.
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

    /// Returns the instrument setup of the open song, including its take in progress.
    fn setup(&mut self) -> InstrumentSetup {
        let played = self.song.editor.instruments_of_takes() | self.link.replica.instruments();
        self.setup_of(self.song.editor.song().instruments() | played)
    }

    fn setup_of(&self, played: InstrumentSet) -> InstrumentSetup {
        let came_with = self.instruments.sounds_of_song();
        let names = (played | came_with).iter().map(|id| &self.instruments.sound(id).name);
        let instruments = names.filter_map(|name| self.instruments.find(name).ok());
        InstrumentSetup {
            current_sounds: instruments.map(|it| (it.name.clone(), it.sound)).collect(),
            came_with,
        }
    }
}

fn requests_of(file: &SongFile) -> Vec<SoundRequest<'_>> {
    let request = |(listed_name, preset)| {
        let name = file.instrument_of(listed_name);
        SoundRequest { name, preset, is_earlier: name != listed_name }
    };
    file.instruments().map(request).collect()
}
