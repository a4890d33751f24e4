//! Turns a preset's zones into a patch, preparing each sample once.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use note_library::{Looping, Problem, SampleReader, SampleSource, Zone};
use parking_lot::Mutex;

use crate::{
    Quality,
    dsp::{Band, ExactWave, Upsampler, Wave},
    link::patch::{Patch, Sound, pitch},
    stream::{Extent, Shape, Stream, Streamer},
};

/// A zone that rises no further than this keeps its samples' whole band: one semitone.
const SLIGHT_RISE: f64 = 1.06;
/// A big preset loads on up to this many threads, the caller's included.
const MOST_THREADS: usize = 4;
/// More than the sum of a filter's weights.
const HEADROOM: f32 = 1024.0;

/// The prepared samples that some patch still uses.
#[derive(Default)]
pub(crate) struct SampleCache {
    /// Without one, nothing streams.
    pub streamer: Option<Arc<Streamer>>,
    pub quality: Quality,
    entries: Mutex<HashMap<SoundKey, Entry>>,
    /// Those of [`Quality::High`], which keep their whole band.
    exact: Mutex<HashMap<(SampleSource, Looping), Weak<ExactWave>>>,
}

/// All that a sound depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SoundKey {
    source: SampleSource,
    looping: Looping,
    band: Band,
}

/// A sample may be resident for a small preset while it streams for a big one.
#[derive(Clone)]
struct Entry {
    shape: Shape,
    wave: Weak<Wave>,
    stream: Weak<Stream>,
}

/// By the bits of the sample rate, and the band.
type Upsamplers = Mutex<HashMap<(u64, Band), Arc<Upsampler>>>;

impl SampleCache {
    /// Loads and prepares the samples that no living patch has, and shares the rest.
    pub fn prepare(&self, zones: &[Zone]) -> Result<Patch, Problem> {
        self.entries.lock().retain(|_, it| it.wave.strong_count() + it.stream.strong_count() > 0);
        self.exact.lock().retain(|_, wave| wave.strong_count() > 0);
        let mut seen = HashSet::new();
        let keys: Vec<_> = zones
            .iter()
            .flat_map(SoundKey::all_of)
            .filter(|key| seen.insert(key.clone()))
            .collect();
        let big = Extent::make_a_big_preset(keys.iter().filter_map(|key| self.survey(key)));

        let cores = || thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let upsamplers = Upsamplers::default();
        let threads = if big { cores() } else { 1 };
        let sounds = try_map_on_threads(threads, &keys, |key| self.sound(key, big, &upsamplers))?;
        let sounds: HashMap<_, _> = keys.into_iter().zip(sounds).collect();
        let of_zone = |zone| SoundKey::all_of(zone).map(|key| sounds[&key].clone()).collect();
        Ok(Patch::new(zones, zones.iter().map(of_zone).collect()))
    }

    /// How big a file is. If it cannot be read, loading it will say why.
    fn survey(&self, key: &SoundKey) -> Option<Extent> {
        let known = self.entries.lock().get(key).map(|entry| entry.shape.clone());
        let read = || key.source.open().ok().map(|reader| Shape::of(&reader));
        key.extent(&key.source.is_encoded().then(|| known.or_else(read))??)
    }

    fn sound(&self, key: &SoundKey, big: bool, upsamplers: &Upsamplers) -> Result<Sound, Problem> {
        if self.quality == Quality::High {
            return self.exact_wave(key).map(Sound::Exact);
        }
        let known = self.entries.lock().get(key).cloned();
        let shared = known.and_then(|entry| match self.head(key, &entry.shape, big) {
            Some(_) => entry.stream.upgrade().map(Sound::Streamed),
            None => entry.wave.upgrade().map(Sound::Resident),
        });
        if let Some(sound) = shared {
            return Ok(sound);
        }

        // The lock is not held meanwhile, so a long load holds up no other thread.
        let reader = key.source.open()?;
        let shape = Shape::of(&reader);
        let repeat = key.repeat(&shape)?;
        let upsampler = Arc::clone(
            upsamplers
                .lock()
                .entry((shape.rate.to_bits(), key.band))
                .or_insert_with(|| Upsampler::new(shape.rate, key.band).into()),
        );
        let sound = match self.head(key, &shape, big) {
            Some(head) => {
                let stream = Stream::new(key.source.clone(), reader, repeat, upsampler, head)?;
                Sound::Streamed(stream.into())
            }
            None => Sound::Resident(whole_wave(&key.source, reader, repeat, &upsampler)?.into()),
        };

        let mut entries = self.entries.lock();
        let empty = Entry { shape, wave: Weak::new(), stream: Weak::new() };
        let entry = entries.entry(key.clone()).or_insert(empty);
        match &sound {
            Sound::Resident(wave) => entry.wave = Arc::downgrade(wave),
            Sound::Streamed(stream) => entry.stream = Arc::downgrade(stream),
            Sound::Exact(_) => {}
        }
        Ok(sound)
    }

    fn exact_wave(&self, key: &SoundKey) -> Result<Arc<ExactWave>, Problem> {
        let name = (key.source.clone(), key.looping.clone());
        if let Some(shared) = self.exact.lock().get(&name).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let reader = key.source.open()?;
        let shape = Shape::of(&reader);
        let repeat = key.repeat(&shape)?;
        let channels = read_whole(&key.source, reader, &repeat)?;
        let wave = Arc::new(ExactWave::new(channels, repeat, shape.rate));
        check_level(&key.source, wave.peak() * HEADROOM)?;
        self.exact.lock().insert(name, Arc::downgrade(&wave));
        Ok(wave)
    }

    /// The chunks of a sample to keep in memory, if it is to stream and can.
    fn head(&self, key: &SoundKey, shape: &Shape, big: bool) -> Option<usize> {
        let head = key.extent(shape)?.head(big)?;
        (key.source.is_encoded() && self.streamer.as_ref()?.start()).then_some(head)
    }
}

impl SoundKey {
    fn all_of(zone: &Zone) -> impl Iterator<Item = Self> {
        let looping = if zone.one_shot { &Looping::Off } else { &zone.looping };
        let rises = pitch(zone, zone.keys.end().get()) > SLIGHT_RISE;
        let band = if rises { Band::Narrow } else { Band::Full };
        zone.samples.iter().cloned().map(move |source| Self {
            source,
            looping: looping.clone(),
            band,
        })
    }

    fn extent(&self, shape: &Shape) -> Option<Extent> {
        let frames = self.repeat(shape).ok()?.map_or(shape.frames, |repeat| repeat.end);
        Some(Extent::new(shape, frames, self.band))
    }

    fn repeat(
        &self,
        Shape { frames, sustain_loop, .. }: &Shape,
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

fn whole_wave(
    source: &SampleSource,
    reader: SampleReader,
    repeat: Option<Range<usize>>,
    upsampler: &Upsampler,
) -> Result<Wave, Problem> {
    let channels = read_whole(source, reader, &repeat)?;
    let wave = Wave::new(&channels[0], channels.get(1).map(Vec::as_slice), repeat, upsampler);
    check_level(source, wave.scale()).map(|()| wave)
}

fn check_level(source: &SampleSource, level: f32) -> Result<(), Problem> {
    let overflow = || source.problem("the sample holds values far beyond full scale");
    level.is_finite().then_some(()).ok_or_else(overflow)
}

/// The first two channels, up to the end of the loop.
fn read_whole(
    source: &SampleSource,
    mut reader: SampleReader,
    repeat: &Option<Range<usize>>,
) -> Result<Vec<Vec<f32>>, Problem> {
    let (frames, limit) = (repeat.as_ref().map_or(reader.frames(), |it| it.end), Wave::MAX_FRAMES);
    if frames > limit {
        return Err(
            source.problem(format!("the sample is longer than the limit of {limit} frames"))
        );
    }
    let mut channels = vec![vec![]; reader.channels().min(2)];
    reader.read(frames, &mut channels)?;
    Ok(channels)
}

/// Maps the items in order, on this thread and others. The error is that of the first that fails.
fn try_map_on_threads<T: Sync>(
    threads: usize,
    items: &[T],
    map: impl Fn(&T) -> Result<Sound, Problem> + Sync,
) -> Result<Vec<Sound>, Problem> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < items.len()
        {
            if results[index].get_or_init(|| map(&items[index])).is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        // A thread that cannot start only leaves more for this one.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

#[cfg(test)]
mod tests {
    use note_library::{Preset, Sample};

    use super::*;

    fn zone(frames: Vec<f32>, looping: Looping) -> Zone {
        let sample =
            Sample { rate: 48_000.0, channels: vec![frames], sustain_loop: None, root_key: None };
        let model = Preset::builtin("triangle").unwrap().zones()[0].clone();
        Zone { samples: vec![sample.into()], looping, ..model }
    }

    fn wave(patch: &mut Patch, zone: usize) -> Weak<Wave> {
        let Sound::Resident(wave) = &patch.zones_mut()[zone].sounds[0] else {
            panic!("it streams")
        };
        Arc::downgrade(wave)
    }

    #[test]
    fn patches_share_a_sample_for_as_long_as_one_of_them_lives() {
        let cache = SampleCache::default();
        let plain = zone(vec![0.5; 100], Looping::Off);
        let looped = Zone { looping: Looping::Whole, ..plain.clone() };
        let mut first = cache.prepare(&[plain.clone(), looped]).unwrap();
        let mut second = cache.prepare(&[plain]).unwrap();
        let shared = wave(&mut first, 0);
        assert!(shared.ptr_eq(&wave(&mut second, 0)) && !shared.ptr_eq(&wave(&mut first, 1)));

        drop((first, second));
        assert!(shared.upgrade().is_none());
        cache.prepare(&[]).unwrap();
        assert!(cache.entries.lock().is_empty());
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
