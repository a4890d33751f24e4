use std::{ops::RangeInclusive, path::Path};

use loopwood_tests::sine;

/// The rate of the samples and of the output.
pub const RATE: u32 = 48_000;
/// The number of frames in a callback.
pub const CALLBACK: usize = 128;
/// The key that plays a sample at its own pitch.
pub const ROOT: u8 = 60;
/// The number of voices in the usual workload.
pub const VOICES: usize = 256;
/// The number of samples in the usual workload.
pub const SAMPLES: usize = 64;
/// The pitches of the usual workload, in semitones from the root.
pub const USUAL: RangeInclusive<i8> = -6..=6;

const SAMPLE_FRAMES: usize = 2 * RATE as usize;

/// Mono samples, and voices that loop them whole from frame 0 on.
pub struct Workload {
    pub samples: Vec<Vec<f32>>,
    pub voices: Vec<Voice>,
    /// Whether each voice has the envelope, the moving filter and the vibrato of [`modulation`].
    pub is_modulated: bool,
}

/// The settings of a modulated voice. Both envelopes are still moving when the timing ends.
pub mod modulation {
    /// The seconds in which the level would fall by 100 dB.
    pub const DECAY_SECONDS: f32 = 100.0;
    /// The low-pass filter's cutoff, before its envelope raises it.
    pub const CUTOFF_HERTZ: f32 = 1500.0;
    pub const RESONANCE_DB: f32 = 6.0;
    /// The envelope starts the cutoff this much higher, and lowers it again over `SWEEP_SECONDS`.
    pub const SWEEP_CENTS: f32 = 2400.0;
    pub const SWEEP_SECONDS: f32 = 30.0;
    pub const VIBRATO_HERTZ: f32 = 5.5;
    pub const VIBRATO_CENTS: f32 = 20.0;
}

pub struct Voice {
    pub sample: usize,
    pub semitones: i8,
    pub gain: f32,
    pub pan: f32,
}

impl Workload {
    /// Returns voices that play white noise, so that no engine can gain from a narrow spectrum.
    /// Each sample also holds a marker: a sine by which its voices can be found in the output.
    pub fn noise(voices: usize, semitones: RangeInclusive<i8>) -> Self {
        Self::noise_over(SAMPLES, voices, semitones)
    }

    /// Returns a workload like [`Self::noise`], but with `count` samples.
    pub fn noise_over(count: usize, voices: usize, semitones: RangeInclusive<i8>) -> Self {
        Self::noise_lasting(SAMPLE_FRAMES, count, voices, semitones)
    }

    /// Returns a workload like [`Self::noise_over`], but with samples of this many frames.
    pub fn noise_lasting(
        frames: usize,
        count: usize,
        voices: usize,
        semitones: RangeInclusive<i8>,
    ) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let noise = |sample| {
            let marker = sine(marker_hertz(sample), 0.4, RATE, frames);
            marker.iter().map(|frame| frame + random.f32() - 0.5).collect()
        };
        let samples = (0..count).map(noise).collect();
        // A sample's voices differ in pitch, so that each can be told apart in the output.
        let pitches = semitones.cycle().take(voices);
        let voices = pitches.enumerate().map(|(index, semitones)| Voice {
            sample: index * count / voices,
            semitones,
            gain: 0.02 + 0.02 * random.f32(),
            pan: 1.6 * random.f32() - 0.8,
        });
        Self { samples, voices: voices.collect(), is_modulated: false }
    }

    /// Returns one voice that plays a sine. `hertz` must be a whole number, so that the sine loops.
    pub fn sine(hertz: f64, semitones: i8) -> Self {
        Self {
            samples: vec![sine(hertz, 0.9, RATE, SAMPLE_FRAMES)],
            voices: vec![Voice { sample: 0, semitones, gain: 1.0, pan: 0.0 }],
            is_modulated: false,
        }
    }
}

/// Writes mono frames as a 24-bit WAV file.
pub fn write_wav(path: &Path, frames: &[f32]) -> hound::Result<()> {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 24, sample_format };
    let mut wav = hound::WavWriter::create(path, spec)?;
    frames.iter().try_for_each(|frame| wav.write_sample((frame * (1 << 23) as f32) as i32))?;
    wav.finalize()
}

impl Voice {
    pub fn key(&self) -> u8 {
        ROOT.strict_add_signed(self.semitones)
    }

    /// Returns the number of sample frames that the voice reads for each frame of output.
    pub fn speed(&self) -> f64 {
        (f64::from(self.semitones) / 12.0).exp2()
    }

    /// Returns the frequency at which this voice plays its sample's marker.
    pub fn marker_hertz(&self) -> f64 {
        marker_hertz(self.sample) * self.speed()
    }
}

/// Returns the frequency of a sample's marker, which fits the loop a whole number of times. The
/// markers of 64 samples are all within a semitone, so no two voices sound at the same frequency.
fn marker_hertz(sample: usize) -> f64 {
    4000.0 + 3.5 * sample as f64
}
