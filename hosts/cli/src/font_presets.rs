//! The presets that `record --soundfont` writes to a folder beside its song.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    fs,
    path::{Path, PathBuf},
};

use loop_audio::{
    Preset, SongFile,
    midi::Program,
    note_library::{self, SoundFont, holds, summarise, write_atomically},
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
    /// The presets that the song already has. These are used in place of new ones that are alike.
    known: Vec<Preset>,
    /// The number of `presets` that are not among the known ones.
    added: usize,
}

impl FontPresets {
    /// Imports the `wanted` programs, or their fallbacks, for the song at `song`. `onto` is the
    /// song that the recordings are added to, if there is one.
    pub fn import(
        font_path: &Path,
        wanted: BTreeSet<Program>,
        song: &Path,
        onto: Option<&SongFile>,
    ) -> Result<Self> {
        // The presets go in a folder beside the song, so the song must be a file.
        if !song.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) {
            return Err(cannot_write(song)("with --soundfont, the song must be a .ron file").into());
        }
        let font = SoundFont::open(font_path)?;
        let number_of = |it: &note_library::Program| Program { bank: it.bank, number: it.number };
        let names: BTreeMap<_, _> =
            font.programs().iter().map(|it| (number_of(it), &it.name)).collect();

        let mut folder = song.with_extension("").into_os_string();
        folder.push("-presets");
        let mut imported = Self::default();
        imported.folder = folder.into();
        let instruments = onto.into_iter().flat_map(SongFile::instruments);
        imported.known = instruments.filter_map(|(_, preset)| preset.cloned()).collect();
        let mut playable = BTreeMap::new();
        for program in wanted {
            let mut found = None;
            for candidate in program.with_fallbacks() {
                let Some(name) = names.get(&candidate) else { continue };
                let is_playable = match playable.entry(candidate) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => *new.insert(imported.add(&font, candidate, name)?),
                };
                if is_playable {
                    found = Some(candidate);
                    break;
                }
            }
            if found != Some(program) {
                let fault = if names.contains_key(&program) { "cannot play" } else { "has no" };
                let other = found.map_or("a built-in preset".into(), |it| it.to_string());
                report::warning(font_path, format_args!("it {fault} {program}, so {other} plays"));
            }
        }
        Ok(imported)
    }

    /// Keeps the files, and reports them.
    pub fn keep(mut self) {
        if self.added > 0 {
            self.created.clear();
            report::wrote(&self.folder, count(self.added, "preset"));
        }
    }

    /// Writes and loads a program's preset. Warns and returns false if it cannot be imported.
    fn add(&mut self, font: &SoundFont, program: Program, name: &str) -> Result<bool> {
        if !self.folder.is_dir() {
            let mut cleanup = interrupt::defer()?;
            fs::create_dir(&self.folder).map_err(cannot_write(&self.folder))?;
            cleanup.add(Leftover::Folder(self.folder.clone()));
            self.created.push(Leftover::Folder(self.folder.clone()));
        }
        let stem = file_stem(program, name);
        let mut path = self.folder.join(format!("{stem}.ron"));
        let draft = match font.import(program.bank, program.number, &path) {
            Ok(draft) => draft,
            Err(problem) => {
                report::say(format_args!("warning: {problem}"));
                return Ok(false);
            }
        };
        // A different file with that name may be another song's, or one that a person has edited.
        let mut number = 1;
        while path.symlink_metadata().is_ok() && !holds(&path, draft.text.as_bytes()) {
            number += 1;
            path.set_file_name(format!("{stem}-{number}.ron"));
        }
        let is_new = !path.exists();
        if is_new {
            let mut cleanup = interrupt::defer()?;
            write_atomically(&path, &draft.text)?;
            cleanup.add(Leftover::File(path.clone()));
            self.created.push(Leftover::File(path.clone()));
        }
        summarise(&draft.left_out).iter().for_each(|it| report::say(format_args!("left out {it}")));
        summarise(&draft.warnings).iter().for_each(|it| report::say(format_args!("warning: {it}")));
        let preset = Preset::load(path)?;
        let is_alike = |it: &&Preset| it.name() == preset.name() && it.zones() == preset.zones();
        let known = self.known.iter().find(is_alike).cloned();
        if known.is_some() && is_new {
            self.created.pop().iter().for_each(Leftover::remove);
        }
        self.added += usize::from(known.is_none());
        self.presets.insert(program, known.unwrap_or(preset));
        Ok(true)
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
