//! Exports a song: lays out its notes, as they are heard, on MIDI tracks and channels.

use std::{cmp::Reverse, collections::BTreeMap};

use loop_core::{
    Arrangement, InstrumentId, Key, NoteKind, Recording, RecordingId, Section, Song, Ticks, Volume,
    limits,
};
use note_library::{Origin, Preset, PresetKind};

use super::{
    DRUM_CHANNEL, MAX_HOURS,
    program::program_of_builtin,
    switches::add_switch_notes,
    write::{self, Track, TrackNote, file_ticks},
};
use crate::{Error, action::SongFile, error::check};

/// The length that is given to an impact note, a thirty-second note, because MIDI needs a release
/// for every note.
const IMPACT: Ticks = Ticks(Ticks::QUARTER.0 / 8);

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

/// A note that sounds, timed from the start of its cycle.
struct AudibleNote {
    part: (RecordingId, InstrumentId),
    at: Ticks,
    key: Key,
    switch: Option<Key>,
    velocity: u8,
    kind: NoteKind,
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
///
/// A note that lies inside a longer note of the same key goes to a further track, so that both keep
/// their lengths. After 15 instruments that are not kits, channels continue on the next MIDI port.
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
    let heard: BTreeMap<_, _> =
        song.sections().iter().map(|it| (it.name(), heard_in(it, file))).collect();
    let order = || song.running_order().take(cycles as usize);
    let notes: usize = order().map(|section| heard[section.name()].len()).sum();
    check("the number of notes in a MIDI file", notes as f64, 0.0, limits::NOTES as f64)?;

    let (mut parts, mut markers) = (BTreeMap::<_, Vec<_>>::new(), vec![]);
    let mut downbeat = Ticks::ZERO;
    for section in order() {
        if markers.last().is_none_or(|&(_, name)| name != &**section.name()) {
            markers.push((file_ticks(downbeat), &**section.name()));
        }
        let length = section.cycle().length();
        for &AudibleNote { part, at, key, switch, velocity, kind } in &heard[section.name()] {
            let at = downbeat + at;
            let release =
                kind.length().map_or((at + IMPACT).min(end), |held| at + held.min(length));
            // Rounding may neither push a note out of its cycle nor leave it no length.
            let start = file_ticks(at).min(file_ticks(downbeat + length) - 1);
            let end = file_ticks(release).max(start + 1);
            parts.entry(part).or_default().push(TrackNote { start, end, key, switch, velocity });
        }
        downbeat += length;
    }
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

fn heard_in(section: &Section, file: &SongFile) -> Vec<AudibleNote> {
    let presets: Vec<_> = file.instruments().map(|(_, preset)| preset).collect();
    let any_solo = section.has_solo();
    let audible = |it: &&Recording| it.mix.is_audible(any_solo) && it.mix.volume != Volume::SILENT;
    let mut heard = vec![];
    for recording in section.recordings().iter().filter(audible) {
        // As in playback, strokes that are quantised to one step sound as the loudest of them.
        let mut notes: Vec<_> = recording.schedule().collect();
        notes.sort_by_key(|&(at, it)| {
            (at, it.instrument, it.key, Reverse(it.velocity.get().to_bits()))
        });
        notes.dedup_by(|(at, next), (step, kept)| {
            (at, next.instrument, next.key) == (step, kept.instrument, kept.key)
                && next.at != kept.at
        });
        heard.extend(notes.into_iter().filter_map(|(at, note)| {
            let preset = presets[usize::from(note.instrument.0)];
            let pitched = preset.is_none_or(|preset| preset.kind() != PresetKind::Kit);
            let key = recording.mix.key_of(note, pitched);
            let key = key.filter(|&key| preset.is_none_or(|preset| preset.has(key)))?;
            let velocity = ((note.velocity.get() * 127.0).round() as u8).max(1);
            Some(AudibleNote {
                part: (recording.id, note.instrument),
                at,
                key,
                switch: preset.map_or(note.switch, |it| switch_heard(note.switch, it)),
                velocity,
                kind: note.kind,
            })
        }));
    }
    heard
}

/// Returns the key switch that a note is heard with: its own if the preset has it, and otherwise
/// the preset's default.
fn switch_heard(own: Option<Key>, preset: &Preset) -> Option<Key> {
    own.filter(|&key| preset.is_switch(key)).or_else(|| preset.default_switch())
}

fn tracks_of(
    parts: BTreeMap<(RecordingId, InstrumentId), Vec<TrackNote>>,
    file: &SongFile,
) -> Result<Vec<Track>, Error> {
    let instruments: Vec<_> = file.instruments().collect();
    let (mut pitched, mut tracks) = (BTreeMap::new(), vec![]);
    for ((recording, id), notes) in parts {
        let (instrument, preset) = instruments[usize::from(id.0)];
        let (port, channel) = if preset.is_some_and(|preset| preset.kind() == PresetKind::Kit) {
            (0, DRUM_CHANNEL)
        } else {
            let next = pitched.len() as u8;
            let index = *pitched.entry(id).or_insert(next);
            // Each port has fifteen channels besides the drum channel.
            let channel = index % 15 + 1;
            (index / 15, channel + u8::from(channel >= DRUM_CHANNEL))
        };
        let program = match preset.map(Preset::origin) {
            Some(Origin::Builtin(name)) => program_of_builtin(name),
            _ => None,
        };
        let name = match &*file.song().recording(recording)?.name {
            "" => format!("recording {} ({instrument})", recording.0),
            label => format!("{label} ({instrument})"),
        };
        for (notes, number) in unnested(notes).into_iter().zip(1..) {
            let name = if number == 1 { name.clone() } else { format!("{name} {number}") };
            tracks.push(Track { name, port, channel, program, notes });
        }
    }
    add_switch_notes(&mut tracks);
    Ok(tracks)
}

/// Splits notes into tracks. A release ends the oldest press of its key in its track, so a note
/// that lies inside a longer note of the same key must go to a further track.
fn unnested(mut notes: Vec<TrackNote>) -> Vec<Vec<TrackNote>> {
    notes.sort_by_key(|note| (note.start, note.end));
    let mut tracks: Vec<Vec<_>> = vec![];
    // The time of each key's last release in each track. The times decrease from one track to the
    // next.
    let mut releases = BTreeMap::<Key, Vec<u64>>::new();
    for note in notes {
        let releases = releases.entry(note.key).or_default();
        let track = releases.partition_point(|&release| release > note.end);
        releases.resize(releases.len().max(track + 1), 0);
        releases[track] = note.end;
        tracks.resize_with(tracks.len().max(track + 1), Vec::new);
        tracks[track].push(note);
    }
    tracks
}
