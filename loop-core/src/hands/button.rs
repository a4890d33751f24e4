use serde::{Deserialize, Serialize};

use super::{TouchKind, curve::VelocityCurve, face::Face, trail::Trail};

/// The shares of the travel at which it goes down and comes up. The gap keeps it from chattering.
const PRESS_AT: f32 = 0.7;
const RELEASE_AT: f32 = 0.25;
/// Metres in front of it from which a tip counts as coming from the front.
const FRONT: f32 = 0.002;
/// Metres that a tip may stray past the edge without slipping off.
const EDGE: f32 = 0.004;

/// A key or a button, which moves as it is pushed from the front.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Button {
    /// Its shape and place at rest.
    pub face: Face,
    /// How far it goes in, from 0.004 metres.
    #[serde(default = "Button::default_travel")]
    pub travel: f32,
    /// How hard it sounds for a speed.
    #[serde(default = "Button::default_curve")]
    pub curve: VelocityCurve,
}

/// One stick's dealings with one button.
#[derive(Debug, Default)]
pub(super) struct Push {
    in_front: bool,
    touching: bool,
    pub down: bool,
}

impl Button {
    /// A button with a centimetre of travel and a curve for fingers.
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

impl Push {
    /// Follows the trail's last step, and tells of this stick's own presses and releases.
    pub fn follow(
        &mut self,
        button: &Button,
        trail: &Trail,
        mut touch: impl FnMut(f64, TouchKind),
    ) {
        let (now, tip) = trail.last();
        if let Some(crossing) = trail.descent_through(0.0).filter(|_| self.in_front) {
            self.in_front = false;
            self.touching = button.face.covers(crossing.point, 0.0);
        }
        let bottom = trail.descent_through(-PRESS_AT * button.travel);
        if let Some(crossing) = bottom.filter(|_| self.touching && !self.down) {
            self.down = true;
            let velocity = button.curve.velocity(crossing.speed);
            touch(crossing.time, TouchKind::Press { velocity });
        }

        self.in_front |= tip.y >= FRONT;
        self.touching &= !self.in_front && button.face.covers(tip, EDGE);
        let top = -RELEASE_AT * button.travel;
        if self.down && (!self.touching || tip.y >= top) {
            self.down = false;
            let time = trail.ascent_through(top).map_or(now, |crossing| crossing.time);
            touch(time, TouchKind::Release);
        }
    }

    /// The tip got here by no known way. A key that is down stays so if the tip is still in it.
    pub fn forget_approach(&mut self) {
        (self.in_front, self.touching) = (false, self.down);
    }

    /// How far this stick has pushed the button in.
    pub fn depth(&self, button: &Button, trail: &Trail) -> Option<f32> {
        let depth = -trail.last().1.y;
        (self.touching && depth >= 0.0).then(|| depth.min(button.travel))
    }
}
