use crate::dsp::Ramp;

/// A voice's amplitude envelope: a linear attack, and a fade to silence.
pub(super) struct Envelope {
    attack: Ramp,
    /// This ramp falls from 1 to 0. The level follows its square, which reaches silence smoothly.
    fade: Ramp,
    fading: bool,
}

impl Envelope {
    pub fn new(attack_frames: u32) -> Self {
        let mut attack = Ramp::steady(0.0);
        attack.glide(1.0, attack_frames);
        Self { attack, fade: Ramp::steady(1.0), fading: false }
    }

    pub fn level(&self) -> f32 {
        self.attack.value() * self.fade_level()
    }

    /// Returns the level without the attack.
    pub fn fade_level(&self) -> f32 {
        self.fade.value() * self.fade.value()
    }

    pub fn is_fading(&self) -> bool {
        self.fading
    }

    pub fn has_ended(&self) -> bool {
        self.fading && self.fade.frames_left().is_none()
    }

    /// Returns the number of frames until the attack or the fade ends, whichever is sooner, or
    /// `None` if the level is steady.
    pub fn frames_to_breakpoint(&self) -> Option<u32> {
        self.attack.frames_left().into_iter().chain(self.fade.frames_left()).min()
    }

    /// Fades to silence within `frames`. An unfinished attack continues for up to `grace` frames,
    /// so that even a note that is released as it starts is heard.
    pub fn fade_out(&mut self, frames: u32, grace: u32) {
        if !self.fading {
            self.attack.stop_within(grace);
        }
        if !self.fading || self.fade.frames_left() > Some(frames) {
            self.fade.glide(0.0, frames);
        }
        self.fading = true;
    }

    pub fn stretch(&mut self, factor: f32) {
        self.attack.stretch(factor);
        self.fade.stretch(factor);
    }

    pub fn advance(&mut self, frames: u32) {
        self.attack.advance(frames);
        self.fade.advance(frames);
    }
}
