//! Loads the active bank into the engine.

use bevy_asset::{AssetEvent, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use loop_audio::Error;

use crate::{BankAsset, Loopwood, OfflineAudio, announce, assets::modified, job::Job};

/// Insert this to load a bank. It is loaded again whenever its asset changes.
#[derive(Clone, Debug, PartialEq, Resource, Reflect)]
#[reflect(Resource, Clone, Debug, PartialEq)]
pub struct ActiveBank(pub Handle<BankAsset>);

/// Raised when the [`ActiveBank`] has been loaded into the engine. Choose its schemes at this
/// point, because a new bank starts with none.
#[derive(Clone, Debug, PartialEq, Event, Message)]
pub struct BankLoaded;

#[derive(Resource, Default)]
pub(crate) struct LoadingBank(pub Job<Result<(), Error>>);

pub(crate) fn load(
    mut commands: Commands,
    mut loading: ResMut<LoadingBank>,
    mut events: MessageReader<AssetEvent<BankAsset>>,
    active: Option<Res<ActiveBank>>,
    banks: Res<Assets<BankAsset>>,
    engine: Res<Loopwood>,
    offline: Option<Res<OfflineAudio>>,
) {
    let reloaded = modified(&mut events);
    let Some(active) = active else { return };
    loading.0.wanted |= active.is_changed() || reloaded.contains(&active.0.id());
    let outcome = loading.0.poll(offline.is_some(), || {
        let (engine, bank) = (engine.clone(), banks.get(&active.0)?.0.clone());
        Some(move || engine.load_bank(&bank).map(drop))
    });
    match outcome {
        Some(Ok(())) => announce(&mut commands, BankLoaded),
        Some(Err(error)) => log::error!("{error}"),
        None => {}
    }
}
