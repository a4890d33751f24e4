use std::{ops::Range, sync::Arc};

use loop_core::{InstrumentId, Key};
use note_library::Zone;

use crate::{
    dsp::{ExactWave, Wave},
    stream::Stream,
};

/// A preset made ready for the audio thread. It suits any output rate.
pub(crate) struct Patch {
    zones: Box<[PatchZone]>,
    /// For each key, the zones that answer to it.
    by_key: Box<[Box<[Match]>]>,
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

/// A [`Zone`] with its samples prepared.
pub(crate) struct PatchZone {
    /// The round-robins. Never empty.
    pub sounds: Box<[Sound]>,
    /// How many notes it has played.
    pub turn: u64,
    pub gain: f32,
    pub velocity_tracking: f32,
    pub pan: f32,
    pub attack: f32,
    pub release: f32,
    pub one_shot: bool,
    pub chokes: Option<u32>,
    pub choked_by: Option<u32>,
}

#[derive(Clone, Copy)]
struct Match {
    zone: u32,
    /// Here and not in the zone, so that a note looks at no zone that it does not play.
    velocities: (u8, u8),
    pitch: f64,
}

impl Patch {
    /// Joins each zone to its prepared samples.
    pub fn new(zones: &[Zone], sounds: Vec<Box<[Sound]>>) -> Self {
        let mut by_key = vec![Vec::new(); 128];
        for (index, zone) in (0..).zip(zones) {
            let velocities = zone.velocities.clone().into_inner();
            for key in zone.keys.start().get()..=zone.keys.end().get() {
                by_key[usize::from(key)].push(Match {
                    zone: index,
                    velocities,
                    pitch: pitch(zone, key),
                });
            }
        }
        let zones = zones.iter().zip(sounds).map(|(zone, sounds)| PatchZone {
            sounds,
            turn: 0,
            gain: zone.gain,
            velocity_tracking: zone.velocity_tracking,
            pan: zone.pan.get(),
            attack: zone.attack,
            release: zone.release,
            one_shot: zone.one_shot,
            chokes: zone.chokes,
            choked_by: zone.choked_by,
        });
        Self {
            zones: zones.collect(),
            by_key: by_key.into_iter().map(Vec::into).collect(),
            lease: Lease::default(),
        }
    }

    pub fn zones_mut(&mut self) -> &mut [PatchZone] {
        &mut self.zones
    }

    /// Calls `play` with some of the zones on a key, the pitch to play each at, and the
    /// lease that its voice must hold.
    pub fn for_each_in(
        &mut self,
        key: Key,
        zones: Range<usize>,
        mut play: impl FnMut(&mut PatchZone, f64, &Lease),
    ) {
        for &Match { zone, pitch, .. } in
            self.by_key[usize::from(key.get())].get(zones).unwrap_or(&[])
        {
            play(&mut self.zones[zone as usize], pitch, &self.lease);
        }
    }

    /// The same, with each zone that answers to a note.
    pub fn for_each_match(
        &mut self,
        key: Key,
        layer: u8,
        mut play: impl FnMut(&mut PatchZone, f64, &Lease),
    ) {
        for &Match { zone, velocities, pitch } in &self.by_key[usize::from(key.get())] {
            if (velocities.0..=velocities.1).contains(&layer) {
                play(&mut self.zones[zone as usize], pitch, &self.lease);
            }
        }
    }
}

/// How many times its own frequency a zone's sample sounds at on a key.
pub(crate) fn pitch(zone: &Zone, key: u8) -> f64 {
    let semitones = zone.root.map_or(0.0, |root| f64::from(key) - f64::from(root.get()));
    ((semitones + f64::from(zone.tune) / 100.0) / 12.0).exp2()
}
