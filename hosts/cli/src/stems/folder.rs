//! The folder of stems. Only unchanged files from an earlier render are ever replaced or removed.

use std::{
    collections::HashSet,
    fs,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

use loop_audio::note_library::{open_file, rename_patiently};
use tempfile::TempDir;

use super::names::caseless;
use crate::{
    Result,
    interrupt::{self, Leftover},
    outputs::{Outputs, cannot_write},
    report::{self, count},
};

/// The name of the file that lists the last render's stems, with a checksum and a name on each
/// line.
const LIST: &str = ".loopwood-stems";

pub struct Folder {
    path: PathBuf,
    stage: TempDir,
    /// This is declared after `stage`, so that the temporary folder is removed first and leaves
    /// these folders empty.
    _made: MadeFolders,
}

/// The folders that this command created, innermost first. Dropping this removes the empty ones.
struct MadeFolders(Vec<PathBuf>);

/// Complete stems that can be moved into their folder.
pub struct StagedStems<'a> {
    folder: &'a Folder,
    /// The path of each staged file, and its final name.
    stems: Vec<(PathBuf, String)>,
    stale: Vec<PathBuf>,
    /// The names of WAV files in the folder that are not part of the render.
    foreign: Vec<String>,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let missing = path.ancestors().take_while(|folder| !folder.exists());
        let made = MadeFolders(missing.map(Into::into).collect());
        let mut cleanup = interrupt::defer()?;
        made.0.iter().rev().for_each(|folder| cleanup.add(Leftover::Folder(folder.clone())));
        fs::create_dir_all(path)?;
        let stage = TempDir::with_prefix_in(".loopwood", path)?;
        cleanup.add(Leftover::Tree(stage.path().into()));
        Ok(Self { path: path.into(), stage, _made: made })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn stage(&self) -> &Path {
        self.stage.path()
    }

    pub fn prepare(
        &self,
        stems: Vec<(PathBuf, String)>,
        outputs: &Outputs,
    ) -> io::Result<StagedStems<'_>> {
        let folder = self.path.canonicalize()?;
        let in_the_way = |name: &str, why| io::Error::other(format!("{name:?} {why}"));
        if let Some((_, name)) = stems.iter().find(|(_, name)| outputs.uses(&folder.join(name))) {
            return Err(in_the_way(name, "is a stem, and also an input or another output"));
        }
        let wanted: HashSet<_> = stems.iter().map(|(_, name)| caseless(name)).collect();
        let listed = open_file(folder.join(LIST)).and_then(io::read_to_string).unwrap_or_default();
        let listed: Vec<_> = listed.lines().filter_map(|line| line.split_once(' ')).collect();

        let (mut stale, mut foreign) = (vec![], vec![]);
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if !caseless(&name).ends_with(".WAV") || outputs.uses(&path) {
                continue;
            }
            let sum = listed.iter().find(|(_, listed)| *listed == name).map(|(sum, _)| *sum);
            if sum.is_some() && entry.file_type()?.is_file() && sum == Some(&checksum(&path)?) {
                stale.push(path);
            } else if wanted.contains(&caseless(&name)) {
                return Err(in_the_way(&name, "is in the way, and is not as a render left it"));
            } else {
                foreign.push(name);
            }
        }
        let lines = stems.iter().map(|(file, name)| Ok(format!("{} {name}\n", checksum(file)?)));
        fs::write(self.stage().join(LIST), lines.collect::<io::Result<String>>()?)?;
        foreign.sort();
        Ok(StagedStems { folder: self, stems, stale, foreign })
    }
}

impl StagedStems<'_> {
    pub fn commit(self) -> Result {
        let Folder { path, stage, .. } = self.folder;
        let move_into_place = || {
            self.stale.iter().try_for_each(fs::remove_file)?;
            rename_patiently(stage.path().join(LIST), path.join(LIST))?;
            self.stems.iter().try_for_each(|(file, name)| rename_patiently(file, path.join(name)))
        };
        move_into_place().map_err(cannot_write(path))?;
        if let Some(first) = self.foreign.first() {
            let others = count(self.foreign.len(), "other WAV file");
            report::warning(path, format!("it also holds {others}, such as {first:?}"));
        }
        report::wrote(path, count(self.stems.len(), "stem"));
        Ok(())
    }
}

impl Drop for MadeFolders {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

fn checksum(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 16, open_file(path)?);
    let mut sum = crc32fast::Hasher::new();
    while !file.fill_buf()?.is_empty() {
        sum.update(file.buffer());
        file.consume(file.buffer().len());
    }
    Ok(format!("{:08x}", sum.finalize()))
}
