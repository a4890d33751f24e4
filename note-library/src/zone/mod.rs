//! The zone: the one model of a sound that presets, SFZ files, SoundFonts and Hydrogen kits are all
//! turned into.

mod check;
mod curve;
mod envelope;
mod filter;
mod lfo;
mod modulation;

use std::{
    collections::BTreeMap,
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use loop_core::{Key, Pan};
use serde::{Deserialize, Serialize};

pub(crate) use self::check::{GAIN, TUNE};
pub use self::{
    curve::Curve,
    envelope::{Envelope, EnvelopeCurve, Stage},
    filter::{Filter, FilterKind},
    lfo::{Lfo, LfoShape},
    modulation::{ModSource, ModTarget, Modulation},
};
use crate::{Sample, SampleSource};

/// The samples and settings for a range of keys and velocities, with the preset's defaults filled
/// in.
///
/// Every zone that matches a note, and whose conditions are met, sounds. A game finds this crate as
/// `loop_audio::note_library`.
///
/// ```
/// use note_library::{Preset, PresetKind, Sample, Zone, parse_key};
///
/// let channels = vec![vec![0.5; 4800]];
/// let sample = Sample { rate: 48_000.0, channels, sustain_loop: None, root_key: None };
/// let [low, high] = ["C3", "C5"].map(|name| parse_key(name).unwrap());
/// let zone = Zone::new(low..=high, vec![sample.into()]).with(|zone| zone.root = parse_key("C4"));
/// let preset = Preset::from_zones("organ", PresetKind::Keyboard, vec![zone])?;
/// assert!(preset.has(high));
/// # Ok::<(), note_library::Problem>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Zone {
    /// The keys that play this zone.
    pub keys: RangeInclusive<Key>,
    /// The velocities that play this zone, on MIDI's scale of 1 to 127.
    pub velocities: RangeInclusive<u8>,
    /// The key that plays the samples at their own pitch, or `None` if every key does.
    pub root: Option<Key>,
    /// Fine tuning in cents.
    pub tune: f32,
    /// Round-robin samples, played in turn. Never empty.
    pub samples: Vec<SampleSource>,
    /// The frames that repeat while the key is held.
    pub looping: Looping,
    /// Whether the release ends the loop, so that the rest of the sample plays.
    pub loop_until_release: bool,
    /// Whether a note plays to its end, however soon the key is released.
    pub one_shot: bool,

    /// Linear gain at full velocity.
    pub gain: f32,
    /// How much velocity affects the level. At 0 it has no effect, and at 1 the level follows
    /// `velocity_curve`. At -1 soft notes are the loud ones.
    pub velocity_tracking: f32,
    /// The level for each velocity, at full tracking.
    pub velocity_curve: Curve,
    /// The zone's stereo position.
    pub pan: Pan,
    /// The width of a stereo sample: 1 as recorded, 0 for mono, and -1 with its sides swapped.
    pub width: f32,

    /// Seconds from the note's start to the sample's.
    pub delay: f32,
    /// Seconds from silence to full level.
    pub attack: f32,
    /// Seconds at full level, before the decay.
    pub hold: f32,
    /// Seconds of the fall to `sustain`, as `curve` measures them.
    pub decay: f32,
    /// The level after the decay, from 0 to 1.
    pub sustain: f32,
    /// Seconds from the release to silence, as `curve` measures them.
    pub release: f32,
    /// The shape of the decay and the release.
    pub curve: EnvelopeCurve,

    /// The filters that each voice passes through.
    pub filters: Vec<Filter>,
    /// The LFOs, for `modulations` to use.
    pub lfos: Vec<Lfo>,
    /// Further envelopes, for `modulations` to use.
    pub mod_envelopes: Vec<Envelope>,
    /// The ways in which the note, the controllers, the LFOs and the envelopes change the sound.
    pub modulations: Arc<[Modulation]>,
    /// The values that controllers have until the game sets them, from 0 to 127.
    pub controllers: Arc<BTreeMap<u8, f32>>,

    /// The event that starts the zone.
    pub trigger: Trigger,
    /// The zone's turn in a round-robin, counted from 1, and the number of turns.
    pub sequence: (u16, u16),
    /// The part of the range from 0 to 1 that a note's random number must fall in. All of a note's
    /// zones share that number.
    pub chance: (f32, f32),
    /// The range that each of these controllers must be in, from 0 to 127.
    pub when: Arc<BTreeMap<u8, (f32, f32)>>,
    /// The key switches, one of which must be the last that the player pressed.
    pub switches: Option<RangeInclusive<Key>>,
    /// The key switch that counts as pressed until the player presses one.
    pub default_switch: Option<Key>,

    /// The choke group that a note in this zone stops.
    pub chokes: Option<u32>,
    /// The choke group that this zone's voices belong to.
    pub choked_by: Option<u32>,
    /// The release time of a voice that is choked, or stopped by a limit on polyphony. With `None`
    /// it fades in 10 ms.
    pub choke_time: Option<f32>,
    /// The most voices of this zone's polyphony group that sound at once.
    pub polyphony: Option<u16>,
    /// The most voices of this zone's polyphony group that sound at once on one key.
    pub key_polyphony: Option<u16>,
    /// The group whose voices count towards `polyphony` and `key_polyphony`.
    pub polyphony_group: u32,
}

/// The event that starts a [`Zone`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Trigger {
    /// The start of any note.
    #[default]
    Start,
    /// The start of a note while no other key is held.
    First,
    /// The start of a note while another key is held.
    Legato,
    /// The release of a held note, or the lift of the pedal that sustained it. The zone plays to
    /// its end, at the velocity with which the note started.
    Release,
}

impl Zone {
    /// The most filters that a zone may have.
    pub const MAX_FILTERS: usize = 6;
    /// The most LFOs that a zone may have.
    pub const MAX_LFOS: usize = 4;
    /// The most modulation envelopes that a zone may have.
    pub const MAX_MOD_ENVELOPES: usize = 3;
    /// The most modulations that a zone may have.
    pub const MAX_MODULATIONS: usize = 64;
    /// The most modulations that may come from an LFO or an envelope.
    pub const MAX_MOVING_MODULATIONS: usize = 16;

    /// Makes a zone that plays `samples` on `keys`, at every velocity and at the samples' own
    /// pitch. Its other settings are the defaults of a keyboard preset.
    pub fn new(keys: RangeInclusive<Key>, samples: Vec<SampleSource>) -> Self {
        Self {
            keys,
            velocities: 1..=127,
            root: None,
            tune: 0.0,
            samples,
            looping: Looping::FromSample,
            loop_until_release: false,
            one_shot: false,
            gain: 1.0,
            velocity_tracking: 0.85,
            velocity_curve: Curve::Squared,
            pan: Pan::default(),
            width: 1.0,
            delay: 0.0,
            attack: 0.0,
            hold: 0.0,
            decay: 0.0,
            sustain: 1.0,
            release: 0.15,
            curve: EnvelopeCurve::Smooth,
            filters: vec![],
            lfos: vec![],
            mod_envelopes: vec![],
            modulations: Arc::default(),
            controllers: Arc::default(),
            trigger: Trigger::Start,
            sequence: (1, 1),
            chance: (0.0, 1.0),
            when: Arc::default(),
            switches: None,
            default_switch: None,
            chokes: None,
            choked_by: None,
            choke_time: None,
            polyphony: None,
            key_polyphony: None,
            polyphony_group: 0,
        }
    }

    /// Returns the zone with some of its settings changed.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Returns the frames of `sample`, one of this zone's samples, that repeat while the key is
    /// held.
    pub fn repeated_frames(&self, sample: &Sample) -> Option<Range<usize>> {
        self.looping
            .frames_of(sample.frames(), sample.sustain_loop.clone())
            .filter(|_| !self.plays_to_end())
    }

    /// Returns whether the zone ignores a release, and so never loops.
    pub fn plays_to_end(&self) -> bool {
        self.one_shot || self.trigger == Trigger::Release
    }

    /// Returns the envelope of the zone's level.
    pub fn envelope(&self) -> Envelope {
        let Self { delay, attack, hold, decay, sustain, release, curve, .. } = *self;
        Envelope { delay, attack, hold, decay, sustain, release, curve, ..Envelope::default() }
    }

    /// Returns the value that a controller has until the game sets it, from 0 to 127. Where the
    /// zone gives none, volume (7) is 100, pan (10) is 64, expression (11) is 127 and the rest are 0.
    pub fn default_controller(&self, number: u8) -> f32 {
        self.controllers.get(&number).copied().unwrap_or(match number {
            7 => 100.0,
            10 => 64.0,
            11 => 127.0,
            _ => 0.0,
        })
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Which frames of a zone's samples repeat.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Looping {
    /// No frames repeat.
    Off,
    /// The loop stored in the sample, if it has one.
    FromSample,
    /// The whole sample.
    Whole,
    /// This range of frames.
    Frames(Range<usize>),
}

impl Looping {
    /// Returns the frames that repeat in a sample of `length` frames. `own` is the loop stored in
    /// the sample, if any.
    pub fn frames_of(&self, length: usize, own: Option<Range<usize>>) -> Option<Range<usize>> {
        match self {
            Self::Off => None,
            Self::FromSample => own,
            Self::Whole => Some(0..length),
            Self::Frames(frames) => Some(frames.clone()),
        }
    }
}
