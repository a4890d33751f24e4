//! Timed actions: the headless harness, and the log of a live performance.

mod file;
mod length;
mod playable;
mod player;
mod render;

use std::{path::Path, sync::Arc};

use loop_core::When;
use note_library::{Place, Preset};
pub use playable::Playable;
pub use player::ScriptPlayer;
pub use render::ScriptRender;

use crate::{Action, Config, Error, SongFile};

/// A list of timed actions, which covers all that a game can ask of the engine.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// The engine to render it on. A file holds the rate, the voices and the seed.
    pub config: Config,
    /// What happens. Steps at the same time happen in this order.
    pub steps: Vec<Step>,
    /// The second at which the loop is stopped and every key let go.
    pub end: Option<f64>,
    /// With no `end`, the cycles to play from the last step on, counting the one in progress.
    /// The default is the rest of the arrangement, or one.
    pub cycles: Option<u32>,
}

/// One action of a script. Times are seconds from the start.
#[derive(Clone, Debug)]
pub struct Step {
    /// When it is performed.
    pub at: f64,
    /// What is performed.
    pub action: Action,
    /// The boundary that it then waits for.
    pub when: When,
    /// What the player was hearing. The default is `at`, less the latency and the player's offset.
    pub heard: Option<f64>,
    /// How far the engine had got when the game made the call, if not to `at`. Logs need this to
    /// replay a call that raced with the end of a take.
    pub sent: Option<f64>,
    /// Where it stands in its file, for errors.
    pub place: Option<Place>,
}

impl Step {
    /// An action that takes effect at `at` seconds.
    pub fn new(at: f64, action: Action) -> Self {
        Self { at, action, when: When::Now, heard: None, sent: None, place: None }
    }
}

impl Script {
    /// The latest time that a step can have: a week.
    pub const MAX_SECONDS: f64 = 7.0 * 86_400.0;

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
