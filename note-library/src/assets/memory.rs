use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    io::{self, Cursor, ErrorKind},
    sync::Arc,
};

use super::{AssetFile, Assets, store::normalise_path};

/// Assets held in memory, by path.
///
/// ```
/// use std::sync::Arc;
/// use note_library::{MemoryAssets, Preset};
///
/// # let kick = include_bytes!("../../tests/library/fixtures/sine.ogg").to_vec();
/// let mut assets = MemoryAssets::default();
/// assets.insert("samples/kick.ogg", kick);
/// assets.insert(
///     "presets/kit.ron",
///     r#"(version: 1, sounds: [(name: "kick", file: "../Samples/Kick.ogg")])"#.as_bytes(),
/// );
/// let kit = Preset::load_from(Arc::new(assets), "presets/kit.ron")?;
/// assert_eq!(kit.zones()[0].samples[0].open()?.frames(), 4410);
/// # Ok::<(), note_library::Problem>(())
/// ```
#[derive(Clone, Default)]
pub struct MemoryAssets(BTreeMap<String, Arc<[u8]>>);

impl MemoryAssets {
    /// Adds an asset, and replaces any asset that has the same path.
    pub fn insert(&mut self, path: &str, bytes: impl Into<Arc<[u8]>>) {
        self.0.insert(normalise_path(path), bytes.into());
    }
}

impl Assets for MemoryAssets {
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>> {
        let bytes = self.0.get(path).ok_or(ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside =
            self.0.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
        let names: BTreeSet<_> = inside.filter_map(|rest| rest.split('/').next()).collect();
        names.into_iter().map(String::from).collect()
    }
}

impl fmt::Debug for MemoryAssets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
