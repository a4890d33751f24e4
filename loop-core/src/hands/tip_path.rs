//! The path of a stick's tip between frames, in a surface's local coordinates.

use arrayvec::ArrayVec;
use glam::Vec3;

/// The longest gap between frames, in seconds, across which the path is interpolated.
const LONGEST_GAP: f64 = 0.1;
/// A speed in metres a second that no real stick reaches.
const FASTEST: f32 = 25.0;
/// A gain in speed from one frame to the next, in metres a second, that no real arm achieves.
const GREATEST_SPEED_UP: f32 = 10.0;
/// The depth in metres that the curve must reach below a level to count as a crossing, when the
/// frames at both of its ends are above that level.
const LEAST_DIP: f32 = 0.001;

/// A tip's last three positions. Strokes accelerate and turn, so a parabola through three points
/// gives the time of a crossing more accurately than a line through two.
#[derive(Debug, Default)]
pub(super) struct TipPath {
    points: ArrayVec<(f64, Vec3), 3>,
}

/// The time and the point at which the tip passes through a given height.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub time: f64,
    pub point: Vec3,
    /// The speed perpendicular to the surface, in metres a second.
    pub speed: f32,
}

/// The path between the last two frames: `start + slope * u + bend * u²`, for u in 0..=1.
struct Parabola {
    from: f64,
    seconds: f32,
    start: Vec3,
    slope: Vec3,
    bend: Vec3,
}

impl TipPath {
    /// Adds a position, and returns whether a real tip could have moved there from the previous
    /// position. If not, the earlier positions are dropped.
    pub fn extend(&mut self, time: f64, point: Vec3) -> bool {
        if self.points.is_full() {
            self.points.remove(0);
        }
        self.points.push((time, point));
        let speeds = [1, 0].map(|back| self.velocity(back, 1).map(Vec3::length));
        let moved = match (speeds, self.points.iter().nth_back(1)) {
            ([before, Some(speed)], Some((last_time, _))) => {
                let limit =
                    before.map_or(FASTEST, |before| FASTEST.min(before + GREATEST_SPEED_UP));
                time - last_time <= LONGEST_GAP && speed <= limit
            }
            _ => false,
        };
        if !moved {
            self.points.drain(..self.points.len() - 1);
        }
        moved
    }

    pub fn last(&self) -> (f64, Vec3) {
        self.points.last().copied().unwrap_or_default()
    }

    /// Returns the mean speed into the surface over the last `steps` frames. Noise affects this
    /// less than it affects a crossing's speed.
    pub fn inward_speed(&self, steps: usize) -> f32 {
        self.velocity(0, steps).map_or(0.0, |velocity| -velocity.y)
    }

    /// Returns the crossing at which the last step went down through a height, even if the tip came
    /// up again within the step.
    pub fn descent_through(&self, level: f32) -> Option<Crossing> {
        let parabola = self.parabola()?;
        let (above, slope, bend) = (parabola.start.y - level, parabola.slope.y, parabola.bend.y);
        let turns_within = (0.0..2.0 * bend).contains(&-slope);
        let dips = turns_within && slope * slope / (4.0 * bend) - above >= LEAST_DIP;
        (above > 0.0 && (self.last().1.y <= level || dips))
            .then(|| parabola.crossing(above, slope, bend))
    }

    /// Returns the crossing at which the last step went up through a height.
    pub fn ascent_through(&self, level: f32) -> Option<Crossing> {
        let parabola = self.parabola()?;
        let below = level - parabola.start.y;
        (below > 0.0 && self.last().1.y >= level)
            .then(|| parabola.crossing(below, -parabola.slope.y, -parabola.bend.y))
    }

    /// Returns the mean velocity over `steps` frames that end `back` frames ago.
    fn velocity(&self, back: usize, steps: usize) -> Option<Vec3> {
        let at = |back| self.points.iter().nth_back(back);
        let ((end_time, end), (start_time, start)) = (at(back)?, at(back + steps)?);
        Some((*end - *start) / (end_time - start_time) as f32)
    }

    fn parabola(&self) -> Option<Parabola> {
        let (&(from, start), (to, end)) = (self.points.iter().nth_back(1)?, self.last());
        let seconds = (to - from) as f32;
        let bend = self.velocity(1, 1).map_or(Vec3::ZERO, |before| {
            let whole = (to - self.points[0].0) as f32;
            ((end - start) / seconds - before) / whole * seconds * seconds
        });
        Some(Parabola { from, seconds, start, slope: end - start - bend, bend })
    }
}

impl Parabola {
    /// Returns the crossing at which `gap + slope * u + bend * u²` falls through 0. The caller has
    /// checked that there is one.
    fn crossing(&self, gap: f32, slope: f32, bend: f32) -> Crossing {
        let steepness = (slope * slope - 4.0 * bend * gap).max(0.0).sqrt();
        // This form of the root stays exact as the bend goes to 0.
        let u = (2.0 * gap / (steepness - slope)).clamp(0.0, 1.0);
        Crossing {
            time: self.from + f64::from(u * self.seconds),
            point: self.start + self.slope * u + self.bend * u * u,
            speed: steepness / self.seconds,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_exactly_on_a_level_ends_a_crossing_and_does_not_begin_another() {
        let mut path = TipPath::default();
        let heights = [0.01, 0.0, -0.01, -0.02, -0.01, 0.0, 0.01];
        let (mut down, mut up) = (vec![], vec![]);
        for (frame, height) in (0..).zip(heights) {
            path.extend(f64::from(frame) / 90.0, Vec3::Y * height);
            down.extend(path.descent_through(0.0).map(|_| frame));
            up.extend(path.ascent_through(0.0).map(|_| frame));
        }
        assert_eq!((down, up), (vec![1], vec![5]));
    }
}
