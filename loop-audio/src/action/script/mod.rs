//! Timed actions: the headless harness, and the log of a live performance.

mod poses;
mod step;

use std::{path::Path, sync::Arc};

use note_library::Preset;

pub use self::{poses::PoseRun, step::Step};
use super::{Action, song_file::SongFile};
use crate::{Config, Error};

/// A list of timed actions, which covers all that a game can ask of the engine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// The engine to render it on. A file holds its rate, voices, seed, commands and quality.
    pub config: Config,
    /// What happens. Steps at the same time happen in this order.
    pub steps: Vec<Step>,
    /// The second at which the loop is stopped and every key let go.
    pub end: Option<f64>,
    /// With no `end`, the cycles to play from the last step on, counting the one in progress.
    /// The default is the rest of the arrangement, or one.
    pub cycles: Option<u32>,
}

impl Script {
    /// The latest time that a step can have: a week.
    pub const MAX_SECONDS: f64 = 7.0 * 86_400.0;

    /// The size of the largest script file. A performance log can be far larger than a song.
    pub(crate) const MAX_MEGABYTES: u64 = 1024;

    /// Plays a song from its start: for `cycles`, or else through its arrangement, or else once.
    pub fn of_song(mut song: SongFile, cycles: Option<u32>) -> Result<Self, Error> {
        let mut arrangement = song.song().arrangement().clone();
        if !arrangement.steps.is_empty() && cycles > Some(arrangement.cycles()) {
            arrangement.repeat = true;
            song.song_mut().set_arrangement(arrangement)?;
        }
        let steps =
            [Action::Open(Arc::new(song)), Action::Play].map(|action| Step::new(0.0, action));
        Ok(Self { steps: steps.into(), cycles, ..Self::default() })
    }

    /// The songs that it opens.
    pub fn songs(&self) -> impl Iterator<Item = &SongFile> {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::Open(song) | Action::Soundtrack(song) => Some(&**song),
            _ => None,
        })
    }

    /// The files of the songs, banks, presets, samples and HRTFs that it plays.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let added = self.steps.iter().filter_map(|step| match &step.action {
            Action::Instrument(_, preset) => Some(preset),
            _ => None,
        });
        let brought = self.songs().flat_map(SongFile::instruments).filter_map(|(_, preset)| preset);
        let songs = self.songs().filter_map(|song| song.path.as_deref());
        let hrtfs = self.steps.iter().filter_map(|step| match &step.action {
            Action::Hrtf(hrtf) => hrtf.path(),
            _ => None,
        });
        let banks = self.steps.iter().filter_map(|step| match &step.action {
            Action::Bank(bank) => Some(bank.files()),
            _ => None,
        });
        songs
            .chain(hrtfs)
            .chain(banks.flatten())
            .chain(added.chain(brought).flat_map(Preset::files))
    }
}
