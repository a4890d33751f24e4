//! Finds a kit's `drumkit.xml` and its samples, in a folder or in an archive.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
};

use unicode_normalization::UnicodeNormalization;

use super::{
    INDEX, archive, has_extension,
    instrument::Instrument,
    xml::{self, Element},
};
use crate::{
    Draft, Problem, SampleReader, open_file, resolve_path,
    text::{file_stem, folder_of},
};

/// The most characters of an unpacked file's name. Even at four bytes each, the name is valid.
const MAX_NAME_CHARS: usize = 60;

/// Each sample by the name that the kit gives it, or the reason why it cannot be played.
pub(super) type Samples = HashMap<String, Result<SampleFile, String>>;

#[derive(Clone)]
pub(super) struct SampleFile {
    pub path: PathBuf,
    pub rate: f32,
    pub is_mono: bool,
}

/// The place that a kit's file names are relative to.
pub(super) enum Location<'a> {
    Folder(PathBuf),
    /// An archive, and the [`folded`] path of a folder in it.
    Archive(&'a Path, String),
}

impl<'a> Location<'a> {
    /// Finds a kit, and reads its `drumkit.xml`.
    pub fn open(kit: &'a Path, draft: &mut Draft) -> Result<(Self, Element), Problem> {
        if kit.is_dir() || has_extension(kit, "xml") {
            let index = if kit.is_dir() { resolve_path(kit, INDEX)? } else { kit.into() };
            let file = open_file(&index).map_err(|error| Problem::in_file(&index, error))?;
            draft.inputs.push(index.clone());
            return Ok((Self::Folder(folder_of(&index).into()), xml::read(file, &index)?));
        }
        draft.inputs.push(kit.into());
        let found = archive::visit_files(kit, |path, contents| {
            Ok(match last_part(path).eq_ignore_ascii_case(INDEX) {
                true => ControlFlow::Break((folded(path), xml::read(contents, &kit.join(INDEX)))),
                false => ControlFlow::Continue(()),
            })
        })?;
        let (path, root) =
            found.ok_or_else(|| Problem::in_file(kit, format!("it has no {INDEX}")))?;
        Ok((Self::Archive(kit, path.trim_end_matches(INDEX).into()), root?))
    }

    /// Opens the samples that the instruments play. Those of an archive are added to the draft.
    pub fn find_samples(
        &self,
        instruments: &[Instrument],
        preset: &Path,
        draft: &mut Draft,
    ) -> Result<Samples, Problem> {
        let layers = instruments.iter().flat_map(Instrument::layers);
        let names: BTreeSet<&str> = layers.map(|layer| layer.file.as_str()).collect();
        match self {
            Self::Folder(folder) => Ok(names
                .iter()
                .map(|&name| (name.into(), in_folder(folder, name, draft)))
                .collect()),
            Self::Archive(archive, folder) => unpack(archive, folder, &names, preset, draft),
        }
    }
}

fn in_folder(folder: &Path, name: &str, draft: &mut Draft) -> Result<SampleFile, String> {
    // Old kits have the full paths of their author's computer.
    let path = resolve_path(folder, name).or_else(|_| resolve_path(folder, last_part(name)));
    let path = path.map_err(|problem| problem.cause)?;
    draft.inputs.push(path.clone());
    describe(SampleReader::from_file(&path, None), path, draft)
}

fn unpack(
    archive: &Path,
    folder: &str,
    names: &BTreeSet<&str>,
    preset: &Path,
    draft: &mut Draft,
) -> Result<Samples, Problem> {
    let is_device = preset.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
    // `/dev/stdout` has the type of an ordinary file when it is redirected to one.
    if is_device || folder_of(preset) == Path::new("/dev") {
        return Err(Problem::in_file(preset, "a device has no folder to unpack samples into"));
    }
    let places = |name: &str| [name, last_part(name)].map(|it| folded(&format!("{folder}{it}")));
    let wanted: HashSet<String> = names.iter().flat_map(|name| places(name)).collect();
    let mut files: HashMap<String, Arc<[u8]>> = HashMap::new();
    archive::visit_files::<()>(archive, |path, contents| {
        if let Some(path) = wanted.get(&folded(path)) {
            let mut bytes = Vec::new();
            contents.read_to_end(&mut bytes)?;
            files.insert(path.clone(), bytes.into());
        }
        Ok(ControlFlow::Continue(()))
    })?;

    let target = folder_of(preset).join(format!("{}-samples", file_stem(preset)));
    let (mut samples, mut opened, mut taken) = (Samples::new(), HashMap::new(), HashSet::new());
    for &name in names {
        let Some((path, bytes)) = places(name).iter().find_map(|it| files.get_key_value(it)) else {
            samples.insert(name.into(), Err("no such file in the archive".into()));
            continue;
        };
        let sample = opened.entry(path).or_insert_with(|| {
            let path = target.join(free_name(name, &mut taken));
            let sample = describe(SampleReader::from_bytes(bytes.clone(), None), path, draft)?;
            draft.unpacked.push((sample.path.clone(), bytes.clone()));
            Ok(sample)
        });
        samples.insert(name.into(), sample.clone());
    }
    Ok(samples)
}

fn describe(
    reader: Result<SampleReader, Problem>,
    path: PathBuf,
    draft: &mut Draft,
) -> Result<SampleFile, String> {
    let reader = reader.map_err(|problem| problem.cause)?;
    draft.warn_of(&path, &reader);
    Ok(SampleFile { path, rate: reader.rate() as f32, is_mono: reader.channels() == 1 })
}

/// Returns a new name for an unpacked file. It has no folder, so it cannot lead out of the folder
/// that it is written to, and it is valid on any file system.
fn free_name(written: &str, taken: &mut HashSet<String>) -> String {
    let safe = |c: char| if c.is_alphanumeric() || " -.#+()".contains(c) { c } else { '_' };
    let letters: Vec<char> = last_part(written).nfc().map(safe).collect();
    let name = String::from_iter(&letters[letters.len().saturating_sub(MAX_NAME_CHARS)..]);
    let name = name.trim_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_reserved = ["", "aux", "com", "con", "lpt", "nul", "prn"]
        .contains(&stem.trim_end_matches(char::is_numeric))
        && !stem.starts_with(char::is_numeric);
    let is_free = !is_reserved && !taken.contains(&name.to_lowercase());
    // No safe name has a `=`, so a numbered name is always free.
    let name = if is_free { name.into() } else { format!("{}={name}", taken.len()) };
    taken.insert(name.to_lowercase());
    name
}

/// Returns the form in which paths in an archive are compared: without letter case, backslashes or
/// empty parts, and with accents stored in one way.
fn folded(path: &str) -> String {
    let parts = path.split(['/', '\\']).filter(|part| !["", "."].contains(part));
    Vec::from_iter(parts).join("/").to_lowercase().nfc().collect()
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
