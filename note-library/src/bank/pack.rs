//! Packs a bank and every file that it plays into one file, and reads such a pack.
//!
//! Each file is stored under the path that refers to it, so the bank's text needs no changes.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    error::Error,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Bank,
    archive::{self, Archive, Index},
};
use crate::{
    Origin, Problem, RonFile, SampleSource,
    assets::{Store, asset_path},
    decode::{Member, extract},
};

/// The files, and the sounds within files, that go into a pack.
#[derive(Default)]
struct Wanted<'a> {
    /// Maps each path in the pack to the file that is stored there.
    files: BTreeMap<String, PathBuf>,
    /// The sounds that are played from each WAD or SoundFont.
    members: HashMap<PathBuf, BTreeSet<&'a Member>>,
}

impl Bank {
    /// Packs the bank with its presets and samples into bytes for [`from_pack`](Self::from_pack).
    ///
    /// Samples keep their encoding. From a WAD or a SoundFont, only the sounds that play are
    /// included.
    pub fn pack(&self) -> Result<Vec<u8>, Problem> {
        let file = &self.0.file;
        let name = file.path().file_name().unwrap_or_default().to_string_lossy();
        let mut index = Index { bank: asset_path(Path::new(""), &name), ..Index::default() };
        let mut body = file.text().as_bytes().to_vec();
        index.files.insert(index.bank.clone(), 0..body.len());

        let Wanted { files, members } = self.wanted().map_err(|cause| file.problem(cause))?;
        let mut packed = HashMap::new();
        for (name, path) in &files {
            if !packed.contains_key(path) {
                let start = body.len();
                append(&file.store, path, members.get(path), &mut body)
                    .map_err(|cause| Problem::in_file(path, cause))?;
                packed.insert(path, start..body.len());
            }
            if index.files.insert(name.clone(), packed[path].clone()).is_some() {
                return Err(file.problem(clash(name)));
            }
        }
        archive::write(&index, &body).map_err(|cause| file.problem(cause))
    }

    /// Reads a pack that [`pack`](Self::pack) made. The bytes are not copied, so long music can
    /// stream directly from the result of `include_bytes!`.
    ///
    /// ```
    /// # use note_library::Bank;
    /// let pack = Bank::builtin("forest")?.pack()?;
    /// assert!(Bank::from_pack(pack)?.scheme("night").is_some());
    /// # Ok::<(), note_library::Problem>(())
    /// ```
    pub fn from_pack(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Problem> {
        unpack(bytes).map_err(|cause| Problem::in_file("pack", cause))
    }

    fn wanted(&self) -> Result<Wanted<'_>, String> {
        let (file, top) = (&self.0.file, Path::new(""));
        let mut wanted = Wanted::default();
        wanted.add_samples(top, self.samples())?;
        for ((_, preset), written) in self.instruments().iter().zip(&self.0.written_presets) {
            if let Origin::Builtin(_) = preset.origin() {
                continue;
            }
            let name = asset_path(top, written);
            let samples = preset.zones().iter().flat_map(|zone| &zone.samples);
            wanted.add_samples(Path::new(&name).parent().unwrap_or(top), samples)?;
            let path = file.store.find(file.dir(), written);
            wanted.add(name, path.map_err(|cause| format!("\"{written}\": {cause}"))?)?;
        }
        Ok(wanted)
    }
}

/// Reads a file as a pack. Returns `None` if the file does not start with a pack's signature.
pub(super) fn read(store: &Store, path: &Path) -> Result<Option<Bank>, Problem> {
    let mut bytes = vec![0; archive::SIGNATURE.len()];
    let start = store.open(path).and_then(|mut file| file.read_exact(&mut bytes).map(|()| file));
    let Some(mut file) = start.ok().filter(|_| bytes == *archive::SIGNATURE) else {
        return Ok(None);
    };
    file.read_to_end(&mut bytes).map_err(|error| Problem::in_file(path, error))?;
    unpack(bytes).map(Some).map_err(|cause| Problem::in_file(path, cause))
}

/// Reads a pack's bank. The bank is always parsed as RON text, so that packs cannot nest.
fn unpack(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Bank, Box<dyn Error>> {
    let archive = Archive::read(Arc::new(bytes))?;
    let path = archive.index.bank.clone();
    let store = Store::Pack(Arc::new(archive));
    let file = RonFile::read_from(&store, &store.find_from_top(&path)?)?;
    Ok(super::read::read(file, Origin::Memory)?)
}

impl<'a> Wanted<'a> {
    fn add_samples(
        &mut self,
        folder: &Path,
        samples: impl Iterator<Item = &'a SampleSource>,
    ) -> Result<(), String> {
        for (written, path, member) in samples.filter_map(SampleSource::stored_at) {
            if let Some(member) = member {
                self.members.entry(path.into()).or_default().insert(member);
            }
            self.add(asset_path(folder, written), path.into())?;
        }
        Ok(())
    }

    fn add(&mut self, name: String, path: PathBuf) -> Result<(), String> {
        match self.files.insert(name.clone(), path.clone()) {
            Some(other) if other != path => Err(clash(&name)),
            _ => Ok(()),
        }
    }
}

fn append(
    store: &Store,
    path: &Path,
    members: Option<&BTreeSet<&Member>>,
    body: &mut Vec<u8>,
) -> Result<(), Box<dyn Error>> {
    let mut input = store.open(path)?;
    match members {
        Some(members) => body.extend(extract(input, members)?),
        None => drop(input.read_to_end(body)?),
    }
    Ok(())
}

/// Returns the error for one path that refers to two files, which symbolic links can cause.
fn clash(name: &str) -> String {
    format!("two different files would be packed as \"{name}\"; rename one")
}
