//! The instruments that entities have added to the engine.
//!
//! An engine holds a limited number of instruments, so an instrument is removed once no entity
//! needs it.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use loop_audio::Engine;

use crate::Loopwood;

/// A reference count. An instrument stays in the engine while an entity or a loading job holds a
/// clone of its claim.
pub(crate) type Claim = Arc<()>;

#[derive(Resource, Default)]
pub(crate) struct OwnedInstruments(BTreeMap<Arc<str>, Claim>);

impl OwnedInstruments {
    /// Returns a claim on the named instrument. Call this before adding the instrument. Returns
    /// `None` if a song, a bank or the game's own code added it, since the plugin never removes
    /// those instruments.
    pub fn claim(&mut self, name: &Arc<str>, engine: &Engine) -> Option<Claim> {
        if engine.instrument(name).is_err() {
            self.0.entry(name.clone()).or_default();
        }
        self.0.get(name).cloned()
    }
}

pub(crate) fn remove_unclaimed(
    mut owned: ResMut<OwnedInstruments>,
    mut kept: Local<usize>,
    engine: Res<Loopwood>,
) {
    let is_unclaimed = |claim: &Claim| Arc::strong_count(claim) == 1;
    // Building the song is costly, so this waits until the number of unclaimed instruments changes.
    if owned.0.values().filter(|claim| is_unclaimed(claim)).count() == *kept {
        return;
    }
    // Instruments that the song lists are kept, since reopening the song or `Instrument::named` may
    // need them.
    let song = engine.looper().song_file();
    let is_in_song = |name| song.instruments().any(|(sound, _)| *song.instrument_of(sound) == name);
    *kept = 0;
    owned.0.retain(|name, claim| {
        if !is_unclaimed(claim) {
            true
        } else if is_in_song(name.clone()) {
            *kept += 1;
            true
        } else {
            // A removal that a full queue refuses is tried again in the next frame.
            engine.instrument(name).is_ok_and(|instrument| instrument.remove().is_err())
        }
    });
}
