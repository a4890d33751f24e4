//! The options that `render` and `play` share.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use loop_audio::{Action, Arrangement, Bpm, Error, Playable, Problem, Script, SongFile, Step};

use crate::{Result, record::parse_bpm, report};

#[derive(Args)]
pub struct Source {
    /// The song or the script
    #[arg(value_name = "SONG.ron|SCRIPT.ron")]
    pub input: PathBuf,
    /// Cycles to play; for a script, they are counted from its last step
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub cycles: Option<u32>,
    /// Play this section of a song alone
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Play at this many quarter notes a minute; audio takes keep their pitch
    #[arg(long, value_name = "BPM", value_parser = parse_bpm)]
    tempo: Option<Bpm>,
    /// Sound the metronome
    #[arg(long)]
    metronome: bool,
}

impl Source {
    /// Applies `--tempo` and `--section`, if they were given. A section is played by arranging the
    /// song to repeat it.
    pub fn select(&self, mut playable: Playable) -> Result<Playable> {
        match (&mut playable, self.tempo) {
            (Playable::Song(song), Some(tempo)) => song.set_tempo(tempo),
            // The tempo replaces the one that the script starts with.
            (Playable::Script(script), Some(tempo)) => {
                script.steps.push(Step::new(0.0, Action::Tempo(tempo)))
            }
            (_, None) => {}
        }
        let Some(name) = &self.section else { return Ok(playable) };
        let file = self.song(&playable, "--section")?;
        check_section(&self.input, file, name)?;
        let mut song = file.song().clone();
        song.set_arrangement(Arrangement { repeat: true, ..Arrangement::new([(&**name, 1)]) })?;
        let instruments = file.instruments().map(|(name, preset)| {
            Ok((&**name, preset.cloned().ok_or_else(|| Error::NoInstrument(name.to_string()))?))
        });
        Ok(Playable::Song(SongFile::new(song, &instruments.collect::<Result<Vec<_>>>()?)?))
    }

    /// Returns the song. For a script, fails with a message that `option` needs a song.
    pub fn song<'a>(&self, playable: &'a Playable, option: &str) -> Result<&'a SongFile> {
        match playable {
            Playable::Song(song) => Ok(song),
            Playable::Script(_) => {
                let cause = format!("it is a script, and {option} needs a song");
                Err(Problem::in_file(&self.input, cause).into())
            }
        }
    }

    /// Warns of notes that cannot sound, and turns the metronome on if it is wanted.
    pub fn prepare(&self, mut script: Script) -> Script {
        report::silent_notes(&self.input, &script);
        if self.metronome {
            script.steps.insert(0, Step::new(0.0, Action::Metronome(true)));
        }
        script
    }
}

/// Fails if the song has no section of this name. The error lists the song's sections.
pub fn check_section(path: &Path, file: &SongFile, name: &str) -> Result {
    let Err(error) = file.song().section(name) else { return Ok(()) };
    let names: Vec<_> =
        file.song().sections().iter().map(|it| format!("{:?}", it.name())).collect();
    Err(Problem::in_file(path, format!("{error}; the song has {}", names.join(", "))).into())
}
