//! The cost of voices that each have an envelope, a moving filter and a vibrato.

use super::Row;
use crate::{
    Result, cost,
    players::{Contender, Player, RUSTYSYNTH},
    spectrum::Spectrum,
    workload::{USUAL, VOICES, Workload},
};

/// Compares Loopwood, which must be the first contender, with the peers that play SoundFonts.
pub fn modulated(contenders: &[Contender]) -> Result<Vec<Row>> {
    let plays_fonts = |it: &&Contender| it.name == RUSTYSYNTH || it.name.starts_with("FluidSynth");
    let contenders: Vec<_> =
        contenders[..1].iter().chain(contenders.iter().filter(plays_fonts)).collect();
    let workload = Workload { is_modulated: true, ..Workload::noise(VOICES, USUAL) };
    let players = contenders.iter().map(|contender| (contender.start)(&workload));
    let mut players = players.collect::<Result<Vec<_>>>()?;
    let before = players.iter_mut().map(|it| levels(it.as_mut())).collect::<Result<Vec<_>>>()?;
    let costs = cost::least_in_turns(players.iter_mut().map(|player| player.as_mut() as _));

    // Over the 17 seconds that have been played, the level falls by about 17 dB, and the cutoff by
    // more than an octave.
    for ((player, before), contender) in players.iter_mut().zip(before).zip(&contenders) {
        let after = levels(player.as_mut())?;
        let [low, high] = [0, 1].map(|band| before[band] - after[band]);
        if !(14.0..21.0).contains(&low) || high < low + 10.0 {
            let name = &contender.name;
            return Err(
                format!("{name}'s lows fell by {low:.0} dB and its highs by {high:.0} dB").into()
            );
        }
    }
    let row = |(contender, cost): (&&Contender, &f64)| {
        let measure = format!(
            "An envelope, a moving filter and vibrato on {VOICES} voices, beside {}",
            contender.name
        );
        let [own, peer] = [costs[0], *cost].map(|cost| cost / VOICES as f64);
        Row(measure, format!("{own:.2} ns against {peer:.2} ns: {:.1}×", peer / own), "at least 3×")
    };
    Ok(contenders.iter().zip(&costs).skip(1).map(row).collect())
}

/// Returns the output's level in decibels, far below the cutoff and above it.
fn levels(player: &mut dyn Player) -> Result<[f64; 2]> {
    let spectrum = Spectrum::of(player, 1 << 14)?;
    Ok([100.0..700.0, 7000.0..9000.0].map(|band| 10.0 * spectrum.power(band).log10()))
}
