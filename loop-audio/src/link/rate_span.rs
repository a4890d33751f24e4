use loop_core::Frames;

/// The output since the sample rate last changed. It converts between frames and seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RateSpan {
    pub first: Frames,
    /// The duration of all the frames before `first`.
    seconds: f64,
    rate: f64,
    /// The rate before `first`. The control side may still ask for the times of those frames.
    earlier_rate: f64,
}

impl RateSpan {
    pub fn new(rate: u32) -> Self {
        Self { first: Frames(0), seconds: 0.0, rate: rate.into(), earlier_rate: rate.into() }
    }

    pub fn followed_by(&self, first: Frames, rate: u32) -> Self {
        let earlier_rate = if first == Frames(0) { rate.into() } else { self.rate };
        Self { first, seconds: self.seconds_at(first.0 as f64), rate: rate.into(), earlier_rate }
    }

    pub fn seconds_at(&self, frame: f64) -> f64 {
        let frames = frame - self.first.0 as f64;
        self.seconds + frames / if frames < 0.0 { self.earlier_rate } else { self.rate }
    }

    pub fn frame_at(&self, seconds: f64) -> f64 {
        self.first.0 as f64 + (seconds - self.seconds) * self.rate
    }
}
