use loop_core::Frames;

/// The stretch of output since the rate last changed, which says what time a frame is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RateSpan {
    pub first: Frames,
    /// How long the frames before it lasted.
    seconds: f64,
    rate: f64,
}

impl RateSpan {
    pub fn new(rate: u32) -> Self {
        Self { first: Frames(0), seconds: 0.0, rate: rate.into() }
    }

    pub fn followed_by(&self, first: Frames, rate: u32) -> Self {
        Self { first, seconds: self.seconds_at(first.0 as f64), rate: rate.into() }
    }

    pub fn seconds_at(&self, frame: f64) -> f64 {
        self.seconds + (frame - self.first.0 as f64) / self.rate
    }

    pub fn frame_at(&self, seconds: f64) -> f64 {
        self.first.0 as f64 + (seconds - self.seconds) * self.rate
    }
}
