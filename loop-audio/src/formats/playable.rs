use std::path::Path;

use note_library::RonFile;
use serde::{Deserialize, de::IgnoredAny};

use super::{VERSION, script::read_script};
use crate::{
    Error,
    action::{Script, SongFile},
};

/// A file that can be played.
#[derive(Clone, Debug, PartialEq)]
pub enum Playable {
    /// A song.
    Song(SongFile),
    /// A script.
    Script(Script),
}

/// The fields that show which kind of file a faulty one was meant to be. A script has `steps`, a
/// song has `sections`, and a preset has `notes` or `sounds`.
#[derive(Deserialize)]
struct Kind {
    steps: Option<IgnoredAny>,
    sections: Option<IgnoredAny>,
    notes: Option<IgnoredAny>,
    sounds: Option<IgnoredAny>,
}

impl Playable {
    /// Reads a song or a script, whichever the file holds.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = RonFile::read_up_to(path, Script::MAX_MEGABYTES)?;
        file.check_version(VERSION)?;
        if file.size() > RonFile::MAX_BYTES {
            return Self::read_large(&file);
        }
        // Each reader fails at the first field that belongs to the other format, so a long file is
        // parsed in full only once.
        let not_a_song = match SongFile::read_stored(&file) {
            Ok(song) => return Ok(Self::Song(song)),
            Err(error) => error,
        };
        let not_a_script = match read_script(&file) {
            Ok(script) => return Ok(Self::Script(script)),
            Err(problem) => problem.into(),
        };
        Err(match file.parse()? {
            Kind { steps: Some(_), .. } => not_a_script,
            Kind { sections: None, notes, sounds, .. } if notes.or(sounds).is_some() => {
                let cause = "this is a preset; name it under `instruments` in a song or a script";
                file.problem(cause).into()
            }
            _ => not_a_song,
        })
    }

    /// Reads a file that is over a song's size limit, and so can only be a script.
    fn read_large(file: &RonFile) -> Result<Self, Error> {
        read_script(file).map(Self::Script).map_err(|problem| match file.parse() {
            Ok(Kind { steps: None, .. }) => {
                let limit = RonFile::MAX_BYTES >> 20;
                file.problem(format!("it is larger than a song's limit of {limit} MB")).into()
            }
            _ => problem.into(),
        })
    }

    /// Returns the script itself, or the script that [plays the song](Script::of_song). With
    /// `cycles`, the loop plays that many cycles from the script's last step on.
    pub fn into_script(self, cycles: Option<u32>) -> Result<Script, Error> {
        match self {
            Self::Song(song) => Script::of_song(song, cycles),
            Self::Script(script) if cycles.is_some() => Ok(Script { cycles, end: None, ..script }),
            Self::Script(script) => Ok(script),
        }
    }

    /// Returns a script that loops the song without end, unless the song has an arrangement that
    /// does not repeat. A script is returned unchanged.
    pub fn into_looping_script(self) -> Result<Script, Error> {
        match self {
            Self::Song(song) => {
                Ok(Script { cycles: Some(u32::MAX), ..Script::of_song(song, None)? })
            }
            Self::Script(script) => Ok(script),
        }
    }
}
