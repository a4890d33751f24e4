//! Reads presets and samples from the disk or from a game's [`Assets`], which are often not files.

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
/// Paths have forward slashes and no `.` or `..` components, so no path leads above the top folder.
/// The methods are never called on the audio thread.
pub trait Assets: Send + Sync {
    /// Opens the asset that has exactly this path, positioned at its first byte.
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>>;

    /// Returns the names of the assets and folders directly inside `folder`. The top folder is
    /// `""`.
    ///
    /// If this method is not implemented, a preset must spell each name in its exact letter case.
    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

/// An open asset. Every thread-safe type that reads and seeks implements this trait.
pub trait AssetFile: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> AssetFile for T {}
