//! Finds the faults that appear only when a sample is decoded.

use std::{collections::HashMap, ops::Range};

use loop_core::Key;

use crate::{
    ModSource, ModTarget, Problem, Sample, SampleReader, Trigger, Zone,
    analysis::{self, Pitch},
    pitch_name,
    preset::PartialPreset,
};

/// A pitch more than this many cents below its note is doubtful. It is more likely to be a knock,
/// or the rate at which a loop of noise repeats.
const DOUBTFUL: f64 = 2475.0;
/// The delay in seconds that a player starts to notice.
const LATE: f64 = 0.015;
/// The seconds of audio on each side of a loop point that the loop point is compared with. This is
/// one period of the lowest audible note.
const NEAR_SEAM: f64 = 0.05;

pub(super) fn add_faults(
    preset: &PartialPreset,
    errors: &mut Vec<Problem>,
    all_warnings: &mut Vec<Problem>,
) {
    // Measuring a pitch is most of the work, and many zones may share one sample.
    let mut pitches = HashMap::new();
    for zone in preset.zones.iter().map(|placed| &placed.zone) {
        for source in zone.samples.iter().filter(|source| source.is_encoded()) {
            let decode = |reader: SampleReader| Ok((reader.warnings().to_vec(), reader.load()?));
            match source.open().and_then(decode) {
                Ok((of_file, sample)) => {
                    let sample = Sample { sustain_loop: zone.repeated_frames(&sample), ..sample };
                    let pitch_near = |root| {
                        let known = pitches.entry((source, sample.sustain_loop.clone(), root));
                        *known.or_insert_with(|| analysis::pitch_near(&sample, root))
                    };
                    let causes = of_file.into_iter().chain(warnings(&sample, zone, pitch_near));
                    all_warnings.extend(causes.map(|cause| source.problem(cause)));
                }
                Err(problem) => errors.push(problem),
            }
        }
    }
}

fn warnings(
    sample: &Sample,
    zone: &Zone,
    pitch_near: impl FnOnce(Key) -> Option<Pitch>,
) -> Vec<String> {
    let peak = sample.peak();
    let found = if peak == 0.0 {
        [Some("it is silent".into()), None, None]
    } else {
        [out_of_tune(zone, pitch_near), leading_silence(sample, peak), click(sample, peak)]
    };
    found.into_iter().flatten().collect()
}

fn out_of_tune(zone: &Zone, pitch_near: impl FnOnce(Key) -> Option<Pitch>) -> Option<String> {
    // A release sample holds the noise of a damper or a key, and not the note.
    let is_note = |root: &Key| zone.trigger != Trigger::Release && (21..=108).contains(&root.get());
    let root = zone.root.filter(is_note)?;
    let pitch = pitch_near(root)?;
    let recorded = Some(pitch.cents_above(root)).filter(|cents| *cents > -DOUBTFUL)?;
    let heard = recorded + f64::from(zone.tune + fixed_bend(zone, root));
    // The outer octaves are allowed more cents, because a piano's tuning is stretched there on
    // purpose.
    let allowed = match root.get() {
        36..=90 => 20.0,
        96.. => 60.0,
        _ => 45.0,
    };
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

/// Returns the cents that a zone's modulations add to an average note on `key`, before any
/// controller is moved. LFOs and envelopes do not count.
fn fixed_bend(zone: &Zone, key: Key) -> f32 {
    let middle_velocity = f32::from(zone.velocities.start().midpoint(*zone.velocities.end()));
    let value = |source| match source {
        ModSource::Velocity => middle_velocity / 127.0,
        ModSource::Key => f32::from(key.get()) / 127.0,
        ModSource::KeysAbove(other) => f32::from(key.get()) - f32::from(other),
        ModSource::Controller(number) => zone.default_controller(number) / 127.0,
        ModSource::Chance => 0.5,
        _ => 0.0,
    };
    let amounts = zone.modulations.iter().filter(|it| it.to == ModTarget::Pitch).map(|it| {
        let via = it.via.map_or(1.0, |via| it.via_curve.at(value(via)));
        it.curve.at(value(it.from)) * via * it.depth
    });
    amounts.sum()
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
