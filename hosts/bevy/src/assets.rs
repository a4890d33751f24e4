//! Presets, banks and songs as assets. Each reloads when its file, or one that it names, changes.
//!
//! The built-in presets and banks have asset paths too, so that a scene file can name them.

use std::{marker::PhantomData, path::Path, sync::Arc};

use bevy_app::App;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetId, AssetLoader, AssetPath, AssetServer, Handle, LoadContext,
    ReflectHandle,
    io::{
        AssetSourceId, Reader,
        embedded::{EMBEDDED, EmbeddedAssetRegistry},
    },
};
use bevy_ecs::{error::BevyError, message::MessageReader};
use bevy_reflect::TypePath;
use loop_audio::{Bank, Error, Preset, Problem, SongFile};

use crate::store::Store;

/// The folder of Bevy's embedded assets in which each built-in has an empty file.
const BUILTIN_FOLDER: &str = "loopwood";

/// The preset that an [`Instrument`](crate::Instrument) plays.
#[derive(Clone, Debug, PartialEq, Asset, TypePath)]
pub struct PresetAsset(pub Preset);

/// Cues and schemes, for [`ActiveBank`](crate::ActiveBank): a RON file or a pack.
#[derive(Clone, Debug, PartialEq, Asset, TypePath)]
pub struct BankAsset(pub Bank);

/// A song, for [`ActiveSong`](crate::ActiveSong) or as a soundtrack.
#[derive(Clone, Debug, PartialEq, Asset, TypePath)]
pub struct SongAsset(pub SongFile);

impl From<Preset> for PresetAsset {
    fn from(preset: Preset) -> Self {
        Self(preset)
    }
}

impl From<Bank> for BankAsset {
    fn from(bank: Bank) -> Self {
        Self(bank)
    }
}

impl From<SongFile> for SongAsset {
    fn from(song: SongFile) -> Self {
        Self(song)
    }
}

trait Stored: Asset + Sized {
    /// The extensions that select this loader when a load does not name its asset type. A typed
    /// load may use any file name.
    const EXTENSION: &[&str];

    fn read(store: Arc<Store>, path: &str) -> Result<Self, Error>;

    /// Returns the built-in of this name, or `None` if this kind of asset has no built-ins.
    fn builtin(_name: &str) -> Option<Result<Self, Problem>> {
        None
    }
}

impl Stored for PresetAsset {
    const EXTENSION: &[&str] = &["preset.ron"];

    fn read(store: Arc<Store>, path: &str) -> Result<Self, Error> {
        Ok(Self(Preset::load_from(store, path)?))
    }

    fn builtin(name: &str) -> Option<Result<Self, Problem>> {
        Some(Preset::builtin(name).map(Self))
    }
}

impl Stored for BankAsset {
    const EXTENSION: &[&str] = &["bank.ron"];

    fn read(store: Arc<Store>, path: &str) -> Result<Self, Error> {
        Ok(Self(Bank::load_from(store, path)?))
    }

    fn builtin(name: &str) -> Option<Result<Self, Problem>> {
        Some(Bank::builtin(name).map(Self))
    }
}

impl Stored for SongAsset {
    const EXTENSION: &[&str] = &["song.ron"];

    fn read(store: Arc<Store>, path: &str) -> Result<Self, Error> {
        SongFile::load_from(store, path).map(Self)
    }
}

#[derive(TypePath)]
struct Loader<A: TypePath>(AssetServer, PhantomData<A>);

impl<A: Stored> AssetLoader for Loader<A> {
    type Asset = A;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        _: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<A, BevyError> {
        if let Some(builtin) = builtin_name(context.path()).and_then(A::builtin) {
            return Ok(builtin?);
        }
        let source = context.path().source().clone_owned();
        let store = Arc::new(Store::new(self.0.clone(), source.clone()));
        let own = context.path().path().to_owned();
        let asset = A::read(store.clone(), &own.to_string_lossy())?;
        // Bevy watches only the files that are read through the context.
        for path in store.paths_read().into_iter().filter(|path| own != Path::new(path)) {
            let path = AssetPath::from_path_buf(path.into()).with_source(source.clone());
            context.read_asset_bytes(path).await?;
        }
        Ok(asset)
    }

    fn extensions(&self) -> &[&str] {
        A::EXTENSION
    }
}

fn builtin_name<'a>(path: &'a AssetPath) -> Option<&'a str> {
    let name = path.path().strip_prefix(BUILTIN_FOLDER).ok()?.to_str();
    name.filter(|_| *path.source() == AssetSourceId::from(EMBEDDED))
}

pub(crate) fn register(app: &mut App) {
    fn one<A: Stored>(app: &mut App) {
        let server = app.world().get_resource::<AssetServer>().cloned();
        let server = server.expect("add Bevy's AssetPlugin before LoopwoodPlugin");
        app.init_asset::<A>().register_asset_loader(Loader::<A>(server, PhantomData));
        // This makes a scene file hold a handle as its asset's path.
        app.register_type::<Handle<A>>().register_type_data::<Handle<A>, ReflectHandle>();
    }
    one::<PresetAsset>(app);
    one::<BankAsset>(app);
    one::<SongAsset>(app);

    let embedded = app.world().resource::<EmbeddedAssetRegistry>();
    for name in Preset::builtin_names().chain(Bank::builtin_names()) {
        let path = Path::new(BUILTIN_FOLDER).join(name);
        embedded.insert_asset(path.clone(), &path, Vec::new());
    }
}

/// Returns the assets that have been reloaded or edited since `events` was last read.
pub(crate) fn modified<A: Asset>(events: &mut MessageReader<AssetEvent<A>>) -> Vec<AssetId<A>> {
    let id = |event: &AssetEvent<A>| match *event {
        AssetEvent::Modified { id } => Some(id),
        _ => None,
    };
    events.read().filter_map(id).collect()
}
