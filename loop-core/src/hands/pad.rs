use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    TouchKind,
    curve::VelocityCurve,
    face::Face,
    rebound::{Flight, Rebound},
    trail::Trail,
};

/// How far in metres a stick must rise before it strikes again: far above tracking noise, and far
/// below the smallest roll.
const REARM_HEIGHT: f32 = 0.004;
/// Metres a second. A stick that is laid down more slowly makes no sound.
const SLOWEST_STROKE: f32 = 0.2;
/// Metres a second at the crossing that are a stroke whatever the frames around it show.
const PLAINLY_A_STROKE: f32 = 0.8;
/// Metres a second at which a stick counts as leaving the pad rather than pressing into it.
const LIFTING: f32 = 0.15;

/// A drum head, struck from the front.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pad {
    /// Its shape and place.
    pub face: Face,
    /// How hard it sounds for a speed.
    #[serde(default)]
    pub curve: VelocityCurve,
    /// Whether and how a pressed stick bounces.
    #[serde(default)]
    pub rebound: Option<Rebound>,
}

/// One stick's dealings with one pad.
#[derive(Debug, Default)]
pub(super) struct Stroke {
    armed: bool,
    /// Whether the stick went in through the front and has not come out.
    sunk: bool,
    flight: Option<Flight>,
}

impl Pad {
    /// A pad with the default curve and no rebound.
    pub fn new(face: Face) -> Self {
        Self { face, curve: VelocityCurve::default(), rebound: None }
    }

    /// The same pad with the default rebound.
    pub fn with_rebound(self) -> Self {
        Self { rebound: Some(Rebound::default()), ..self }
    }

    fn strike(&self, point: Vec3, speed: f32, bounce: u32) -> TouchKind {
        let (velocity, place) = (self.curve.velocity(speed), self.face.place_of(point));
        TouchKind::Strike { velocity, place, bounce }
    }
}

impl Stroke {
    /// Follows the trail's last step.
    pub fn follow(&mut self, pad: &Pad, trail: &Trail, mut touch: impl FnMut(f64, TouchKind)) {
        let (now, tip) = trail.last();
        if let Some(crossing) = trail.descent_through(0.0).filter(|_| self.armed) {
            self.armed = false;
            self.sunk = pad.face.covers(crossing.point, 0.0);
            let sinking = trail.sinking_speed(1).max(trail.sinking_speed(2));
            if self.sunk && (sinking >= SLOWEST_STROKE || crossing.speed >= PLAINLY_A_STROKE) {
                touch(crossing.time, pad.strike(crossing.point, crossing.speed, 0));
                self.flight = pad.rebound.and_then(|it| it.launch(crossing.time, crossing.speed));
            }
        }
        self.armed |= tip.y >= REARM_HEIGHT;
        self.sunk &= tip.y <= 0.0 && pad.face.covers(tip, 0.0);

        let lifting = trail.sinking_speed(2) <= -LIFTING;
        while let Some(flight) = self.flight.take_if(|flight| !self.sunk || flight.lands() <= now) {
            if self.sunk && !lifting {
                touch(flight.lands(), pad.strike(tip, flight.speed, flight.bounce));
                self.flight = pad.rebound.and_then(|it| it.relaunch(flight, -tip.y));
            }
        }
    }

    /// The height at which to draw a tip that is really below the pad.
    pub fn drawn_height(&self, time: f64) -> Option<f32> {
        self.sunk.then(|| self.flight.map_or(0.0, |flight| flight.height_at(time)))
    }
}
