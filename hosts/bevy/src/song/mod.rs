//! Opens the active song in the looper. When the song's asset is reloaded, this module decides
//! whether reopening it is needed, and whether that would lose the player's takes.

mod compare;
mod versions;

use std::sync::Arc;

use bevy_asset::{AssetEvent, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use loop_audio::{Engine, Error, RecordState, SongFile, TransportState};

use self::versions::Versions;
use crate::{Loopwood, OfflineAudio, SongAsset, announce, assets::modified, job::Job};

/// Insert this to open a song in the looper, replacing the current song.
///
/// If the loop was playing, it starts again from the beginning of the new song. Undo restores any
/// unsaved work, and the log says so.
///
/// # Reloading
///
/// A reload of the asset never removes the player's takes from the loop:
///
/// - If the game saved the song to that file, or only a preset or a sample changed, the loop
///   continues undisturbed.
/// - If the file was edited while a take is armed or in progress, or while the loop has takes that
///   the file lacks, the loop continues, and the log says so. To open the edited file, insert
///   `ActiveSong` again.
/// - If the file was edited at any other time, the song is opened as if `ActiveSong` had been
///   inserted, and [`SongOpened`] is raised.
///
/// In each case, the instruments' current presets are reloaded. A preset that only earlier
/// recordings play is reloaded when the song is next opened.
///
/// # Presets
///
/// A saved song names an asset's preset by its asset path, so the preset opens as an asset again.
/// If the song is opened as a plain file, or names a preset that was made in code, an
/// [`Instrument::new`](crate::Instrument::new) with that name must exist. `ActiveSong` waits for
/// that instrument, and says so in the log.
///
/// If both the song and an entity give a preset for one instrument, live notes play the entity's
/// preset and the song's recordings play the song's preset.
#[derive(Clone, Debug, PartialEq, Resource, Reflect)]
#[reflect(Resource, Clone, Debug, PartialEq)]
pub struct ActiveSong(pub Handle<SongAsset>);

/// Raised when the [`ActiveSong`] has been opened in the looper.
#[derive(Clone, Debug, PartialEq, Event, Message)]
pub struct SongOpened;

#[derive(Default)]
pub(crate) struct Opening {
    job: Job<Result<Outcome, Error>>,
    /// True if the game asked for the song, and false if only its asset changed.
    is_requested: bool,
    /// The missing instrument that was last logged, so that the warning is not repeated every
    /// frame.
    awaited: Option<Arc<str>>,
    versions: Versions,
}

enum Outcome {
    Opened(Arc<SongFile>),
    /// The file holds this version of the looper's own song.
    Known(Arc<SongFile>),
    /// Opening the file would have taken the player's takes out of the loop.
    Skipped,
}

pub(crate) fn open(
    mut commands: Commands,
    mut opening: Local<Opening>,
    mut events: MessageReader<AssetEvent<SongAsset>>,
    active: Option<Res<ActiveSong>>,
    songs: Res<Assets<SongAsset>>,
    engine: Res<Loopwood>,
    offline: Option<Res<OfflineAudio>>,
) {
    let reloaded = modified(&mut events);
    let Some(active) = active else { return };
    let Opening { job, is_requested, awaited, versions } = &mut *opening;
    versions.follow(&engine.looper());
    *is_requested |= active.is_changed();
    job.wanted |= active.is_changed() || reloaded.contains(&active.0.id());
    let outcome = job.poll(offline.is_some(), || {
        let file = &songs.get(&active.0)?.0;
        if let Some(name) = missing_instrument(file, &engine) {
            if awaited.replace(name.clone()).as_ref() != Some(name) {
                log::warn!("the song has no preset for {name:?}, and waits for that Instrument");
            }
            return None;
        }
        let (engine, file) = (engine.clone(), file.clone());
        let versions = (!std::mem::take(is_requested)).then(|| versions.clone());
        Some(move || match versions {
            Some(versions) => reload(file, &versions, &engine),
            None => replace(file, &engine),
        })
    });
    let Some(outcome) = outcome else { return };
    let name = active.0.path().map_or("the song".into(), ToString::to_string);
    match outcome {
        Ok(Outcome::Opened(file)) => {
            file.warnings().iter().for_each(|warning| log::warn!("{name}: {warning}"));
            // Opening keeps the history only if there was unsaved work.
            if engine.looper().can_undo() {
                log::info!("{name} is opened over unsaved work, which undo brings back");
            }
            *versions = Versions::of(file);
            announce(&mut commands, SongOpened);
        }
        Ok(Outcome::Known(version)) => versions.set_on_disk(&version),
        Ok(Outcome::Skipped) => log::info!(
            "{name} has changed, and is not opened over the player's takes. \
             Insert ActiveSong again to open it"
        ),
        Err(error) => log::error!("{error}"),
    }
}

/// Returns the name of an instrument that the song has no preset for, and that the game has yet to
/// add.
fn missing_instrument<'a>(file: &'a SongFile, engine: &Engine) -> Option<&'a Arc<str>> {
    let bare = file.instruments().filter(|(_, preset)| preset.is_none());
    bare.map(|(name, _)| file.instrument_of(name)).find(|name| engine.instrument(name).is_err())
}

fn reload(file: SongFile, versions: &Versions, engine: &Engine) -> Result<Outcome, Error> {
    let looper = engine.looper();
    // Changing a preset changes what is saved, but adds no entry to `versions`. So the file is
    // compared with the looper's present song too.
    let present =
        || Some(Arc::new(looper.song_file())).filter(|it| compare::is_same_song(&file, it));
    let outcome = if let Some(version) = versions.find(&file).or_else(present) {
        Outcome::Known(version)
    } else if looper.record_state() != RecordState::Idle
        || compare::has_other_takes(&looper.song_with_takes(), versions.on_disk().chain([&file]))
    {
        Outcome::Skipped
    } else {
        return replace(file, engine);
    };
    // The change may have been to a preset or a sample, which can be reloaded without stopping the
    // loop.
    for (name, preset) in file.instruments() {
        if let (Ok(instrument), Some(preset)) =
            (engine.instrument(file.instrument_of(name)), preset)
            && compare::is_same_sound(preset, &instrument.preset())
        {
            instrument.set_preset(preset.clone())?;
        }
    }
    Ok(outcome)
}

fn replace(file: SongFile, engine: &Engine) -> Result<Outcome, Error> {
    let looper = engine.looper();
    let was_playing = looper.state() == TransportState::Playing;
    looper.open(file.clone())?;
    if was_playing {
        looper.play()?;
    }
    Ok(Outcome::Opened(Arc::new(file)))
}
