use std::{f64::consts::PI, ops::Range};

use loopwood_fft::Planner;

use crate::{
    Result,
    players::Player,
    workload::{CALLBACK, RATE},
};

/// The number of frames that are skipped so that a note's attack is not measured.
const SETTLING: usize = 16 * CALLBACK;
/// Further than this many bins from a sine, the window leaks less than −140 dB of it.
const SKIRT: f64 = 32.0;

/// The power in each bin of a player's output, left and right summed.
pub struct Spectrum {
    powers: Vec<f64>,
    bin_hertz: f64,
}

impl Spectrum {
    pub fn of(player: &mut dyn Player, frames: usize) -> Result<Self> {
        let mut output = vec![0.0; 2 * (SETTLING + frames)];
        output.as_chunks_mut().0.iter_mut().for_each(|callback| player.render(callback));
        let window = |i: usize| (PI * i as f64 / frames as f64).sin().powi(4) as f32;
        let settled = output.as_chunks().0[SETTLING..].iter().enumerate();
        let mut signal: Vec<_> =
            settled.map(|(i, [left, right])| (left + right) * window(i)).collect();

        let transform = Planner::default().forward(frames);
        let mut bins = transform.make_output_vec();
        transform.process(&mut signal, &mut bins)?;
        let powers = bins.iter().map(|bin| bin.norm_sqr().into()).collect();
        Ok(Self { powers, bin_hertz: f64::from(RATE) / frames as f64 })
    }

    /// Returns the band over which the window spreads a sine. It is also wide enough to cover an
    /// engine's rounding of the pitch.
    pub fn skirt(&self, hertz: f64) -> Range<f64> {
        hertz - SKIRT * self.bin_hertz..hertz + SKIRT * self.bin_hertz
    }

    /// Returns the powers of the bins between two frequencies.
    pub fn band(&self, hertz: Range<f64>) -> &[f64] {
        let bin = |hertz: f64| ((hertz / self.bin_hertz).ceil() as usize).min(self.powers.len());
        self.powers.get(bin(hertz.start)..bin(hertz.end)).unwrap_or_default()
    }

    pub fn power(&self, hertz: Range<f64>) -> f64 {
        self.band(hertz).iter().sum()
    }

    pub fn peak(&self, hertz: Range<f64>) -> f64 {
        self.band(hertz).iter().copied().fold(0.0, f64::max)
    }
}
