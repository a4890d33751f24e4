use crate::dsp::Ramp;

/// A voice's level from its attack to its silence.
pub(super) struct Envelope {
    attack: Ramp,
    /// Falls from 1 to 0. The level follows its square, which meets silence with no corner.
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

    /// The level, leaving out the attack.
    pub fn fade_level(&self) -> f32 {
        self.fade.value() * self.fade.value()
    }

    pub fn is_fading(&self) -> bool {
        self.fading
    }

    pub fn has_ended(&self) -> bool {
        self.fading && self.fade.frames_left().is_none()
    }

    /// The frames until the level next turns a corner, if it is moving.
    pub fn frames_to_corner(&self) -> Option<u32> {
        self.attack.frames_left().into_iter().chain(self.fade.frames_left()).min()
    }

    /// Reaches silence within `frames`. An attack goes on for `grace` frames at most, so that even
    /// a note released as it starts is heard.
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
