use std::sync::Arc;

use loop_core::InstrumentId;
use note_library::Zone;

use super::{stream::Stream, zone_index::ZoneIndex};
use crate::dsp::{ExactWave, Wave};

/// A preset made ready for the audio thread. It suits any output rate.
pub(crate) struct Patch {
    pub zones: Box<[PatchZone]>,
    pub index: ZoneIndex,
    pub lease: Lease,
}

/// Where the sampler keeps a patch.
#[derive(Clone, Copy)]
pub(crate) enum PatchSlot {
    Instrument(InstrumentId),
    Soundtrack(InstrumentId),
    /// All the cues and lines.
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

/// Held by every voice of a patch. A patch is not given back while one is out, so a voice never
/// holds the last reference to a sound, and never frees one.
pub(crate) type Lease = Arc<()>;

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

    /// The gain that brings it to the sample's own level. A stream's chunks apply their own.
    pub fn scale(&self) -> f32 {
        if let Self::Resident(wave) = self { wave.scale() } else { 1.0 }
    }
}

/// A [`Zone`] with its samples prepared.
pub(crate) struct PatchZone {
    /// The round-robins. Never empty.
    sounds: Box<[Sound]>,
    /// The one that plays next.
    turn: usize,
    /// The zone's settings, without its samples.
    pub settings: Zone,
}

impl PatchZone {
    /// Begins at the round-robin that `count` notes would reach.
    pub fn set_first_turn(&mut self, count: u64) {
        self.turn = (count % self.sounds.len() as u64) as usize;
    }

    /// The round-robin whose turn it is.
    pub fn sound(&self) -> &Sound {
        &self.sounds[self.turn]
    }

    pub fn pass_turn(&mut self) {
        self.turn = if self.turn + 1 < self.sounds.len() { self.turn + 1 } else { 0 };
    }
}

impl Patch {
    /// Joins each zone to its prepared samples.
    pub fn new(zones: &[Zone], sounds: Vec<Box<[Sound]>>) -> Self {
        assert!(sounds.iter().all(|it| !it.is_empty()), "presets and banks refuse an empty zone");
        let index = ZoneIndex::new(zones);
        let zones = zones.iter().zip(sounds).map(|(zone, sounds)| PatchZone {
            sounds,
            turn: 0,
            settings: zone.clone().with(|it| it.samples = vec![]),
        });
        Self { zones: zones.collect(), index, lease: Lease::default() }
    }
}

/// How many times its own frequency a zone's sample sounds at on a key.
pub(crate) fn pitch(zone: &Zone, key: u8) -> f64 {
    let semitones = zone.root.map_or(0.0, |root| f64::from(key) - f64::from(root.get()));
    ((semitones + f64::from(zone.tune) / 100.0) / 12.0).exp2()
}
