//! An engine's assets: files that the host hands over as bytes, because a game's data is often not
//! on a disk that the library can read.

use std::{
    ffi::c_char,
    io::{self, Read},
    sync::Arc,
};

use loop_audio::note_library::{AssetFile, Assets, MemoryAssets};
use parking_lot::RwLock;

use crate::{
    engine::{HostedEngine, hosted},
    handles::LwEngine,
    pointers::{bytes, text},
    status::{LwStatus, guard},
};

/// Assets that can be added to while presets read from them.
#[derive(Default)]
pub struct GrowingAssets(RwLock<MemoryAssets>);

impl Assets for GrowingAssets {
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>> {
        self.0.read().open(path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.0.read().list(folder)
    }
}

impl HostedEngine {
    pub fn assets(&self) -> Arc<dyn Assets> {
        self.assets.lock().clone()
    }

    fn add_asset(&self, path: &str, bytes: &[u8]) {
        let mut assets = self.assets.lock();
        if let Ok(mut file) = assets.open(path) {
            let mut old = vec![];
            if file.read_to_end(&mut old).is_ok() && old == bytes {
                return;
            }
            // Presets share decoded samples for as long as they come from the same `Arc`. A changed
            // file needs a new one, which also leaves the old file to the presets that stream it.
            let copy = assets.0.read().clone();
            *assets = Arc::new(GrowingAssets(copy.into()));
        }
        assets.0.write().insert(path, bytes);
    }
}

/// Copies a preset, a bank, a song or a sample into the engine's assets, and replaces any asset
/// that has this path. A path has forward slashes, such as `kits/rock/snare.flac`. Assets name each
/// other as files do, and last as long as the engine. Nothing is loaded yet.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_asset_add(
    engine: LwEngine,
    path: *const c_char,
    contents: *const u8,
    size: u32,
) -> LwStatus {
    guard(|| {
        hosted(engine)?.add_asset(text(path)?, bytes(contents, size)?);
        Ok(())
    })
}
