use note_library::{Lfo, LfoShape};

/// One period, on the scale of [`Oscillator::phase`].
const PERIOD: f32 = (1_u64 << 32) as f32;

/// An [`Lfo`] as it runs in one voice.
#[derive(Clone, Copy)]
pub(super) struct Oscillator {
    /// The place in the period. It wraps round by overflowing.
    phase: u32,
    /// The change of `phase` in one frame.
    step: u32,
    /// The frames that the delay still lasts.
    delay: u32,
    /// The size of the swing, which grows from 0 to 1.
    swing: f32,
    /// The growth of `swing` in one frame.
    growth: f32,
    shape: LfoShape,
}

impl Oscillator {
    pub fn new(lfo: &Lfo, rate: f32) -> Self {
        Self {
            phase: (lfo.phase.fract() * PERIOD) as u32,
            step: 0,
            delay: (lfo.delay * rate) as u32,
            swing: if lfo.fade > 0.0 { 0.0 } else { 1.0 },
            growth: (lfo.fade * rate).max(1.0).recip(),
            shape: lfo.shape,
        }
    }

    /// Sets the frequency, for an output of `rate` frames a second.
    pub fn set_hertz(&mut self, hertz: f32, rate: f32) {
        self.step = (hertz.clamp(0.0, Lfo::MAX_RATE) / rate * PERIOD) as u32;
    }

    /// Adapts to an output rate that is `factor` times the old rate.
    pub fn stretch(&mut self, factor: f32) {
        self.step = (self.step as f32 / factor) as u32;
        (self.delay, self.growth) = ((self.delay as f32 * factor) as u32, self.growth / factor);
    }

    /// Advances by `frames`, and returns the new value.
    #[inline(always)]
    pub fn advance(&mut self, frames: u32) -> f32 {
        let running = frames.saturating_sub(self.delay);
        self.delay = self.delay.saturating_sub(frames);
        if self.delay > 0 {
            return 0.0;
        }
        self.phase = self.phase.wrapping_add(self.step.wrapping_mul(running));
        self.swing = (self.swing + self.growth * running as f32).min(1.0);
        // A phase that is read as a signed number is a saw that starts from 0.
        let saw = |phase: u32| phase as i32 as f32 * (2.0 / PERIOD);
        let triangle = || 1.0 - 2.0 * saw(self.phase.wrapping_sub(1 << 30)).abs();
        let value = match self.shape {
            LfoShape::Sine => quarter_sine(triangle()),
            LfoShape::Triangle => triangle(),
            LfoShape::Square => saw(self.phase).signum(),
            LfoShape::Saw => saw(self.phase ^ 1 << 31),
        };
        self.swing * value
    }
}

/// Returns the sine of `x` quarter turns within 0.0002, for `x` from -1 to 1.
#[inline(always)]
fn quarter_sine(x: f32) -> f32 {
    let square = x * x;
    x * (1.570_627 + square * (-0.643_229 + square * 0.072_710))
}
