//! Where presets and samples are read from, since a game's assets are often not files.

mod confinement;
mod file;
mod memory;
mod store;

use std::io::{self, Read, Seek};

pub(crate) use confinement::Confinement;
pub use file::open_file;
pub use memory::MemoryAssets;
pub(crate) use store::{Revision, Store, asset_path};

/// A source of presets and samples: an archive, a bundle, a map in memory.
///
/// Paths have forward slashes and no `.` or `..` in them, so none leads above the top folder. It
/// is never called on the audio thread.
pub trait Assets: Send + Sync {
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
