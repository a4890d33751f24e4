//! Turns a preset's zones into a patch, preparing each sample once.

mod needs;
mod residency;
mod waves;

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use note_library::{Problem, Zone};
use parking_lot::Mutex;

use self::{
    needs::{Needs, SoundKey},
    waves::{Limiters, Loading, WavePlan},
};
use super::{Streamer, threads};
use crate::{
    Quality,
    dsp::{Band, ExactWave, MAX_PLANNED_PITCH, OutputBand},
    link::SamplerClock,
    prepared::{Patch, SampleFormat, SampleMemory, Sound, Wave, ZoneSounds},
};

/// A cache of the prepared samples that some patch still uses.
pub(crate) struct SampleCache {
    /// The streaming threads. Without them, every sample is held in memory.
    pub streamer: Option<Arc<Streamer>>,
    pub memory: Arc<SampleMemory>,
    quality: Quality,
    /// The output's rate decides which copies of a sample are made.
    clock: Arc<SamplerClock>,
    entries: Mutex<HashMap<SoundKey, Entry>>,
}

/// The prepared versions of one sound. Presets that play it at other pitches, or that differ in
/// size, may need other waves.
#[derive(Clone)]
struct Entry {
    format: SampleFormat,
    waves: Vec<(WavePlan, Weak<Wave>)>,
    exact: Weak<ExactWave>,
}

impl Entry {
    fn wave(&self, plan: &WavePlan) -> Option<Arc<Wave>> {
        // A resident wave can stand in for one that would stream.
        let suits = |it: &WavePlan| it == plan || *it == WavePlan { streams: false, ..*plan };
        self.waves.iter().filter(|(it, _)| suits(it)).find_map(|(_, wave)| wave.upgrade())
    }
}

impl SampleCache {
    pub fn new(quality: Quality, clock: Arc<SamplerClock>) -> Self {
        let (memory, entries) = Default::default();
        Self { streamer: None, memory, quality, clock, entries }
    }

    #[cfg(test)]
    pub fn for_tests(quality: Quality) -> Self {
        Self::new(quality, SamplerClock::new(48_000).into())
    }

    /// Makes a patch for `zones`. Samples that an existing patch holds are shared, and the rest are
    /// loaded and prepared.
    pub fn prepare(&self, zones: &[Zone]) -> Result<Patch, Problem> {
        self.entries.lock().retain(|_, entry| {
            entry.waves.retain(|(_, wave)| wave.strong_count() > 0);
            !entry.waves.is_empty() || entry.exact.strong_count() > 0
        });
        let needs = needs::of_all(zones);
        let big =
            residency::is_big(needs.iter().filter_map(|(key, _)| self.probe(key)), &self.memory);

        let limiters = Limiters::default();
        let threads = if big { threads::available() } else { 1 };
        let sound = |(key, needs): &_| self.sound(key, needs, big, &limiters);
        let sounds = threads::try_map(threads, &needs, sound)?;
        let sounds: HashMap<_, _> = needs.into_iter().map(|(key, _)| key).zip(sounds).collect();
        let of_zone = |zone| {
            let [played, unlooped] = SoundKey::all_of(zone)
                .map(|keys| keys.iter().map(|key| sounds[key].clone()).collect());
            ZoneSounds { played, unlooped }
        };
        Ok(Patch::new(zones, zones.iter().map(of_zone).collect()))
    }

    /// Returns the format of an encoded sample, and the frames that play. An unreadable file gives
    /// `None`, and its error is reported later, when the file is loaded.
    fn probe(&self, key: &SoundKey) -> Option<(SampleFormat, usize)> {
        let known = self.entries.lock().get(key).map(|entry| entry.format.clone());
        let read = || key.source.open().ok().map(|reader| SampleFormat::of(&reader));
        let format = key.source.is_encoded().then(|| known.or_else(read))??;
        let (frames, _) = key.extent(&format).ok()?;
        Some((format, frames))
    }

    fn sound(
        &self,
        key: &SoundKey,
        needs: &Needs,
        big: bool,
        limiters: &Limiters,
    ) -> Result<Sound, Problem> {
        // The cache is unlocked during loading, so that a long load blocks no other thread.
        let known = self.entries.lock().get(key).cloned();
        let shared = known.as_ref().and_then(|entry| match self.quality {
            Quality::High => entry.exact.upgrade().map(Sound::Exact),
            Quality::RealTime => {
                let plans = self.plans(key, &entry.format, needs, big).ok()?;
                plans.iter().map(|plan| entry.wave(plan)).collect::<Option<_>>().map(Sound::Waves)
            }
        });
        if let Some(sound) = shared {
            return Ok(sound);
        }

        let (source, reader) = (&key.source, key.source.open()?);
        let format = SampleFormat::of(&reader);
        let (frames, repeat) = key.extent(&format)?;
        let loading = Loading { source, reader, frames, repeat };
        let unknown = || Entry { format: format.clone(), waves: vec![], exact: Weak::new() };
        let mut entry = known.filter(|it| it.format == format).unwrap_or_else(unknown);
        let sound = if self.quality == Quality::High {
            let wave = loading.exact_wave()?;
            entry.exact = Arc::downgrade(&wave);
            Sound::Exact(wave)
        } else {
            let plans = self.plans(key, &format, needs, big)?;
            let found: Vec<_> = plans.iter().map(|plan| entry.wave(plan)).collect();
            let missing = plans.iter().zip(&found).filter(|(_, wave)| wave.is_none());
            let missing: Vec<_> = missing.map(|(plan, _)| *plan).collect();
            let made = loading.waves(&missing, limiters, &self.memory)?;
            entry.waves.extend(missing.into_iter().zip(made.iter().map(Arc::downgrade)));
            let mut made = made.into_iter();
            Sound::Waves(
                found.into_iter().filter_map(|wave| wave.or_else(|| made.next())).collect(),
            )
        };
        self.entries.lock().insert(key.clone(), entry);
        Ok(sound)
    }

    /// Decides which copies of a sample to make, and which of them stream.
    fn plans(
        &self,
        key: &SoundKey,
        format: &SampleFormat,
        needs: &Needs,
        big: bool,
    ) -> Result<Vec<WavePlan>, Problem> {
        let ((frames, _), output) = (key.extent(format)?, OutputBand::new(self.clock.rate()));
        let bands = Band::plan(format.rate, output, needs.pitches.clone());
        let plan = |(index, &band): (usize, &Band)| {
            // A copy plays every pitch below those of the next copy.
            let next = bands.get(index + 1).map(|next| next.lowest_pitch(output));
            let pitch = next.unwrap_or(MAX_PLANNED_PITCH).min(*needs.pitches.end());
            let head_frames = residency::head_frames(format, pitch);
            let is_long = |big| residency::should_stream(format, frames, head_frames, big);
            let can_stream = is_long(true) && key.source.is_encoded();
            let streams = can_stream
                && is_long(big)
                && !needs.seeks
                && self.streamer.as_ref().is_some_and(|it| it.start());
            WavePlan { band, head_frames, can_stream, streams }
        };
        Ok(bands.iter().enumerate().map(plan).collect())
    }
}

#[cfg(test)]
mod tests {
    use note_library::{Looping, Preset, Sample};

    use super::*;

    fn zone(frames: Vec<f32>, looping: Looping) -> Zone {
        let sample =
            Sample { rate: 48_000.0, channels: vec![frames], sustain_loop: None, root_key: None };
        let model = Preset::builtin("triangle").unwrap().zones()[0].clone();
        model.with(|it| (it.samples, it.looping) = (vec![sample.into()], looping))
    }

    fn address(patch: &Patch, zone: usize) -> *const () {
        match patch.zones[zone].sound() {
            Sound::Waves(waves) => Arc::as_ptr(&waves[0]).cast(),
            Sound::Exact(wave) => Arc::as_ptr(wave).cast(),
        }
    }

    #[test]
    fn patches_share_a_sample_for_as_long_as_one_of_them_lives() {
        for quality in [Quality::default(), Quality::High] {
            let cache = SampleCache::for_tests(quality);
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
            let problem = SampleCache::for_tests(Quality::RealTime)
                .prepare(&[zone(vec![level; 100], looping)])
                .err();
            assert!(problem.is_some_and(|problem| problem.cause.contains(cause)), "{cause}");
        }
    }
}
