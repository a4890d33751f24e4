//! Reads and writes standard MIDI files.

mod channel;
mod drums;
mod export;
mod opening;
mod smf;
mod timeline;
mod write;

use std::{
    fmt::Display,
    io::Read,
    path::{Path, PathBuf},
};

use loop_core::{Key, Velocity};
use note_library::Problem;

pub(crate) use self::channel::{Channel, ChannelMessage, channel_of};
pub use self::export::{ExportOptions, Exported, export};
use crate::Error;

/// General MIDI's. Channels count from 1 everywhere but in a message's bytes.
const DRUM_CHANNEL: u8 = 10;
pub(crate) const MAX_HOURS: f64 = 24.0;
/// The cue point on an export's last bar line, which rests may precede and notes may be held past.
const LOOP_END: &[u8] = b"loopEnd";

/// The notes of a MIDI file of type 0, 1 or 2, in seconds. The file may be wrapped as RMID.
#[derive(Clone, Debug, PartialEq)]
pub struct MidiFile {
    pub(crate) path: PathBuf,
    /// In the order that they start.
    pub(crate) notes: Vec<MidiNote>,
    /// How many more notes it has on keys above 127.
    pub(crate) keys_out_of_range: usize,
    /// What is amiss in the file, though its notes could be read.
    pub(crate) warnings: Vec<String>,
    /// Each differs from the one before.
    signatures: Vec<opening::Signature>,
    /// The second of the [`LOOP_END`] cue point.
    pub(crate) loop_end: Option<f64>,
    /// A tempo is checked only if it is used.
    tempo_map: Vec<timeline::Stretch>,
    /// A file that counts SMPTE time has no beats.
    has_beats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MidiNote {
    pub(crate) channel: u8,
    /// Whether its channel plays drums when it starts.
    pub(crate) is_drum: bool,
    pub(crate) key: Key,
    pub(crate) velocity: Velocity,
    pub(crate) start: f64,
    /// When neither its key nor its channel's pedal holds it any longer.
    pub(crate) end: f64,
}

impl MidiFile {
    /// The size of the largest file.
    pub const MAX_BYTES: u64 = 64 << 20;

    /// Reads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut bytes = vec![];
        note_library::open_file(path)
            .and_then(|file| file.take(Self::MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Problem::in_file(path, format!("cannot read: {error}")))?;
        Self::parse(&bytes, path)
    }

    /// Reads a file's bytes. Errors call it `path`.
    pub fn parse(bytes: &[u8], path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if bytes.len() as u64 > Self::MAX_BYTES {
            let cause = format!("it passes the limit of {} MB", Self::MAX_BYTES >> 20);
            return Err(Problem::in_file(path, cause).into());
        }
        let smf = smf::read(bytes).map_err(|cause| Problem::in_file(path, cause))?;
        let mut file = Self {
            path: path.into(),
            notes: vec![],
            keys_out_of_range: 0,
            warnings: smf.warnings.clone(),
            signatures: vec![],
            loop_end: None,
            tempo_map: vec![],
            has_beats: matches!(smf.division, smf::Division::TicksPerQuarter(_)),
        };
        file.play_through(smf);
        Ok(file)
    }

    /// Returns an error that names the file.
    pub(crate) fn problem(&self, cause: impl Display) -> Error {
        Problem::in_file(&self.path, cause).into()
    }
}
