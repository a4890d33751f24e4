use std::{ops::Deref, sync::Arc};

use bevy_asset::{AssetEvent, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use loop_audio::Error;

use crate::{
    BankLoaded, EmitterHandle, Loopwood, OfflineAudio, PresetAsset, SongOpened, also_remove,
    assets::modified,
    job::Job,
    logged,
    owned::{Claim, OwnedInstruments},
};

/// One of the engine's instruments. It sounds from the entity's [`Emitter`](crate::Emitter), if
/// it has one, and its notes are raised on the entity as [`NoteHeard`](crate::NoteHeard).
///
/// Despawning it releases its held notes and its pedal. Its recordings keep playing, with no
/// position. If this entity added the instrument, the instrument is removed from the engine, unless
/// another entity or the song needs it.
#[derive(Clone, Debug, Default, PartialEq, Component, Reflect)]
#[require(Installing)]
#[component(on_remove = also_remove::<(Installing, InstrumentHandle)>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Instrument {
    /// The name by which songs refer to the instrument. Another name is another instrument, so a
    /// change releases the held notes.
    pub name: Arc<str>,
    /// The preset that live notes play. Assign another to switch sounds. Held notes and existing
    /// recordings keep their sound.
    ///
    /// A scene file names the preset by its asset path, so it loses one that was made by
    /// `Assets::add`. A built-in preset has a path such as `"embedded://loopwood/kit"`.
    pub preset: Handle<PresetAsset>,
}

/// The engine's handle, to play an [`Instrument`] from code. It appears once the preset is loaded.
#[derive(Debug, Component)]
pub struct InstrumentHandle {
    instrument: loop_audio::Instrument,
    /// The name of the emitter that the instrument sounds from.
    emitter: Option<String>,
    /// The number of times that the instrument's preset has been replaced.
    pub(crate) version: u32,
}

#[derive(Component, Default)]
pub(crate) struct Installing {
    job: Job<Result<loop_audio::Instrument, Error>>,
    claim: Option<Claim>,
    /// The values that were last asked for. Bevy reports a write even if it changes nothing, and
    /// loading a preset again is costly.
    requested: Option<Instrument>,
}

impl Instrument {
    /// Creates an instrument that plays a preset.
    pub fn new(name: impl Into<Arc<str>>, preset: Handle<PresetAsset>) -> Self {
        Self { name: name.into(), preset }
    }

    /// Refers to the instrument of this name that a song or a bank adds.
    pub fn named(name: impl Into<Arc<str>>) -> Self {
        Self::new(name, Handle::default())
    }
}

impl Deref for InstrumentHandle {
    type Target = loop_audio::Instrument;

    fn deref(&self) -> &Self::Target {
        &self.instrument
    }
}

impl Drop for InstrumentHandle {
    fn drop(&mut self) {
        self.release_all();
        if self.emitter.is_some() {
            let _ = self.set_emitter(None);
        }
    }
}

pub(crate) fn install(
    mut commands: Commands,
    mut instruments: Query<(Entity, &Instrument, &mut Installing)>,
    mut handles: Query<&mut InstrumentHandle>,
    mut events: MessageReader<AssetEvent<PresetAsset>>,
    (mut songs, mut banks): (MessageReader<SongOpened>, MessageReader<BankLoaded>),
    (engine, presets, mut owned): (
        Res<Loopwood>,
        Res<Assets<PresetAsset>>,
        ResMut<OwnedInstruments>,
    ),
    offline: Option<Res<OfflineAudio>>,
) {
    let reloaded = modified(&mut events);
    // Opening a song or loading a bank may have replaced any instrument's preset.
    let replaced = songs.read().count() + banks.read().count() > 0;
    for (entity, wanted, mut installing) in &mut instruments {
        let Installing { job, claim, requested } = &mut *installing;
        if requested.as_ref() != Some(wanted) {
            (job.wanted, *requested) = (true, Some(wanted.clone()));
        }
        job.wanted |= replaced || reloaded.contains(&wanted.preset.id());
        let outcome = job.poll(offline.is_some(), || {
            let preset = match wanted.preset == Handle::default() {
                true => engine.instrument(&wanted.name).map(|_| None).ok()?,
                false => Some(presets.get(&wanted.preset)?.0.clone()),
            };
            *claim = owned.claim(&wanted.name, &engine);
            let (engine, name, claim) = (engine.clone(), wanted.name.clone(), claim.clone());
            Some(move || {
                // The job may outlive its entity. Holding the claim ensures that the instrument it
                // adds is still removed afterwards.
                let _claim = claim;
                match preset {
                    Some(preset) => engine.add_instrument_as(&name, preset),
                    None => engine.instrument(&name),
                }
            })
        });
        let Some(instrument) = outcome.and_then(|outcome| logged(entity, outcome)) else {
            continue;
        };
        match handles.get_mut(entity) {
            Ok(mut handle) if handle.name() == instrument.name() => handle.version += 1,
            old => {
                let version = old.map_or(0, |old| old.version + 1);
                let handle = InstrumentHandle { instrument, emitter: None, version };
                commands.entity(entity).try_insert(handle);
            }
        }
    }
}

pub(crate) fn link_emitters(
    mut instruments: Query<(Entity, &mut InstrumentHandle, Option<&EmitterHandle>)>,
    mut removed: RemovedComponents<InstrumentHandle>,
) {
    // Dropping a handle clears its instrument's emitter. A remaining entity may share that
    // instrument, so every emitter is set again after a removal.
    let any_removed = removed.read().count() > 0;
    for (entity, mut instrument, emitter) in &mut instruments {
        let (emitter, name) = (emitter.map(Deref::deref), emitter.map(|it| it.name()));
        if (instrument.emitter.as_deref() != name || (any_removed && name.is_some()))
            && logged(entity, instrument.set_emitter(emitter)).is_some()
        {
            instrument.emitter = name.map(String::from);
        }
    }
}
