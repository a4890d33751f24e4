//! Makes copies of audio at another tempo, pitch or rate.
//!
//! The `timestretch` crate changes the length and keeps the pitch. The sinc resampler then changes
//! the pitch and the rate together.

use loop_core::{Audio, Bpm, Clip, Error, Placement, Recording, Song, limits};
use timestretch::{Parameters, RatioConstraint, SessionConfig, TempoRate};

use crate::{dsp::resample, load::threads, prepared::Stretch};

/// The most bytes of copies that one song gets. Further clips play without one.
pub(crate) const MOST_COPY_BYTES: usize = 2047 << 20;
/// The greatest change of length in one pass of the stretcher.
const MOST_IN_A_PASS: f64 = 4.0;
/// The rates that the stretcher works at without converting.
const NATIVE_RATES: [u32; 3] = [44_100, 48_000, 96_000];

/// Returns the bytes that a copy takes, or `None` if it would be too long to make.
pub(crate) fn bytes_to_stretch(stretch: &Stretch) -> Option<usize> {
    let seconds = stretch.original.seconds() / stretch.speed;
    let is_sane = (1e-3..=1e3).contains(&stretch.speed) && stretch.transpose.abs() <= 96;
    let samples = seconds * f64::from(stretch.rate) * stretch.original.channels() as f64;
    (is_sane && seconds * stretch.pitch().max(1.0) <= limits::AUDIO_SECONDS)
        .then_some(samples as usize * size_of::<f32>())
}

/// Makes a copy, or returns `None` if that cannot be done.
pub(crate) fn stretch(stretch: &Stretch) -> Option<Audio> {
    bytes_to_stretch(stretch)?;
    let (own_rate, speed) = (stretch.original.rate(), stretch.speed / stretch.pitch());
    let mut channels = stretch.original.to_channels();
    if !stretch.is_negligible(speed) {
        let passes = speed.log(MOST_IN_A_PASS).abs().ceil();
        for _ in 0..passes as u32 {
            channels = change_length(&channels, own_rate, speed.powf(passes.recip()))?;
        }
    }
    let step = stretch.pitch() * f64::from(own_rate) / f64::from(stretch.rate);
    if step != 1.0 {
        channels.iter_mut().for_each(|channel| *channel = resample(channel, step));
    }
    Audio::new(stretch.rate, channels).ok()
}

/// Makes several copies on several threads.
pub(crate) fn stretch_all(stretches: &[Stretch]) -> Vec<Option<Audio>> {
    let threads = threads::available().min(stretches.len());
    threads::try_map(threads, stretches, |it| Ok::<_, ()>(stretch(it))).unwrap_or_default()
}

/// Returns audio at another rate, with the same pitch and length.
pub(crate) fn at_rate(audio: &Audio, rate: u32) -> Result<Audio, Error> {
    if audio.rate() == rate {
        return Ok(audio.clone());
    }
    let step = f64::from(audio.rate()) / f64::from(rate);
    Audio::new(rate, audio.to_channels().iter().map(|channel| resample(channel, step)).collect())
}

/// Returns a song whose clips all play frame for frame at its tempo, on an output of this rate.
pub(crate) fn fitted_song(song: &Song, rate: u32) -> Result<Song, Error> {
    let (mut fitted, mut room) = (song.clone(), MOST_COPY_BYTES);
    for recording in song.recordings().filter(|it| !it.clips().is_empty()) {
        fitted
            .recording_mut(recording.id)?
            .set_clips(fitted_clips(recording, song.tempo, rate, &mut room))?;
    }
    Ok(fitted)
}

/// Returns one pass of a recording's audio as it sounds at a tempo, or `None` if it has none.
pub(crate) fn mix_down(recording: &Recording, tempo: Bpm) -> Option<Audio> {
    let rate = recording.clips().first()?.audio.rate();
    let frame = |seconds: f64| (seconds * f64::from(rate)).round() as usize;
    let clips = fitted_clips(recording, tempo, rate, &mut { MOST_COPY_BYTES });
    let frames = frame(tempo.seconds_in(recording.length()).min(limits::AUDIO_TAKE_SECONDS));
    let mut channels = vec![vec![0.0; frames]; clips.iter().map(|it| it.audio.channels()).max()?];
    for (index, sums) in channels.iter_mut().enumerate() {
        for Clip { audio, placement } in &clips {
            let mut samples =
                vec![0.0; frame(tempo.seconds_in(placement.length).min(audio.seconds()))];
            audio.read(index, frame(placement.skip) as i64, &mut samples);
            if placement.reversed {
                samples.reverse();
            }
            let from = sums.iter_mut().skip(frame(tempo.seconds_in(placement.at)));
            from.zip(samples).for_each(|(sum, sample)| *sum += sample);
        }
    }
    Audio::new(rate, channels).ok()
}

/// Returns clips that play stretched copies, as far as those fit in `room` bytes.
fn fitted_clips(recording: &Recording, tempo: Bpm, rate: u32, room: &mut usize) -> Vec<Clip> {
    let mut copies = std::collections::HashMap::new();
    let mut fit = |clip: &Clip| {
        let needed = Stretch::of(clip, recording, tempo, rate)?;
        let make = || {
            *room = room.checked_sub(bytes_to_stretch(&needed)?)?;
            stretch(&needed)
        };
        let audio = copies.entry(needed.key()).or_insert_with(make).clone()?;
        let (skip, transpose) =
            (clip.placement.skip / needed.speed, -recording.mix.transpose.get());
        Some(Clip {
            audio,
            placement: Placement { tempo: tempo.get(), skip, transpose, ..clip.placement },
        })
    };
    recording.clips().iter().map(|clip| fit(clip).unwrap_or_else(|| clip.clone())).collect()
}

fn change_length(channels: &[Vec<f32>], rate: u32, speed: f64) -> Option<Vec<Vec<f32>>> {
    // The rate only sets the lengths of the stretcher's windows, so the nearest native one will do.
    let rate = NATIVE_RATES.into_iter().min_by_key(|native| native.abs_diff(rate))?;
    let count = channels.len();
    let config = SessionConfig {
        source_sample_rate: rate,
        output_sample_rate: rate,
        channels: count,
        parameters: Parameters {
            constraint: RatioConstraint::PreserveDuration,
            ..Parameters::keylock(TempoRate::new(speed).ok()?)
        },
        ..SessionConfig::default()
    };
    let frames = (0..channels[0].len()).flat_map(|frame| channels.iter().map(move |it| it[frame]));
    let samples = timestretch::render(&Vec::from_iter(frames), config).ok()?.samples;
    Some(
        (0..count)
            .map(|channel| samples.iter().skip(channel).step_by(count).copied().collect())
            .collect(),
    )
}
