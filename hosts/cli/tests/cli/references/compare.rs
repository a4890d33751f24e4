//! Measures how far a render is from another player's render of the same notes, both at 48 kHz.

use std::f32::consts::TAU;

use loopwood_fft::Planner;

const RATE: f32 = 48_000.0;
/// The power, relative to the reference's strongest, below which differences do not count: -40 dB.
const FLOOR: f32 = 1e-4;
/// The frames over which an envelope is averaged: 40 ms, which is a period of the lowest notes.
const ENVELOPE_WINDOW: usize = 1920;
/// The frames by which an envelope may be early or late: 5 ms. Players start notes on the edges of
/// their blocks, and differ in the shortest fade that they allow.
const SLACK: usize = 240;
/// The frames over which a pitch is measured.
const PITCH_WINDOW: usize = 4096;
/// The factor by which a pitch's window is padded, so that its peak can be placed within a cent.
const PADDING: usize = 4;

/// The greatest differences between two renders. None is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Differences {
    /// In the level of a whole channel.
    pub level_db: f32,
    /// In the level of a channel at any moment.
    pub envelope_db: f32,
    /// In the pitch of the reference's strongest partial at any moment. Noise has none.
    pub cents: f32,
    /// In the level of an octave band, from 63 Hz to 16 kHz.
    pub band_db: f32,
}

impl Differences {
    pub fn is_within_bounds(&self) -> bool {
        self.level_db <= 1.0 && self.envelope_db <= 2.0 && self.cents <= 3.0 && self.band_db <= 2.0
    }
}

/// Compares two renders. `master_db` is how much louder ours is meant to be, and the shorter render
/// is followed by silence.
///
/// # Panics
///
/// Panics if the reference is silent, because then the comparison would show nothing.
pub fn compare(ours: &[[f32; 2]], theirs: &[[f32; 2]], master_db: f32) -> Differences {
    assert!(theirs.as_flattened().iter().any(|value| *value != 0.0), "the reference is silent");
    assert!(ours.iter().chain(theirs).flatten().all(|value| value.is_finite()));
    let length = ours.len().max(theirs.len()).max(PITCH_WINDOW).next_multiple_of(SLACK);
    let channels = |frames: &[[f32; 2]], gain: f32| {
        [0, 1].map(|side| {
            let values = frames.iter().map(|frame| gain * frame[side]);
            values.chain(std::iter::repeat(0.0)).take(length).collect::<Vec<_>>()
        })
    };
    let (ours, theirs) = (channels(ours, 10_f32.powf(-master_db / 20.0)), channels(theirs, 1.0));
    let levels = |channels: &Channels| channels.each_ref().map(|values| energy(values));
    let planner = &mut Planner::default();
    Differences {
        level_db: worst_db(&levels(&ours), &levels(&theirs)),
        envelope_db: envelope_db(&ours, &theirs),
        cents: cents(&ours, &theirs, planner),
        band_db: worst_db(&octave_bands(&ours, planner), &octave_bands(&theirs, planner)),
    }
}

type Channels = [Vec<f32>; 2];

fn energy(values: &[f32]) -> f32 {
    values.iter().map(|value| f64::from(*value).powi(2)).sum::<f64>() as f32
}

fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(0.0, f32::max)
}

/// Returns the distance in decibels between two powers, each raised to `floor` if it is lower.
fn distance_db(ours: f32, theirs: f32, floor: f32) -> f32 {
    (10.0 * (ours.max(floor) / theirs.max(floor)).log10()).abs()
}

fn worst_db(ours: &[f32], theirs: &[f32]) -> f32 {
    let floor = FLOOR * greatest(theirs.iter().copied());
    greatest(ours.iter().zip(theirs).map(|(ours, theirs)| distance_db(*ours, *theirs, floor)))
}

fn envelope_db(ours: &Channels, theirs: &Channels) -> f32 {
    let envelope = |values: &Vec<f32>| -> Vec<f32> {
        values.windows(ENVELOPE_WINDOW).step_by(SLACK).map(energy).collect()
    };
    let (ours, theirs) = (ours.each_ref().map(envelope), theirs.each_ref().map(envelope));
    let floor = FLOOR * greatest(theirs.iter().flatten().copied());
    greatest(ours.iter().zip(&theirs).flat_map(|(ours, theirs)| {
        ours.iter().enumerate().map(move |(at, ours)| {
            // Any level that the reference passes through within the slack is a match.
            let near = theirs[at.saturating_sub(1)..theirs.len().min(at + 2)].iter().copied();
            let nearest = ours.clamp(near.clone().fold(f32::MAX, f32::min), greatest(near));
            distance_db(*ours, nearest, floor)
        })
    }))
}

/// Returns the power at each frequency, summed over both channels. `weighted` gives the values to
/// transform, and zeros follow them up to `length`.
fn spectrum(weighted: [Vec<f32>; 2], length: usize, planner: &mut Planner) -> Vec<f32> {
    let fft = planner.forward(length);
    let [left, right] = weighted.map(|mut values| {
        let mut bins = fft.make_output_vec();
        values.resize(length, 0.0);
        fft.process(&mut values, &mut bins).unwrap();
        bins
    });
    left.iter().zip(right).map(|(left, right)| left.norm_sqr() + right.norm_sqr()).collect()
}

fn octave_bands(channels: &Channels, planner: &mut Planner) -> Vec<f32> {
    let length = channels[0].len().next_power_of_two();
    let powers = spectrum(channels.clone(), length, planner);
    let edge = |band: i32| (62.5 * (band as f32 - 0.5).exp2() / RATE * length as f32) as usize;
    (0..9).map(|band| powers[edge(band)..edge(band + 1)].iter().sum()).collect()
}

fn cents(ours: &Channels, theirs: &Channels, planner: &mut Planner) -> f32 {
    const HALF: usize = PITCH_WINDOW / 2;
    let hann: Vec<_> =
        (0..PITCH_WINDOW).map(|at| 1.0 - (TAU * at as f32 / PITCH_WINDOW as f32).cos()).collect();
    let halves = theirs[0].chunks_exact(HALF).zip(theirs[1].chunks_exact(HALF));
    let halves: Vec<_> = halves.map(|(left, right)| energy(left) + energy(right)).collect();
    let floor = FLOOR * greatest(halves.iter().copied());
    // A window in which a note starts or stops abruptly is too brief to have an exact pitch.
    let is_steady = |pair: &[f32]| pair[0].min(pair[1]) > floor.max(0.1 * pair[0].max(pair[1]));
    let steady = halves.windows(2).enumerate().filter(|(_, pair)| is_steady(pair));
    greatest(steady.filter_map(|(index, _)| {
        let [ours, theirs] = [ours, theirs].map(|channels| {
            let weighted = channels.each_ref().map(|values| {
                values[index * HALF..].iter().zip(&hann).map(|(value, it)| value * it).collect()
            });
            spectrum(weighted, PADDING * PITCH_WINDOW, planner)
        });
        let expected = strongest_partial(&theirs)?;
        // The search stays within a semitone, so that a partial of nearly equal strength elsewhere
        // is not taken for this one.
        let found = peak(&ours, (expected / 1.06) as usize..(expected * 1.06) as usize + 2);
        Some((1200.0 * (found / expected).log2()).abs())
    }))
}

/// Returns the place of a spectrum's peak, unless it has too little of the power to be a partial,
/// or is too low to be measured.
fn strongest_partial(powers: &[f32]) -> Option<f32> {
    const LOWEST_BIN: usize = 4 * PADDING;
    let place = peak(powers, LOWEST_BIN..powers.len());
    // A place at the very edge of the search is only the slope of a peak below it.
    if place <= LOWEST_BIN as f32 - 0.5 {
        return None;
    }
    let lobe = powers.iter().skip((place as usize).saturating_sub(2 * PADDING)).take(4 * PADDING);
    (lobe.sum::<f32>() > 0.25 * powers.iter().sum::<f32>()).then_some(place)
}

/// Returns the place of the greatest power among some bins, refined by a parabola.
fn peak(powers: &[f32], bins: std::ops::Range<usize>) -> f32 {
    let bins = bins.start..bins.end.min(powers.len() - 1);
    let top = bins.max_by(|a, b| powers[*a].total_cmp(&powers[*b])).unwrap();
    let [below, at, above] = [top - 1, top, top + 1].map(|bin| powers[bin].max(1e-30).ln());
    let bend = (2.0 * at - below - above).max(f32::EPSILON);
    top as f32 + (0.5 * (above - below) / bend).clamp(-0.5, 0.5)
}

#[test]
fn each_kind_of_difference_is_measured() {
    let tone = |hertz: f32, gain: &dyn Fn(f32) -> f32| -> Vec<[f32; 2]> {
        let seconds = (0..48_000).map(|frame| frame as f32 / RATE);
        seconds.map(|at| [gain(at) * (TAU * (hertz * at).fract()).sin(); 2]).collect()
    };
    let plain = tone(440.0, &|_| 0.5);
    assert!(compare(&tone(440.0, &|_| 1.0), &plain, 6.02).is_within_bounds());
    let louder = compare(&tone(440.0, &|_| 1.0), &plain, 0.0);
    assert!((louder.level_db - 6.02).abs() < 0.01 && louder.cents < 0.01, "{louder:?}");
    let sharp = compare(&tone(440.0 * (5.0 / 1200_f32).exp2(), &|_| 0.5), &plain, 0.0);
    assert!((sharp.cents - 5.0).abs() < 0.2 && !sharp.is_within_bounds(), "{sharp:?}");
    let dipping = compare(&tone(440.0, &|at| if at < 0.9 { 0.5 } else { 0.25 }), &plain, 0.0);
    assert!((dipping.envelope_db - 6.02).abs() < 0.1 && dipping.level_db < 0.5, "{dipping:?}");
    let partial = tone(4000.0, &|_| 0.05);
    let bright: Vec<_> = plain.iter().zip(partial).map(|(a, b)| [a[0] + b[0]; 2]).collect();
    let bright = compare(&bright, &plain, 0.0);
    assert!((bright.band_db - 20.0).abs() < 0.1 && bright.level_db < 0.1, "{bright:?}");
}

#[test]
fn a_tone_too_low_to_measure_matches_itself() {
    let low: Vec<_> = (0..48_000).map(|at| [(TAU * 35.0 * at as f32 / RATE).sin(); 2]).collect();
    assert_eq!(compare(&low, &low, 0.0).cents, 0.0);
}
