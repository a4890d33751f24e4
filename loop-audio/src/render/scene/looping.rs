//! Tracks the looping cues that should be sounding, and restarts them.
//!
//! A late read or voice stealing can end a loop that the game expects to continue, and nothing else
//! would start it again.

use loop_core::{NoteId, Volume};

use super::{
    context::{SceneContext, Sound},
    cues::STOP_SECONDS,
};
use crate::{link::Started, render::sampler::Voices};

/// The number of looping cues that can be watched at once. Any more still play, but are never
/// restarted.
const WATCHED: usize = 1024;

pub(super) struct LoopingCues(Vec<(Sound, Started)>);

impl LoopingCues {
    pub fn new() -> Self {
        Self(Vec::with_capacity(WATCHED))
    }

    pub fn watch(&mut self, sound: &Sound, started: Started) {
        if self.0.len() < WATCHED {
            self.0.push((sound.clone(), started));
        }
    }

    /// Stops watching the cues that the game has ended.
    pub fn forget(&mut self, which: impl Fn(&Sound) -> bool) {
        self.0.retain(|(sound, _)| !which(sound));
    }

    /// Sets the volume at which a cue would be restarted.
    pub fn set_volume(&mut self, note: NoteId, volume: Volume) {
        if let Some((sound, started)) = self.0.iter_mut().find(|(sound, _)| sound.note == note) {
            started.volume = volume.get() * sound.tag.distance_gain;
        }
    }

    /// Keeps the watched cues' emitters alive for one more block, even while the cues are silent.
    pub fn keep_emitters(&self, context: &mut SceneContext) {
        for (sound, _) in &self.0 {
            context.chain.space.open(sound.tag.bus, 0, sound.route);
        }
    }

    /// Restarts each cue that has lost a layer, once enough voices are free.
    pub fn restart(&self, context: &mut SceneContext) {
        for (sound, started) in &self.0 {
            let sounding = context.chain.sampler.count(Voices::OfNote(sound.note));
            if should_restart(sound.zones.len(), sounding, context.chain.sampler.room()) {
                context.fade_note(sound.note, STOP_SECONDS);
                context.start(
                    Sound { starts_paused: context.gates.should_pause(sound.tag), ..sound.clone() },
                    *started,
                );
            }
        }
    }
}

/// Returns whether a loop has lost a layer and there are enough free voices to restart it. Without
/// the second condition, loops would keep stealing each other's voices.
pub(super) fn should_restart(layers: usize, sounding: usize, free_voices: usize) -> bool {
    sounding < layers && free_voices >= layers
}
