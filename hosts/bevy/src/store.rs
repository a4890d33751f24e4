//! Lets Loopwood's file loaders read from one of Bevy's asset sources.

use std::{
    collections::BTreeMap,
    io::{self, Cursor},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy_asset::{
    AssetServer, AssetServerMode,
    io::{AssetSourceId, ErasedAssetReader},
};
use bevy_tasks::{block_on, futures_lite::StreamExt};
use loop_audio::note_library::{AssetFile, Assets};

/// A cache of an asset source's files. Each stays as it was first read, so a streamed sample cannot
/// change while a voice plays it.
pub(crate) struct Store {
    server: AssetServer,
    source: AssetSourceId<'static>,
    files: Mutex<BTreeMap<String, Arc<[u8]>>>,
}

impl Store {
    pub fn new(server: AssetServer, source: AssetSourceId<'static>) -> Self {
        Self { server, source, files: Mutex::default() }
    }

    pub fn paths_read(&self) -> Vec<String> {
        self.files().keys().cloned().collect()
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<String, Arc<[u8]>>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reader(&self) -> io::Result<&dyn ErasedAssetReader> {
        let source = self.server.get_source(&self.source).map_err(io::Error::other)?;
        match self.server.mode() {
            AssetServerMode::Unprocessed => Ok(source.reader()),
            AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other),
        }
    }

    async fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = vec![];
        self.reader()?.read(path).await.map_err(io::Error::other)?.read_to_end(&mut bytes).await?;
        Ok(bytes)
    }

    async fn names_in(&self, folder: &Path) -> Option<Vec<String>> {
        let paths = self.reader().ok()?.read_directory(folder).await.ok()?;
        Some(paths.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect().await)
    }
}

impl Assets for Store {
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>> {
        if path.starts_with("../") {
            return Err(io::Error::other("it is outside the assets folder"));
        }
        let known = self.files().get(path).cloned();
        let bytes = match known {
            Some(bytes) => bytes,
            None => block_on(self.read(path.as_ref()))?.into(),
        };
        self.files().insert(path.into(), bytes.clone());
        Ok(Box::new(Cursor::new(bytes)))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        block_on(self.names_in(folder.as_ref())).unwrap_or_default()
    }
}
