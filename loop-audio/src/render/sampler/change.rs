//! The types that select sounding voices and describe a change to them.

use loop_core::{NoteId, Pan, RecordingId, Volume};

use crate::link::{Part, Tag};

/// Selects some of the voices that are sounding.
#[derive(Clone, Copy)]
pub(crate) enum Voices<'a> {
    /// The voices of one note. An index finds these without looking at any others.
    OfNote(NoteId),
    /// The voices that one of the loop machine's recordings has started. A soundtrack's recordings
    /// have numbers of their own, and are never selected.
    OfRecording(RecordingId),
    /// The voices whose note and tag pass a test.
    Matching(&'a dyn Fn(NoteId, Tag) -> bool),
}

impl Voices<'_> {
    /// Returns whether a voice of this note, recording and tag is selected.
    #[inline(always)]
    pub(super) fn include(self, note: NoteId, owner: Option<RecordingId>, tag: Tag) -> bool {
        match self {
            Self::OfNote(selected) => note == selected,
            Self::OfRecording(recording) => owner == Some(recording) && tag.part == Part::Notes,
            Self::Matching(test) => test(note, tag),
        }
    }
}

/// A change to a sounding voice. A voice can be changed any number of times until it has ended.
#[derive(Clone, Copy, Debug)]
pub(crate) enum VoiceChange {
    /// Starts the release of the voice's zone, unless the voice plays to the end of its sample.
    Release,
    /// Fades to silence, even if the voice ignores a release.
    FadeOut { seconds: f32 },
    /// Glides to another volume and pan.
    Mix(Volume, Pan),
    /// Glides a cue's voice to another volume.
    CueVolume { volume: Volume, seconds: f32 },
    /// Fades a cue's voice to silence. Unlike `FadeOut`, this lets a voice finish fading in.
    CueFadeOut { seconds: f32 },
    /// Sets the ratio by which a cue's pitch is multiplied.
    CuePitch(f32),
    /// Sets the cutoff of a cue's filter, or turns it off.
    CueLowPass(Option<f32>),
    /// Fades both channels to 0, and then stops the sample position.
    Pause { seconds: f32 },
    /// Fades a paused voice back in.
    Resume { seconds: f32 },
}
