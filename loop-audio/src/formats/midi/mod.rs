//! Reads and writes standard MIDI files.
//!
//! `smf` parses the bytes, and `timeline` turns the events into notes that are timed in seconds.
//! `setup` gives each note its program and its mix, and `expression` reads what moves the notes.
//! `export` writes a song.

mod channel;
mod controls;
mod drums;
mod export;
mod expression;
mod message;
mod opening;
mod program;
mod setup;
mod smf;
mod timeline;

use std::{
    fmt::Display,
    io::Read,
    path::{Path, PathBuf},
};

use loop_core::{Expression, Key, Velocity};
use note_library::Problem;

pub(crate) use self::controls::ChannelMix;
#[cfg(feature = "midi-input")]
pub(crate) use self::{
    channel::Channel,
    expression::{ExpressionReader, Reach},
    message::{ChannelMessage, channel_of},
};
pub use self::{
    export::{ExportOptions, Exported, export},
    program::Program,
};
use crate::Error;

/// General MIDI's drum channel. Channels are numbered from 1 everywhere except in a message's
/// bytes.
const DRUM_CHANNEL: u8 = 10;
pub(crate) const MAX_HOURS: f64 = 24.0;
/// The name of the cue point that marks an export's last bar line. The notes alone do not show that
/// line, because they may end before it or be held past it.
const LOOP_END: &[u8] = b"loopEnd";

/// The notes of a MIDI file of type 0, 1 or 2, timed in seconds. The file may be wrapped as RMID.
///
/// # How a file is read
///
/// - **Tempo changes and SMPTE time** decide each note's time in seconds.
/// - **Tracks** play together in types 0 and 1, and one after another in type 2.
/// - **Running status** carries across meta and system events.
/// - **The sustain pedal** lengthens its own channel's notes, until it lifts or the key is struck
///   again. **The sostenuto pedal** does so for the keys that were down when it was pressed.
/// - **A key that is pressed again while it is down** starts another note. Each release ends the
///   oldest press on its channel, preferring a press in its own track.
/// - **"All notes off"** releases the channel's keys. **"All sound off"** also ends its pedalled
///   notes.
/// - **A note that is never released** ends with the file, or with its track in type 2. A note that
///   starts at that point lasts a quarter note.
/// - **A pickup** is a first bar whose time signature is shorter than the next. A leading rest pads
///   it to a full bar, with a warning, so that the first full bar starts on a bar line. If the
///   short time signature returns after one or two bars of the longer one, the metres are taken to
///   alternate, and the first bar is not a pickup.
/// - **A wrong track length**, or a track count that is too low or includes other chunks, is
///   tolerated: the tracks are read up to their end events. A warning says that the file may be
///   truncated if there are fewer tracks than the count, or if the last track's length runs past
///   the end of the file.
/// - **A velocity over 127** counts as 127.
/// - **A note with a key over 127** is left out, with a warning.
///
/// # Programs, volume and pan
///
/// - **A note's program** is its channel's last program change. Its bank is controller 0, or
///   controller 32 in a file that announces XG or General MIDI 2.
/// - **Volume and expression** (controllers 7 and 11) are squared, and leave the level unchanged at
///   their defaults of 100 and 127. If they move while a pitched note is held, they become a curve.
/// - **Pan** (controller 10) counts as it is when the note starts.
/// - **A reset message** restores all of these. "Reset all controllers" restores only expression.
/// - **Each port** has its own programs, volumes and pans.
///
/// # Expression
///
/// - **Pitch bend** has a range of two semitones, until registered parameter 0 sets another.
/// - **Channel pressure** is the pressure of all the channel's notes. **Key pressure** is that of
///   one held note, and on a kit it grabs that key's cymbal.
/// - **Any other controller** moves the controller with its number. Those that select a bank or a
///   parameter, the two pedals and the modes do not.
/// - **MPE zones** are set up by registered parameter 6. A member channel's bend, pressure,
///   controller 74 and expression are the pitch, pressure, brightness and gain of its note. Its
///   bend range starts at 48 semitones. Its notes count as those of the zone's manager channel.
///
/// # Drum channels
///
/// Channel 10 plays drums until the file says otherwise. A reset message restores that default, and
/// announces the standard by which banks (controller 0) are read. A bank takes effect at the next
/// program change. In General MIDI 1, or if no standard is announced, banks change nothing.
///
/// | Standard | A channel plays drums after | A channel plays keys after |
/// |---|---|---|
/// | GS | "Use for rhythm part" with a drum map | The same message with "off" |
/// | XG | Bank 126 or 127, or a drum part mode | Any other bank, or the normal part mode |
/// | General MIDI 2 | Bank 120 | Bank 121 |
///
/// The GS and XG part messages need no reset before them. A GS or XG part message is ignored if the
/// file announces another of these three standards, and not the message's own.
///
/// In XG, bank 0 switches even channel 10 to keys. GS keeps its drum kits in bank 0, so if the file
/// has announced GS too, the channel follows its part mode instead, and channel 10 keeps playing
/// drums.
#[derive(Clone, Debug, PartialEq)]
pub struct MidiFile {
    pub(crate) path: PathBuf,
    /// The notes, in the order in which they start.
    pub(crate) notes: Vec<MidiNote>,
    /// The moves of expressions. Those of any one expression are in order of time.
    pub(crate) moves: Vec<MidiMove>,
    /// The number of notes that were left out because their keys are above 127.
    pub(crate) keys_out_of_range: usize,
    /// The faults in the file that did not prevent its notes from being read.
    pub(crate) warnings: Vec<String>,
    /// The time signatures, each of which differs from the one before.
    signatures: Vec<opening::Signature>,
    /// The time of the [`LOOP_END`] cue point, in seconds.
    pub(crate) loop_end: Option<f64>,
    /// The tempo changes. A tempo's range is checked only if the song uses that tempo.
    tempo_map: Vec<timeline::TempoSegment>,
    /// False if the file counts SMPTE time, which has no beats.
    has_beats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MidiNote {
    pub(crate) port: u8,
    pub(crate) channel: u8,
    /// True if the note's channel plays drums when the note starts.
    pub(crate) is_drum: bool,
    /// The channel's program when the note starts, if the file has chosen one by then.
    pub(crate) program: Option<Program>,
    pub(crate) mix: ChannelMix,
    pub(crate) key: Key,
    pub(crate) velocity: Velocity,
    pub(crate) start: f64,
    /// The time at which neither the key nor the channel's pedal holds the note any longer.
    pub(crate) end: f64,
}

/// A new value of an expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MidiMove {
    pub second: f64,
    pub moved: Moved,
    pub expression: Expression,
    pub value: Option<f32>,
}

/// The notes that a [`MidiMove`] moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moved {
    /// All the notes of this port and channel.
    Channel(u8, u8),
    /// The note with this index in the file.
    Note(usize),
}

impl MidiNote {
    /// Returns the note's program. Until the file chooses one, that is the first of its bank.
    pub(crate) fn program_or_first(&self) -> Program {
        let bank = if self.is_drum { Program::DRUM_BANK } else { 0 };
        self.program.unwrap_or(Program { bank, number: 0 })
    }
}

impl MidiFile {
    /// The size limit of a file, in bytes.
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

    /// Reads a file from its bytes. `path` is the name that errors give it.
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
            moves: vec![],
            keys_out_of_range: 0,
            warnings: smf.warnings.clone(),
            signatures: vec![],
            loop_end: None,
            tempo_map: vec![],
            has_beats: matches!(smf.division, smf::Division::TicksPerQuarter(_)),
        };
        file.read_tracks(smf);
        Ok(file)
    }

    /// Returns an error that names the file.
    pub(crate) fn problem(&self, cause: impl Display) -> Error {
        Problem::in_file(&self.path, cause).into()
    }
}
