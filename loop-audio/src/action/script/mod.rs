//! Scripts: lists of timed actions. They drive tests that have no sound card, and hold the log of a
//! live performance.

mod poses;
mod step;

use std::{path::Path, sync::Arc};

use note_library::Preset;

pub use self::{poses::PoseRun, step::Step};
use super::{Action, song_file::SongFile};
use crate::{Config, Error};

/// A list of timed actions, which can express everything that a game can ask of the engine.
///
/// ```
/// use loop_audio::{Config, Offline, Preset, ScriptRender};
///
/// let mut offline = Offline::new(Config { log_performance: true, ..Config::default() })?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// let mut live = offline.render(0.5)?;
/// kit.strike("snare", 0.8)?;
/// live.extend(offline.render(0.5)?);
///
/// // The log is a script of two steps: add the instrument, and strike the snare.
/// let script = offline.engine().performance()?;
/// assert_eq!(script.steps.len(), 2);
///
/// // Rendering the script gives exactly the same samples.
/// let replay = ScriptRender::new(script)?.into_audio()?;
/// assert!(replay.starts_with(&live));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// A script can also be built from [`Step`]s, or [loaded](Self::load) from a file.
/// [`ScriptRender`](crate::ScriptRender) renders it offline, and
/// [`ScriptPlayer`](crate::ScriptPlayer) plays it on a running engine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// The configuration of the engine that renders the script. A script file stores only its
    /// `rate`, `voices`, `seed`, `commands` and `quality`.
    pub config: Config,
    /// The timed actions. Steps that have the same time are performed in this order.
    pub steps: Vec<Step>,
    /// The time in seconds at which the loop is stopped and every key is released.
    pub end: Option<f64>,
    /// The number of cycles to play after the last step if there is no `end`, counting the cycle in
    /// progress. The default is the rest of the arrangement, or one cycle without an arrangement.
    pub cycles: Option<u32>,
}

impl Script {
    /// The latest time that a step can have: a week.
    pub const MAX_SECONDS: f64 = 7.0 * 86_400.0;

    /// The size of the largest script file. A performance log can be far larger than a song.
    pub(crate) const MAX_MEGABYTES: u64 = 1024;

    /// Returns a script that plays a song from its start, for `cycles` cycles. With `None`, it
    /// plays the song's arrangement, or one cycle if the song has no arrangement.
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

    /// Returns the songs that the script opens or plays as a soundtrack.
    pub fn songs(&self) -> impl Iterator<Item = &SongFile> {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::Open(song) | Action::Soundtrack(song) => Some(&**song),
            _ => None,
        })
    }

    /// Returns whether the script or any of its songs has audio, other than samples.
    pub fn has_audio(&self) -> bool {
        self.steps.iter().any(|step| step.action.brings_audio())
    }

    /// Returns the paths of the songs, banks, presets, samples, audio and HRTFs that the script uses.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let added = self.steps.iter().filter_map(|step| match &step.action {
            Action::Instrument(_, preset) | Action::RemoteSound(_, preset) => Some(preset),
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
        let audio = self.songs().flat_map(|song| &song.audio_files).map(|path| &**path);
        let played = self.steps.iter().filter_map(|step| match &step.action {
            Action::Input(Some(audio)) | Action::AddAudio(_, audio, _) => audio.file(),
            Action::Instrument(_, preset) => preset.sampling()?.audio.file(),
            _ => None,
        });
        songs
            .chain(audio)
            .chain(played)
            .chain(hrtfs)
            .chain(banks.flatten())
            .chain(added.chain(brought).flat_map(Preset::files))
    }
}
