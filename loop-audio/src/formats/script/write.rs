//! Writes a script with one line for each step.

use std::path::Path;

use loop_core::When;
use note_library::{
    Preset, relative_path,
    ron_writer::{Entry, Value},
};

use crate::{
    Config, Error,
    action::{Action, Expectation, Script, Step},
    formats::{
        VERSION,
        audio_folder::AudioFolder,
        ron_output::{write_file, written_origin},
        song::{audio_value, sampling_value, song_entry},
    },
};

impl Script {
    /// Writes the script, and embeds any song that it opens. Its audio goes into a folder beside it,
    /// as [a song's](crate::SongFile::save) does. A failure or a crash leaves an existing file as it
    /// was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let outcome = write_file(path.as_ref(), Self::MAX_MEGABYTES << 20, |folder| {
            let (config, usual) = (self.config, Config::default());
            let steps = self.steps.iter().map(|step| step_entry(step, folder).map(Value::from));
            Ok(Entry::default()
                .with("version", Value::number(VERSION))
                .with("rate", Value::number(config.rate))
                .with("voices", Value::number(config.voices))
                .with("seed", Value::number(config.seed))
                .with_unless_default("commands", &config.commands, &usual.commands)
                .with_unless_default("quality", &config.quality, &usual.quality)
                .with("steps", Value::Lines(steps.collect::<Result<_, _>>()?))
                .with_some("end", self.end.map(Value::float))
                .with_some("cycles", self.cycles.map(Value::number)))
        });
        Ok(outcome.map_err(|failure| failure.problem)?)
    }
}

fn step_entry(step: &Step, folder: &mut AudioFolder) -> Result<Entry, String> {
    Ok(Entry::default()
        .with("at", Value::float(step.at))
        .with("do", action_value(&step.action, folder)?)
        .with_unless_default("when", &step.when, &When::Now)
        .with_some("heard", step.heard.map(Value::float))
        .with_some("sent", step.sent.map(Value::float)))
}

/// Writes an action. Presets, banks and HRTFs are named by their files, and songs are written out.
fn action_value(action: &Action, folder: &mut AudioFolder) -> Result<Value, String> {
    let mut in_place = |song| vec![Value::Block(song_entry(song, folder))];
    Ok(match action {
        Action::Instrument(name, preset) => {
            Value::Variant("Instrument", vec![Value::of(name), preset_value(name, preset, folder)?])
        }
        Action::RemoteSound(name, preset) => {
            let missing = Value::of(&preset.is_stand_in().then(|| preset.name()));
            let preset = preset_value(name, preset, folder)?;
            Value::Variant("RemoteSound", vec![Value::of(name), preset, missing])
        }
        Action::RemoteEdit(player, delta) => {
            let audio = Value::List(delta.audio.iter().map(|it| audio_value(it, folder)).collect());
            Value::Variant("RemoteEdit", vec![Value::of(player), Value::of(delta), audio])
        }
        Action::Input(audio) => {
            let file = audio.as_ref().map(|audio| audio_value(audio, folder));
            Value::Variant("Input", vec![file.unwrap_or_else(|| Value::of(&None::<&str>))])
        }
        Action::AddAudio(section, audio, beats) => Value::Variant(
            "AddAudio",
            vec![Value::of(section), audio_value(audio, folder), Value::float(beats)],
        ),
        Action::Open(song) => Value::Variant("Open", in_place(song)),
        Action::Soundtrack(song) => Value::Variant("Soundtrack", in_place(song)),
        Action::Bank(bank) => {
            let in_memory = || format!("the bank {:?} has no file of its own to name", bank.name());
            let origin = written_origin(bank.origin(), folder.dir()).ok_or_else(in_memory)?;
            Value::Variant("Bank", vec![Value::of(&origin)])
        }
        Action::Hrtf(hrtf) => {
            let path = hrtf.path().map(|path| relative_path(folder.dir(), path));
            Value::Variant("Hrtf", vec![Value::of(&path)])
        }
        action if names_a_file(action) => {
            return Err("a script cannot hold an action that names a file inside another".into());
        }
        action => Value::of(action),
    })
}

fn preset_value(name: &str, preset: &Preset, folder: &mut AudioFolder) -> Result<Value, String> {
    let in_code = || format!("the instrument {name:?} was made in code, so no file can name it");
    Ok(match preset.sampling() {
        Some(sampling) => sampling_value(sampling, folder),
        None => Value::of(&written_origin(preset.origin(), folder.dir()).ok_or_else(in_code)?),
    })
}

fn names_a_file(action: &Action) -> bool {
    use Action::*;
    match action {
        Button(.., inner) | Schedule(_, inner) | Toggle(inner) | Queue(_, inner) => {
            names_a_file(inner)
        }
        Expect(Expectation::Is(inner) | Expectation::Refused(inner, _)) => names_a_file(inner),
        Input(_) | AddAudio(..) | RemoteSound(..) | RemoteEdit(..) => true,
        action => matches!(action, Instrument(..) | Open(_) | Soundtrack(_) | Bank(_) | Hrtf(_)),
    }
}
