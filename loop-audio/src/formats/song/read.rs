//! Reads a song. A value is kept as raw text wherever a later check must be able to name its line.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use loop_core::{
    Arrangement, Bars, Bpm, Curve, Cycle, InstrumentId, Key, Lane, Meter, Note, Pan, Param,
    ParamChange, Quantize, Recording, RecordingId, Semitones, Song, Target, Ticks, Velocity,
    Volume, limits,
};
use note_library::{Entries, Preset, Problem, RonFile, SynthesisBudget, parse_key};
use ron::value::RawValue;
use serde::Deserialize;

use super::{
    ASSET,
    audio::AudioReader,
    mix::{read_buses, read_echo, read_strip},
};
use crate::{
    Error,
    action::{EarlierSounds, Instruments, NewCurve, NoteRef, SongFile, curve_of, kind_of},
    config::INSTRUMENTS,
};

#[derive(Deserialize)]
#[serde(rename = "Song", deny_unknown_fields)]
pub(crate) struct WrittenSong<'a> {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    tempo: Bpm,
    #[serde(default)]
    meter: Meter,
    #[serde(borrow, default)]
    instruments: Entries<&'a RawValue, &'a RawValue>,
    #[serde(default)]
    earlier_sounds: Entries<&'a RawValue, Arc<str>>,
    #[serde(default)]
    controllers: Entries<&'a RawValue, Entries<&'a RawValue, f32>>,
    #[serde(default)]
    mix: Entries<&'a RawValue, &'a RawValue>,
    buses: Option<Entries<&'a RawValue, &'a RawValue>>,
    echo: Option<&'a RawValue>,
    sections: Vec<WrittenSection<'a>>,
    arrangement: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename = "Section", deny_unknown_fields)]
struct WrittenSection<'a> {
    #[serde(borrow)]
    name: &'a RawValue,
    bars: Bars,
    #[serde(default)]
    recordings: Vec<WrittenRecording<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename = "Recording", default, deny_unknown_fields)]
struct WrittenRecording<'a> {
    id: Option<RecordingId>,
    name: Arc<str>,
    author: Arc<str>,
    muted: bool,
    solo: bool,
    volume: Volume,
    pan: Pan,
    transpose: Semitones,
    quantize: Option<Quantize>,
    #[serde(borrow)]
    notes: Lists<'a>,
    curves: Lists<'a>,
    seams: Lists<'a>,
    carried: Lists<'a>,
    lanes: Vec<WrittenLanes<'a>>,
    beats: Option<&'a RawValue>,
    audio: Vec<&'a RawValue>,
}

/// A list for each instrument.
type Lists<'a> = Entries<&'a RawValue, Vec<&'a RawValue>>;

/// One further lane for each instrument that it names.
#[derive(Default, Deserialize)]
#[serde(rename = "Lanes", default, deny_unknown_fields)]
struct WrittenLanes<'a> {
    #[serde(borrow)]
    notes: Lists<'a>,
    curves: Lists<'a>,
    seams: Lists<'a>,
    carried: Lists<'a>,
}

impl<'a> WrittenRecording<'a> {
    /// Returns the notes, curves, seams and carried curves of the first lanes, and then of each
    /// further set of lanes.
    fn lanes(&self) -> impl Iterator<Item = [&Lists<'a>; 4]> {
        let further = self.lanes.iter().map(|it| [&it.notes, &it.curves, &it.seams, &it.carried]);
        [[&self.notes, &self.curves, &self.seams, &self.carried]].into_iter().chain(further)
    }
}

/// A note as it is written: the beat, the name or key, the velocity, the length if the note is
/// sustained, its key switch, its chance and its own curves.
#[derive(Deserialize)]
#[serde(expecting = "a note: (beat, name, velocity) or (beat, name, velocity, length)")]
struct WrittenNote(
    f64,
    NoteRef,
    Velocity,
    #[serde(default)] Option<f64>,
    #[serde(default)] Option<NoteRef>,
    #[serde(default)] Option<f32>,
    #[serde(default)] Vec<NewCurve>,
);

pub(crate) fn read_song(
    file: &RonFile,
    written: WrittenSong,
    audio: &mut AudioReader,
) -> Result<SongFile, Problem> {
    let recordings = || written.sections.iter().flat_map(|section| &section.recordings);
    let names = recordings().flat_map(WrittenRecording::lanes).flatten().flat_map(|it| &it.0);
    let played =
        names.map(|(raw, _)| file.parse_part(raw)).collect::<Result<HashSet<Arc<str>>, _>>()?;
    let (instruments, left_out) =
        read_needed_instruments(file, &written.instruments, audio, |name| played.contains(name))?;
    let earlier_sounds = read_earlier_sounds(file, &written)?;
    let notes = recordings().flat_map(WrittenRecording::lanes).flat_map(|[notes, ..]| &notes.0);
    if notes.map(|(_, notes)| notes.len()).sum::<usize>() > limits::NOTES {
        return Err(file.problem(loop_core::Error::TooMany { what: "notes", limit: limits::NOTES }));
    }
    if recordings().map(|it| it.audio.len()).sum::<usize>() > limits::CLIPS {
        return Err(file.problem(loop_core::Error::TooMany { what: "clips", limit: limits::CLIPS }));
    }

    let mut last_id = recordings().filter_map(|recording| recording.id).max().map_or(0, |id| id.0);

    let mut song: Option<Song> = None;
    for section in &written.sections {
        let name: String = file.parse_part(section.name)?;
        let here = |error| file.problem_at(section.name, error);
        let song = match &mut song {
            Some(song) => song.add_section(&name, section.bars).map(|()| song).map_err(here)?,
            none => {
                let cycle = Cycle { meter: written.meter, bars: section.bars };
                none.insert(Song::new(written.tempo, &name, cycle))
            }
        };
        for recording in &section.recordings {
            let id = recording.id.unwrap_or_else(|| {
                last_id = last_id.saturating_add(1);
                RecordingId(last_id)
            });
            let clips =
                recording.audio.iter().map(|raw| audio.clip(raw)).collect::<Result<Vec<_>, _>>()?;
            let mut recording = read_recording(file, recording, id, &instruments)?;
            if !clips.is_empty() {
                recording.set_clips(clips).map_err(here)?;
            }
            song.add_recording(&name, recording).map_err(here)?;
        }
    }
    let mut song = song.ok_or_else(|| file.problem(loop_core::Error::LastSection))?;
    if let Some(raw) = written.arrangement {
        let arrangement: Arrangement = file.parse_part(raw)?;
        song.set_arrangement(arrangement).map_err(|error| file.problem_at(raw, error))?;
    }
    read_controllers(file, &written, &instruments, &mut song)?;
    for (name, raw) in by_instrument(file, &written, &written.mix)? {
        if let Some(index) = instruments.iter().position(|(known, _)| *known == name) {
            read_strip(file, raw, Target::Instrument(InstrumentId(index as u8)), &mut song)?;
        }
    }
    written.buses.iter().try_for_each(|buses| read_buses(file, buses, &mut song))?;
    written.echo.iter().try_for_each(|echo| read_echo(file, echo, &mut song))?;
    let mut song = SongFile::from_parts(song, instruments).with_earlier_sounds(earlier_sounds);
    (song.left_out, song.sets_buses) =
        (left_out, written.buses.is_some() || written.echo.is_some());
    song.audio_files = audio.paths();
    song.missing_assets = missing_assets(file, &written, &song);
    Ok(song)
}

fn read_earlier_sounds(file: &RonFile, written: &WrittenSong) -> Result<EarlierSounds, Problem> {
    let entries = by_instrument(file, written, &written.earlier_sounds)?;
    Ok(entries.into_iter().map(|(name, instrument)| (name, instrument.clone())).collect())
}

fn read_controllers(
    file: &RonFile,
    written: &WrittenSong,
    instruments: &Instruments,
    song: &mut Song,
) -> Result<(), Problem> {
    for (name, values) in by_instrument(file, written, &written.controllers)? {
        // An instrument that was left out takes its controllers with it.
        let Some(index) = instruments.iter().position(|(known, _)| *known == name) else {
            continue;
        };
        let id = InstrumentId(index as u8);
        for &(raw, value) in &values.0 {
            let number = file.parse_part(raw)?;
            if song.controllers().get(id, number).is_some() {
                return Err(file.problem_at(raw, format!("controller {number} is given twice")));
            }
            let change = ParamChange::new(Target::Controller(id, number), Param::Controller, value);
            song.set(change.map_err(|error| file.problem_at(raw, error))?);
        }
    }
    Ok(())
}

/// Reads the keys of a map that has at most one entry for each of the song's instruments.
fn by_instrument<'a, T>(
    file: &RonFile,
    written: &WrittenSong,
    entries: &'a Entries<&RawValue, T>,
) -> Result<Vec<(Arc<str>, &'a T)>, Problem> {
    let listed = written.instruments.0.iter().map(|(raw, _)| file.parse_part(raw));
    let mut listed = listed.collect::<Result<HashSet<Arc<str>>, _>>()?;
    let named = entries.0.iter().map(|(raw, value)| {
        let name: Arc<str> = file.parse_part(raw)?;
        let unknown = || format!("{name:?} must be under `instruments`, and only once here");
        Ok((listed.take(&name).ok_or_else(|| file.problem_at(raw, unknown()))?, value))
    });
    named.collect()
}

pub(crate) fn read_instruments(
    file: &RonFile,
    written: &Entries<&RawValue, &RawValue>,
    audio: &mut AudioReader,
) -> Result<Instruments, Problem> {
    read_needed_instruments(file, written, audio, |_| true).map(|(instruments, _)| instruments)
}

/// Reads the instruments, and returns them with any warnings. An instrument that is not needed and
/// whose file is missing is left out, with a warning. So a song still opens after the player has
/// deleted a preset that was only tried out.
fn read_needed_instruments(
    file: &RonFile,
    written: &Entries<&RawValue, &RawValue>,
    audio: &mut AudioReader,
    is_needed: impl Fn(&str) -> bool,
) -> Result<(Instruments, Vec<String>), Problem> {
    let mut warnings = vec![];
    let (mut instruments, mut budget) = (Instruments::new(), SynthesisBudget::default());
    for &(raw_name, raw_preset) in &written.0 {
        let name: Arc<str> = file.parse_part(raw_name)?;
        if instruments.iter().any(|(other, _)| *other == name) {
            return Err(file.problem_at(raw_name, Error::InstrumentExists(name.to_string())));
        }
        if instruments.len() + warnings.len() == INSTRUMENTS {
            return Err(file.problem_at(raw_name, Error::TOO_MANY_INSTRUMENTS));
        }
        if is_sampled(raw_preset) {
            instruments.push((name.clone(), Some(audio.preset(&name, raw_preset)?)));
            continue;
        }
        let preset: Option<String> = file.parse_part(raw_preset)?;
        let is_optional = !is_needed(&name) && preset.as_ref().is_some_and(|it| file.lacks(it));
        let preset = preset.map_or(Ok(None), |preset| read_preset(file, &preset));
        if let Some(problem) = preset.as_ref().err().filter(|_| is_optional) {
            warnings.push(format!("{name:?} has no notes, and is left out: {problem}"));
            continue;
        }
        let preset = preset.map_err(|problem| file.problem_at(raw_preset, problem))?;
        let zones = preset.iter().flat_map(Preset::zones);
        budget.spend(zones).map_err(|cause| file.problem_at(raw_preset, cause))?;
        instruments.push((name, preset));
    }
    Ok((instruments, warnings))
}

/// Returns whether a preset is written out as a sampled instrument, and not named.
pub(crate) fn is_sampled(raw: &RawValue) -> bool {
    raw.trim().get_ron().trim_start_matches("Sampled").trim_start().starts_with('(')
}

/// Loads a preset by its name or its path. Returns `None` for an asset that is missing.
pub(crate) fn read_preset(file: &RonFile, written: &str) -> Result<Option<Preset>, Problem> {
    match written.strip_prefix(ASSET) {
        Some(path) => file.preset_among_assets(path),
        None => file.preset(written).map(Some),
    }
}

/// Returns a problem for each instrument whose preset is an asset that is missing.
fn missing_assets(
    file: &RonFile,
    written: &WrittenSong,
    song: &SongFile,
) -> Vec<(Arc<str>, Problem)> {
    let missing = |&(name, raw): &(&RawValue, &RawValue)| {
        let (name, preset): (Arc<str>, String) =
            (file.parse_part(name).ok()?, file.parse_part(raw).ok()?);
        song.instruments().find(|(it, preset)| **it == name && preset.is_none())?;
        let cause = format!("there is no {preset:?}: add that asset, or an instrument {name:?}");
        Some((name, file.problem_at(raw, cause)))
    };
    written.instruments.0.iter().filter_map(missing).collect()
}

fn read_lanes(
    file: &RonFile,
    written: &WrittenRecording,
    instruments: &Instruments,
) -> Result<Vec<Lane>, Problem> {
    type ReadItem<'a> = &'a dyn Fn(&mut Lane, &RawValue) -> Result<(), Problem>;
    let note: ReadItem = &|lane, raw| {
        let preset = instruments[usize::from(lane.instrument.0)].1.as_ref();
        let note = read_note(file.parse_part(raw)?, lane.instrument, preset);
        note.map(|it| lane.notes.push(it)).map_err(|cause| file.problem_at(raw, cause))
    };
    let seam: ReadItem = &|lane, raw| {
        let seam = Ticks::checked("a seam's beat", file.parse_part(raw)?);
        seam.map(|it| lane.seams.push(it)).map_err(|cause| file.problem_at(raw, cause))
    };
    let curve =
        |raw: &RawValue| curve_of(&file.parse_part(raw)?).map_err(|it| file.problem_at(raw, it));
    let main: ReadItem = &|lane, raw| curve(raw).map(|it| lane.curves.push(it));
    let carried: ReadItem = &|lane, raw| curve(raw).map(|it| lane.carried.push(it));

    let mut lanes = BTreeMap::new();
    for (level, lists) in written.lanes().enumerate() {
        for (lists, read) in lists.into_iter().zip([note, main, seam, carried]) {
            for (raw_name, items) in &lists.0 {
                let name: String = file.parse_part(raw_name)?;
                let Some(index) = instruments.iter().position(|(known, _)| **known == *name) else {
                    let cause =
                        format!("there is no instrument {name:?}; add it under `instruments`");
                    return Err(file.problem_at(raw_name, cause));
                };
                // An instrument has a first lane, even if only a further one is written.
                let new = || Lane::new(InstrumentId(index as u8));
                lanes.entry((index, 0)).or_insert_with(new);
                let lane = lanes.entry((index, level)).or_insert_with(new);
                items.iter().try_for_each(|raw| read(lane, raw))?;
            }
        }
    }
    Ok(lanes.into_values().collect())
}

fn read_recording(
    file: &RonFile,
    written: &WrittenRecording,
    id: RecordingId,
    instruments: &Instruments,
) -> Result<Recording, Problem> {
    let lanes = read_lanes(file, written, instruments)?;
    let mut recording = Recording::of_lanes(id, lanes, written.quantize)
        .map_err(|error| file.problem(format!("in recording {}, {error}", id.0)))?;
    if let Some(raw) = written.beats {
        let length = Ticks::checked("a recording's length", file.parse_part(raw)?);
        length
            .and_then(|it| recording.set_own_length(Some(it)))
            .map_err(|it| file.problem_at(raw, it))?;
    }
    (recording.name, recording.author) = (written.name.clone(), written.author.clone());
    let mix = &mut recording.mix;
    (mix.muted, mix.solo) = (written.muted, written.solo);
    (mix.volume, mix.pan, mix.transpose) = (written.volume, written.pan, written.transpose);
    Ok(recording)
}

fn read_note(
    WrittenNote(at, note, velocity, length, switch, chance, curves): WrittenNote,
    instrument: InstrumentId,
    preset: Option<&Preset>,
) -> Result<(Note, Vec<Curve>), Box<dyn std::error::Error>> {
    let kind = kind_of(length)?;
    let (at, key) = (Ticks::checked("a note's beat", at)?, read_key(&note, preset)?);
    let mut note = Note::new(at, instrument, key, velocity, kind);
    note.switch = switch.map(|switch| read_key(&switch, preset)).transpose()?;
    note.chance = chance.unwrap_or(note.chance);
    note.check()?;
    curves.iter().try_for_each(|(expression, _)| expression.check_for_a_note(None))?;
    Ok((note, curves.iter().map(curve_of).collect::<Result<_, _>>()?))
}

/// Returns a note's key. A key that the preset lacks is kept, though it is silent, so that a song
/// survives changes to its presets.
fn read_key(note: &NoteRef, preset: Option<&Preset>) -> Result<Key, String> {
    match (note, preset) {
        (NoteRef::Key(key), _) => Ok(*key),
        (NoteRef::Name(name), Some(preset)) => {
            preset.key(note).or_else(|unknown| parse_key(name).ok_or_else(|| unknown.to_string()))
        }
        (NoteRef::Name(name), None) => {
            parse_key(name).ok_or_else(|| format!("{name:?} is not a note"))
        }
    }
}
