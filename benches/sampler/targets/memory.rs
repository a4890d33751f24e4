//! The memory that a preset of WAV files takes once it is loaded.
#![allow(unsafe_code)]

use std::path::Path;

use hound::{SampleFormat, WavSpec, WavWriter};
use libloading::Library;
use loop_audio::{Config, Engine, Preset};
use loopwood_benches::call;

use super::Row;
use crate::{
    Result,
    workload::{RATE, USUAL, VOICES, Workload},
};

pub fn memory(scratch: &Path) -> Result<Vec<Row>> {
    let row = |figure| vec![Row("Resident samples".into(), figure, "at most 1×")];
    let Ok(libc) = loopwood_benches::load("libc.so.6".into()) else {
        return Ok(row("not counted without glibc".into()));
    };
    let samples = Workload::noise(VOICES, USUAL).samples;
    let preset = scratch.join("noise.ron");
    write_preset(&preset, &samples)?;

    let (engine, _renderer) = Engine::new(Config::default())?;
    let before = allocated_bytes(libc)?;
    let _keys = engine.add_instrument(Preset::load(preset)?)?;
    let bytes = allocated_bytes(libc)? - before;
    let floats: usize = samples.iter().map(|frames| size_of_val(&frames[..])).sum();
    Ok(row(format!("{:.3}× plain floats", bytes as f64 / floats as f64)))
}

fn write_preset(path: &Path, samples: &[Vec<f32>]) -> Result<()> {
    let sample_format = SampleFormat::Float;
    let spec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 32, sample_format };
    let mut notes = String::new();
    for (key, frames) in (24..).zip(samples) {
        let mut wav = WavWriter::create(path.with_file_name(format!("{key}.wav")), spec)?;
        frames.iter().try_for_each(|&frame| wav.write_sample(frame))?;
        wav.finalize()?;
        notes += &format!("(note: {key}, file: \"{key}.wav\"),");
    }
    Ok(std::fs::write(path, format!("(version: 1, notes: [{notes}])"))?)
}

/// glibc's `struct mallinfo2`.
#[repr(C)]
struct MallocInfo {
    _heap_and_block_counts: [usize; 4],
    mapped_bytes: usize,
    _unused_and_fast_bin_bytes: [usize; 2],
    heap_bytes: usize,
    _free_bytes: [usize; 2],
}

/// Returns the bytes that all threads have allocated and not yet freed.
fn allocated_bytes(libc: &Library) -> Result<usize> {
    // SAFETY: the signature is that of `malloc.h`.
    let info = unsafe { call!(libc, mallinfo2() -> MallocInfo) };
    Ok(info.mapped_bytes + info.heap_bytes)
}
