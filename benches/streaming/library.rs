use std::{
    f32::consts::TAU,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::Result;

pub const NOTES: usize = 36;
pub const LOWEST_KEY: usize = 48;
const RATE: usize = 44_100;
const SECONDS: usize = 30;
/// The number of different files that are encoded. The other files are copies of them.
const ENCODES: usize = 6;

pub fn sample(index: usize) -> PathBuf {
    folder().join(format!("{index}.ogg"))
}

pub fn preset(index: usize) -> PathBuf {
    folder().join(format!("{index}.ron"))
}

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("streaming")
}

/// Writes the presets, and any samples that an earlier run has not already written.
pub fn generate(files: usize) -> Result<()> {
    fs::create_dir_all(folder())?;
    let unfinished = folder().join("unfinished.ogg");
    for index in (0..files).filter(|&index| !sample(index).exists()) {
        if index < ENCODES {
            encode(&tone(index), &unfinished)?;
        } else {
            fs::copy(sample(index % ENCODES), &unfinished)?;
        }
        fs::rename(&unfinished, sample(index))?;
    }
    for index in 0..files / NOTES {
        let note = |note| {
            format!("(note: {}, file: \"{}.ogg\"),", LOWEST_KEY + note, index * NOTES + note)
        };
        let notes: String = (0..NOTES).map(note).collect();
        fs::write(preset(index), format!("(version: 1, gain: 0.02, notes: [{notes}])"))?;
    }
    Ok(())
}

/// Returns 16-bit stereo audio: twelve harmonics with vibrato over noise, different in each
/// channel.
fn tone(index: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(index as u64);
    let mut phases = [0.0_f32; 2];
    let mut bytes = vec![];
    for frame in 0..SECONDS * RATE {
        let vibrato = 1.0 + 0.01 * (TAU * 5.0 * frame as f32 / RATE as f32).sin();
        for (phase, detune) in phases.iter_mut().zip([1.0, 1.004]) {
            *phase = (*phase + 131.0 * (index + 1) as f32 * detune * vibrato / RATE as f32).fract();
            let harmonics = (1..=12).map(|n| (TAU * *phase * n as f32).sin() / n as f32);
            let level = 0.3 * harmonics.sum::<f32>() + 0.05 * (random.f32() - 0.5);
            bytes.extend(((level * 32_767.0) as i16).to_le_bytes());
        }
    }
    bytes
}

fn encode(pcm: &[u8], path: &Path) -> Result<()> {
    let mut oggenc = Command::new("oggenc")
        .args(["--quiet", "--raw", "--quality", "4", "-", "--output"])
        .arg(path)
        .stdin(Stdio::piped())
        .spawn()
        .map_err(|error| format!("oggenc, from vorbis-tools, is needed: {error}"))?;
    oggenc.stdin.take().ok_or("oggenc has no input")?.write_all(pcm)?;
    if oggenc.wait()?.success() { Ok(()) } else { Err("oggenc failed".into()) }
}
