//! A tip's path between frames, in a surface's own frame.

use arrayvec::ArrayVec;
use glam::Vec3;

/// After a longer gap in seconds, nothing is known of the way from one frame to the next.
const LONGEST_GAP: f64 = 0.1;
/// Metres a second that no stick reaches.
const FASTEST: f32 = 25.0;
/// Metres a second that no arm adds from one frame to the next.
const GREATEST_SPEED_UP: f32 = 10.0;
/// How far below a level a curve must reach to count when both its frames are above it.
const LEAST_DIP: f32 = 0.001;

/// The last three positions. Strokes speed up and turn, so a parabola through three times a
/// crossing better than a line through two.
#[derive(Debug, Default)]
pub(super) struct Trail {
    points: ArrayVec<(f64, Vec3), 3>,
}

/// The tip passing through a level.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub time: f64,
    pub point: Vec3,
    /// Straight through the level, in metres a second.
    pub speed: f32,
}

/// The way from the frame before last to the last: `start + slope * u + bend * u²`, u in 0..=1.
struct Arc {
    from: f64,
    seconds: f32,
    start: Vec3,
    slope: Vec3,
    bend: Vec3,
}

impl Trail {
    /// Adds a position, and says whether the tip can have moved there from the last one.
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

    /// The mean speed towards the back over the last `steps` frames. Noise affects it less than a
    /// crossing's speed.
    pub fn sinking_speed(&self, steps: usize) -> f32 {
        self.velocity(0, steps).map_or(0.0, |velocity| -velocity.y)
    }

    /// Where the last step went down through a height, even if it came up again within the step.
    pub fn descent_through(&self, level: f32) -> Option<Crossing> {
        let arc = self.arc()?;
        let (above, slope, bend) = (arc.start.y - level, arc.slope.y, arc.bend.y);
        let turns_within = (0.0..2.0 * bend).contains(&-slope);
        let dips = turns_within && slope * slope / (4.0 * bend) - above >= LEAST_DIP;
        (above > 0.0 && (self.last().1.y <= level || dips))
            .then(|| arc.crossing(above, slope, bend))
    }

    /// Where the last step went up through a height.
    pub fn ascent_through(&self, level: f32) -> Option<Crossing> {
        let arc = self.arc()?;
        let below = level - arc.start.y;
        (below > 0.0 && self.last().1.y >= level)
            .then(|| arc.crossing(below, -arc.slope.y, -arc.bend.y))
    }

    /// The mean velocity over `steps` frames that end `back` frames ago.
    fn velocity(&self, back: usize, steps: usize) -> Option<Vec3> {
        let at = |back| self.points.iter().nth_back(back);
        let ((end_time, end), (start_time, start)) = (at(back)?, at(back + steps)?);
        Some((*end - *start) / (end_time - start_time) as f32)
    }

    fn arc(&self) -> Option<Arc> {
        let (&(from, start), (to, end)) = (self.points.iter().nth_back(1)?, self.last());
        let seconds = (to - from) as f32;
        let bend = self.velocity(1, 1).map_or(Vec3::ZERO, |before| {
            let whole = (to - self.points[0].0) as f32;
            ((end - start) / seconds - before) / whole * seconds * seconds
        });
        Some(Arc { from, seconds, start, slope: end - start - bend, bend })
    }
}

impl Arc {
    /// Where `gap + slope * u + bend * u²` falls through 0, given that it does.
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
        let mut trail = Trail::default();
        let heights = [0.01, 0.0, -0.01, -0.02, -0.01, 0.0, 0.01];
        let (mut down, mut up) = (vec![], vec![]);
        for (frame, height) in (0..).zip(heights) {
            trail.extend(f64::from(frame) / 90.0, Vec3::Y * height);
            down.extend(trail.descent_through(0.0).map(|_| frame));
            up.extend(trail.ascent_through(0.0).map(|_| frame));
        }
        assert_eq!((down, up), (vec![1], vec![5]));
    }
}
