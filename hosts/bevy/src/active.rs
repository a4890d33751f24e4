//! The bank and the song that the engine holds.

use std::sync::Arc;

use bevy_asset::{AssetEvent, Assets, Handle};
use bevy_ecs::prelude::*;
use loop_audio::{Error, TransportState};

use crate::{BankAsset, Loopwood, OfflineAudio, SongAsset, announce, assets::modified, job::Job};

/// Insert this to load a bank. It is loaded again whenever its asset changes.
#[derive(Resource)]
pub struct ActiveBank(pub Handle<BankAsset>);

/// Insert this to open a song in the looper, in place of the one there.
///
/// It is opened again whenever its asset changes, and goes on playing if it was.
#[derive(Resource)]
pub struct ActiveSong(pub Handle<SongAsset>);

/// The [`ActiveBank`] is in the engine. Choose its schemes now: a new bank starts with none.
#[derive(Event, Message, Clone, Debug)]
pub struct BankLoaded;

/// The [`ActiveSong`] is in the looper.
#[derive(Event, Message, Clone, Debug)]
pub struct SongOpened;

#[derive(Resource, Default)]
pub(crate) struct LoadingBank(pub Loading);

type Loading = Job<Result<(), Error>>;

pub(crate) fn load_bank(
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
    conclude(outcome, &mut commands, BankLoaded);
}

pub(crate) fn open_song(
    mut commands: Commands,
    (mut opening, mut awaited): (Local<Loading>, Local<Option<Arc<str>>>),
    mut events: MessageReader<AssetEvent<SongAsset>>,
    active: Option<Res<ActiveSong>>,
    songs: Res<Assets<SongAsset>>,
    engine: Res<Loopwood>,
    offline: Option<Res<OfflineAudio>>,
) {
    let reloaded = modified(&mut events);
    let Some(active) = active else { return };
    opening.wanted |= active.is_changed() || reloaded.contains(&active.0.id());
    let outcome = opening.poll(offline.is_some(), || {
        let (looper, song) = (engine.looper(), &songs.get(&active.0)?.0);
        let mut bare = song.instruments().filter(|(_, preset)| preset.is_none());
        if let Some((name, _)) = bare.find(|(name, _)| engine.instrument(name).is_err()) {
            if awaited.replace(name.clone()).as_ref() != Some(name) {
                log::warn!("the song has no preset for {name:?}, and waits for that Instrument");
            }
            return None;
        }
        let song = song.clone();
        Some(move || {
            let was_playing = looper.state() == TransportState::Playing;
            looper.open(song)?;
            if was_playing { looper.play() } else { Ok(()) }
        })
    });
    conclude(outcome, &mut commands, SongOpened);
}

fn conclude<E>(outcome: Option<Result<(), Error>>, commands: &mut Commands, event: E)
where
    E: Message + Clone + for<'a> Event<Trigger<'a>: Default>,
{
    match outcome {
        Some(Ok(())) => announce(commands, event),
        Some(Err(error)) => log::error!("{error}"),
        None => {}
    }
}
