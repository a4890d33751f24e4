//! The instruments that entities have added to the engine.
//!
//! An engine holds only so many, so one that no entity needs any more is taken out again.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use loop_audio::Engine;

use crate::Loopwood;

/// An instrument stays for as long as an entity, or a job that loads it, has its claim.
pub(crate) type Claim = Arc<()>;

#[derive(Resource, Default)]
pub(crate) struct OwnedInstruments(BTreeMap<Arc<str>, Claim>);

impl OwnedInstruments {
    /// Call this before adding an instrument. There is no claim on one that a song, a bank or the
    /// game's own code has added, since that one is never removed.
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
    // Those that the song lists stay, since reopening it or `Instrument::named` may need them.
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
