//! Exports a song: lays out its notes, as they are heard, on MIDI tracks and channels.

mod curves;
mod heard;
mod switches;
mod tracks;
mod write;

use loop_core::{Arrangement, Song};

use self::{
    heard::{parts_of, runs_of},
    tracks::tracks_of,
    write::file_ticks,
};
use super::MAX_HOURS;
use crate::{Config, Error, action::SongFile, error::check};

/// The part of a song to export. The default is the arrangement or, if there is none, every section
/// once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportOptions {
    /// The number of cycles to write. The music repeats to fill them.
    pub cycles: Option<u32>,
    /// Writes this section alone.
    pub section: Option<String>,
}

/// The result of [`export`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exported {
    /// A standard MIDI file of type 1.
    pub bytes: Vec<u8>,
    /// The number of notes in the file, not counting key switches.
    pub notes: usize,
}

/// Writes a song as it is heard: arranged, quantised, transposed, and without its silent recordings
/// and notes.
///
/// ```
/// use loop_audio::{SongFile, midi};
///
/// let exported = midi::export(&SongFile::demo()?, &Default::default())?;
/// let again = midi::MidiFile::parse(&exported.bytes, "demo.mid")?.record(&Default::default())?;
/// assert_eq!(again.song.song().sections()[0].cycle().bars.get(), 8);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Each built-in keyboard's tracks start with the General MIDI program that is most like it.
/// Volume and pan are controllers 7 and 10, which hold gains up to 1.6. Curves are written every
/// 5 ms as bends, pressures and controllers, with gain as controller 11. Notes that have curves of
/// their own, or brightness, are written as an MPE zone. A note's chance is drawn for each
/// pass as an engine with the default seed draws it.
///
/// A note that lies inside a longer note of the same key goes to a further track, so that both keep
/// their lengths. Each mix of an instrument, and each lane with curves, has its own channel.
/// A lane that holds a note over its take's end has two, which take turns.
/// When a port has no channel left, or its one drum channel is taken, the next port is used.
/// Velocities run from 1 to 127, and an impact note lasts a thirty-second note. The file ends on
/// the last bar line, except that a note held past the end keeps its length. A key switch is
/// written as a note wherever a channel's switch changes.
///
/// A quarter note has 26,880 ticks. So [`MidiFile::record`](super::MidiFile::record) brings the
/// song back in the same number of bars, with each note within a frame of its beat at 48 kHz and 54
/// BPM or more. MIDI rounds the tempo to a whole number of microseconds for each quarter note, an
/// error of about one part in a million, and cannot store a tempo below 3.6 BPM.
pub fn export(file: &SongFile, options: &ExportOptions) -> Result<Exported, Error> {
    let song = arranged(file.song(), options.section.as_deref())?;
    let cycles = options.cycles.unwrap_or(song.arrangement().cycles());
    let end = song.length_of(cycles);
    check("a MIDI file's length in hours", song.tempo.seconds_in(end) / 3600.0, 0.0, MAX_HOURS)?;
    let runs = runs_of(&song, cycles);
    let presets: Vec<_> = file.instruments().map(|(_, preset)| preset).collect();
    let parts = parts_of(&song, &runs, &presets, Config::default().seed)?;
    let notes = parts.iter().map(|part| part.notes.len()).sum();
    let markers: Vec<_> =
        runs.iter().map(|it| (file_ticks(it.start), &**it.section.name())).collect();
    let bytes = write::file(&song, &markers, file_ticks(end), &tracks_of(parts, file)?)?;
    Ok(Exported { bytes, notes })
}

/// Returns a copy of the song whose arrangement lists the sections to be written.
fn arranged(song: &Song, section: Option<&str>) -> Result<Song, Error> {
    let mut arranged = song.clone();
    if let Some(name) = section {
        arranged.set_arrangement(Arrangement::new([(name, 1)]))?;
    } else if song.arrangement().steps.is_empty() {
        let each_once = song.sections().iter().map(|section| (&**section.name(), 1));
        arranged.set_arrangement(Arrangement::new(each_once))?;
    }
    Ok(arranged)
}
