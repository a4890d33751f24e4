//! A recording's curves.

use std::sync::Arc;

use super::{
    expression::Expression,
    lane::{LaneId, Role},
    segment::{Claim, Line, Scope, Segment},
};
use crate::{Error, InstrumentId, limits, time::Ticks};

/// The path of one [`Expression`] through time, as straight lines between points.
///
/// An expression may have several curves. Where they overlap, the later in the list is heard.
/// Where none is under way, the last value holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// The expression that the curve moves.
    pub expression: Expression,
    /// Each point's time and value, in order of time. `None` puts the expression at rest.
    pub points: Vec<(Ticks, Option<f32>)>,
}

impl Curve {
    /// Refuses a value that is out of range, and times that are negative or go backwards.
    pub fn check(&self) -> Result<(), Error> {
        self.points.iter().try_fold(Ticks::ZERO, |earliest, &(at, value)| {
            at.check("the beat of a curve's next point", earliest)?;
            self.expression.check(value).map(|()| at)
        })?;
        self.expression.check(None)
    }

    fn lines(&self) -> impl Iterator<Item = Line> {
        let lone = self.points.first().filter(|_| self.points.len() == 1);
        let joins = self.points.windows(2).flat_map(|pair| {
            let ((start, first), (end, last)) = (pair[0], pair[1]);
            // No line leads to or from rest, so the first value holds and the last is jumped to.
            let values = first.map(|first| [first, last.unwrap_or(first)]);
            let jumps = start == end || first.is_some() != last.is_some();
            let line = (start < end).then_some(Line { start, end, values });
            line.into_iter().chain(jumps.then(|| Line::jump(end, last)))
        });
        lone.map(|&(at, value)| Line::jump(at, value)).into_iter().chain(joins)
    }
}

/// The segments of all a recording's curves. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Curves(Arc<[Layer]>);

/// The segments that have the same scope, expression and layer, in order of time. There is at least
/// one.
type Layer = Box<[Segment]>;

impl Curves {
    /// Sorts segments. Of the jumps at one time in a layer, only the last counts and is kept.
    pub fn new(mut segments: Vec<Segment>) -> Self {
        let layer = |it: &Segment| (it.scope, it.expression, it.layer);
        segments.sort_by_key(|it| (layer(it), it.line.start, it.line.end));
        segments.dedup_by(|later, kept| {
            let are_jumps = (kept.line.start, kept.line.end) == (later.line.end, later.line.end);
            if are_jumps && layer(later) == layer(kept) {
                *kept = *later;
            }
            later == kept
        });
        Self(segments.chunk_by(|a, b| layer(a) == layer(b)).map(Layer::from).collect())
    }

    /// Checks a list of curves, and returns their segments in as few layers as keep their order.
    pub fn segments_of(scope: Scope, curves: &[Curve]) -> Result<Vec<Segment>, Error> {
        curves.iter().try_for_each(Curve::check)?;
        let mut segments = vec![];
        for curve @ &Curve { expression, .. } in curves {
            segments.extend(curve.lines().map(|line| Segment {
                scope,
                expression,
                layer: 0,
                line,
            }));
        }
        segments.sort_by_key(|segment| segment.expression);
        number_layers(&mut segments);
        let layers = segments.iter().map(|it| it.layer + 1).max().unwrap_or(0);
        Error::check_range(
            "the number of overlapping curves",
            layers as f64,
            0.0,
            limits::CURVE_LAYERS as f64,
        )?;
        Ok(segments)
    }

    /// Numbers each curve's layers from 0, and splits any layer whose segments overlap.
    pub fn renumber_layers(&mut self) {
        let mut segments = Vec::from_iter(self.segments());
        number_layers(&mut segments);
        *self = Self::new(segments);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|layer| layer.len()).sum()
    }

    /// Returns the segments that `other` lacks.
    pub fn apart_from(&self, other: &Self) -> Vec<Segment> {
        let place = |it: &Segment| (it.scope, it.expression, it.layer, it.line.start, it.line.end);
        if self.is_clone_of(other) {
            return vec![];
        }
        let others = Vec::from_iter(other.segments());
        let is_shared = |own: &Segment| {
            let first = others.partition_point(|it| place(it) < place(own));
            others[first..].iter().take_while(|it| place(it) == place(own)).any(|it| it == own)
        };
        self.segments().filter(|it| !is_shared(it)).collect()
    }

    /// Returns the number of layers that playback may have to search, apart from the one that each
    /// note may have for an expression. Segments that overlap count as layers too.
    pub fn searched_layers(&self) -> usize {
        let curve = |it: &Segment| (it.scope, it.expression);
        let pairs = self.segments().zip(self.segments().skip(1));
        let further = pairs.filter(|(a, b)| {
            curve(a) == curve(b) && (a.layer != b.layer || b.line.start < a.line.end)
        });
        further.count() + self.first_segments().map_while(|it| it.instrument()).count()
    }

    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.is_empty() && other.is_empty()
    }

    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        self.0.iter().flatten().copied()
    }

    /// Returns the first segment of each layer. Those of instruments come first.
    pub fn first_segments(&self) -> impl Iterator<Item = Segment> {
        self.0.iter().map(|layer| layer[0])
    }

    /// Returns the address and the size of the memory that clones share.
    pub fn shared_memory(&self) -> (usize, usize) {
        (self.0.as_ptr().addr(), self.0.iter().map(|layer| size_of_val(&**layer)).sum())
    }

    /// Returns the curves of one scope. Segments that continue each other are joined.
    pub fn curves(&self, scope: Scope) -> Vec<Curve> {
        let mut curves = Vec::<Curve>::new();
        let mut open_end = None;
        for &Segment { expression, line, .. } in self.layers(scope).flatten() {
            let first = (line.start, line.value_at(line.start));
            let last = (line.start < line.end).then(|| (line.end, line.last_value()));
            let continues = last.is_some() && open_end == Some((expression, first));
            match curves.last_mut().filter(|_| continues) {
                Some(curve) => curve.points.extend(last),
                None => curves
                    .push(Curve { expression, points: [first].into_iter().chain(last).collect() }),
            }
            open_end = last.map(|last| (expression, last));
        }
        curves
    }

    /// Returns, from each layer of a scope, the segment with the strongest claim on a time.
    pub fn nearest(
        &self,
        scope: Scope,
        at: Ticks,
        length: Ticks,
    ) -> impl Iterator<Item = &Segment> {
        self.layers(scope).filter_map(move |layer| strongest(layer, at, length))
    }

    /// Works like [`nearest`](Self::nearest) for every lane, and also returns each one's next seam.
    pub fn nearest_in_lanes(&self, at: Ticks, length: Ticks) -> impl Iterator<Item = &Segment> {
        let layers = self.0.iter().take_while(|layer| layer[0].instrument().is_some());
        layers.flat_map(move |layer| {
            let next_seam = layer[0].is_seam().then(|| {
                let next = layer.get(layer.partition_point(|it| it.line.start <= at));
                next.filter(|it| it.line.start < length).unwrap_or(&layer[0])
            });
            // A layer that lies wholly past the end has no claim, but shows that its lane exists.
            [strongest(layer, at, length).unwrap_or(&layer[0])].into_iter().chain(next_seam)
        })
    }

    pub fn has(&self, scope: Scope) -> bool {
        self.layers(scope).next().is_some()
    }

    pub fn has_lane(&self, instrument: InstrumentId, lane: LaneId) -> bool {
        let roles = [Role::Seam, Role::Main, Role::Carried];
        roles.into_iter().any(|role| self.has(Scope::Lane(instrument, lane, role)))
    }

    /// Returns the positions of a lane's seams, in order.
    pub fn seams(&self, instrument: InstrumentId, lane: LaneId) -> Vec<Ticks> {
        let marks = self.layers(Scope::Lane(instrument, lane, Role::Seam)).flatten();
        marks.map(|it| it.line.start).collect()
    }

    /// Returns the lines that are heard of one scope from time 0 to `length`, with no overlap and
    /// no gap. They are in order of expression, and then of time.
    pub fn flattened(&self, scope: Scope, length: Ticks) -> Vec<Segment> {
        let mut corners = Vec::new();
        for &Segment { expression, line, .. } in self.layers(scope).flatten() {
            corners.extend([Ticks::ZERO, line.start, line.end, length].map(|it| (expression, it)));
        }
        corners.retain(|&(_, at)| at <= length);
        corners.sort_unstable();
        corners.dedup();
        let between = |pair: &[(Expression, Ticks)]| {
            let ((expression, start), (_, end)) = (pair[0], pair[1]);
            let own = self.nearest(scope, start, length).filter(|it| it.expression == expression);
            let claims = own.filter_map(|it| Some((it.claim(start, length)?, it.line)));
            let values =
                claims.max_by_key(|((claim, _), _)| *claim).and_then(|((claim, first), line)| {
                    let last =
                        if let Claim::Covers(_) = claim { line.value_at(end) } else { first };
                    first.zip(last).map(Into::into)
                });
            Segment { scope, expression, layer: 0, line: Line { start, end, values } }
        };
        corners.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(between).collect()
    }

    fn layers(&self, scope: Scope) -> impl Iterator<Item = &Layer> {
        let first = self.0.partition_point(|layer| layer[0].scope < scope);
        self.0[first..].iter().take_while(move |layer| layer[0].scope == scope)
    }
}

/// Returns the segment of a layer that has the strongest claim on a time.
fn strongest(layer: &[Segment], at: Ticks, length: Ticks) -> Option<&Segment> {
    let last_by = |at: Ticks| layer[..layer.partition_point(|it| it.line.start <= at)].last();
    last_by(at).or_else(|| last_by(length - Ticks(1)))
}

/// Starts a new layer wherever a segment overlaps the previous one.
fn number_layers(segments: &mut [Segment]) {
    for curve in segments.chunk_by_mut(|a, b| (a.scope, a.expression) == (b.scope, b.expression)) {
        let (mut layer, mut end) = (0, Ticks::ZERO);
        for segment in curve {
            layer += u64::from(segment.line.start < end);
            (segment.layer, end) = (layer, segment.line.end);
        }
    }
}
