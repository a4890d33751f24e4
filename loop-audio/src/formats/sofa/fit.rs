//! Fits the decoder's filters to measured responses, one frequency at a time.
//!
//! Sixteen ambisonic channels can reproduce a head's phase response only at low frequencies, which
//! are also where the ear uses phase. At higher frequencies only the magnitudes are fitted. This
//! method is known as MagLS.

use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::Vec3;
use loopwood_fft::{Complex, Planner};

use crate::{
    dsp::{CHANNELS, harmonics},
    prepared::{Filters, RATE, TAPS},
};

const FRAMES: usize = 512;
const BIN_HERTZ: f32 = RATE as f32 / FRAMES as f32;
/// Outside this band, a measurement says more about its loudspeaker than about the head.
const LOWEST_HERTZ: f32 = 250.0;
const HIGHEST_HERTZ: f32 = 19_000.0;
const MAGNITUDES_FROM_HERTZ: f32 = 1800.0;
/// A floor that is added to each direction's level, as a fraction of the average level. It keeps a
/// notch from outweighing all the other directions.
const LEVEL_FLOOR: f32 = 0.3;
/// The tap at which a sound reaches the centre of the head. It reaches the nearer ear earlier.
const CENTRE: usize = 30;
const FADE_IN: usize = 12;
const FADE_OUT: usize = 32;

/// The fit uses this many evenly spread directions, however the measurements are distributed.
const DIRECTIONS: usize = 1000;
/// A direction with no measurement within this angle uses the nearest measurement, with a low
/// weight. That keeps the fit stable where nothing was measured, such as under a dummy head.
const GAP_DEGREES: f32 = 10.0;
const GAP_WEIGHT: f32 = 0.1;

type Gains = [Complex<f32>; CHANNELS];

pub(super) struct Measured {
    pub rate: f32,
    pub measurements: Vec<Measurement>,
}

pub(super) struct Measurement {
    pub position: Vec3,
    /// The left and the right impulse response, and the frames by which each is to be delayed.
    pub ears: [Vec<f32>; 2],
    pub delays: [f32; 2],
}

/// The response that the left ear should have for one direction.
struct Target<'a> {
    harmonics: [f32; CHANNELS],
    weight: f32,
    response: &'a [f32],
    delay: f32,
}

pub(super) fn fit(measured: &Measured) -> Result<Filters, String> {
    let targets = targets(&measured.measurements).ok_or("it holds no measurement")?;
    let weights: Vec<_> = targets.iter().map(|target| target.weight).collect();
    let lowest = (LOWEST_HERTZ / BIN_HERTZ).ceil() as usize;
    let highest = (HIGHEST_HERTZ.min(0.45 * measured.rate) / BIN_HERTZ) as usize;

    let mut spectrum = vec![Gains::default(); FRAMES / 2 + 1];
    for bin in lowest..=highest {
        let hertz = bin as f32 * BIN_HERTZ;
        let mut wanted = responses_at(&targets, TAU * hertz / measured.rate);
        let mut gains;
        if hertz < MAGNITUDES_FROM_HERTZ {
            gains = solve(&targets, &weights, &wanted);
            // Remove the phase that all directions share, which comes from the delays of the
            // measuring equipment and the loudspeaker.
            let shared = Complex::cis(-gains[0].arg());
            gains = gains.map(|gain| gain * shared);
        } else {
            for (wanted, target) in wanted.iter_mut().zip(&targets) {
                let below = spectrum[bin - 1].iter().zip(target.harmonics);
                let below: Complex<f32> = below.map(|(gain, harmonic)| gain * harmonic).sum();
                *wanted = Complex::from_polar(wanted.norm(), below.arg());
            }
            gains = solve(&targets, &relative_weights(&weights, &wanted), &wanted);
        }
        // Normalise so that, averaged over all directions, each ear gets the same power as from a
        // centred sound.
        let diffuse = gains.iter().map(Complex::norm_sqr).sum::<f32>().sqrt();
        spectrum[bin] = gains.map(|gain| gain * (FRAC_1_SQRT_2 / diffuse));
    }
    extend(&mut spectrum, lowest, highest);

    let filters = filters(&spectrum);
    let usable = filters.as_flattened().iter().all(|tap| tap.is_finite());
    usable.then_some(filters).ok_or_else(|| "its responses are silent or not finite".into())
}

/// Returns two targets for each direction: the left ear's response, and the right ear's mirrored.
/// If sources were measured at several distances, only the farthest are used.
fn targets(measurements: &[Measurement]) -> Option<Vec<Target<'_>>> {
    let farthest = measurements.iter().map(|it| it.position.length()).fold(0.0, f32::max);
    let far = measurements.iter().filter(|it| it.position.length() > 0.8 * farthest);
    let far: Vec<_> = far.filter_map(|it| Some((it.position.try_normalize()?, it))).collect();
    let mut targets = vec![];
    for index in 0..DIRECTIONS {
        // A Fibonacci spiral spreads the directions evenly over the sphere.
        let height = 1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32;
        let (sin, cos) = (index as f32 * PI * (3.0 - 5.0_f32.sqrt())).sin_cos();
        let radius = (1.0 - height * height).sqrt();
        let even = Vec3::new(radius * cos, height, radius * sin);
        let &(nearest, measurement) =
            far.iter().max_by(|a, b| a.0.dot(even).total_cmp(&b.0.dot(even)))?;
        let in_gap = nearest.dot(even) < GAP_DEGREES.to_radians().cos();
        let (direction, weight) = if in_gap { (even, GAP_WEIGHT) } else { (nearest, 1.0) };
        targets.extend([(0, 1.0), (1, -1.0)].map(|(ear, mirror)| Target {
            harmonics: harmonics(direction * Vec3::new(mirror, 1.0, 1.0)),
            weight,
            response: &measurement.ears[ear],
            delay: measurement.delays[ear],
        }));
    }
    Some(targets)
}

/// Returns each target's response at a frequency that is given in radians a frame.
fn responses_at(targets: &[Target], radians: f32) -> Vec<Complex<f32>> {
    let frames = 0..targets[0].response.len();
    let phasors: Vec<_> = frames.map(|frame| Complex::cis(-radians * frame as f32)).collect();
    let response = |target: &Target| {
        let sum: Complex<f32> =
            phasors.iter().zip(target.response).map(|(phasor, x)| phasor * x).sum();
        sum * Complex::cis(-radians * target.delay)
    };
    targets.iter().map(response).collect()
}

/// Returns weights that measure each error relative to its target's own level, as the ear does.
/// Without them, the far side of the head comes out too loud.
fn relative_weights(weights: &[f32], wanted: &[Complex<f32>]) -> Vec<f32> {
    let rms = (wanted.iter().map(Complex::norm_sqr).sum::<f32>() / wanted.len() as f32).sqrt();
    let level = |wanted: &Complex<f32>| wanted.norm() / rms + LEVEL_FLOOR;
    weights.iter().zip(wanted).map(|(weight, wanted)| weight / level(wanted).powi(2)).collect()
}

/// Returns the inverse of the matrix of the normal equations. The matrix is positive definite, so
/// it needs no pivoting.
fn inverse_gram(targets: &[Target], weights: &[f32]) -> [[f32; CHANNELS]; CHANNELS] {
    let product = |a: usize, b: usize| -> f32 {
        targets
            .iter()
            .zip(weights)
            .map(|(it, weight)| weight * it.harmonics[a] * it.harmonics[b])
            .sum()
    };
    let mut matrix: [[f32; CHANNELS]; CHANNELS] =
        std::array::from_fn(|a| std::array::from_fn(|b| product(a, b)));
    for pivot in 0..CHANNELS {
        let divisor = std::mem::replace(&mut matrix[pivot][pivot], 1.0);
        let scaled = matrix[pivot].map(|value| value / divisor);
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(scaled).for_each(|(value, scaled)| *value -= factor * scaled);
        }
        matrix[pivot] = scaled;
    }
    matrix
}

/// Returns the gains that best match `wanted`, by weighted least squares.
fn solve(targets: &[Target], weights: &[f32], wanted: &[Complex<f32>]) -> Gains {
    let sums: Gains = std::array::from_fn(|channel| {
        let terms = targets.iter().zip(weights).zip(wanted);
        terms.map(|((it, weight), wanted)| wanted * (weight * it.harmonics[channel])).sum()
    });
    inverse_gram(targets, weights)
        .map(|row| row.iter().zip(sums).map(|(factor, sum)| sum * factor).sum())
}

/// Extends the spectrum outside the fitted band. Above the band, the gains of the highest bin are
/// repeated. Below it, the delays are kept and the head's shadow fades out towards 0 Hz.
fn extend(spectrum: &mut [Gains], lowest: usize, highest: usize) {
    let (bottom, top) = (spectrum[lowest], spectrum[highest]);
    spectrum[highest..].fill(top);
    for (bin, gains) in spectrum[..lowest].iter_mut().enumerate() {
        let share = bin as f32 / lowest as f32;
        *gains = bottom.map(|gain| Complex::new(gain.re * share * share, gain.im * share));
        gains[0].re += FRAC_1_SQRT_2 * (1.0 - share * share);
    }
}

fn filters(spectrum: &[Gains]) -> Filters {
    let inverse = Planner::default().inverse(FRAMES);
    let fade =
        |taps: usize, length| (0.5 * PI * (taps as f32 / length as f32).min(1.0)).sin().powi(2);
    std::array::from_fn(|channel| {
        let mut bins: Vec<_> = spectrum.iter().map(|gains| gains[channel]).collect();
        (bins[0].im, bins[FRAMES / 2].im) = (0.0, 0.0);
        let mut response = inverse.make_output_vec();
        inverse.process(&mut bins, &mut response).expect("the lengths match and the ends are real");
        std::array::from_fn(|tap| {
            let window = fade(tap + 1, FADE_IN) * fade(TAPS - tap, FADE_OUT);
            window * response[(tap + FRAMES - CENTRE) % FRAMES] / FRAMES as f32
        })
    })
}
