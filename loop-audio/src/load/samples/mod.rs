//! Turns a preset's zones into a patch, preparing each sample once.

mod threads;
mod whole;

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::{Arc, Weak},
};

use loopwood_fft::Planner;
use note_library::{Looping, ModTarget, Modulation, Problem, SampleSource, Zone};
use parking_lot::Mutex;

use super::stream::{Extent, Streamer, open_stream};
use crate::{
    Quality,
    dsp::{Band, Chunk, ExactWave, Upsampler, Wave},
    prepared::{Patch, SampleFormat, Sound, Stream, StreamFile, ZoneSounds, pitch},
};

/// The pitch ratio of one semitone. A zone that is pitched up by no more than this keeps its
/// samples' full bandwidth.
const MAX_FULL_BAND_PITCH: f64 = 1.06;

/// A cache of the prepared samples that some patch still uses.
#[derive(Default)]
pub(crate) struct SampleCache {
    /// The streaming thread. If there is none, every sample is held in memory.
    pub streamer: Option<Arc<Streamer>>,
    pub quality: Quality,
    entries: Mutex<HashMap<SoundKey, Entry>>,
}

/// The inputs that determine a prepared sound.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SoundKey {
    source: SampleSource,
    looping: Looping,
    band: Band,
    /// Whether a voice may jump to any part of the sample, which a stream cannot do.
    needs_seeking: bool,
}

/// The prepared versions of one sample. A sample may be resident for a small preset while it
/// streams for a big one.
#[derive(Clone)]
struct Entry {
    format: SampleFormat,
    wave: Weak<Wave>,
    stream: Weak<Stream>,
    exact: Weak<ExactWave>,
}

impl Entry {
    fn new(format: SampleFormat) -> Self {
        Self { format, wave: Weak::new(), stream: Weak::new(), exact: Weak::new() }
    }

    fn is_in_use(&self) -> bool {
        self.wave.strong_count() + self.stream.strong_count() + self.exact.strong_count() > 0
    }

    fn remember(&mut self, sound: &Sound) {
        match sound {
            Sound::Resident(wave) => self.wave = Arc::downgrade(wave),
            Sound::Streamed(stream) => self.stream = Arc::downgrade(stream),
            Sound::Exact(wave) => self.exact = Arc::downgrade(wave),
        }
    }
}

/// The way in which a sample is stored.
enum Storage {
    Resident,
    /// Streamed, with this many of its first chunks in memory.
    Streamed(usize),
    Exact,
}

/// The upsamplers that have been made for one patch, so that its samples can share them.
#[derive(Default)]
struct Upsamplers {
    /// The key is the bit pattern of the sample rate, and the band.
    made: HashMap<(u64, Band), Arc<Upsampler>>,
    planner: Planner,
}

impl Upsamplers {
    fn get(&mut self, rate: f64, band: Band) -> Arc<Upsampler> {
        let new = || Upsampler::new(rate, band, &mut self.planner).into();
        Arc::clone(self.made.entry((rate.to_bits(), band)).or_insert_with(new))
    }
}

impl SampleCache {
    /// Makes a patch for `zones`. Samples that an existing patch holds are shared, and the rest are
    /// loaded and prepared.
    pub fn prepare(&self, zones: &[Zone]) -> Result<Patch, Problem> {
        self.entries.lock().retain(|_, entry| entry.is_in_use());
        let keys_of = |zone| SoundKey::all_of(zone, self.quality);
        let mut seen = HashSet::new();
        let keys: Vec<_> = zones
            .iter()
            .flat_map(keys_of)
            .flatten()
            .filter(|key| seen.insert(key.clone()))
            .collect();
        let big = Extent::exceed_small_preset(keys.iter().filter_map(|key| self.probe_extent(key)));

        let upsamplers = Mutex::default();
        let threads = if big { threads::available() } else { 1 };
        let sounds = threads::try_map(threads, &keys, |key| self.sound(key, big, &upsamplers))?;
        let sounds: HashMap<_, _> = keys.into_iter().zip(sounds).collect();
        let of_zone = |zone| {
            let [played, unlooped] =
                keys_of(zone).map(|keys| keys.iter().map(|key| sounds[key].clone()).collect());
            ZoneSounds { played, unlooped }
        };
        Ok(Patch::new(zones, zones.iter().map(of_zone).collect()))
    }

    /// Returns the size of an encoded sample. An unreadable file gives `None`, and its error is
    /// reported later, when the file is loaded.
    fn probe_extent(&self, key: &SoundKey) -> Option<Extent> {
        let known = self.entries.lock().get(key).map(|entry| entry.format.clone());
        let read = || key.source.open().ok().map(|reader| SampleFormat::of(&reader));
        key.extent(&key.source.is_encoded().then(|| known.or_else(read))??)
    }

    fn sound(
        &self,
        key: &SoundKey,
        big: bool,
        upsamplers: &Mutex<Upsamplers>,
    ) -> Result<Sound, Problem> {
        let known = self.entries.lock().get(key).cloned();
        let shared = known.and_then(|entry| match self.storage(key, &entry.format, big) {
            Storage::Resident => entry.wave.upgrade().map(Sound::Resident),
            Storage::Streamed(_) => entry.stream.upgrade().map(Sound::Streamed),
            Storage::Exact => entry.exact.upgrade().map(Sound::Exact),
        });
        if let Some(sound) = shared {
            return Ok(sound);
        }

        // The cache is unlocked during loading, so that a long load blocks no other thread.
        let (source, reader) = (&key.source, key.source.open()?);
        let format = SampleFormat::of(&reader);
        let repeat = key.repeat(&format)?;
        let upsampler = || upsamplers.lock().get(format.rate, key.band);
        let sound = match self.storage(key, &format, big) {
            Storage::Resident => {
                Sound::Resident(whole::wave(source, reader, repeat, &upsampler())?.into())
            }
            Storage::Streamed(head) => {
                let (source, format) = (source.clone(), format.clone());
                let file = StreamFile { source, format, repeat, upsampler: upsampler() };
                Sound::Streamed(open_stream(file, reader, head)?.into())
            }
            Storage::Exact => Sound::Exact(whole::exact_wave(source, reader, repeat)?.into()),
        };
        self.entries
            .lock()
            .entry(key.clone())
            .or_insert_with(|| Entry::new(format))
            .remember(&sound);
        Ok(sound)
    }

    fn storage(&self, key: &SoundKey, format: &SampleFormat, big: bool) -> Storage {
        if self.quality == Quality::High {
            return Storage::Exact;
        }
        let can_stream = || {
            key.source.is_encoded()
                && !key.needs_seeking
                && self.streamer.as_ref().is_some_and(|it| it.start())
        };
        let head = key.extent(format).and_then(|extent| extent.head(big));
        head.filter(|_| can_stream()).map_or(Storage::Resident, Storage::Streamed)
    }
}

impl SoundKey {
    /// Returns the keys of a zone's round-robins, and then those of its [`ZoneSounds::unlooped`].
    fn all_of(zone: &Zone, quality: Quality) -> [Vec<Self>; 2] {
        let looping = if zone.plays_to_end() { &Looping::Off } else { &zone.looping };
        let rises = pitch(zone, zone.keys.end().get()) > MAX_FULL_BAND_PITCH;
        let band = if rises && quality != Quality::High { Band::Narrow } else { Band::Full };
        let leaves_loop = zone.loop_until_release && *looping != Looping::Off;
        let offsets = zone.modulations.iter().filter(|it| it.to == ModTarget::Offset);
        let skips_far =
            offsets.map(Modulation::greatest_amount).sum::<f32>() > Chunk::FRAMES as f32;
        let needs_seeking = leaves_loop || skips_far;
        let keys = |looping: &Looping| {
            let key = |source| Self { source, looping: looping.clone(), band, needs_seeking };
            zone.samples.iter().cloned().map(key).collect()
        };
        [keys(looping), if leaves_loop { keys(&Looping::Off) } else { vec![] }]
    }

    fn extent(&self, format: &SampleFormat) -> Option<Extent> {
        let frames = self.repeat(format).ok()?.map_or(format.frames, |repeat| repeat.end);
        Some(Extent::new(format, frames, self.band))
    }

    fn repeat(
        &self,
        SampleFormat { frames, sustain_loop, .. }: &SampleFormat,
    ) -> Result<Option<Range<usize>>, Problem> {
        match self.looping.frames_of(*frames, sustain_loop.clone()) {
            Some(Range { start, end }) if start >= end || end > *frames => {
                Err(self.source.problem(format!(
                    "the loop from {start} to {end} does not fit the sample's {frames} frames"
                )))
            }
            repeat => Ok(repeat),
        }
    }
}

#[cfg(test)]
mod tests {
    use note_library::{Preset, Sample};

    use super::*;

    fn zone(frames: Vec<f32>, looping: Looping) -> Zone {
        let sample =
            Sample { rate: 48_000.0, channels: vec![frames], sustain_loop: None, root_key: None };
        let model = Preset::builtin("triangle").unwrap().zones()[0].clone();
        model.with(|it| (it.samples, it.looping) = (vec![sample.into()], looping))
    }

    fn address(patch: &Patch, zone: usize) -> *const () {
        match patch.zones[zone].sound() {
            Sound::Resident(wave) => Arc::as_ptr(wave).cast(),
            Sound::Streamed(stream) => Arc::as_ptr(stream).cast(),
            Sound::Exact(wave) => Arc::as_ptr(wave).cast(),
        }
    }

    #[test]
    fn patches_share_a_sample_for_as_long_as_one_of_them_lives() {
        for quality in [Quality::default(), Quality::High] {
            let cache = SampleCache { quality, ..SampleCache::default() };
            let plain = zone(vec![0.5; 100], Looping::Off);
            let looped = plain.clone().with(|it| it.looping = Looping::Whole);
            let first = cache.prepare(&[plain.clone(), looped]).unwrap();
            let second = cache.prepare(&[plain]).unwrap();
            assert_eq!(address(&first, 0), address(&second, 0));
            assert_ne!(address(&first, 0), address(&first, 1));

            drop((first, second));
            cache.prepare(&[]).unwrap();
            assert!(cache.entries.lock().is_empty());
        }
    }

    #[test]
    fn a_sample_that_cannot_be_played_is_refused_with_the_cause() {
        let cases = [
            (0.5, Looping::Frames(10..101), "from 10 to 101 does not fit the sample's 100 frames"),
            (f32::MAX, Looping::Off, "far beyond full scale"),
        ];
        for (level, looping, cause) in cases {
            let problem = SampleCache::default().prepare(&[zone(vec![level; 100], looping)]).err();
            assert!(problem.is_some_and(|problem| problem.cause.contains(cause)), "{cause}");
        }
    }
}
