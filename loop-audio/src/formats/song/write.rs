//! Writes a song with one line for each beat, and leaves out the fields that have their defaults.

use loop_core::{Curve, InstrumentId, Key, Lane, Mix, Note, Recording, Section, Target, Ticks};
use note_library::{
    Origin, Preset, PresetKind, drum_name, pitch_name,
    ron_writer::{Entry, Value},
};

use super::{
    ASSET,
    audio::{clip_value, sampling_value},
    mix::{buses_value, echo_value, strip_value},
};
use crate::{
    action::{NoteRef, SongFile},
    formats::{VERSION, audio_folder::AudioFolder, ron_output::written_origin},
};

/// Returns the fields of a song, and adds its audio to `folder`.
pub(crate) fn song_entry(file: &SongFile, folder: &mut AudioFolder) -> Entry {
    let song = file.song();
    let used = song.instruments() | song.instruments_with_settings();
    let (mut instruments, mut earlier_sounds, mut controllers, mut mix) =
        (vec![], vec![], vec![], vec![]);
    for ((name, preset), id) in file.instruments().zip((0..=u8::MAX).map(InstrumentId)) {
        let asset = preset.and_then(Preset::asset_path).map(|path| format!("{ASSET}{path}"));
        let sampled = preset.and_then(Preset::sampling).map(|it| sampling_value(it, folder));
        let preset = preset.and_then(|preset| written_origin(preset.origin(), folder.dir()));
        if preset.is_some() || sampled.is_some() || used.contains(id) {
            instruments
                .push((Value::of(name), sampled.unwrap_or_else(|| Value::of(&preset.or(asset)))));
            let instrument = file.instrument_of(name);
            if instrument != name {
                earlier_sounds.push((Value::of(name), Value::of(instrument)));
            }
        }
        let values = song.controllers().of(id);
        let values: Vec<_> =
            values.map(|(number, value)| (Value::number(number), Value::float(value))).collect();
        controllers.extend((!values.is_empty()).then(|| (Value::of(name), Value::Map(values))));
        mix.extend(strip_value(song.mix(), Target::Instrument(id)).map(|it| (Value::of(name), it)));
    }
    let sections =
        song.sections().iter().map(|section| section_entry(section, file, folder).into());
    Entry::default()
        .with("version", Value::number(VERSION))
        .with("tempo", Value::of(&song.tempo))
        .with("meter", Value::of(&song.meter()))
        .with("instruments", Value::Map(instruments))
        .with_some(
            "earlier_sounds",
            (!earlier_sounds.is_empty()).then_some(Value::Map(earlier_sounds)),
        )
        .with_some("controllers", (!controllers.is_empty()).then_some(Value::Map(controllers)))
        .with_some("mix", (!mix.is_empty()).then_some(Value::Map(mix)))
        .with_some("buses", file.sets_buses.then(|| buses_value(song.mix())))
        .with_some("echo", echo_value(song.mix()))
        .with_unless_default("arrangement", song.arrangement(), &Default::default())
        .with_comment("A note is (beat, name, velocity), and a sustained one adds its length.")
        .with("sections", Value::Lines(sections.collect()))
}

fn section_entry(section: &Section, file: &SongFile, folder: &mut AudioFolder) -> Entry {
    let recordings = section.recordings().iter().map(|it| recording_entry(it, file, folder).into());
    Entry::default()
        .with("name", Value::of(section.name()))
        .with("bars", Value::of(&section.cycle().bars))
        .with("recordings", Value::Lines(recordings.collect()))
}

fn recording_entry(recording: &Recording, file: &SongFile, folder: &mut AudioFolder) -> Entry {
    let instruments = file.instruments().zip((0..=u8::MAX).map(InstrumentId));
    let played = instruments.filter(|&(_, id)| recording.instruments().contains(id));
    // The first level has each instrument's first lane, the second its second, and so on.
    let mut levels = vec![vec![]];
    for ((name, preset), id) in played {
        for (level, lane) in recording.lanes(id).into_iter().enumerate() {
            levels.resize_with(levels.len().max(level + 1), Vec::new);
            levels[level].push((&**name, preset, lane));
        }
    }
    let further: Vec<_> = levels[1..].iter().map(|it| lanes_entry(it).into()).collect();
    let clips: Vec<_> = recording.clips().iter().map(|clip| clip_value(clip, folder)).collect();
    let has_only_audio = !clips.is_empty() && recording.instruments().is_empty();
    let (mix, plain) = (recording.mix, Mix::default());
    Entry::default()
        .with("id", Value::of(&recording.id))
        .with_unless_default("name", &recording.name, &Default::default())
        .with_unless_default("author", &recording.author, &Default::default())
        .with_unless_default("muted", &mix.muted, &plain.muted)
        .with_unless_default("solo", &mix.solo, &plain.solo)
        .with_unless_default("volume", &mix.volume, &plain.volume)
        .with_unless_default("pan", &mix.pan, &plain.pan)
        .with_unless_default("transpose", &mix.transpose, &plain.transpose)
        .with_unless_default("quantize", &recording.quantize(), &None)
        .with_some("beats", recording.own_length().map(|it| Value::float(beats(it))))
        .with_some("audio", (!clips.is_empty()).then_some(Value::Lines(clips)))
        .join(if has_only_audio { Entry::default() } else { lanes_entry(&levels[0]) })
        .with_some("lanes", (!further.is_empty()).then_some(Value::Lines(further)))
}

/// Returns the fields for lanes of different instruments, each given with its name and its preset.
fn lanes_entry(lanes: &[(&str, Option<&Preset>, Lane)]) -> Entry {
    let map = |value: &dyn Fn(&Lane, Option<&Preset>) -> Option<Value>| {
        let entry =
            |(name, preset, lane): &(&str, _, _)| Some((Value::of(name), value(lane, *preset)?));
        let entries: Vec<_> = lanes.iter().filter_map(entry).collect();
        (!entries.is_empty()).then_some(Value::Map(entries))
    };
    let curves = |all: &[Curve]| {
        (!all.is_empty()).then(|| Value::Lines(all.iter().map(curve_value).collect()))
    };
    let seams = |all: &[Ticks]| {
        (!all.is_empty())
            .then(|| Value::List(all.iter().map(|&it| Value::float(beats(it))).collect()))
    };
    let notes =
        map(&|lane, preset| (!lane.notes.is_empty()).then(|| note_lines(&lane.notes, preset)));
    Entry::default()
        .with("notes", notes.unwrap_or(Value::Map(vec![])))
        .with_some("curves", map(&|lane, _| curves(&lane.curves)))
        .with_some("seams", map(&|lane, _| seams(&lane.seams)))
        .with_some("carried", map(&|lane, _| curves(&lane.carried)))
}

fn curve_value(Curve { expression, points }: &Curve) -> Value {
    let point = |&(at, value): &(Ticks, Option<f32>)| {
        Value::tuple([Value::float(beats(at)), value.map_or(Value::of(&value), Value::float)])
    };
    Value::tuple([Value::of(expression), Value::List(points.iter().map(point).collect())])
}

/// Lays out one instrument's notes with a line for each beat.
fn note_lines(notes: &[(Note, Vec<Curve>)], preset: Option<&Preset>) -> Value {
    // Finding a key's name is slow, and a song can have a million notes.
    let mut names: [Option<Value>; 128] = [const { None }; 128];
    let mut name = |key: Key| {
        let name = &mut names[usize::from(key.get())];
        name.get_or_insert_with(|| Value::of(&key_name(key, preset))).clone()
    };
    let mut note_value = |(note, curves): &(Note, Vec<Curve>)| {
        let fields =
            [Value::float(beats(note.at)), name(note.key), Value::float(note.velocity.get())];
        let curves: Vec<_> = curves.iter().map(curve_value).collect();
        let optional = [
            note.kind.length().map(|length| Value::float(beats(length))),
            note.switch.map(&mut name),
            (note.chance != 1.0).then(|| Value::float(note.chance)),
            (!curves.is_empty()).then_some(Value::List(curves)),
        ];
        // The fields go by their places, so one that is absent is written if a later one is not.
        let count = optional.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let optional = optional
            .into_iter()
            .take(count)
            .map(|it| it.unwrap_or_else(|| Value::of(&None::<f64>)));
        Value::tuple(fields.into_iter().chain(optional))
    };
    let beat_of = |note: &Note| note.at.0 / Ticks::QUARTER.0;
    let lines = notes.chunk_by(|a, b| beat_of(&a.0) == beat_of(&b.0));
    Value::Lines(lines.map(|beat| Value::row(beat.iter().map(&mut note_value))).collect())
}

/// Converts ticks to beats, as the shortest decimal that reads back as the same tick.
pub(super) fn beats(ticks: Ticks) -> f64 {
    let exact = ticks.quarters();
    let rounded = |digits| (exact * 10f64.powi(digits)).round() / 10f64.powi(digits);
    (0..8).map(rounded).find(|&beats| Ticks::from_quarters(beats) == ticks).unwrap_or(exact)
}

/// Returns the most readable name that reads back as the same key.
fn key_name(key: Key, preset: Option<&Preset>) -> NoteRef {
    match preset {
        Some(kit) if kit.kind() == PresetKind::Kit => {
            let own = kit.sound_name(key).filter(|_| *kit.origin() != Origin::Memory);
            let mut names = own.into_iter().chain(drum_name(key));
            names.find(|name| kit.key(*name) == Ok(key)).map_or(key.into(), NoteRef::from)
        }
        _ => pitch_name(key).as_str().into(),
    }
}
