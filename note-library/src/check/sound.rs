//! Finds the faults that appear only when a sample is decoded.

use std::ops::Range;

use loop_core::Key;

use super::Severity;
use crate::{Problem, Sample, SampleReader, Zone, analysis, pitch_name, preset::PartialPreset};

/// The cents by which a note may be out of tune. The outer octaves are allowed more, because a
/// piano's tuning is stretched there on purpose.
const IN_TUNE: f64 = 20.0;
const IN_TUNE_AT_THE_ENDS: f64 = 45.0;
/// The delay in seconds that a player starts to notice.
const LATE: f64 = 0.015;
/// The seconds of audio on each side of a loop point that the loop point is compared with. This is
/// one period of the lowest audible note.
const NEAR_SEAM: f64 = 0.05;

pub(super) fn faults(preset: &PartialPreset) -> Vec<(Severity, Problem)> {
    let mut faults = Vec::new();
    for zone in preset.zones.iter().map(|placed| &placed.zone) {
        for source in zone.samples.iter().filter(|source| source.is_encoded()) {
            let decode = |reader: SampleReader| Ok((reader.warnings().to_vec(), reader.load()?));
            match source.open().and_then(decode) {
                Ok((of_file, sample)) => {
                    let causes = of_file.into_iter().chain(warnings(sample, zone));
                    faults.extend(causes.map(|cause| (Severity::Warning, source.problem(cause))));
                }
                Err(problem) => faults.push((Severity::Error, problem)),
            }
        }
    }
    faults
}

fn warnings(sample: Sample, zone: &Zone) -> impl Iterator<Item = String> {
    let sample = Sample { sustain_loop: zone.repeated_frames(&sample), ..sample };
    let peak = sample.peak();
    let found = if peak == 0.0 {
        [Some("it is silent".into()), None, None]
    } else {
        [out_of_tune(&sample, zone), leading_silence(&sample, peak), click(&sample, peak)]
    };
    found.into_iter().flatten()
}

fn out_of_tune(sample: &Sample, zone: &Zone) -> Option<String> {
    let root = zone.root.filter(|root| (21..=108).contains(&root.get()))?;
    let pitch = analysis::pitch(sample)?;
    let recorded = pitch.cents_above(root);
    let heard = recorded + f64::from(zone.tune);
    let allowed = if (36..=90).contains(&root.get()) { IN_TUNE } else { IN_TUNE_AT_THE_ENDS };
    // If the recording itself is in tune, its `tune` is taken to be a deliberate transposition.
    if heard.abs().min(recorded.abs()) <= allowed {
        return None;
    }
    let fix = if zone.tune == 0.0 {
        format!("`tune: {:.0}`", -heard)
    } else {
        format!("adding {:.0} to its `tune`", -heard)
    };
    let (note, real) = (pitch_name(root), Key::new(pitch.key_number().round() as u8).ok()?);
    Some(if recorded.abs() > 70.0 && heard.abs() > 70.0 {
        let real = pitch_name(real);
        format!("out of tune: it is {real}, not {note}; listing it as {real} or {fix} would fix it")
    } else {
        let side = if heard > 0.0 { "sharp" } else { "flat" };
        format!("out of tune: {:.0} cents {side} of {note}; {fix} would fix it", heard.abs())
    })
}

fn leading_silence(sample: &Sample, peak: f32) -> Option<String> {
    let reaches = |share: f32| {
        let first = |frames: &Vec<f32>| frames.iter().position(|it| it.abs() >= share * peak);
        sample.channels.iter().filter_map(first).min()
    };
    // Hiss before a sudden sound counts as silence, but the quiet start of a slow swell does not.
    let (faint, clear) = (reaches(0.01)?, reaches(0.1)?);
    let frames = if clear - faint < faint / 4 { faint } else { reaches(1e-4)? };
    let seconds = frames as f64 / sample.rate;
    (seconds > LATE).then(|| {
        let ms = seconds * 1000.0;
        format!("{ms:.0} ms of leading silence make it late; trim its first {frames} frames")
    })
}

/// Returns a warning if the loop clicks, which is when the wave bends far more sharply at the loop
/// point than anywhere near it.
fn click(sample: &Sample, peak: f32) -> Option<String> {
    let Range { start, end } = sample.sustain_loop.clone().filter(|frames| frames.len() > 3)?;
    let near = (NEAR_SEAM * sample.rate) as usize;
    // A single period of a sawtooth has its one edge at the loop point, and that is not a click.
    if end - start == sample.frames() && end < near {
        return None;
    }
    let sharpest = |frames: &[f32]| {
        frames.windows(3).map(|at| (at[0] - 2.0 * at[1] + at[2]).abs()).fold(0.0, f32::max)
    };
    let clicks = |frames: &Vec<f32>| {
        let seam = sharpest(&[frames[end - 2], frames[end - 1], frames[start], frames[start + 1]]);
        let after = sharpest(&frames[start.saturating_sub(2)..end.min(start + near)]);
        let usual = after.max(sharpest(&frames[end.saturating_sub(near).max(start)..end]));
        seam > 0.01 * peak && seam > 2.5 * usual
    };
    sample.channels.iter().any(clicks).then(|| {
        format!("the loop from {start} to {end} clicks; end it where the wave is as at its start")
    })
}
