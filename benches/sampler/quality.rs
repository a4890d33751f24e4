//! Measures an engine's output: its purity, its aliases, and the number of voices in it.

use crate::{
    Result,
    players::{Contender, Player},
    spectrum::Spectrum,
    workload::{RATE, Voice, Workload},
};

const AUDIBLE_HERTZ: f64 = 20_000.0;
/// The fraction by which a marker's pitch may be off. OpenAL Soft 1.19 keeps only 12 fractional
/// bits of its playback step. Neighbouring markers are twice this far apart.
const PITCH_TOLERANCE: f64 = 0.0004;
/// The ratio of a marker's power to the median power of the noise, above which it counts as heard.
/// A bin that holds only noise reaches this ratio once in 2³² tries.
const MARKER_OVER_NOISE: f64 = 32.0;

/// Returns the ratio of a sine's power to that of all noise, aliases and images. The sine is played
/// three semitones up and three down, and the worse result counts.
pub fn purity_db(contender: &Contender, hertz: f64) -> Result<f64> {
    let purity_db = |semitones| -> Result<f64> {
        let (spectrum, pitched) = play_sine(contender, hertz, semitones)?;
        let tone = spectrum.skirt(pitched);
        let rest = spectrum.power(0.0..tone.start) + spectrum.power(tone.end..f64::INFINITY);
        Ok(10.0 * (spectrum.power(tone) / rest).log10())
    };
    Ok(purity_db(-3)?.min(purity_db(3)?))
}

/// Returns the level of the strongest audible stray tone, for sines across a sample's whole band.
/// It is relative to the level at which the engine plays a sine of 500 Hz.
pub fn worst_alias_db(contender: &Contender, semitones: i8) -> Result<f64> {
    let mut worst: f64 = 0.0;
    for hertz in (125..RATE / 2).step_by(250) {
        let (spectrum, pitched) = play_sine(contender, hertz.into(), semitones)?;
        let tone = spectrum.skirt(pitched);
        let below = spectrum.peak(0.0..tone.start.min(AUDIBLE_HERTZ));
        worst = worst.max(below).max(spectrum.peak(tone.end..AUDIBLE_HERTZ));
    }
    let (low, _) = play_sine(contender, 500.0, semitones)?;
    Ok(10.0 * (worst / low.peak(0.0..AUDIBLE_HERTZ)).log10())
}

/// Counts the voices whose marker sine is clearly above the noise at its expected pitch.
pub fn voices_heard(player: &mut dyn Player, workload: &Workload) -> Result<usize> {
    let spectrum = Spectrum::of(player, 1 << 19)?;
    let is_heard = |voice: &&Voice| {
        let around =
            |share: f64| voice.marker_hertz() * (1.0 - share)..voice.marker_hertz() * (1.0 + share);
        let mut noise = spectrum.band(around(0.1)).to_vec();
        noise.sort_by(f64::total_cmp);
        spectrum.peak(around(PITCH_TOLERANCE)) > MARKER_OVER_NOISE * noise[noise.len() / 2]
    };
    Ok(workload.voices.iter().filter(is_heard).count())
}

/// Plays a sine, and returns the output's spectrum and the frequency at which the sine should
/// sound.
fn play_sine(contender: &Contender, hertz: f64, semitones: i8) -> Result<(Spectrum, f64)> {
    let workload = Workload::sine(hertz, semitones);
    let spectrum = Spectrum::of((contender.start)(&workload)?.as_mut(), 1 << 14)?;
    Ok((spectrum, hertz * workload.voices[0].speed()))
}
