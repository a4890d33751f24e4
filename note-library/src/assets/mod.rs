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

/// A source of presets and samples, such as an archive, a bundle or a map in memory.
///
/// To load from an archive or from memory, pass [`MemoryAssets`] or your own implementation to
/// `load_from` of [`Preset`](crate::Preset), [`Bank`](crate::Bank) or `SongFile`.
///
/// Only [`open`](Self::open) is required. If you also implement [`list`](Self::list), names match
/// as they do on disk: in any letter case, and with accents in either Unicode form.
///
/// Backslashes and `..` in a preset's paths always work, but no path can lead above the top folder.
/// The paths that these methods receive have forward slashes and no `.` or `..` components. The
/// methods are never called on the audio thread.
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
