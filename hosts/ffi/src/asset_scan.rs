//! Finds what a RON file holds and which files it needs, for an editor's asset importer.

use std::{collections::BTreeSet, ffi::c_char, io, path::PathBuf, sync::Arc};

use loop_audio::{
    Bank, Preset, SongFile,
    note_library::{AssetFile, Assets, RonFile, open_file},
};
use parking_lot::Mutex;
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    pointers::{Out, OutList, text},
    status::{LwStatus, Outcome, guard},
};

/// What a RON file holds.
#[repr(i32)]
pub enum LwAssetKind {
    /// A script, or something that is not Loopwood's.
    Other = 0,
    /// A preset.
    Preset = 1,
    /// A bank.
    Bank = 2,
    /// A song.
    Song = 3,
}

/// The fields that tell the kinds of file apart.
#[derive(Deserialize)]
struct Fields {
    steps: Option<IgnoredAny>,
    sections: Option<IgnoredAny>,
    instruments: Option<IgnoredAny>,
    cues: Option<IgnoredAny>,
    schemes: Option<IgnoredAny>,
    notes: Option<IgnoredAny>,
    sounds: Option<IgnoredAny>,
    zones: Option<IgnoredAny>,
}

/// A folder on the disk, read as assets. It remembers every path that was asked for.
struct ScannedFolder {
    top: PathBuf,
    paths: Mutex<BTreeSet<String>>,
}

impl Assets for ScannedFolder {
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>> {
        self.paths.lock().insert(path.into());
        Ok(Box::new(open_file(self.top.join(path))?))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.top.join(folder).read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

/// Loads the file as the kind that its fields suggest.
fn load(folder: Arc<ScannedFolder>, path: &str) -> Outcome<LwAssetKind> {
    let file = RonFile::read_asset(folder.clone(), path)?;
    let Ok(Fields { steps, sections, instruments, cues, schemes, notes, sounds, zones }) =
        file.parse()
    else {
        // Another program's file may hold a list, a map or a named struct.
        return Ok(file.parse().map(|IgnoredAny| LwAssetKind::Other)?);
    };
    Ok(if steps.is_some() {
        LwAssetKind::Other
    } else if sections.is_some() {
        SongFile::load_from(folder, path).map(|_| LwAssetKind::Song)?
    } else if instruments.or(cues).or(schemes).is_some() {
        Bank::load_from(folder, path).map(|_| LwAssetKind::Bank)?
    } else if notes.or(sounds).or(zones).is_some() {
        Preset::load_from(folder, path).map(|_| LwAssetKind::Preset)?
    } else {
        LwAssetKind::Other
    })
}

/// Checks the RON file at `path` within `folder`, and gets its kind. `paths` receives the path
/// within `folder` of every file that was looked for, one on each line, as `lw_name_text` copies a
/// name. The files among them that exist are the ones to give to `lw_asset_add`.
///
/// `paths` is filled even if the check fails, so that an editor can watch for a missing sample.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_asset_scan(
    folder: *const c_char,
    path: *const c_char,
    kind: *mut LwAssetKind,
    paths: *mut c_char,
    capacity: u32,
    size: *mut u32,
) -> LwStatus {
    guard(|| {
        let (kind, paths) = (Out::new(kind)?, OutList::new(paths, capacity, size)?);
        let folder = Arc::new(ScannedFolder { top: text(folder)?.into(), paths: Mutex::default() });
        let loaded = load(folder.clone(), text(path)?);
        let lines: String = folder.paths.lock().iter().flat_map(|path| [path, "\n"]).collect();
        paths.set_text(&lines)?;
        kind.set(loaded?)
    })
}
