//! Tests note-library through its public API.

mod analysis;
mod assets;
mod banks;
mod builtins;
mod checking;
mod containers;
mod decoding;
mod docs;
mod files;
mod hydrogen;
mod irregular_audio;
mod keyboards;
mod kits;
mod loop_directions;
mod names;
mod packs;
mod patterns;
mod recipes;
mod reference_decoders;
mod ron_files;
mod scanning;
mod schemes;
mod sfz;
mod soundfont;
mod synthesis_limit;
mod voice_settings;
mod zones;

use std::{fs, path::PathBuf};

use loop_core::Key;
use note_library::{Bank, Preset, Problem, Sample, Zone};
use tempfile::TempDir;

/// Returns the path of a folder or a file in the corpus of real recordings.
fn corpus(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("LOOPWOOD_CORPUS").expect("LOOPWOOD_CORPUS is set")).join(path)
}

fn key(number: u8) -> Key {
    Key::new(number).unwrap()
}

/// Returns the zone that sounds for a key at a MIDI velocity, and checks that there is only one.
fn zone(preset: &Preset, number: u8, velocity: u8) -> &Zone {
    let sounds = |z: &&Zone| z.keys.contains(&key(number)) && z.velocities.contains(&velocity);
    let zones: Vec<_> = preset.zones().iter().filter(sounds).collect();
    assert_eq!(zones.len(), 1, "zones for key {number} at velocity {velocity}");
    zones[0]
}

/// Returns the lengths of a zone's samples, which identify the numbered samples of a [`Folder`].
fn files(zone: &Zone) -> Vec<usize> {
    zone.samples.iter().map(|source| source.load().unwrap().channels[0].len()).collect()
}

/// Returns the names of the files that a key plays at a velocity.
fn plays(preset: &Preset, number: u8, velocity: u8) -> Vec<String> {
    let paths = zone(preset, number, velocity).samples.iter().map(|sample| sample.path().unwrap());
    paths.map(|path| path.file_name().unwrap().to_str().unwrap().into()).collect()
}

/// Returns the amplitude of each frequency bin. Bin `n` is the sine with `n` cycles in `frames`.
fn spectrum(frames: &[f32]) -> Vec<f64> {
    let mut input = frames.to_vec();
    let fft = loopwood_fft::Planner::default().forward(input.len());
    let mut bins = fft.make_output_vec();
    fft.process(&mut input, &mut bins).unwrap();
    bins.iter().map(|bin| 2.0 * f64::from(bin.norm()) / frames.len() as f64).collect()
}

fn peak(frames: &[f32]) -> f32 {
    frames.iter().fold(0.0, |peak, value| peak.max(value.abs()))
}

#[track_caller]
fn assert_says(message: impl ToString, expected: &str) {
    let message = message.to_string();
    assert!(message.contains(expected), "{message:?} does not contain {expected:?}");
}

/// A folder holding `1.wav` to `4.wav`, each as many frames long as its name says.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for length in 1..=4 {
            folder.wav(&format!("{length}.wav"), 1, &vec![0.5; length]);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn wav(&self, name: &str, channels: u16, interleaved: &[f32]) -> PathBuf {
        let sample_format = hound::SampleFormat::Float;
        let spec =
            hound::WavSpec { channels, sample_rate: 22_050, bits_per_sample: 32, sample_format };
        let path = self.write(name, "");
        let mut writer = hound::WavWriter::create(&path, spec).unwrap();
        interleaved.iter().for_each(|value| writer.write_sample(*value).unwrap());
        writer.finalize().unwrap();
        path
    }

    /// Loads `test.ron` with these fields, which start on its second line.
    fn preset(&self, fields: &str) -> Result<Preset, Problem> {
        Preset::load(self.write("test.ron", format!("(version: 1,\n{fields}\n)")))
    }

    /// Loads `bank.ron` with these fields, which start on its second line.
    fn bank(&self, fields: &str) -> Result<Bank, Problem> {
        Bank::load(self.write("bank.ron", format!("(version: 1,\n{fields}\n)")))
    }

    fn decode(&self, name: &str) -> Result<Sample, Problem> {
        let preset = self.preset(&format!("notes: [(note: 60, file: {name:?})]"))?;
        preset.zones()[0].samples[0].load()
    }
}
