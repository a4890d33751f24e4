use std::sync::Arc;

use loop_core::InstrumentId;
use note_library::Zone;

use super::{stream::Stream, zone_index::ZoneIndex};
use crate::dsp::{ExactWave, Wave};

/// A preset made ready for the audio thread. It suits any output rate.
pub(crate) struct Patch {
    pub zones: Box<[PatchZone]>,
    pub index: ZoneIndex,
    pub use_count: UseCount,
}

/// The slot in which the sampler stores a patch.
#[derive(Clone, Copy)]
pub(crate) enum PatchSlot {
    Instrument(InstrumentId),
    Soundtrack(InstrumentId),
    /// The one patch that holds all the cues and scheme lines.
    Bank,
}

impl PatchSlot {
    pub fn index(self) -> usize {
        match self {
            Self::Instrument(id) => usize::from(id.0),
            Self::Soundtrack(id) => 256 + usize::from(id.0),
            Self::Bank => 512,
        }
    }
}

impl From<InstrumentId> for PatchSlot {
    fn from(id: InstrumentId) -> Self {
        Self::Instrument(id)
    }
}

/// A count of the voices that use a patch: each voice holds a clone. A replaced patch is sent back
/// to be freed only when no voice holds one. So a voice never has the last reference to a sound,
/// and never frees a sound on the audio thread.
pub(crate) type UseCount = Arc<()>;

/// A prepared sample.
#[derive(Clone)]
pub(crate) enum Sound {
    Resident(Arc<Wave>),
    Streamed(Arc<Stream>),
    Exact(Arc<ExactWave>),
}

impl Sound {
    pub fn loops(&self) -> bool {
        match self {
            Self::Resident(wave) => wave.loops(),
            Self::Streamed(stream) => stream.length().is_none(),
            Self::Exact(wave) => wave.loops(),
        }
    }

    pub fn is_stereo(&self) -> bool {
        match self {
            Self::Resident(wave) => wave.is_stereo(),
            Self::Streamed(stream) => stream.head[0].is_stereo(),
            Self::Exact(wave) => wave.is_stereo(),
        }
    }

    /// Returns the gain that restores the sample's original level. It is 1 for a stream, whose
    /// chunks each apply their own gain.
    pub fn scale(&self) -> f32 {
        if let Self::Resident(wave) = self { wave.scale() } else { 1.0 }
    }
}

/// A [`Zone`] with its samples prepared.
pub(crate) struct PatchZone {
    /// The round-robin samples. There is always at least one.
    sounds: Box<[Sound]>,
    /// The index of the round-robin that plays next.
    next_sound: usize,
    /// The zone's settings, without its samples.
    pub settings: Zone,
}

impl PatchZone {
    /// Sets the next round-robin to `count`, modulo the number of round-robins.
    pub fn set_round_robin(&mut self, count: u64) {
        self.next_sound = (count % self.sounds.len() as u64) as usize;
    }

    /// Returns the round-robin that plays next.
    pub fn sound(&self) -> &Sound {
        &self.sounds[self.next_sound]
    }

    pub fn advance_round_robin(&mut self) {
        self.next_sound =
            if self.next_sound + 1 < self.sounds.len() { self.next_sound + 1 } else { 0 };
    }
}

impl Patch {
    /// Joins each zone to its prepared samples.
    pub fn new(zones: &[Zone], sounds: Vec<Box<[Sound]>>) -> Self {
        assert!(sounds.iter().all(|it| !it.is_empty()), "presets and banks refuse an empty zone");
        let index = ZoneIndex::new(zones);
        let zones = zones.iter().zip(sounds).map(|(zone, sounds)| PatchZone {
            sounds,
            next_sound: 0,
            settings: zone.clone().with(|it| it.samples = vec![]),
        });
        Self { zones: zones.collect(), index, use_count: UseCount::default() }
    }
}

/// Returns the pitch ratio at which a zone's sample plays for a key, where 1 is its own pitch.
pub(crate) fn pitch(zone: &Zone, key: u8) -> f64 {
    let semitones = zone.root.map_or(0.0, |root| f64::from(key) - f64::from(root.get()));
    ((semitones + f64::from(zone.tune) / 100.0) / 12.0).exp2()
}
