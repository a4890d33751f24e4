//! Replaces a stream of points by few straight lines, as the points arrive.
//!
//! This is the swinging-door algorithm. It keeps the range of slopes with which a line from its
//! first point passes near all the points since, and ends the line when a point falls outside.

use crate::{song::Line, time::Ticks};

/// The line that is being drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct OpenLine {
    first: (Ticks, f32),
    last: (Ticks, f32),
    /// The least and the greatest slope that are still possible.
    slopes: (f64, f64),
}

impl OpenLine {
    pub fn new(at: Ticks, value: f32) -> Self {
        Self { first: (at, value), last: (at, value), slopes: (f64::MIN, f64::MAX) }
    }

    /// Adds a point. If that ends the line, returns the line and begins the next at its end. No
    /// line is extended beyond `longest`, or strays further than `tolerance` from any point.
    pub fn add(
        &mut self,
        (at, value): (Ticks, f32),
        tolerance: f32,
        longest: Ticks,
    ) -> Option<Line> {
        if at <= self.last.0 {
            return None;
        }
        let slope_from = |first: (Ticks, f32), error: f32| {
            f64::from(value + error - first.1) / (at - first.0).0 as f64
        };
        let fits = (self.slopes.0..=self.slopes.1).contains(&slope_from(self.first, 0.0));
        let ended = self.line().filter(|_| !fits || at - self.first.0 > longest);
        if ended.is_some() {
            *self = Self::new(self.last.0, self.last.1);
        }
        let (least, greatest) =
            (slope_from(self.first, -tolerance), slope_from(self.first, tolerance));
        (self.last, self.slopes) =
            ((at, value), (self.slopes.0.max(least), self.slopes.1.min(greatest)));
        ended
    }

    /// Returns the line so far, if it has any length.
    pub fn line(&self) -> Option<Line> {
        let ((start, first), (end, last)) = (self.first, self.last);
        (start < end).then_some(Line { start, end, values: Some([first, last]) })
    }
}
