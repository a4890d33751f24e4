//! Writing a song: a line for each beat, with defaults left out.

use std::path::Path;

use loop_core::{InstrumentId, Key, Mix, Note, NoteKind, Recording, Section, Ticks};
use note_library::{
    Origin, Preset, PresetKind, Problem, drum_name, pitch_name, relative_path, write_atomically,
};
use ron::{Options, extensions::Extensions, ser::PrettyConfig};
use serde::Serialize;

use super::{ASSET, SongFile, VERSION};
use crate::{Error, NoteRef};

/// Writes the text that `text` makes for the file's folder.
pub(crate) fn write_file(
    path: &Path,
    max_bytes: u64,
    text: impl FnOnce(&Path) -> Result<String, String>,
) -> Result<(), Error> {
    Ok(write_atomically(path, text_for(path, max_bytes, text)?)?)
}

/// The text that `text` makes for the file's folder, if it could be read back.
pub(super) fn text_for(
    path: &Path,
    max_bytes: u64,
    text: impl FnOnce(&Path) -> Result<String, String>,
) -> Result<String, Error> {
    let text = text(path.parent().unwrap_or(Path::new("")));
    let text = text.map_err(|cause| Problem::in_file(path, cause))?;
    if text.len() as u64 > max_bytes {
        let cause = format!("it would pass the limit of {} MB", max_bytes >> 20);
        return Err(Problem::in_file(path, cause).into());
    }
    Ok(text)
}

/// A value on one line, as [`RonFile`](note_library::RonFile) reads it.
pub(crate) fn ron_text(value: &impl Serialize) -> String {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES;
    let one_line = PrettyConfig::new().depth_limit(0);
    let text =
        Options::default().with_default_extension(extensions).to_string_pretty(value, one_line);
    text.expect("the types of songs and scripts all serialise")
}

/// What a file in `dir` calls a preset, unless it was made in code.
pub(crate) fn written_origin(origin: &Origin, dir: &Path) -> Option<String> {
    match origin {
        Origin::Builtin(name) => Some((*name).into()),
        Origin::File(path) => {
            // A bare word would be taken for a built-in's name.
            let path = relative_path(dir, path);
            Some(if path.contains(['.', '/']) { path } else { format!("./{path}") })
        }
        Origin::Memory => None,
    }
}

pub(crate) fn write_song(file: &SongFile, dir: &Path) -> String {
    let song = file.song();
    let mut text = format!(
        "(\n    version: {VERSION},\n    tempo: {},\n    meter: \"{}\",\n    instruments: {{\n",
        ron_text(&song.tempo),
        song.meter()
    );
    let (played, mut earlier_sounds) = (song.instruments(), String::new());
    for ((name, preset), id) in file.instruments().zip((0..=u8::MAX).map(InstrumentId)) {
        let asset = preset.and_then(Preset::asset_path).map(|path| format!("{ASSET}{path}"));
        let preset = preset.and_then(|preset| written_origin(preset.origin(), dir));
        if preset.is_some() || played.contains(id) {
            text += &format!("        {}: {},\n", ron_text(name), ron_text(&preset.or(asset)));
            let instrument = file.instrument_of(name);
            if instrument != name {
                earlier_sounds +=
                    &format!("        {}: {},\n", ron_text(name), ron_text(instrument));
            }
        }
    }
    text += "    },\n";
    if !earlier_sounds.is_empty() {
        text += &format!("    earlier_sounds: {{\n{earlier_sounds}    }},\n");
    }
    if *song.arrangement() != Default::default() {
        text += &format!("    arrangement: {},\n", ron_text(song.arrangement()));
    }
    text += "    // A note is (beat, name, velocity), and a sustained one adds its length.\n";
    text += "    sections: [\n";
    song.sections().iter().for_each(|section| write_section(&mut text, section, file));
    text + "    ],\n)\n"
}

fn write_section(text: &mut String, section: &Section, file: &SongFile) {
    let (name, bars) = (ron_text(section.name()), section.cycle().bars.get());
    *text += &format!("        (name: {name}, bars: {bars}, recordings: [\n");
    for recording in section.recordings() {
        *text += &format!("            ({}notes: {{\n", settings(recording));
        for ((name, preset), id) in file.instruments().zip((0..=u8::MAX).map(InstrumentId)) {
            let notes: Vec<_> = recording.notes().iter().filter(|it| it.instrument == id).collect();
            if notes.is_empty() {
                continue;
            }
            *text += &format!("                {}: [\n", ron_text(name));
            let mut names: [Option<String>; 128] = [const { None }; 128];
            let beat_of = |note: &Note| note.at.0 / Ticks::QUARTER.0;
            for beat in notes.chunk_by(|a, b| beat_of(a) == beat_of(b)) {
                *text += "                   ";
                for note in beat {
                    let name = names[usize::from(note.key.get())]
                        .get_or_insert_with(|| ron_text(&key_name(note.key, preset)));
                    write_note(text, note, name);
                }
                *text += "\n";
            }
            *text += "                ],\n";
        }
        *text += "            }),\n";
    }
    *text += "        ]),\n";
}

fn settings(recording: &Recording) -> String {
    let (mix, plain) = (recording.mix, Mix::default());
    let fields = [
        ("id", true, ron_text(&recording.id)),
        ("name", !recording.name.is_empty(), ron_text(&recording.name)),
        ("muted", mix.muted, ron_text(&mix.muted)),
        ("solo", mix.solo, ron_text(&mix.solo)),
        ("volume", mix.volume != plain.volume, ron_text(&mix.volume)),
        ("pan", mix.pan != plain.pan, ron_text(&mix.pan)),
        ("transpose", mix.transpose != plain.transpose, ron_text(&mix.transpose)),
        ("quantize", recording.quantize().is_some(), ron_text(&recording.quantize())),
    ];
    let set = fields.iter().filter(|(_, is_set, _)| *is_set);
    set.map(|(field, _, value)| format!("{field}: {value}, ")).collect()
}

fn write_note(text: &mut String, note: &Note, name: &str) {
    *text += &format!(" ({:?}, {name}, {:?}", beats(note.at), note.velocity.get());
    if let NoteKind::Sustained(length) = note.kind {
        *text += &format!(", {:?}", beats(length));
    }
    *text += "),";
}

/// The shortest decimal that reads back as the same tick.
fn beats(ticks: Ticks) -> f64 {
    let exact = ticks.quarters();
    let rounded = |digits| (exact * 10f64.powi(digits)).round() / 10f64.powi(digits);
    (0..8).map(rounded).find(|&beats| Ticks::from_quarters(beats) == ticks).unwrap_or(exact)
}

/// The most readable name that reads back as the same key.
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
