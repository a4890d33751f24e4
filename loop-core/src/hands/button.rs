use serde::{Deserialize, Serialize};

use super::{TouchKind, curve::VelocityCurve, face::Face, tip_path::TipPath};

/// The fractions of its travel at which a button is pressed and released. The gap between them
/// prevents chatter.
const PRESS_AT: f32 = 0.7;
const RELEASE_AT: f32 = 0.25;
/// The distance in metres in front of a button from which a tip counts as approaching from the
/// front.
const FRONT: f32 = 0.002;
/// The distance in metres that a tip may stray past the edge without slipping off.
const EDGE: f32 = 0.004;

/// A key or a button, which moves as it is pushed from the front.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Button {
    /// The button's shape, and its position at rest.
    pub face: Face,
    /// The distance in metres that the button can be pushed in. It is at least 0.004.
    #[serde(default = "Button::default_travel")]
    pub travel: f32,
    /// The curve that converts the tip's speed to a velocity.
    #[serde(default = "Button::default_curve")]
    pub curve: VelocityCurve,
}

/// The state of one stick's contact with one button.
#[derive(Debug, Default)]
pub(super) struct PressState {
    in_front: bool,
    touching: bool,
    pub down: bool,
}

impl Button {
    /// Creates a button with a centimetre of travel and a velocity curve that suits fingers.
    pub fn new(face: Face) -> Self {
        Self { face, travel: Self::default_travel(), curve: Self::default_curve() }
    }

    fn default_travel() -> f32 {
        0.01
    }

    fn default_curve() -> VelocityCurve {
        VelocityCurve { full_speed: 1.5, floor: 0.2, ..VelocityCurve::default() }
    }
}

impl PressState {
    /// Processes the path's last step, and calls `touch` for each press or release by this stick.
    pub fn follow(
        &mut self,
        button: &Button,
        path: &TipPath,
        mut touch: impl FnMut(f64, TouchKind),
    ) {
        let (now, tip) = path.last();
        if self.in_front
            && let Some(crossing) = path.descent_through(0.0)
        {
            self.in_front = false;
            self.touching = button.face.covers(crossing.point, 0.0);
        }
        if self.touching
            && !self.down
            && let Some(crossing) = path.descent_through(-PRESS_AT * button.travel)
        {
            self.down = true;
            let velocity = button.curve.velocity(crossing.speed);
            touch(crossing.time, TouchKind::Press { velocity });
        }

        self.in_front |= tip.y >= FRONT;
        self.touching = self.touching && !self.in_front && button.face.covers(tip, EDGE);
        let top = -RELEASE_AT * button.travel;
        if self.down && (!self.touching || tip.y >= top) {
            self.down = false;
            let time = path.ascent_through(top).map_or(now, |crossing| crossing.time);
            touch(time, TouchKind::Release);
        }
    }

    /// Resets the approach after a gap or a jump in the tracking. A button that is down stays down
    /// if the tip is still inside it.
    pub fn forget_approach(&mut self) {
        (self.in_front, self.touching) = (false, self.down);
    }

    /// Returns how far this stick has pushed the button in, or `None` if it is not touching.
    pub fn depth(&self, button: &Button, path: &TipPath) -> Option<f32> {
        let depth = -path.last().1.y;
        (self.touching && depth >= 0.0).then(|| depth.min(button.travel))
    }
}
