//! Presets that are made from one piece of recorded audio.

use std::ops::Range;

use loop_core::{Audio, Key};
use serde::{Deserialize, Serialize};

use super::{Preset, PresetKind, all_keys};
use crate::{Problem, Sample, Zone, analysis};

/// The key of a kit's first slice, which is General MIDI's kick.
const FIRST_SLICE: usize = 36;
/// The semitones that a note is played up and down.
const REACH: u8 = 48;
/// The seconds in which a sample fades out, so that its end does not click.
const FADE_OUT_SECONDS: f64 = 0.005;
/// The seconds in which it fades in, which is too short to blunt a stroke.
const FADE_IN_SECONDS: f64 = 0.0002;
/// A note lasts while its level is above this share of its peak.
const NOTE_FLOOR: f32 = 0.02;
/// The length in seconds of each part of a note whose pitch is measured, and the most such parts.
const PITCH_SECONDS: f64 = 0.4;
const PITCH_PARTS: usize = 24;

/// Recorded audio and the keys that play it, which is all that a song stores of a sampled preset.
#[derive(Clone, Debug, PartialEq)]
pub struct Sampling {
    /// The sound.
    pub audio: Audio,
    /// The way in which keys play it.
    pub keys: SampledKeys,
}

/// The way in which a [`Sampling`] is laid out on keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SampledKeys {
    /// A keyboard plays the audio in tune. This is the audio's own pitch on MIDI's scale, where 69
    /// is 440 Hz.
    Pitched(f64),
    /// A kit plays the slices that begin on these frames, on the keys from 36 up.
    Sliced(Vec<usize>),
}

impl Sampling {
    /// The most slices in a kit.
    pub const MAX_SLICES: usize = 128 - FIRST_SLICE;

    /// Cuts out the loudest note of some audio, and measures its pitch. Returns `None` if that note
    /// has no steady pitch.
    pub fn pitched(audio: &Audio) -> Option<Self> {
        let audio = audio.part(loudest_note(audio)?);
        // A singer slides into a note and wavers, so the middle one of several measurements counts.
        let length = (PITCH_SECONDS * f64::from(audio.rate())) as usize;
        let hop = (audio.frames() / PITCH_PARTS).max(length / 4);
        let parts = (0..=audio.frames().saturating_sub(length)).step_by(hop);
        let pitch = |first| {
            Some(analysis::pitch(&sample_of(&audio.part(first..first + length)))?.key_number())
        };
        let mut pitches = Vec::from_iter(parts.filter_map(pitch));
        pitches.sort_by(f64::total_cmp);
        Some(Self { keys: SampledKeys::Pitched(*pitches.get(pitches.len() / 2)?), audio })
    }

    /// Slices some audio at its onsets. Returns `None` if it is silent.
    pub fn sliced(audio: &Audio) -> Option<Self> {
        let lead = (FADE_IN_SECONDS * f64::from(audio.rate())) as usize;
        let mut starts = analysis::onsets(&sample_of(audio));
        starts.iter_mut().for_each(|start| *start = start.saturating_sub(lead));
        let end = starts.get(Self::MAX_SLICES).copied().unwrap_or(audio.frames());
        starts.truncate(Self::MAX_SLICES);
        (!starts.is_empty())
            .then(|| Self { audio: audio.part(0..end), keys: SampledKeys::Sliced(starts) })
    }

    fn zones(&self) -> Result<Vec<Zone>, Box<dyn std::error::Error>> {
        let frames = self.audio.frames();
        match &self.keys {
            &SampledKeys::Pitched(pitch) => {
                loop_core::Error::check_range("the pitch", pitch, 0.0, 127.0)?;
                let root = Key::new(pitch.round() as u8)?;
                let mut keys = all_keys().filter(|key| key.get().abs_diff(root.get()) <= REACH);
                let keys = keys.clone().next().unwrap_or(root)..=keys.next_back().unwrap_or(root);
                let tune = (100.0 * (pitch.round() - pitch)) as f32;
                Ok(vec![Zone { root: Some(root), tune, ..self.zone(keys, 0..frames) }])
            }
            SampledKeys::Sliced(starts) => {
                let ends = starts.iter().skip(1).chain([&frames]);
                if starts.len() > Self::MAX_SLICES
                    || starts.iter().zip(ends.clone()).any(|(start, end)| start >= end)
                {
                    return Err(format!(
                        "it needs at most {} slices, in order and within the audio",
                        Self::MAX_SLICES
                    )
                    .into());
                }
                let slices = starts.iter().zip(ends).zip(all_keys().skip(FIRST_SLICE));
                Ok(slices
                    .map(|((&start, &end), key)| Zone {
                        one_shot: true,
                        ..self.zone(key..=key, start..end)
                    })
                    .collect())
            }
        }
    }

    fn zone(&self, keys: std::ops::RangeInclusive<Key>, frames: Range<usize>) -> Zone {
        let mut sample = sample_of(&self.audio.part(frames));
        let [fade_in, fade_out] =
            [FADE_IN_SECONDS, FADE_OUT_SECONDS].map(|it| (it * sample.rate).ceil() as usize);
        for channel in &mut sample.channels {
            channel
                .iter_mut()
                .zip(0..fade_in)
                .for_each(|(frame, at)| *frame *= at as f32 / fade_in as f32);
            channel
                .iter_mut()
                .rev()
                .zip(0..fade_out)
                .for_each(|(frame, at)| *frame *= at as f32 / fade_out as f32);
        }
        Zone::new(keys, vec![sample.into()])
    }
}

impl Preset {
    /// Makes a preset from recorded audio. Unlike other presets that are made in code, it is saved
    /// with a song.
    pub fn sampled(name: &str, sampling: Sampling) -> Result<Self, Problem> {
        let zones = sampling.zones().map_err(|cause| Problem::in_file(name, cause))?;
        let is_kit = matches!(sampling.keys, SampledKeys::Sliced(_));
        Self::in_code(
            name.into(),
            if is_kit { PresetKind::Kit } else { PresetKind::Keyboard },
            zones,
            Some(sampling),
        )
    }

    /// Returns the audio that the preset was [made from](Self::sampled), if any.
    pub fn sampling(&self) -> Option<&Sampling> {
        self.0.sampling.as_ref()
    }
}

fn sample_of(audio: &Audio) -> Sample {
    Sample {
        rate: audio.rate().into(),
        channels: audio.to_channels(),
        sustain_loop: None,
        root_key: None,
    }
}

/// Returns the frames of the unbroken sound that has the most energy.
fn loudest_note(audio: &Audio) -> Option<Range<usize>> {
    let (channels, step) = (audio.to_channels(), audio.rate() as usize / 50);
    let level = |at: usize| channels.iter().map(|channel| channel[at].abs()).fold(0.0, f32::max);
    let peak =
        |first: usize| (first..audio.frames().min(first + step)).map(level).fold(0.0, f32::max);
    let steps = Vec::from_iter((0..audio.frames()).step_by(step).map(|first| (first, peak(first))));
    let floor = NOTE_FLOOR * steps.iter().map(|it| it.1).fold(0.0, f32::max);
    let energy = |run: &[(usize, f32)]| run.iter().map(|it| it.1 * it.1).sum::<f32>();
    let runs = steps.chunk_by(|a, b| (a.1 > floor) == (b.1 > floor)).filter(|run| run[0].1 > floor);
    let run = runs.max_by(|a, b| energy(a).total_cmp(&energy(b)))?;
    let start = (run[0].0..audio.frames()).find(|&at| level(at) > floor)?;
    Some(start..run[run.len() - 1].0 + step)
}
