//! Starts the voices of cues and scheme lines, from their beginning or part of the way through.

use std::ops::Range;

use super::{ChunkStatus, Outputs, Sampler, VoiceStart, context::VoiceContext, source::Source};
use crate::prepared::{PatchSlot, PatchZone};

/// Some zones of the bank, to be played together. They have no conditions and no modulations.
#[derive(Clone)]
pub(crate) struct BankSound {
    pub zones: Range<usize>,
    /// The number of earlier plays, which picks the variations. With `None`, the next ones play.
    pub plays: Option<u32>,
}

/// The state of a sound that resumes.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    /// The position in the sound, in frames of output at the sound's own pitch.
    pub frames: f64,
    /// The ratio by which its pitch is now multiplied.
    pub pitch: f32,
}

impl BankSound {
    /// Returns the sound's zones, each set to its variation.
    fn zones<'a>(&self, all: &'a mut [PatchZone]) -> &'a mut [PatchZone] {
        let zones = all.get_mut(self.zones.clone()).unwrap_or_default();
        if let Some(plays) = self.plays {
            zones.iter_mut().for_each(|zone| zone.pick_round_robin(plays));
        }
        zones
    }
}

impl Sampler {
    /// Starts a voice in each of a sound's zones. With a `progress`, they fade in at that place.
    pub fn start_from_bank(
        &mut self,
        offset: usize,
        start: VoiceStart,
        (sound, progress): (&BankSound, Option<Progress>),
        mut outputs: Outputs,
    ) {
        self.settle_releases(offset, &mut outputs);
        let Self { patches, pool, playback, .. } = self;
        let Some(patch) = patches.current(PatchSlot::Bank) else { return };
        let context = &mut VoiceContext { playback, outputs };
        context.outputs.open(offset, &start);
        for zone in sound.zones(&mut patch.zones) {
            let voice = pool.start(offset, &start, zone, &patch.use_count, context);
            if let Some((voice, progress)) = voice.zip(progress) {
                voice.resume(zone.sound(), progress, context.playback);
            }
            zone.advance_round_robin();
        }
    }

    /// Returns the frames of output that a sound lasts at its own pitch, which may be infinite.
    pub fn length_of(&mut self, sound: &BankSound) -> f64 {
        let Some(patch) = self.patches.current(PatchSlot::Bank) else { return 0.0 };
        let length = |zone: &PatchZone| {
            let pitch = zone.basics.pitch(0);
            Source::new(zone.sound(), pitch, &self.playback).frames_left()
        };
        sound.zones(&mut patch.zones).iter().map(length).fold(0.0, f64::max)
    }

    /// Asks for the chunks that a sound needs in order to resume, and returns whether they are there.
    pub fn prepare_to_resume(&mut self, sound: &BankSound, progress: Progress) -> ChunkStatus {
        let Some(patch) = self.patches.current(PatchSlot::Bank) else { return ChunkStatus::Ready };
        let statuses = sound.zones(&mut patch.zones).iter().map(|zone| {
            let pitch = zone.basics.pitch(0) * f64::from(progress.pitch);
            let source = Source::new(zone.sound(), pitch, &self.playback);
            source.chunk_status_after(progress.frames_at_its_pitch(), &mut self.playback)
        });
        statuses.max().unwrap_or(ChunkStatus::Ready)
    }
}

impl Progress {
    /// Returns the frames that the sound would have taken to get here at its present pitch.
    pub(super) fn frames_at_its_pitch(self) -> f64 {
        self.frames / f64::from(self.pitch)
    }
}
