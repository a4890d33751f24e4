//! The notes of a render of any length, in bounded memory.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use loop_audio::{Key, NoteEvent, NoteId};

/// With more marks than this, neighbours on a key are merged.
const MAX_MARKS: usize = 12_000;

pub type Rows = BTreeMap<Key, Vec<Mark>>;

#[derive(Default)]
pub struct Roll {
    pub lanes: HashMap<Arc<str>, Rows>,
    starts: HashMap<NoteId, u64>,
    marks: usize,
    /// Marks that start in the same span of `1 << shift` frames have been merged.
    shift: u32,
}

/// A note, or several that are too close to tell apart. An impact note ends where it starts.
pub struct Mark {
    pub start: u64,
    pub end: u64,
    pub velocity: f32,
}

impl Roll {
    pub fn add(&mut self, note: NoteEvent) {
        if note.is_start() {
            self.starts.insert(note.id, note.frame.0);
        } else if let Some(start) = self.starts.remove(&note.id) {
            let end = if note.sustained { note.frame.0 } else { start };
            let row = self.lanes.entry(note.instrument).or_default().entry(note.key).or_default();
            // A row's first mark is not counted, since no merging can remove it.
            self.marks += usize::from(!row.is_empty());
            row.push(Mark { start, end, velocity: note.velocity });
            if self.marks > MAX_MARKS {
                self.merge_marks();
            }
        }
    }

    fn merge_marks(&mut self) {
        loop {
            self.marks = 0;
            for row in self.lanes.values_mut().flat_map(Rows::values_mut) {
                row.sort_by_key(|mark| mark.start);
                row.dedup_by(|next, kept| {
                    let merge = next.start >> self.shift == kept.start >> self.shift;
                    if merge {
                        kept.end = kept.end.max(next.end);
                        kept.velocity = kept.velocity.max(next.velocity);
                    }
                    merge
                });
                self.marks += row.len() - 1;
            }
            if self.marks <= MAX_MARKS * 3 / 4 {
                return;
            }
            self.shift += 1;
        }
    }
}
