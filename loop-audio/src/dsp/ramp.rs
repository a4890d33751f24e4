/// A value that moves in a straight line to a target, and ends exactly on the target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramp {
    target: f32,
    slope: f32,
    frames_left: u32,
}

impl Ramp {
    pub fn steady(value: f32) -> Self {
        Self { target: value, slope: 0.0, frames_left: 0 }
    }

    pub fn value(&self) -> f32 {
        self.target - self.slope * self.frames_left as f32
    }

    pub fn target(&self) -> f32 {
        self.target
    }

    /// Returns the number of frames until the target is reached, or `None` if the ramp is at rest.
    pub fn frames_left(&self) -> Option<u32> {
        (self.frames_left > 0).then_some(self.frames_left)
    }

    /// Starts moving from the current value to `target`, over `frames` frames.
    pub fn glide(&mut self, target: f32, frames: u32) {
        let slope = (target - self.value()) / frames.max(1) as f32;
        *self = Self { target, slope, frames_left: frames };
    }

    /// Ends the ramp within `frames`. The slope stays the same, so it may stop short of the target.
    pub fn stop_within(&mut self, frames: u32) {
        let cut = self.frames_left.saturating_sub(frames);
        self.target -= self.slope * cut as f32;
        self.frames_left -= cut;
    }

    /// Makes the rest of the ramp take `factor` times as many frames.
    pub fn stretch(&mut self, factor: f32) {
        self.glide(self.target, (self.frames_left as f32 * factor).ceil() as u32);
    }

    pub fn advance(&mut self, frames: u32) {
        self.frames_left = self.frames_left.saturating_sub(frames);
    }
}

/// Returns a value that rises from 0 to 1 as `x` does, with no corner at either end.
#[inline(always)]
pub(crate) fn smooth_step(x: f32) -> f32 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

/// Returns the share by which to [`settle`] a value in each block, for a time constant in seconds.
pub(crate) fn share_in_a_block(seconds: f32, rate: f32) -> f32 {
    1.0 - (-(super::BLOCK as f32) / (seconds * rate)).exp()
}

/// Returns a value that has moved by a share of the way to its target. A value that is very near
/// snaps to the target, so that an emitter at rest is exactly in tune and a gain gets to 0.
#[inline(always)]
pub(crate) fn settle(value: f32, target: f32, share: f32) -> f32 {
    let gap = value - target;
    target + if gap.abs() < 1e-5 { 0.0 } else { gap * (1.0 - share) }
}
