use loop_core::{Audio, Bpm, Clip, Recording};

/// The changes that make a clip's audio play frame for frame.
#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub original: Audio,
    /// The seconds of the original that pass in one second of the copy.
    pub speed: f64,
    /// The change of pitch, in semitones.
    pub transpose: i16,
    /// The output's rate.
    pub rate: u32,
}

/// A copy of some audio at another tempo, pitch or rate.
#[derive(Clone, Debug)]
pub(crate) struct StretchedAudio {
    pub stretch: Stretch,
    pub copy: Audio,
}

impl Stretch {
    /// Returns the stretch that a clip needs, or `None` if its audio can be played as it is.
    pub fn of(clip: &Clip, recording: &Recording, tempo: Bpm, rate: u32) -> Option<Self> {
        let stretch = Self {
            original: clip.audio.clone(),
            speed: tempo.get() / clip.placement.tempo,
            transpose: i16::from(clip.placement.transpose)
                + i16::from(recording.mix.transpose.get()),
            rate,
        };
        let is_plain = stretch.transpose == 0 && rate == clip.audio.rate();
        (!is_plain || !stretch.is_negligible(stretch.speed)).then_some(stretch)
    }

    /// Returns whether a change of speed would change the audio's length by no more than a frame.
    pub fn is_negligible(&self, speed: f64) -> bool {
        (speed.recip() - 1.0).abs() * self.original.frames() as f64 <= 1.0
    }

    /// Returns the ratio by which frequencies are multiplied.
    pub fn pitch(&self) -> f64 {
        (f64::from(self.transpose) / 12.0).exp2()
    }

    /// Returns a value that is equal for equal stretches, for as long as they exist.
    pub fn key(&self) -> (usize, u64, i16, u32) {
        (self.original.shared_memory().0, self.speed.to_bits(), self.transpose, self.rate)
    }
}
