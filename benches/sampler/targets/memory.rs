//! The memory that a preset of WAV files takes once it is loaded.
#![allow(unsafe_code)]

use std::path::Path;

use libloading::Library;
use loop_audio::{Config, Engine, Preset};
use loopwood_benches::call;

use super::Row;
use crate::{
    Result,
    workload::{ROOT, USUAL, VOICES, Workload, write_wav},
};

pub fn memory(scratch: &Path) -> Result<Vec<Row>> {
    let Ok(libc) = loopwood_benches::load("libc.so.6".into()) else {
        return Ok(vec![Row("Resident samples".into(), "not counted without glibc".into(), "")]);
    };
    let samples = Workload::noise(VOICES, USUAL).samples;
    for (index, frames) in samples.iter().enumerate() {
        write_wav(&scratch.join(format!("{index}.wav")), frames)?;
    }
    let floats: usize = samples.iter().map(|frames| size_of_val(&frames[..])).sum();
    let row = |(name, keys, target): (&str, _, _)| {
        let (preset, (engine, _renderer)) =
            (scratch.join("noise.ron"), Engine::new(Config::default())?);
        write_layers(&preset, samples.len(), keys)?;
        let before = allocated_bytes(libc)?;
        let _keys = engine.add_instrument(Preset::load(preset)?)?;
        let share = (allocated_bytes(libc)? - before) as f64 / floats as f64;
        Ok(Row(
            format!("Resident samples, each on {name}"),
            format!("{share:.2}× plain floats"),
            target,
        ))
    };
    let cases = [("one key", (ROOT, ROOT), "at most 1×"), ("every key", (0, 127), "at most 2×")];
    cases.into_iter().map(row).collect()
}

/// Writes a preset in which the files `0.wav`, `1.wav` and so on are the velocity layers from 1 up.
pub fn write_layers(path: &Path, files: usize, keys: (u8, u8)) -> Result<()> {
    let zone = |index: usize| {
        let velocities = (index + 1, index + 1);
        format!(
            "(keys: {keys:?}, root: {ROOT}, velocities: {velocities:?}, file: \"{index}.wav\"),"
        )
    };
    let zones: String = (0..files).map(zone).collect();
    let text =
        format!("(version: 1, gain: 0.02, velocity_tracking: 0, release: 0, zones: [{zones}])");
    Ok(std::fs::write(path, text)?)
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
