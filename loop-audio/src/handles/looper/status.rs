//! All that a panel shows of the loop machine, read in one call.

use std::sync::Arc;

use loop_core::{Bars, Bpm, Meter, Moment, Note, RecordState, TransportState, UndoStep};

use super::{Looper, queries::queued_switch};
use crate::link::HostTime;

/// The loop machine as the player hears it at one moment.
///
/// ```
/// use loop_audio::{Config, Offline, TakePlan};
///
/// let mut offline = Offline::new(Config::default())?;
/// let looper = offline.engine().looper();
/// looper.record(TakePlan { count_in: 1, ..TakePlan::default() })?;
/// offline.render_beats(1.5)?;
/// assert_eq!(looper.status().count_in, Some(3));
///
/// offline.render_beats(8.5)?;
/// let status = looper.status();
/// assert_eq!((status.bar, status.beat, status.take_progress), (1, 2.0, Some(0.75)));
/// # Ok::<(), loop_audio::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LooperStatus {
    /// Whether the loop runs.
    pub state: TransportState,
    /// Whether live notes are being recorded.
    pub record_state: RecordState,
    /// The position in the cycle, from 0 to 1.
    pub t: f64,
    /// The bar of the cycle, from 0. It is negative during a count-in from a stop.
    pub bar: i32,
    /// The beat of the bar, from 0, with the share of it that has passed.
    pub beat: f64,
    /// The beats of the count-in that are left, including the one under way.
    pub count_in: Option<u32>,
    /// The share of the take in progress that has been played. A free take has none.
    pub take_progress: Option<f64>,
    /// The number of notes that the take in progress has so far.
    pub take_notes: usize,
    /// The song's tempo.
    pub tempo: Bpm,
    /// The song's metre.
    pub meter: Meter,
    /// The name of the current section.
    pub section: Arc<str>,
    /// The current section's length.
    pub bars: Bars,
    /// The name of the section that is queued to follow, if any.
    pub queued_section: Option<Arc<str>>,
    /// Whether the click is on.
    pub metronome: bool,
    /// Whether the song has recordings, and differs from what was last saved or opened.
    pub has_unsaved_work: bool,
    /// The step that undo would take back.
    pub undo: Option<UndoStep>,
    /// The step that redo would make again.
    pub redo: Option<UndoStep>,
}

impl Looper {
    /// Returns the state of the loop machine. Unlike [`state`](Self::state) and the other single
    /// queries, this predicts nothing, so it does not allocate while commands are on their way.
    ///
    /// The transport and the take are as the audio thread last left them. So a call such as
    /// [`play`](Self::play) shows here after the next callback, and in [`state`](Self::state) at
    /// once.
    pub fn status(&self) -> LooperStatus {
        self.status_when(None)
    }

    /// Works like [`status`](Self::status), for the time at which a video frame will be shown.
    pub fn status_at(&self, time: impl Into<HostTime>) -> LooperStatus {
        self.status_when(Some(time.into()))
    }

    /// Replaces the contents of `out` by the notes that the take in progress has so far. A key that
    /// is still down has the length that it has reached. This does not allocate if `out` has room.
    pub fn take_notes(&self, out: &mut Vec<Note>) {
        out.clear();
        out.extend(self.engine.control().link.replica.notes_of_take());
    }

    fn status_when(&self, time: Option<HostTime>) -> LooperStatus {
        let control = self.engine.control();
        let (editor, transport) = (&control.song.editor, &control.status().transport);
        let (song, heard) = (editor.song(), Moment::from_frames(control.audible_frame(time)));
        let section = song.section_by_id(transport.section()).unwrap_or(&song.sections()[0]);
        let (bar, beat) = transport.bar_and_beat_at(heard, section.cycle());
        let take_notes = control.link.replica.notes_of_take().count();
        let take = match transport.record_state() {
            RecordState::Recording(id) if !control.link.replica.is_take_empty() => {
                Some(UndoStep::Take(id))
            }
            _ => None,
        };
        LooperStatus {
            state: transport.state(),
            record_state: transport.record_state(),
            t: transport.t_at(heard),
            bar,
            beat,
            count_in: transport.count_in_left_at(heard),
            take_progress: transport.take_progress_at(heard),
            take_notes,
            tempo: song.tempo,
            meter: song.meter(),
            section: section.name().clone(),
            bars: section.cycle().bars,
            queued_section: queued_switch(transport, song).map(|(_, name)| name),
            metronome: transport.metronome(),
            has_unsaved_work: take.is_some() || editor.has_unsaved_work(),
            undo: take.or(editor.next_undo()),
            redo: editor.next_redo(),
        }
    }
}
