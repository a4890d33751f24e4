//! Turns a preset's zones into a patch, preparing each sample once.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
};

use note_library::{Looping, Problem, Sample, SampleSource, Zone};
use parking_lot::Mutex;

use crate::{
    dsp::{Band, Upsampler, Wave},
    link::patch::{Patch, pitch},
};

/// A zone that rises no further than this keeps its samples' whole band: one semitone.
const SLIGHT_RISE: f64 = 1.06;

/// The prepared samples that some patch still uses.
#[derive(Default)]
pub(crate) struct SampleCache {
    waves: Mutex<HashMap<WaveKey, Weak<Wave>>>,
}

/// All that a wave depends on.
#[derive(PartialEq, Eq, Hash)]
struct WaveKey {
    source: SampleSource,
    looping: Looping,
    band: Band,
}

/// By the bits of the sample rate, and the band.
type Upsamplers = HashMap<(u64, Band), Upsampler>;

impl SampleCache {
    /// Loads and prepares the samples that no living patch has, and shares the rest.
    pub fn prepare(&self, zones: &[Zone]) -> Result<Patch, Problem> {
        self.waves.lock().retain(|_, wave| wave.strong_count() > 0);
        let mut upsamplers = Upsamplers::new();
        let waves = zones.iter().map(|zone| {
            let looping = if zone.one_shot { &Looping::Off } else { &zone.looping };
            let rises = pitch(zone, zone.keys.end().get()) > SLIGHT_RISE;
            let band = if rises { Band::Narrow } else { Band::Full };
            let keys = zone.samples.iter().cloned();
            keys.map(|source| WaveKey { source, looping: looping.clone(), band })
                .map(|key| self.wave(key, &mut upsamplers))
                .collect()
        });
        Ok(Patch::new(zones, waves.collect::<Result<_, _>>()?))
    }

    fn wave(&self, key: WaveKey, upsamplers: &mut Upsamplers) -> Result<Arc<Wave>, Problem> {
        if let Some(wave) = self.waves.lock().get(&key).and_then(Weak::upgrade) {
            return Ok(wave);
        }
        // The lock is not held meanwhile, so a long load holds up no other thread.
        let wave = prepare_wave(&key.source.load()?, &key, upsamplers)
            .map(Arc::new)
            .map_err(|cause| key.source.problem(cause))?;
        self.waves.lock().insert(key, Arc::downgrade(&wave));
        Ok(wave)
    }
}

fn prepare_wave(
    sample: &Sample,
    key: &WaveKey,
    upsamplers: &mut Upsamplers,
) -> Result<Wave, String> {
    let left = sample.channels.first().ok_or("the sample has no channels")?;
    let right = sample.channels.get(1).map(Vec::as_slice);
    if left.len() > Wave::MAX_FRAMES {
        return Err(format!("the sample is longer than the limit of {} frames", Wave::MAX_FRAMES));
    }
    let repeat = repeated_frames(&key.looping, sample, left.len())?;

    let upsampler = upsamplers
        .entry((sample.rate.to_bits(), key.band))
        .or_insert_with(|| Upsampler::new(sample.rate, key.band));
    let wave = Wave::new(left, right, repeat, upsampler);
    if !wave.scale().is_finite() {
        return Err("the sample holds values far beyond full scale".into());
    }
    Ok(wave)
}

fn repeated_frames(
    looping: &Looping,
    sample: &Sample,
    frames: usize,
) -> Result<Option<Range<usize>>, String> {
    let repeat = match looping {
        Looping::Off => None,
        Looping::FromSample => sample.sustain_loop.clone(),
        Looping::Whole => Some(0..frames),
        Looping::Frames(repeat) => Some(repeat.clone()),
    };
    match repeat {
        Some(Range { start, end }) if start >= end || end > frames => {
            Err(format!("the loop from {start} to {end} does not fit the sample's {frames} frames"))
        }
        repeat => Ok(repeat),
    }
}

#[cfg(test)]
mod tests {
    use note_library::Preset;

    use super::*;

    fn zone(frames: Vec<f32>, looping: Looping) -> Zone {
        let sample =
            Sample { rate: 48_000.0, channels: vec![frames], sustain_loop: None, root_key: None };
        let model = Preset::builtin("triangle").unwrap().zones()[0].clone();
        Zone { samples: vec![sample.into()], looping, ..model }
    }

    fn wave(patch: &mut Patch, zone: usize) -> Weak<Wave> {
        Arc::downgrade(&patch.zones_mut()[zone].waves[0])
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
        assert!(cache.waves.lock().is_empty());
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
