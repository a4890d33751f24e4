//! The `loopwood` binary, driven as a user drives it. Its debug build aborts if a render allocates.

mod audio;
mod backups;
mod bake;
mod bank;
mod check;
mod completions;
mod corpus;
mod export;
mod general_midi;
mod hydrogen;
mod importing;
#[cfg(target_os = "linux")]
mod interruptions;
mod jam;
mod midi_corpus;
mod midi_files;
mod mix;
mod names;
mod onto;
#[cfg(unix)]
mod outputs;
mod pinned;
#[cfg(target_os = "linux")]
mod pipes;
#[cfg(target_os = "linux")]
mod play;
mod playing;
mod plot;
mod record;
mod record_soundfont;
mod references;
mod render;
mod sample;
mod sfz;
#[cfg(unix)]
mod sharing;
// The terminal tests of `jam` include source that needs this module at the root.
#[cfg(unix)]
#[path = "../../src/signals.rs"]
mod signals;
mod soundfont;
mod soundtrack;
mod stems;
mod test;
#[cfg(unix)]
mod tutorial;
mod wav;

use std::{
    f32::consts::TAU,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

/// One bar of two seconds.
const SONG: &str = r#"(
    version: 1,
    tempo: 120.0,
    meter: "4/4",
    instruments: { "drums": "kit" },
    sections: [(name: "main", bars: 1, recordings: [
        (notes: { "drums": [(0.5, "kick", 0.5), (2.0, "snare", 0.25)] }),
    ])],
)"#;

/// Two sections, of two seconds and of four, and no arrangement.
const SECTIONS: &str = r#"(
    version: 1,
    tempo: 120.0,
    meter: "4/4",
    instruments: { "drums": "kit", "keys": "triangle" },
    sections: [
        (name: "verse", bars: 1, recordings: [
            (name: "beat", notes: { "drums": [(0.0, "kick", 1.0), (3.5, "crash", 1.0)] }),
        ]),
        (name: "chorus", bars: 2, recordings: [(notes: { "keys": [(1.0, "C4", 1.0, 2.0)] })]),
    ],
)"#;

/// A working directory that holds `song.ron`.
struct Folder(TempDir);

/// A note in an event log, from its start to its release.
#[derive(Debug)]
struct Note {
    key: u8,
    velocity: f64,
    start: f64,
    end: f64,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("song.ron", SONG);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Writes a mono WAV file, and creates its folder if necessary.
    fn wav(&self, name: &str, sample_rate: u32, frames: impl Iterator<Item = f32>) {
        let sample_format = hound::SampleFormat::Float;
        let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 32, sample_format };
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let mut writer = hound::WavWriter::create(self.path(name), spec).unwrap();
        frames.for_each(|value| writer.write_sample(value).unwrap());
        writer.finalize().unwrap();
    }

    /// Writes half a second of a sine at 48 kHz, after `silence` frames of silence.
    fn sine(&self, name: &str, hertz: f32, silence: usize) {
        let tone = (0..24_000).map(|frame| 0.5 * (TAU * hertz * frame as f32 / 48_000.0).sin());
        self.wav(name, 48_000, std::iter::repeat_n(0.0, silence).chain(tone));
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Builds a command that cannot reach a real audio device. ALSA knows only the devices in the
    /// folder's `alsa.conf`, and no sound server can be found.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loopwood"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env("ALSA_CONFIG_PATH", self.path("alsa.conf"));
        command.env("PULSE_SERVER", format!("unix:{}", self.path("pulse").display()));
        command.env("XDG_RUNTIME_DIR", self.0.path()).env("JACK_DEFAULT_SERVER", "loopwood-none");
        command.env_remove("LOOPWOOD_SILENT");
        command
    }

    /// Runs a command, checks its exit code and returns its stderr.
    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> String {
        let Output { status, stderr, .. } = self.command(line).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(code), "{line}: {stderr}");
        stderr
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        self.exits(0, line)
    }

    fn events(&self, name: &str) -> Vec<Value> {
        self.text(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Returns the notes of an event log in order of their starts, with times in frames.
    fn notes(&self, name: &str) -> Vec<Note> {
        let mut notes: Vec<Note> = vec![];
        for event in self.events(name).iter().filter(|event| event["note"].is_u64()) {
            let number = |field: &str| event[field].as_f64().unwrap();
            let (key, velocity, frame) =
                (number("note") as u8, number("velocity"), number("frame"));
            if event["kind"] == "note_on" {
                notes.push(Note { key, velocity, start: frame, end: f64::NAN });
            } else {
                let open = |note: &&mut Note| note.end.is_nan();
                let mut open = notes.iter_mut().filter(open);
                open.find(|note| (note.key, note.velocity) == (key, velocity)).unwrap().end = frame;
            }
        }
        assert!(notes.iter().all(|note| note.end >= note.start), "a note is never released");
        notes
    }

    /// Renders, and returns each note's key, with its start and end in milliseconds.
    fn heard(&self, arguments: &str) -> Vec<(u8, f64, f64)> {
        self.run(&format!("render {arguments} --events heard.jsonl"));
        let notes = self.notes("heard.jsonl");
        notes.iter().map(|note| (note.key, note.start / 48.0, note.end / 48.0)).collect()
    }

    fn starts(&self, arguments: &str) -> Vec<(u8, f64)> {
        self.heard(arguments).into_iter().map(|(key, start, _)| (key, start)).collect()
    }

    /// Returns a WAV file's sample rate and frames.
    fn audio(&self, name: &str) -> (u32, Vec<[f32; 2]>) {
        let reader = hound::WavReader::open(self.path(name)).unwrap();
        let spec = reader.spec();
        assert_eq!((spec.channels, spec.bits_per_sample), (2, 32));
        let samples: Vec<f32> = reader.into_samples().map(Result::unwrap).collect();
        (spec.sample_rate, samples.as_chunks().0.to_vec())
    }

    fn copy_in(&self, from: &Path, name: &str) {
        self.write(name, fs::read(from).unwrap());
    }
}

/// Returns the path of a folder in the corpus of real recordings.
fn corpus(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("LOOPWOOD_CORPUS").expect("LOOPWOOD_CORPUS is set")).join(folder)
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in {text:?}"));
}
