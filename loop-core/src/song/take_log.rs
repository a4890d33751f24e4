use std::sync::Arc;

use super::transform::{Transform, Transformable};
use crate::{ClipNoteId, id::TakeId};

/// A log of the takes that were added to a recording, and of the edits made to their notes since.
///
/// A key that is held past the end of its take is added to the recording late, and so is the end of
/// a curve. The log lets the same edits be applied to them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TakeLog(Arc<[Entry]>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Entry {
    TakeAdded(TakeId),
    Transformed(Transform),
    /// The next entries, this many, came from a recording that was merged into this one. They do
    /// not apply to the takes before them.
    Merged(usize),
}

/// The transforms that have been applied to one take, in order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Steps<'a>(&'a [Entry]);

impl TakeLog {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add_take(&mut self, take: TakeId) {
        self.extend(&[Entry::TakeAdded(take)]);
    }

    /// Logs a transform. One that comes before the first take is left out, as nothing needs it.
    pub fn add_transform(&mut self, transform: Transform) {
        if !self.is_empty() {
            self.extend(&[Entry::Transformed(transform)]);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if !other.is_empty() {
            self.extend(&[&[Entry::Merged(other.0.len())], &*other.0].concat());
        }
    }

    /// Returns the transforms since `take` was added, or `None` if it is not in the recording.
    pub fn steps_since(&self, take: TakeId) -> Option<Steps<'_>> {
        let index = self.0.iter().rposition(|&entry| entry == Entry::TakeAdded(take))?;
        Some(Steps(&self.0[index..]))
    }

    fn extend(&mut self, entries: &[Entry]) {
        self.0 = [&*self.0, entries].concat().into();
    }
}

impl Steps<'_> {
    /// Applies the transforms to a note or a segment, and visits each piece that results. This does
    /// not allocate. New notes get no proper ids, since only the editor gives those out.
    pub fn visit<T: Transformable>(mut self, mut item: T, visit: &mut impl FnMut(T)) {
        while let (steps, Some(transform)) = (self, self.next()) {
            let (second, hidden);
            (item, hidden) = item.split_for(transform);
            hidden.into_iter().for_each(|hidden| steps.visit(hidden, visit));
            (item, second) = item.transformed(transform, &mut ClipNoteId(0));
            second.into_iter().for_each(|second| self.visit(second, visit));
        }
        visit(item);
    }
}

impl Iterator for Steps<'_> {
    type Item = Transform;

    fn next(&mut self) -> Option<Transform> {
        loop {
            match *self.0.split_off_first()? {
                Entry::Transformed(transform) => return Some(transform),
                Entry::Merged(count) => self.0 = &self.0[count..],
                Entry::TakeAdded(_) => {}
            }
        }
    }
}
