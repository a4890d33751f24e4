use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    TouchKind,
    curve::VelocityCurve,
    face::Face,
    rebound::{Bounce, Rebound},
    tip_path::TipPath,
};

/// The height in metres that a stick must rise before it can strike again. It is far above tracking
/// noise, and far below the height of the smallest roll.
const REARM_HEIGHT: f32 = 0.004;
/// The slowest stroke that makes a sound, in metres a second. A stick that is laid down more slowly
/// is silent.
const SLOWEST_STROKE: f32 = 0.2;
/// A crossing at this speed, in metres a second, is a stroke even if the mean speed over the last
/// frames is low.
const CERTAIN_STROKE_SPEED: f32 = 0.8;
/// The upward speed, in metres a second, at which a stick counts as leaving the pad rather than
/// pressing into it.
const LIFTING: f32 = 0.15;

/// A drum head, which is struck from the front.
///
/// A stroke cannot pass through a pad unnoticed. The tip is swept along a parabola through its last
/// three positions, in the pad's own coordinates. So a stroke that goes in and out between two
/// frames counts, and so does a pad that is swung into a still stick. A stick re-arms by rising 4
/// mm above the pad; there is no timer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pad {
    /// The pad's shape and position.
    pub face: Face,
    /// The curve that converts the stick's speed to a velocity.
    #[serde(default)]
    pub curve: VelocityCurve,
    /// Whether and how a pressed stick bounces.
    #[serde(default)]
    pub rebound: Option<Rebound>,
}

/// The state of one stick's contact with one pad.
#[derive(Debug, Default)]
pub(super) struct StrokeState {
    armed: bool,
    /// Whether the stick went in through the front and has not come out.
    is_inside: bool,
    bounce: Option<Bounce>,
}

impl Pad {
    /// Creates a pad with the default curve and no rebound.
    pub fn new(face: Face) -> Self {
        Self { face, curve: VelocityCurve::default(), rebound: None }
    }

    /// Returns the same pad with the default rebound.
    pub fn with_rebound(self) -> Self {
        Self { rebound: Some(Rebound::default()), ..self }
    }

    fn strike(&self, point: Vec3, speed: f32, bounce: u32) -> TouchKind {
        let (velocity, place) = (self.curve.velocity(speed), self.face.place_of(point));
        TouchKind::Strike { velocity, place, bounce }
    }
}

impl StrokeState {
    /// Processes the path's last step, and calls `touch` for each stroke or bounce.
    pub fn follow(&mut self, pad: &Pad, path: &TipPath, mut touch: impl FnMut(f64, TouchKind)) {
        let (now, tip) = path.last();
        if self.armed
            && let Some(crossing) = path.descent_through(0.0)
        {
            self.armed = false;
            self.is_inside = pad.face.covers(crossing.point, 0.0);
            let inward_speed = path.inward_speed(1).max(path.inward_speed(2));
            if self.is_inside
                && (inward_speed >= SLOWEST_STROKE || crossing.speed >= CERTAIN_STROKE_SPEED)
            {
                touch(crossing.time, pad.strike(crossing.point, crossing.speed, 0));
                self.bounce =
                    pad.rebound.and_then(|it| it.first_bounce(crossing.time, crossing.speed));
            }
        }
        self.armed |= tip.y >= REARM_HEIGHT;
        self.is_inside = self.is_inside && tip.y <= 0.0 && pad.face.covers(tip, 0.0);

        while let Some(bounce) =
            self.bounce.take_if(|bounce| !self.is_inside || bounce.impact_time() <= now)
        {
            let lifting = path.inward_speed(2) <= -LIFTING;
            if self.is_inside && !lifting {
                touch(bounce.impact_time(), pad.strike(tip, bounce.speed, bounce.number));
                self.bounce = pad.rebound.and_then(|it| it.next_bounce(bounce, -tip.y));
            }
        }
    }

    /// Returns the height at which to draw a tip whose tracked position is below the pad.
    pub fn drawn_height(&self, time: f64) -> Option<f32> {
        self.is_inside.then(|| self.bounce.map_or(0.0, |bounce| bounce.height_at(time)))
    }
}
