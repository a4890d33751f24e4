use super::edits::Edit;
use crate::{
    RecordingId,
    param::{Param, Target},
};

/// The kind of change that one step of undo or redo makes, for the label on a game's button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UndoStep {
    /// A take into this recording.
    Take(RecordingId),
    /// An edit of one note of this recording.
    Note(RecordingId),
    /// An edit of the whole of this recording, such as quantising, or its insertion.
    Recording(RecordingId),
    /// The deletion of this recording.
    Deletion(RecordingId),
    /// A change of this parameter, such as the tempo or a volume.
    Setting(Param, Target),
    /// An edit of the sections, the metre or the arrangement.
    Sections,
    /// The opening of a song.
    #[default]
    Song,
}

impl UndoStep {
    pub(super) fn of(edit: &Edit) -> Self {
        use Edit::*;
        match *edit {
            Set(change) => Self::Setting(change.param(), change.target()),
            PutNote(id, ..) => Self::Note(id),
            DeleteRecording(id) | PutRecording(_, id, None) => Self::Deletion(id),
            RenameRecording(id, _)
            | Quantize(id, _)
            | SwapInstruments(id, ..)
            | SetLength(id, _) => Self::Recording(id),
            Shift(id, _) | Reverse(id) | Stretch(id, _) | Merge(id, ..) | SetCurves(id, ..) => {
                Self::Recording(id)
            }
            PutRecording(_, id, Some(_)) => Self::Recording(id),
            ReplaceSong(_) => Self::Song,
            Group(ref parts) => parts.last().map_or(Self::Sections, Self::of),
            _ => Self::Sections,
        }
    }
}
