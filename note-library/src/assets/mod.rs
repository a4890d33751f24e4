//! Where presets and samples are read from, since a game's assets are often not files.

mod memory;
mod store;

use std::{
    any::Any,
    fs::File,
    io::{self, Read, Seek},
    path::Path,
};

pub use memory::MemoryAssets;
pub(crate) use store::{Revision, Store, asset_path};

/// A source of presets and samples: an archive, a bundle, a map in memory.
///
/// Paths have forward slashes and no `.` or `..` inside them. It is never called on the audio
/// thread.
pub trait Assets: Any + Send + Sync {
    /// Opens the asset that has exactly this path, at its start.
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>>;

    /// The names of the assets and folders directly in a folder; the top one is `""`.
    ///
    /// Without this, a preset must spell each name in its exact letter case.
    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

/// An open asset. Anything that reads and seeks is one.
pub trait AssetFile: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> AssetFile for T {}

/// The assets that [`Preset::load`](crate::Preset::load) reads: ordinary files.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

impl Assets for FileSystem {
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>> {
        Ok(Box::new(File::open(path)?))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}
