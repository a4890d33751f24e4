//! Test signals and their measurement.

use std::f64::consts::TAU;

use loop_audio::{Key, Looping, Pan, Sample, Zone};

/// Returns a zone over every key that loops the whole of `sample` at its own pitch and level.
pub fn looped_zone(sample: Sample) -> Zone {
    let key = |number| Key::new(number).expect("a MIDI note number");
    Zone::new(key(0)..=key(127), vec![sample.into()]).with(|it| {
        it.looping = Looping::Whole;
        it.velocity_tracking = 0.0;
        it.pan = Pan::new(0.0).expect("the centre");
        it.release = 0.0;
    })
}

/// Returns the frames of a sine that starts at zero.
pub fn sine(hertz: f64, level: f64, rate: u32, frames: usize) -> Vec<f32> {
    (0..frames).map(|i| (level * (TAU * hertz * i as f64 / f64::from(rate)).sin()) as f32).collect()
}

/// The sine of a given frequency that fits a signal best.
#[derive(Debug)]
pub struct Tone {
    /// The sine's amplitude.
    pub level: f64,
    /// The ratio of the sine's power to that of the rest of the signal.
    pub purity_db: f64,
}

impl Tone {
    /// Fits a sine of `hertz` by least squares, so the signal need not hold whole cycles.
    pub fn measure(signal: &[f32], hertz: f64, rate: u32) -> Self {
        let sum = |term: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
            let angle = |i| TAU * hertz * i as f64 / f64::from(rate);
            let terms = signal.iter().enumerate();
            terms.map(|(i, &x)| term(x.into(), angle(i).sin(), angle(i).cos())).sum()
        };
        let (ss, sc, cc) = (sum(&|_, s, _| s * s), sum(&|_, s, c| s * c), sum(&|_, _, c| c * c));
        let (xs, xc) = (sum(&|x, s, _| x * s), sum(&|x, _, c| x * c));
        let determinant = ss * cc - sc * sc;
        let (a, b) = ((xs * cc - xc * sc) / determinant, (xc * ss - xs * sc) / determinant);
        let rest = sum(&|x, s, c| (x - a * s - b * c).powi(2));
        Self { level: a.hypot(b), purity_db: 10.0 * ((a * xs + b * xc) / rest).log10() }
    }
}

/// Returns the normalised echo density of an impulse response, in the 20 ms around a time.
///
/// This is Abel and Huang's measure: the share of values beyond the standard deviation, over the
/// share that Gaussian noise has. Separate echoes give nearly 0, and a dense tail gives about 1.
pub fn echo_density(response: &[f32], milliseconds: usize, rate: u32) -> f32 {
    const GAUSSIAN_SHARE: f32 = 0.3173;
    let frames = |milliseconds: usize| milliseconds * rate as usize / 1000;
    let window = &response[frames(milliseconds - 10)..frames(milliseconds + 10)];
    let variance = window.iter().map(|it| it * it).sum::<f32>() / window.len() as f32;
    let beyond = window.iter().filter(|&it| it * it > variance).count();
    beyond as f32 / window.len() as f32 / GAUSSIAN_SHARE
}
