//! The presets that `record --soundfont` writes to a folder beside its song.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use loop_audio::{
    Preset,
    midi::Program,
    note_library::{self, SoundFont, holds, write_atomically},
};

use crate::{
    Result,
    interrupt::{self, Leftover},
    outputs::cannot_write,
    report::{self, count},
};

/// The presets of a SoundFont's programs. A song names its presets by their paths, so they are
/// written first. Dropping this removes what was created, unless it has been [kept](Self::keep).
#[derive(Default)]
pub struct FontPresets {
    pub presets: BTreeMap<Program, Preset>,
    folder: PathBuf,
    created: Vec<Leftover>,
}

impl FontPresets {
    /// Imports the `wanted` programs, or their fallbacks, for the song at `song`.
    pub fn import(font_path: &Path, wanted: BTreeSet<Program>, song: &Path) -> Result<Self> {
        // This refuses a pipe or a device, which has no folder of the user's beside it.
        if !song.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) {
            return Err(cannot_write(song)("with --soundfont, the song must be a .ron file").into());
        }
        let font = SoundFont::open(font_path)?;
        let number_of = |it: &note_library::Program| Program { bank: it.bank, number: it.number };
        let names: BTreeMap<_, _> =
            font.programs().iter().rev().map(|it| (number_of(it), &it.name)).collect();

        let mut folder = song.with_extension("").into_os_string();
        folder.push("-presets");
        let mut imported = Self::default();
        imported.folder = folder.into();
        for program in wanted {
            let found = program.with_fallbacks().into_iter().find(|it| names.contains_key(it));
            if found != Some(program) {
                let other = found.map_or("a built-in preset".into(), |it| it.to_string());
                report::warning(font_path, format_args!("it has no {program}, so {other} plays"));
            }
            if let Some(found) = found.filter(|it| !imported.presets.contains_key(it)) {
                imported.add(&font, found, names[&found])?;
            }
        }
        Ok(imported)
    }

    /// Keeps the files, and reports them.
    pub fn keep(mut self) {
        self.created.clear();
        if !self.presets.is_empty() {
            report::wrote(&self.folder, count(self.presets.len(), "preset"));
        }
    }

    fn add(&mut self, font: &SoundFont, program: Program, name: &str) -> Result {
        if !self.folder.is_dir() {
            let mut cleanup = interrupt::defer()?;
            fs::create_dir(&self.folder).map_err(cannot_write(&self.folder))?;
            cleanup.add(Leftover::Folder(self.folder.clone()));
            self.created.push(Leftover::Folder(self.folder.clone()));
        }
        let stem = file_stem(program, name);
        let mut path = self.folder.join(format!("{stem}.ron"));
        let draft = font.import(program.bank, program.number, &path)?;
        // A different file with that name may be another song's, or one that a person has edited.
        let mut number = 1;
        while path.symlink_metadata().is_ok() && !holds(&path, draft.text.as_bytes()) {
            number += 1;
            path.set_file_name(format!("{stem}-{number}.ron"));
        }
        if !path.exists() {
            let mut cleanup = interrupt::defer()?;
            write_atomically(&path, &draft.text)?;
            cleanup.add(Leftover::File(path.clone()));
            self.created.push(Leftover::File(path.clone()));
        }
        draft.warnings.iter().for_each(|problem| report::say(format_args!("warning: {problem}")));
        draft.left_out.iter().for_each(|problem| report::say(format_args!("left out {problem}")));
        self.presets.insert(program, Preset::load(path)?);
        Ok(())
    }
}

impl Drop for FontPresets {
    fn drop(&mut self) {
        self.created.iter().rev().for_each(Leftover::remove);
    }
}

/// Returns a name such as `000-024-nylon-guitar`, which is valid on any file system.
fn file_stem(Program { bank, number }: Program, name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: String = words.map(|word| format!("-{}", word.to_ascii_lowercase())).collect();
    format!("{bank:03}-{number:03}{words}")
}
