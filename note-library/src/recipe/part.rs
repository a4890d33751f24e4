//! One component of a hit: a sound source shaped by a decaying envelope.

use std::hash::{Hash, Hasher};

use fundsp::prelude32::{
    An, AudioNode, BufferArray, MAX_BUFFER_SIZE, U0, U1, envelope, highpass_hz, lowpass_hz, noise,
    sine, sine_hz,
};
use serde::Deserialize;

use super::{
    RATE, TOP_HZ,
    hash::hash_numbers,
    one,
    spectrum::{MAX_FRAMES, Spectrum, random},
};
use crate::range::within;

/// The root mean square of a full-scale sine, to which the other sources are matched.
const LEVEL: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// The level of an envelope at the end of its decay, which is 60 dB down.
const DECAYED: f32 = 0.001;

#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub(crate) struct Part {
    source: Source,
    /// Seconds to fall by 60 dB.
    decay: f32,
    #[serde(default = "one")]
    gain: f32,
    #[serde(default)]
    attack: f32,
    /// Seconds at full level before the decay.
    #[serde(default)]
    hold: f32,
    #[serde(default)]
    delay: f32,
    /// The number of strikes, the seconds between them, and each strike's level relative to the one
    /// before.
    #[serde(default = "once")]
    strikes: (u8, f32, f32),
}

fn once() -> (u8, f32, f32) {
    (1, 0.0, 1.0)
}

#[derive(Debug, Deserialize, PartialEq)]
enum Source {
    /// A sine, in hertz.
    Tone(f32),
    /// A sine that slides from one frequency to another, with a time constant in seconds.
    Glide(f32, f32, f32),
    /// Noise between two frequencies.
    Noise(f32, f32),
    /// This many inharmonic sines between two frequencies, which sounds like struck metal.
    Metal(f32, f32, u16),
}

impl Part {
    pub fn check(&self) -> Result<(), String> {
        within("decay", self.decay, 0.001, 10.0)?;
        within("gain", self.gain, 0.0, 16.0)?;
        within("attack", self.attack, 0.0, 10.0)?;
        within("hold", self.hold, 0.0, 10.0)?;
        within("delay", self.delay, 0.0, 10.0)?;
        let (count, gap, ratio) = self.strikes;
        within("the number of strikes", count, 1, 64)?;
        within("the time between strikes", gap, 0.0, 16.0 / f32::from(count))?;
        within("a strike's level against the last", ratio, 0.0, 1.25)?;
        self.source.check()
    }

    /// Returns the number of frames from the start of the hit to the end of this part.
    pub fn frames(&self) -> usize {
        self.strike_start(self.strikes.0 - 1) + frames(self.attack + self.hold + self.decay)
    }

    /// Returns the number of frames that mixing this part computes. Overlapping strikes are each
    /// counted in full.
    pub fn cost(&self) -> usize {
        let strike = frames(self.attack + self.hold + self.decay);
        self.frames().max(usize::from(self.strikes.0) * strike)
    }

    /// Mixes the part into `hit`, which must be long enough to hold it.
    pub fn mix_into(&self, hit: &mut [f32], seed: u64) {
        let (count, _, ratio) = self.strikes;
        let first = self.strike_start(0);
        let source = self.source.render(self.frames() - first, seed);
        let (attack, hold) = (frames(self.attack), frames(self.hold));
        let fall = DECAYED.powf(1.0 / frames(self.decay) as f32);
        for strike in 0..count {
            let start = self.strike_start(strike);
            let mut level = self.gain * ratio.powi(strike.into());
            let mut frames = hit[start..].iter_mut().zip(&source[start - first..]);
            for (frame, (out, value)) in frames.by_ref().take(attack).enumerate() {
                *out += value * level * (frame + 1) as f32 / attack as f32;
            }
            frames.by_ref().take(hold).for_each(|(out, value)| *out += value * level);
            // Subtracting the final level makes the strike end at exactly zero, with no click.
            let last = level * DECAYED;
            for (out, value) in frames.take(self::frames(self.decay)) {
                *out += value * (level - last);
                level *= fall;
            }
        }
    }

    fn strike_start(&self, strike: u8) -> usize {
        frames(self.delay + self.strikes.1 * f32::from(strike))
    }
}

impl Hash for Part {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let source = match self.source {
            Source::Tone(hz) => [hz, 0.0, 0.0],
            Source::Glide(from, to, seconds) => [from, to, seconds],
            Source::Noise(low, high) => [low, high, 0.0],
            Source::Metal(low, high, count) => [low, high, count.into()],
        };
        let Self { decay, gain, attack, hold, delay, strikes: (count, gap, ratio), .. } = *self;
        hash_numbers(&source, state);
        hash_numbers(&[decay, gain, attack, hold, delay, count.into(), gap, ratio], state);
    }
}

impl Source {
    fn check(&self) -> Result<(), String> {
        let audible = |hz| within("a frequency", hz, 20.0, TOP_HZ as f32);
        let band = |low, high| {
            audible(low)?;
            within("the top of a band", high, low + 1.0, TOP_HZ as f32)
        };
        match *self {
            Self::Tone(hz) => audible(hz),
            Self::Glide(from, to, seconds) => {
                audible(from).and(audible(to)).and(within("a glide's time", seconds, 0.001, 10.0))
            }
            Self::Noise(low, high) => band(low, high),
            Self::Metal(low, high, count) => band(low, high).and(within("sines", count, 1, 4096)),
        }
    }

    fn render(&self, frames: usize, seed: u64) -> Vec<f32> {
        match *self {
            Self::Tone(hz) => run(sine_hz(hz).phase(0.0), frames),
            Self::Glide(from, to, seconds) => {
                let hz = envelope(move |time| to + (from - to) * (-time / seconds).exp());
                run(hz >> sine().phase(0.0), frames)
            }
            Self::Noise(low, high) => {
                // White noise has a power of one third, spread evenly up to half the rate.
                let gain = LEVEL * (1.5 * RATE as f32 / (high - low).max(low / 2.0)).sqrt();
                let band = highpass_hz(low, 0.7) >> lowpass_hz(high, 0.7);
                run((noise().seed(seed << 20) * gain) >> band, frames)
            }
            Self::Metal(low, high, count) => metal(low, high, count, frames, seed),
        }
    }
}

/// Renders the sines of a `Metal` source. They all go into one loop, so that hundreds of sines cost
/// only one FFT.
fn metal(low: f32, high: f32, count: u16, frames: usize, seed: u64) -> Vec<f32> {
    let length = frames.next_power_of_two().clamp(4096, MAX_FRAMES);
    let mut spectrum = Spectrum::new(length);
    for index in 0..usize::from(count) {
        // The seed changes only the phases, so that a variation sounds like the same object struck
        // again.
        let position = (index as f32 + random(low.to_bits().into(), index)) / f32::from(count);
        let hz = low * (high / low).powf(position);
        let amplitude = 0.3 + random(high.to_bits().into(), index).powi(2);
        let taper = (position * (1.0 - position)).powf(0.4);
        let cycles = (hz * length as f32 / RATE as f32).round() as usize;
        spectrum.add(cycles, amplitude * taper, random(seed, index));
    }
    spectrum.into_frames(LEVEL).into_iter().cycle().take(frames).collect()
}

fn run(mut node: An<impl AudioNode<Inputs = U0, Outputs = U1>>, frames: usize) -> Vec<f32> {
    node.set_sample_rate(RATE);
    let (input, mut block) = (BufferArray::<U0>::new(), BufferArray::<U1>::new());
    let mut output = vec![0.0; frames];
    for chunk in output.chunks_mut(MAX_BUFFER_SIZE) {
        node.process(MAX_BUFFER_SIZE, &input.buffer_ref(), &mut block.buffer_mut());
        chunk.copy_from_slice(&block.channel_f32(0)[..chunk.len()]);
    }
    output
}

pub(super) fn frames(seconds: f32) -> usize {
    (f64::from(seconds) * RATE).round() as usize
}
