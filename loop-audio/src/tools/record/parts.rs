//! Divides a file's notes into parts, and gives each part its own recordings.
//!
//! A recording has one volume and one pan, so a part is the notes that share a channel, a preset
//! and about the same mix. Each part is played on an instrument of its own, which tells the parts
//! apart in the takes.

use std::collections::{BTreeMap, HashMap};

use loop_core::{InstrumentId, Pan, Recording, RecordingId, Song, Volume};
use note_library::Preset;

use super::{instruments::find_or_add_instrument, script::Played};
use crate::{
    Error,
    action::{Instruments, SongFile},
    config::INSTRUMENTS,
    formats::ChannelMix,
};

/// The differences in level, in decibels, and in pan that are too small to need another part.
const LEVEL_STEP: f64 = 1.0;
const PAN_STEP: f64 = 0.1;
/// The steps are multiplied by each of these in turn, until an engine can hold the parts.
const COARSENESS: [f64; 6] = [1.0, 2.0, 4.0, 8.0, 16.0, 1000.0];

/// A part. It has the mix of its first note.
pub(super) struct Part {
    /// The index of the part's preset.
    pub preset: usize,
    /// The part's channel, or `None` if all the channels share one recording.
    pub channel: Option<u8>,
    mix: ChannelMix,
}

/// Returns the parts, in the order of their channels, and tells each note its part. With
/// `by_channel` false there is one part for each preset.
pub(super) fn divide(notes: &mut [Played], by_channel: bool) -> Result<Vec<Part>, Error> {
    for coarseness in COARSENESS {
        let key_of = |note: &Played| {
            let ChannelMix { gain, pan } = note.mix;
            let steps = [20.0 * gain.log10() / LEVEL_STEP, pan / PAN_STEP];
            let steps = steps.map(|count| (count / coarseness).round() as i32);
            (
                by_channel.then_some(note.channel),
                note.preset,
                by_channel.then_some((note.port, steps)),
            )
        };
        let mut first_notes = HashMap::new();
        for (index, note) in notes.iter().enumerate() {
            first_notes.entry(key_of(note)).or_insert(index);
        }
        if first_notes.len() > INSTRUMENTS {
            continue;
        }
        let mut first_notes = Vec::from_iter(first_notes);
        first_notes.sort_by_key(|&((channel, ..), index)| (channel, index));
        let numbers: HashMap<_, _> = first_notes.iter().map(|&(key, _)| key).zip(0..).collect();
        notes.iter_mut().for_each(|note| note.part = numbers[&key_of(note)]);
        let part = |((channel, preset, _), index): ((_, _, _), usize)| Part {
            preset,
            channel,
            mix: notes[index].mix,
        };
        return Ok(first_notes.into_iter().map(part).collect());
    }
    Err(Error::TooMany { what: "pairs of a channel and a preset", limit: INSTRUMENTS })
}

/// Returns the name of the instrument that a part is played on.
pub(super) fn instrument_name(part: usize) -> String {
    part.to_string()
}

/// Makes the song from the takes that the parts were played into. It has one instrument for each
/// preset.
pub(super) fn assemble(
    takes: &SongFile,
    parts: &[Part],
    presets: &[Preset],
) -> Result<SongFile, Error> {
    let mut used = Vec::from_iter(parts.iter().map(|part| part.preset));
    used.sort_by_key(|&index| (presets[index].name(), index));
    used.dedup();
    let (mut instruments, mut ids) = (Instruments::new(), BTreeMap::new());
    for index in used {
        let preset = &presets[index];
        ids.insert(index, find_or_add_instrument(preset.name(), Some(preset), &mut instruments)?);
    }
    let part_named = |name: &str| (0..parts.len()).find(|&part| instrument_name(part) == name);
    let part_numbers: Vec<_> = takes.instruments().filter_map(|(it, _)| part_named(it)).collect();
    let part_of = |id: InstrumentId| part_numbers[usize::from(id.0)];

    let mut song = takes.song().clone();
    if parts.iter().any(|part| part.channel.is_some()) {
        song.clear_section("main")?;
        for take in takes.song().recordings() {
            let played = take.notes().iter().map(|it| (part_of(it.instrument), it.instrument));
            for (part, instrument) in BTreeMap::from_iter(played) {
                add_recording(&mut song, &parts[part], instrument, take)?;
            }
        }
    }
    song.map_instruments(|id| ids[&parts[part_of(id)].preset]);
    Ok(SongFile::from_parts(song, instruments))
}

/// Adds a recording of the notes that one part has in a take.
fn add_recording(
    song: &mut Song,
    part: &Part,
    instrument: InstrumentId,
    take: &Recording,
) -> Result<(), Error> {
    // Four decimals are as exact as anyone can hear, and keep the song's file readable.
    let rounded = |value: f64| ((value * 1e4).round() / 1e4) as f32;
    let id = RecordingId(song.recordings().count() as u32 + 1);
    let mut recording = Recording::of_lanes(id, take.lanes(instrument), take.quantize())?;
    recording.name = part.channel.map(|it| format!("channel {it}")).unwrap_or_default().into();
    recording.mix.volume = Volume::new(rounded(part.mix.gain))?;
    recording.mix.pan = Pan::new(rounded(part.mix.pan))?;
    Ok(song.add_recording("main", recording)?)
}
