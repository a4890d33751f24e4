use super::{
    clip::Clip,
    instrument_set::InstrumentSet,
    note::Note,
    segment::Segment,
    transform::{Transform, Transformable},
};
use crate::ClipNoteId;

/// Notes, pieces of curves and clips that are on their way into a recording.
#[derive(Clone, Debug, Default)]
pub(crate) struct Material {
    pub notes: Vec<Note>,
    pub segments: Vec<Segment>,
    pub clips: Vec<Clip>,
}

impl Material {
    pub fn instruments(&self) -> InstrumentSet {
        let moved = self.segments.iter().filter_map(Segment::instrument);
        self.notes.iter().map(|note| note.instrument).chain(moved).collect()
    }

    /// Gives each note the next id from the counter `last_id`.
    pub fn number_notes(&mut self, last_id: &mut ClipNoteId) {
        self.notes.iter_mut().for_each(|note| *note = note.numbered(last_id));
    }

    /// Applies a transform. The notes that it adds are numbered from the counter `last_id`.
    pub fn transform(&mut self, transform: Transform, last_id: &mut ClipNoteId) {
        fn apply<T: Transformable>(items: &mut Vec<T>, by: Transform, last_id: &mut ClipNoteId) {
            for item in std::mem::take(items) {
                let (first, second) = item.transformed(by, last_id);
                items.extend(second.into_iter().chain([first]));
            }
        }
        apply(&mut self.notes, transform, last_id);
        apply(&mut self.segments, transform, last_id);
        for Clip { audio, placement } in std::mem::take(&mut self.clips) {
            let (heard, hidden) = placement.split_for(transform);
            for part in [heard].into_iter().chain(hidden) {
                let (first, second) = part.transformed(transform, last_id);
                let placements = [first].into_iter().chain(second);
                self.clips
                    .extend(placements.map(|placement| Clip { audio: audio.clone(), placement }));
            }
        }
    }
}
