//! What an engine's output holds.

use crate::{
    Result,
    players::{Contender, Player},
    spectrum::Spectrum,
    workload::{RATE, Voice, Workload},
};

const AUDIBLE_HERTZ: f64 = 20_000.0;
/// OpenAL Soft 1.19 keeps 12 bits of a step's fraction. Markers are twice this far apart.
const PITCH_TOLERANCE: f64 = 0.0004;
/// A bin of noise alone has this many times the median's power once in 2³² tries.
const MARKER_OVER_NOISE: f64 = 32.0;

/// A sine's power over that of noise, aliases and images: the worse of three semitones up and down.
pub fn purity_db(contender: &Contender, hertz: f64) -> Result<f64> {
    let purity_db = |semitones| -> Result<f64> {
        let (spectrum, pitched) = play_sine(contender, hertz, semitones)?;
        let tone = spectrum.skirt(pitched);
        let rest = spectrum.power(0.0..tone.start) + spectrum.power(tone.end..f64::INFINITY);
        Ok(10.0 * (spectrum.power(tone) / rest).log10())
    };
    Ok(purity_db(-3)?.min(purity_db(3)?))
}

/// The strongest stray tone that can be heard, for sines all over a sample's band, against the
/// level at which the engine plays a low one.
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

/// Counts the voices whose marker stands out of the noise, at the pitch where it should be.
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

/// Also gives the frequency that it should sound at.
fn play_sine(contender: &Contender, hertz: f64, semitones: i8) -> Result<(Spectrum, f64)> {
    let workload = Workload::sine(hertz, semitones);
    let spectrum = Spectrum::of((contender.start)(&workload)?.as_mut(), 1 << 14)?;
    Ok((spectrum, hertz * workload.voices[0].speed()))
}
