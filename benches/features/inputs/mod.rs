//! The files that the benchmark works on. The constants are the sizes of the usual jobs.

mod samples;
mod songs;
mod sound_font;

use std::{fs, path::Path, process::Command};

use crate::{Result, output_of, usage};

pub const BARS: usize = 16;
pub const RECORDINGS: usize = 8;
pub const NOTES: usize = 6400;
pub const SECONDS: usize = 30;
pub const SAMPLES: usize = 60;
pub const ZONES: usize = 600;
pub const SCHEMES: usize = 40;

/// Replaces a folder with one that holds every input, `scale` times the usual size.
pub fn write(folder: &Path, scale: usize) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder.join("samples"))?;
    fastrand::seed(1);
    samples::write_audio(folder, scale)?;
    for (name, text) in songs::texts(scale).into_iter().chain(samples::texts(scale)) {
        fs::write(folder.join(name), text)?;
    }
    fs::write(folder.join("font.sf2"), sound_font::bytes(scale))?;

    let run = |program, arguments: &str| {
        output_of(Command::new(program).args(arguments.split(' ')).current_dir(folder))
    };
    run("tar", "-czf kit.h2drumkit samples")?;
    run("ffmpeg", "-nostdin -i take.wav take.flac take.ogg take.mp3")?;
    usage::of_loopwood("export dense.ron -o dense.mid", folder)?;
    usage::of_loopwood("export long.ron -o long.mid", folder)?;
    usage::of_loopwood("preset import zones.sfz -o zones.ron", folder)?;
    Ok(())
}

/// Joins the text of `count` items.
fn each(count: usize, item: impl FnMut(usize) -> String) -> String {
    (0..count).map(item).collect()
}
