//! The [`Looper`] methods that read the loop machine's state.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use loop_core::{
    Bpm, Change, Moment, Pan, Param, ParamChange, RecordState, Semitones, Song, Target, Transport,
    TransportState, Volume, When,
};

use super::Looper;
use crate::{
    action::Action,
    control::{Channel, Control},
    handles::event::{Event, Events, LooperEvent, NoteEvent, NoteEventKind, heard_times},
    link::HostTime,
};

const LONGEST_LOOK_AHEAD: Duration = Duration::from_secs(10);

impl Looper {
    /// Returns the position in the cycle that the player hears now, from 0 to 1. With an `Output`
    /// or `Renderer::render_timed`, the value moves smoothly between callbacks.
    pub fn t(&self) -> f64 {
        self.t_when(None)
    }

    /// Returns the position in the cycle that the player hears at `time`, such as a video frame's
    /// display time.
    pub fn t_at(&self, time: impl Into<HostTime>) -> f64 {
        self.t_when(Some(time.into()))
    }

    /// Returns the position in the cycle at the end of the last callback. This takes no lock, so
    /// even an audio thread can call it.
    pub fn rendered_t(&self) -> f64 {
        self.engine.atomics().t.load(Ordering::Relaxed)
    }

    /// Returns whether the loop is playing, paused or stopped.
    pub fn state(&self) -> TransportState {
        self.engine.control().transport().state()
    }

    /// Returns whether the loop machine is idle, armed or recording.
    pub fn record_state(&self) -> RecordState {
        self.engine.control().transport().record_state()
    }

    /// Returns whether the metronome's click is on.
    pub fn metronome(&self) -> bool {
        self.engine.control().transport().metronome()
    }

    /// Returns the song's tempo.
    pub fn tempo(&self) -> Bpm {
        self.engine.control().song.editor.song().tempo
    }

    /// Returns a copy of the song: its tempo, sections and recordings. The copy shares the notes,
    /// so its cost depends only on the number of recordings.
    pub fn song(&self) -> Song {
        self.engine.control().song.editor.song().clone()
    }

    /// Returns whether there is an edit to undo.
    pub fn can_undo(&self) -> bool {
        let Control { song, link, .. } = &mut *self.engine.control();
        song.can_undo(link)
    }

    /// Returns whether there is an undone edit to redo.
    pub fn can_redo(&self) -> bool {
        self.engine.control().song.editor.can_redo()
    }

    /// Returns the name of the current section.
    pub fn section(&self) -> Arc<str> {
        let mut control = self.engine.control();
        let (playing, song) = (control.transport().section(), control.song.editor.song());
        let section = song.section_by_id(playing);
        section.unwrap_or(&song.sections()[0]).name().clone()
    }

    /// If a section switch is queued, returns when it will happen and the new section's name.
    pub fn queued_section(&self) -> Option<(When, Arc<str>)> {
        let Control { song, link, .. } = &mut *self.engine.control();
        queued_switch(link.transport(), song.editor.song())
    }

    /// Returns the actions that are waiting for a beat, a bar or a cycle, oldest first.
    pub fn queued(&self) -> Vec<(When, Action)> {
        let mut control = self.engine.control();
        let queued = control.transport().queued().to_vec();
        let as_action =
            |(when, change)| Some((when, action_of(change, control.song.editor.song())?));
        queued.into_iter().filter_map(as_action).collect()
    }

    /// Returns how many cycles of the arrangement have been played, or `None` if the loop is not
    /// following an arrangement.
    pub fn arrangement_progress(&self) -> Option<u64> {
        let mut control = self.engine.control();
        let arranged = !control.song.editor.song().arrangement().steps.is_empty();
        control.transport().arranged_cycles().filter(|_| arranged)
    }

    /// Returns a new reader of the loop machine's events: ticks, cycles, and changes of transport,
    /// section and take.
    pub fn events(&self) -> Events<LooperEvent> {
        let pick = |event| if let Event::Looper(event) = event { Some(event) } else { None };
        Events::new(&self.engine, Some(Channel::Looper), pick)
    }

    /// Predicts the starts of the replayed notes that will be heard within `ahead`, which is capped
    /// at ten seconds. The prediction assumes that the player changes nothing. It includes queued
    /// actions, the arrangement and the take in progress.
    ///
    /// The `id`s of these events differ from the ids that the notes will have when they play.
    pub fn upcoming(&self, ahead: Duration) -> Vec<NoteEvent> {
        self.upcoming_when(None, ahead)
    }

    /// Predicts notes as [`upcoming`](Self::upcoming) does, but counts from `time`.
    pub fn upcoming_at(&self, time: impl Into<HostTime>, ahead: Duration) -> Vec<NoteEvent> {
        self.upcoming_when(Some(time.into()), ahead)
    }

    fn t_when(&self, time: Option<HostTime>) -> f64 {
        let mut control = self.engine.control();
        let heard = Moment::from_frames(control.audible_frame(time));
        control.transport().t_at(heard)
    }

    fn upcoming_when(&self, time: Option<HostTime>, ahead: Duration) -> Vec<NoteEvent> {
        let control = self.engine.control();
        let (from, rate) = (control.audible_frame(time), control.status().transport.rate());
        let rendered: Vec<_> = control.channels.rendered_from(from).collect();
        let (forecast, audible_clock) =
            (control.link.replica.forecast(), control.timing.audible_clock(control.status()));
        let (names, pitched) = (control.instruments.names(), control.instruments.pitched());
        // The forecast takes time in proportion to the number of notes, so the lock is released
        // first.
        drop(control);

        let frames = ahead.min(LONGEST_LOOK_AHEAD).as_secs_f64() * f64::from(rate);
        let until = Moment::from_frames(from + frames).nearest_frame();
        let starts = rendered.into_iter().chain(forecast.notes(until, pitched));
        starts
            .filter(|&(frame, _)| frame.0 as f64 >= from && frame < until)
            .map(|(frame, note)| {
                let name = names[usize::from(note.instrument.0)].clone();
                let heard = heard_times(audible_clock, frame, &**self.engine.clock());
                NoteEvent::new(NoteEventKind::Start, frame, heard, name, note)
            })
            .collect()
    }
}

/// Returns when the queued switch will happen and its section's name, without allocating.
pub(super) fn queued_switch(transport: &Transport, song: &Song) -> Option<(When, Arc<str>)> {
    transport.queued().iter().find_map(|&(when, change)| match change {
        Change::Switch(id) => Some((when, song.section_by_id(id)?.name().clone())),
        _ => None,
    })
}

fn action_of(change: Change, song: &Song) -> Option<Action> {
    Some(match change {
        Change::Play => Action::Play,
        Change::Pause => Action::Pause,
        Change::Stop => Action::Stop,
        Change::StopAfter(cycles) => Action::StopAfter(cycles),
        Change::Seek(t) => Action::Seek(t),
        Change::Switch(id) => Action::Switch(song.section_by_id(id)?.name().clone()),
        Change::Arrange => Action::FollowArrangement,
        Change::Metronome(on) => Action::Metronome(on),
        Change::FinishTake => Action::FinishTake,
        Change::Set(change) | Change::RemoteSet(change) => action_that_sets(change)?,
    })
}

fn action_that_sets(change: ParamChange) -> Option<Action> {
    let (number, on) = (change.value().number(), change.value().is_on());
    Some(match (change.target(), change.param()) {
        (Target::Song, Param::Tempo) => Action::Tempo(Bpm::new(number).ok()?),
        (Target::Recording(id), Param::Mute) => Action::Mute(id, on),
        (Target::Recording(id), Param::Solo) => Action::Solo(id, on),
        (Target::Recording(id), Param::Volume) => {
            Action::Volume(id, Volume::new(number as f32).ok()?)
        }
        (Target::Recording(id), Param::Pan) => Action::Pan(id, Pan::new(number as f32).ok()?),
        (Target::Recording(id), Param::Transpose) => {
            Action::Transpose(id, Semitones::new(number as i8).ok()?)
        }
        _ => return None,
    })
}
