//! The player's song: it is opened at the start, and saved as it changes.

mod autosave;
mod backup;
mod file;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use loopwood_bevy::loop_audio::{Bars, Bpm, Cycle, Error, Looper, Problem, Song, SongFile};

pub use self::autosave::Autosave;
use self::file::OwnedFile;
use crate::options::Options;

const SECTIONS: [&str; 3] = ["Verse", "Chorus", "Bridge"];

/// Opens the player's song in the looper, and keeps saving it until the result is dropped.
pub fn open(looper: &Looper, options: &Options) -> Result<Autosave, Error> {
    let bars = options.bars.map(Bars::new).transpose()?;
    let file = match &options.song {
        _ if options.sharing.joins() => open_file(looper, &path_for_a_guest(options)?, bars)?,
        Some(path) => open_file(looper, path, bars)?,
        None => open_first_usable(looper, &options.song_folder(), bars)?,
    };
    info!("The song is saved in {}", file.path().display());
    let autosave = Autosave::start(looper.clone(), file);
    if let Some(bars) = bars {
        resize_empty_sections(looper, bars)?;
    }
    Ok(autosave)
}

/// Opens the first usable song in `folder`. A file that is broken, or locked by another clearing,
/// is skipped and left unchanged.
fn open_first_usable(
    looper: &Looper,
    folder: &Path,
    bars: Option<Bars>,
) -> Result<OwnedFile, Error> {
    let mut number = 1;
    loop {
        let path = numbered(folder, "clearing", number);
        match open_file(looper, &path, bars) {
            Err(error) if path.exists() || file::is_owned(&path) => warn!("{error}"),
            outcome => return outcome,
        }
        number += 1;
    }
}

/// Returns a file that does not exist yet, because the host's song would replace the one in it.
fn path_for_a_guest(options: &Options) -> Result<PathBuf, Problem> {
    let is_new = |path: &PathBuf| !path.exists() && !file::is_owned(path);
    match &options.song {
        Some(path) if path.exists() => {
            Err(Problem::in_file(path, "the host's song would replace it, so name a new file"))
        }
        Some(path) => Ok(path.clone()),
        None => {
            let mut paths = (1..).map(|number| numbered(&options.song_folder(), "joined", number));
            Ok(paths.find(is_new).unwrap_or_default())
        }
    }
}

fn numbered(folder: &Path, stem: &str, number: u32) -> PathBuf {
    let suffix = if number == 1 { String::new() } else { format!("-{number}") };
    folder.join(format!("{stem}{suffix}.ron"))
}

/// Locks and opens a song file. If the file does not exist yet, this starts a new song.
fn open_file(looper: &Looper, path: &Path, bars: Option<Bars>) -> Result<OwnedFile, Error> {
    let file = OwnedFile::claim(path)?;
    let song = if path.exists() { SongFile::load(path)? } else { new_song(bars)? };
    song.warnings().iter().for_each(|warning| warn!("{}: {warning}", path.display()));
    looper.open(song)?;
    Ok(file)
}

/// Builds a new song with all of its sections. They are added before the song is opened, so that
/// undo cannot remove them.
fn new_song(bars: Option<Bars>) -> Result<SongFile, Error> {
    let mut cycle = Cycle::default();
    cycle.bars = bars.unwrap_or(cycle.bars);
    let mut song = Song::new(Bpm::default(), SECTIONS[0], cycle);
    for name in &SECTIONS[1..] {
        song.add_section(name, cycle.bars)?;
    }
    SongFile::new(song, &[])
}

/// Sets the length of each empty section. A section with recordings keeps its length, since a
/// change would cut its music or leave a gap.
fn resize_empty_sections(looper: &Looper, bars: Bars) -> Result<(), Error> {
    for section in looper.song().sections().iter().filter(|section| section.cycle().bars != bars) {
        if section.recordings().is_empty() {
            looper.set_bars(section.name(), bars)?;
        } else {
            info!("{:?} has recordings, so --bars leaves its length alone", section.name());
        }
    }
    Ok(())
}
