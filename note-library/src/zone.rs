use std::ops::{Range, RangeInclusive};

use loop_core::{Key, Pan};

use crate::{Sample, SampleSource, range::within};

pub(crate) const GAIN: RangeInclusive<f32> = 0.0..=16.0;
pub(crate) const TUNE: RangeInclusive<f32> = -4800.0..=4800.0;
pub(crate) const SECONDS: RangeInclusive<f32> = 0.0..=60.0;
pub(crate) const TRACKING: RangeInclusive<f32> = 0.0..=1.0;

/// The samples and settings for a range of keys and velocities, with the preset's defaults filled
/// in.
///
/// Every zone that matches a note sounds. A game finds this crate as `loop_audio::note_library`.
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
    /// Linear gain at full velocity.
    pub gain: f32,
    /// How much velocity affects the level. At 0 it has no effect, and at 1 the level follows the
    /// square of the velocity.
    pub velocity_tracking: f32,
    /// The zone's stereo position.
    pub pan: Pan,
    /// Seconds from silence to full level.
    pub attack: f32,
    /// Seconds from the release to silence.
    pub release: f32,
    /// Whether a note plays to its end, however soon the key is released.
    pub one_shot: bool,
    /// The choke group that a note in this zone stops.
    pub chokes: Option<u32>,
    /// The choke group that this zone's voices belong to.
    pub choked_by: Option<u32>,
}

impl Zone {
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
            gain: 1.0,
            velocity_tracking: 0.85,
            pan: Pan::default(),
            attack: 0.0,
            release: 0.15,
            one_shot: false,
            chokes: None,
            choked_by: None,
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
            .filter(|_| !self.one_shot)
    }

    /// Refuses a zone that could not be played.
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.keys.is_empty() {
            return Err("the lowest key is above the highest".into());
        }
        if self.velocities.is_empty() {
            return Err("the lowest velocity is above the highest".into());
        }
        if *self.velocities.start() > 127 || *self.velocities.end() == 0 {
            return Err("no note has these velocities, which run from 1 to 127".into());
        }
        if self.samples.is_empty() {
            return Err("there is no sample".into());
        }
        for (what, value, range) in [
            ("tune", self.tune, TUNE),
            ("gain", self.gain, GAIN),
            ("velocity_tracking", self.velocity_tracking, TRACKING),
            ("attack", self.attack, SECONDS),
            ("release", self.release, SECONDS),
        ] {
            within(what, value, *range.start(), *range.end())?;
        }
        if matches!(&self.looping, Looping::Frames(frames) if frames.is_empty()) {
            return Err("a loop must end after it starts".into());
        }
        self.samples.iter().try_for_each(|source| source.check(&self.looping))
    }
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
