use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use clap::Args;
use loop_audio::{
    BakeOptions, Key, Preset,
    note_library::{parse_key, rename_patiently, write_atomically},
};
use tempfile::TempDir;

use crate::{
    Result, backup,
    interrupt::{self, Leftover},
    outputs::cannot_write,
    report,
};

#[derive(Args)]
pub struct Bake {
    /// A built-in preset's name, or a preset file
    #[arg(value_name = "NAME|PRESET.ron")]
    preset: String,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The lowest key, such as C3 or 48 [default: the instrument's]
    #[arg(long, value_name = "NOTE", value_parser = key)]
    from: Option<Key>,
    /// The highest key [default: the instrument's]
    #[arg(long, value_name = "NOTE", value_parser = key)]
    to: Option<Key>,
    /// The length of each file [default: whole samples, and 1 for notes that loop]
    #[arg(long, value_name = "N")]
    seconds: Option<f64>,
}

impl Bake {
    pub fn run(self) -> Result {
        let Self { preset, output: dir, from, to, seconds } = self;
        let preset = Preset::named(&preset, "")?;
        let bake = loop_audio::Bake::new(preset.clone(), BakeOptions { from, to, seconds })?;
        let names: Vec<_> = bake.file_names().collect();
        let inputs = preset.files().filter_map(|path| path.canonicalize().ok()).collect();
        names.iter().try_for_each(|name| check_target(&dir.join(name), &inputs))?;

        // `Outputs` would hold every file open, and a layered piano has thousands.
        let absolute = std::path::absolute(&dir).map_err(cannot_write(&dir))?;
        let existing = absolute.ancestors().find(|path| path.exists()).unwrap_or(&absolute);
        let stage = make_stage(existing).map_err(|error| cannot_write(&dir)(error.kind()))?;
        for (name, contents) in names.iter().zip(bake.contents()) {
            write_atomically(stage.path().join(name), contents?)?;
        }
        let (preset, samples) = (&names[names.len() - 1], names.len() - 1);
        interrupt::commit();
        fs::create_dir_all(&dir).map_err(cannot_write(&dir))?;
        backup::back_up_before_replacing(&dir.join(preset), &stage.path().join(preset))?;
        move_in(&names, stage.path(), &dir)?;
        report::wrote(&dir.join(preset), format_args!("with {}", report::count(samples, "sample")));
        Ok(())
    }
}

fn make_stage(folder: &Path) -> io::Result<TempDir> {
    let mut cleanup = interrupt::defer()?;
    let stage = TempDir::with_prefix_in(".loopwood", folder)?;
    cleanup.add(Leftover::Tree(stage.path().into()));
    Ok(stage)
}

fn key(text: &str) -> std::result::Result<Key, &'static str> {
    parse_key(text).ok_or("not a note such as C#3, or a MIDI number from 0 to 127")
}

fn check_target(path: &Path, inputs: &HashSet<PathBuf>) -> Result {
    let cause = match path.metadata() {
        _ if path.canonicalize().is_ok_and(|path| inputs.contains(&path)) => "it is also an input",
        Ok(old) if !old.is_file() => "it is not a file",
        Ok(old) if old.permissions().readonly() => "the file is read-only",
        _ => return Ok(()),
    };
    Err(cannot_write(path)(cause).into())
}

/// Moves the staged files into `dir`: all of them, or none.
fn move_in(names: &[String], stage: &Path, dir: &Path) -> Result {
    let mut moves = Vec::new();
    for name in names {
        let target = dir.join(name);
        if target.symlink_metadata().is_ok() {
            moves.push((target.clone(), stage.join(format!("{name}.old"))));
        }
        moves.push((stage.join(name), target));
    }
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = rename_patiently(from, to) {
            for (from, to) in moves[..done].iter().rev() {
                // The first failure is the one to report.
                let _ = rename_patiently(to, from);
            }
            return Err(cannot_write(dir)(error).into());
        }
    }
    Ok(())
}
