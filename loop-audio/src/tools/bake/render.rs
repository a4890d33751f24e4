//! Plays one sample on one key.

use std::{f32::consts::SQRT_2, ops::Range};

use loop_core::Key;
use note_library::{Looping, Preset, PresetKind, Sample, SampleSource, Zone};

use super::{MAX_SECONDS, is_copied};
use crate::{Config, Error, dsp::BLOCK, offline::Offline, prepared::pitch};

const RATE: u32 = 48_000;
/// The gain of the render, which keeps it clear of the master limiter. It is undone afterwards.
const HEADROOM: f32 = 1.0 / 256.0;
/// The number of frames after which the engine's filters no longer depend on earlier input.
const SETTLING: f64 = 1024.0;
/// The shortest loop, in frames. Rounding its length changes its pitch by at most 0.36 cents.
const SHORTEST_LOOP: f64 = 2400.0;
const LOOPED_SECONDS: f64 = 1.0;
/// The length in frames of the fade-out of a sample that is cut short.
const FADE: usize = 2400;

/// Renders a note at full velocity, with no envelope, filter, modulation or pan.
pub(super) fn note(
    zone: &Zone,
    source: &SampleSource,
    key: Key,
    seconds: Option<f64>,
) -> Result<Sample, Error> {
    let sample = source.load()?;
    if is_copied(zone) {
        return Ok(copy(zone, sample, key, seconds));
    }
    let rate = f64::from(RATE);
    // The number of source frames that each frame of the baked file covers.
    let speed = sample.rate * pitch(zone, key.get()) / rate;
    let whole = (sample.channels[0].len() as f64 / speed).ceil() as usize;
    let repeat = zone.repeated_frames(&sample);
    let fitted = repeat.as_ref().map(|it| fit_loop(it, speed, seconds.unwrap_or(LOOPED_SECONDS)));
    let (sustain_loop, cents) = fitted.unzip();
    let frames = match &sustain_loop {
        Some(looped) => looped.end,
        None => seconds.map_or(whole, |seconds| whole.min((seconds * rate) as usize)),
    };
    if frames as f64 > MAX_SECONDS * rate {
        let cause = format!("on key {} it lasts longer than {MAX_SECONDS} s", key.get());
        return Err(source.problem(cause).into());
    }

    // Centring a mono voice gives each channel half its power, so that is undone here.
    let (channels, pan_law) = if sample.channels.len() > 1 { (2, 1.0) } else { (1, SQRT_2) };
    let mut bare = Zone::new(zone.keys.clone(), vec![sample.into()]);
    (bare.root, bare.tune) = (zone.root, zone.tune + cents.unwrap_or(0.0));
    (bare.looping, bare.gain) = (repeat.map_or(Looping::Off, Looping::Frames), HEADROOM);
    let audio = play(bare, key, frames)?;
    let is_cut = sustain_loop.is_none() && frames < whole;
    let channel = |side: usize| {
        let values = audio.iter().skip(side).step_by(2);
        scaled(values, frames, zone.gain * pan_law / HEADROOM, is_cut)
    };
    Ok(Sample {
        rate,
        channels: (0..channels).map(channel).collect(),
        sustain_loop,
        root_key: None,
    })
}

/// Returns a sample with only its gain applied. `seconds` is its longest time when played on `key`.
fn copy(zone: &Zone, sample: Sample, key: Key, seconds: Option<f64>) -> Sample {
    let (whole, sustain_loop) = (sample.channels[0].len(), zone.repeated_frames(&sample));
    let frames_a_second = sample.rate * pitch(zone, key.get());
    let limit = seconds.filter(|_| sustain_loop.is_none());
    let frames = limit.map_or(whole, |it| whole.min((it * frames_a_second).ceil() as usize));
    let channels = sample.channels.iter().take(2);
    let channels = channels.map(|it| scaled(it.iter(), frames, zone.gain, frames < whole));
    Sample { rate: sample.rate.round(), channels: channels.collect(), sustain_loop, root_key: None }
}

/// Multiplies the first `frames` values by `gain`, and fades them out if the sample is cut short.
fn scaled<'a>(
    values: impl Iterator<Item = &'a f32>,
    frames: usize,
    gain: f32,
    is_cut: bool,
) -> Vec<f32> {
    let fade = if is_cut { FADE } else { 1 };
    let gain = |left: usize| gain * left.min(fade) as f32 / fade as f32;
    values.zip((1..=frames).rev()).map(|(value, left)| value * gain(left)).collect()
}

/// Chooses the baked file's loop, which is a whole number of frames and holds a whole number of
/// repeats of the sample's loop. Also returns the retuning, in cents, that makes this fit exact.
fn fit_loop(repeat: &Range<usize>, speed: f64, seconds: f64) -> (Range<usize>, f32) {
    let start = ((repeat.start as f64 + SETTLING) / speed + SETTLING).ceil();
    let period = repeat.len() as f64 / speed;
    let room = seconds * f64::from(RATE) - start;
    let exact = period * (room / period).floor().max((SHORTEST_LOOP / period).ceil());
    let cents = 1200.0 * (exact / exact.round()).log2();
    (start as usize..(start + exact.round()) as usize, cents as f32)
}

fn play(zone: Zone, key: Key, frames: usize) -> Result<Vec<f32>, Error> {
    let mut offline = Offline::new(Config { rate: RATE, voices: 4, ..Config::default() })?;
    let preset = Preset::from_zones("bake", PresetKind::Keyboard, vec![zone])?;
    let instrument = offline.engine().add_instrument(preset)?;
    let _held = instrument.press(key, 1.0)?;
    offline.render((frames + BLOCK) as f64 / f64::from(RATE))
}
