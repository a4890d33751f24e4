use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use loop_core::{InstrumentId, Key, Pan, Random, Song};
use note_library::{Curve, Envelope, ModSource, Trigger, Zone};

use super::{
    controllers::Controllers, instrument_mix::InstrumentMix, wave::Wave, zone_index::ZoneIndex,
};
use crate::dsp::ExactWave;

/// A voice chooses the copy of its sample that suits the lowest pitch that its LFOs and envelopes
/// can reach. It leaves up to this much room above, so that a vibrato needs no half-band filter.
pub(crate) const VIBRATO_ROOM_CENTS: f32 = 100.0;

/// A preset made ready for the audio thread. It plays at any output rate, and is quickest at the
/// rate that it was prepared for.
pub(crate) struct Patch {
    pub zones: Box<[PatchZone]>,
    pub index: ZoneIndex,
    pub use_count: UseCount,
    pub controllers: Controllers,
    pub mix: InstrumentMix,
    pub is_kit: bool,
    /// True for each controller that some zone follows or tests.
    used_controllers: [bool; 128],
    /// Gives each note the seed of its random numbers.
    pub random: Random,
    pub has_sequences: bool,
    /// Whether any zone's trigger depends on the notes that are held.
    pub follows_held_notes: bool,
    /// True for each key that is a key switch.
    switches: [bool; 128],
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
    /// The sample's band-limited copies, from the widest to the narrowest. There is at least one.
    Waves(Arc<[Arc<Wave>]>),
    Exact(Arc<ExactWave>),
}

impl Sound {
    pub fn loops(&self) -> bool {
        match self {
            Self::Waves(waves) => waves[0].layout.period.is_some(),
            Self::Exact(wave) => wave.loops(),
        }
    }

    pub fn is_stereo(&self) -> bool {
        match self {
            Self::Waves(waves) => waves[0].channels == 2,
            Self::Exact(wave) => wave.is_stereo(),
        }
    }
}

/// A zone's round-robin samples, prepared.
pub(crate) struct ZoneSounds {
    /// There is always at least one.
    pub played: Box<[Sound]>,
    /// The same samples without their loops, if the release ends a loop. Otherwise this is empty.
    pub unlooped: Box<[Sound]>,
}

/// A [`Zone`] with its samples prepared.
pub(crate) struct PatchZone {
    sounds: ZoneSounds,
    /// The index of the round-robin that plays next.
    next_sound: usize,
    /// The index of the round-robin that played first.
    first_sound: usize,
    /// The index of the first zone with the same keys and velocities. Such zones start their
    /// round-robins together, so that two microphones play the same take.
    first_of_stack: u64,
    /// The turn that the zone's sequence has come to, counted from 1.
    turn: u16,
    /// Whether the zone's voices need a modulator.
    pub is_modulated: bool,
    /// Whether anything but its key and its velocity decides if a note plays the zone.
    pub is_conditional: bool,
    pub basics: Basics,
    /// All of the zone's settings, without its samples.
    pub settings: Arc<Zone>,
}

/// A copy of the settings that every voice starts with. A [`Zone`] spreads them over many cache
/// lines, which would slow a burst of notes.
#[derive(Clone, Copy)]
pub(crate) struct Basics {
    pub root: Option<Key>,
    pub tune: f32,
    pub gain: f32,
    pub velocity_tracking: f32,
    pub pan: Pan,
    pub attack: f32,
    pub release: f32,
    pub plays_to_end: bool,
    pub chokes: Option<u32>,
    pub choked_by: Option<u32>,
}

impl Basics {
    fn of(zone: &Zone) -> Self {
        let Zone { root, tune, gain, velocity_tracking, pan, attack, release, .. } = *zone;
        let (plays_to_end, chokes, choked_by) = (zone.plays_to_end(), zone.chokes, zone.choked_by);
        Self {
            root,
            tune,
            gain,
            velocity_tracking,
            pan,
            attack,
            release,
            plays_to_end,
            chokes,
            choked_by,
        }
    }

    /// Returns the pitch ratio at which the sample plays for a key, where 1 is its own pitch.
    pub fn pitch(&self, key: u8) -> f64 {
        let semitones = self.root.map_or(0.0, |root| f64::from(key) - f64::from(root.get()));
        ((semitones + f64::from(self.tune) / 100.0) / 12.0).exp2()
    }
}

impl PatchZone {
    /// Returns the round-robin that plays next.
    pub fn sound(&self) -> &Sound {
        &self.sounds.played[self.next_sound]
    }

    /// Returns that round-robin without its loop, if it has a loop that the release ends.
    pub fn unlooped(&self) -> Option<&Sound> {
        self.sounds.unlooped.get(self.next_sound).filter(|_| self.sound().loops())
    }

    pub fn advance_round_robin(&mut self) {
        let next = self.next_sound + 1;
        self.next_sound = if next < self.sounds.played.len() { next } else { 0 };
    }

    /// Picks the round-robin that comes after this many others have played.
    pub fn pick_round_robin(&mut self, plays: u32) {
        self.next_sound = (self.first_sound + plays as usize) % self.sounds.played.len();
    }

    pub fn has_its_turn(&self) -> bool {
        self.turn == self.settings.sequence.0
    }

    /// Advances the sequence. A release zone advances on releases, and any other zone on starts.
    pub fn advance_sequence(&mut self, is_release: bool) {
        if is_release == (self.settings.trigger == Trigger::Release) {
            self.turn = self.turn % self.settings.sequence.1 + 1;
        }
    }
}

impl Patch {
    /// Joins each zone to its prepared samples.
    pub fn new(zones: &[Zone], sounds: Vec<ZoneSounds>) -> Self {
        assert!(
            sounds.iter().all(|it| !it.played.is_empty()),
            "presets and banks refuse an empty zone"
        );
        let mut stacks = HashMap::new();
        // Only a voice with a modulator counts towards a limit on polyphony.
        let limited = zones.iter().filter(|it| it.polyphony.or(it.key_polyphony).is_some());
        let limited_groups: HashSet<_> = limited.map(|zone| zone.polyphony_group).collect();
        let prepared = zones.iter().zip(sounds).zip(0..).map(|((zone, sounds), index)| PatchZone {
            sounds,
            next_sound: 0,
            first_sound: 0,
            first_of_stack: *stacks.entry((&zone.keys, &zone.velocities)).or_insert(index),
            turn: 1,
            basics: Basics::of(zone),
            is_modulated: is_modulated(zone) || limited_groups.contains(&zone.polyphony_group),
            is_conditional: is_conditional(zone),
            settings: zone.clone().with(|it| it.samples = vec![]).into(),
        });
        let mut switches = [false; _];
        for keys in zones.iter().flat_map(|zone| &zone.switches) {
            switches[keys.start().get().into()..=keys.end().get().into()].fill(true);
        }
        let mut used_controllers = [false; _];
        for zone in zones {
            let sources = zone.modulations.iter().flat_map(|it| [Some(it.from), it.via]);
            let followed = sources.filter_map(|it| match it? {
                ModSource::Controller(number) => Some(number),
                _ => None,
            });
            for number in followed.chain(zone.when.keys().copied()) {
                used_controllers[usize::from(number)] = true;
            }
        }
        Self {
            switches,
            used_controllers,
            mix: InstrumentMix::PLAIN,
            is_kit: false,
            zones: prepared.collect(),
            index: ZoneIndex::new(zones),
            use_count: UseCount::default(),
            controllers: Controllers::default(),
            random: Random::new(0),
            has_sequences: zones.iter().any(|zone| zone.sequence.1 > 1),
            follows_held_notes: zones.iter().any(|zone| zone.trigger != Trigger::Start),
        }
    }

    /// Gives the patch the settings that a song has for an instrument.
    pub fn set_up(&mut self, song: &Song, instrument: InstrumentId, is_pitched: bool) {
        self.controllers = Controllers::in_song(song, instrument);
        (self.mix, self.is_kit) = (InstrumentMix::new(song.mix(), instrument), !is_pitched);
    }

    pub fn uses_controller(&self, number: u8) -> bool {
        self.used_controllers[usize::from(number)]
    }

    pub fn is_switch(&self, key: Key) -> bool {
        self.switches[usize::from(key.get())]
    }

    /// Picks the first round-robins, and starts the notes' random numbers.
    pub fn seed(&mut self, seed: u64, has_stacks: bool) {
        self.random = Random::new(!seed);
        for (zone, index) in self.zones.iter_mut().zip(0..) {
            let leader = if has_stacks { zone.first_of_stack } else { index };
            let count = Random::hash(seed.wrapping_add(leader)) >> 32;
            zone.next_sound = (count % zone.sounds.played.len() as u64) as usize;
            zone.first_sound = zone.next_sound;
        }
    }
}

/// Returns whether a zone needs more than an attack, a release and a fixed gain, pan and pitch.
fn is_modulated(zone: &Zone) -> bool {
    let mut plain = Envelope::default();
    (plain.attack, plain.release) = (zone.attack, zone.release);
    zone.envelope() != plain
        || zone.velocity_curve != Curve::Squared
        || zone.velocity_tracking < 0.0
        || zone.width != 1.0
        || zone.loop_until_release
        || !zone.filters.is_empty()
        || !zone.modulations.is_empty()
        || zone.choke_time.is_some()
}

fn is_conditional(zone: &Zone) -> bool {
    (zone.trigger, zone.sequence, zone.chance) != (Trigger::Start, (1, 1), (0.0, 1.0))
        || zone.switches.is_some()
        || !zone.when.is_empty()
}

/// Returns the pitch ratio at which a zone's sample plays for a key, where 1 is its own pitch.
pub(crate) fn pitch(zone: &Zone, key: u8) -> f64 {
    Basics::of(zone).pitch(key)
}
