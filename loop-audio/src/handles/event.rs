use std::{sync::Arc, time::Instant};

use loop_core::{Frames, Key, MachineEvent, NoteId, PlayedNote, RecordingId};

use super::engine::Engine;
use crate::{
    control::{Channel, Control, Hearing},
    link::{ClockSource, HostTime, Notification, Started},
};

/// One reader of an event channel. Each reader gets every event from when it was made.
///
/// A reader that falls more than [`Config::events`](crate::Config::events) behind misses some,
/// and [`missed`](Self::missed) counts them. That never affects the sound or a recording.
#[derive(Debug)]
pub struct Events<T> {
    engine: Engine,
    number: usize,
    pick: fn(Event) -> Option<T>,
}

/// The start or the release of a note, live or replayed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NoteEvent {
    /// Start or release. Every start gets exactly one release.
    pub kind: NoteEventKind,
    /// The output frame on which it happens.
    pub frame: Frames,
    /// When that frame is heard, if the output is timed and the engine has the default clock.
    pub heard_at: Option<Instant>,
    /// When that frame is heard, on whichever clock the engine has, if the output is timed.
    pub host_time: Option<HostTime>,
    /// The instrument's name.
    pub instrument: Arc<str>,
    /// Which key or drum.
    pub key: Key,
    /// How hard it was played, 0 to 1.
    pub velocity: f32,
    /// Whether it is a sustained note. An impact note's release follows within a tenth of a second.
    pub sustained: bool,
    /// The recording that plays it, or `None` for the player.
    pub recording: Option<RecordingId>,
    /// The same for a start and its release.
    pub id: NoteId,
}

/// Which end of a note an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteEventKind {
    /// It starts.
    Start,
    /// It is released.
    Release,
}

/// A tick, a cycle, or a change of the transport, section or take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LooperEvent {
    /// What happens.
    pub kind: MachineEvent,
    /// The output frame on which it happens.
    pub frame: Frames,
    /// When that frame is heard, if the output is timed and the engine has the default clock.
    pub heard_at: Option<Instant>,
    /// When that frame is heard, on whichever clock the engine has, if the output is timed.
    pub host_time: Option<HostTime>,
}

/// The start of a cue, or of a scheme's line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CueEvent {
    /// The cue's name, or the scheme's.
    pub name: Arc<str>,
    /// Which of the scheme's lines, from 0, or `None` for a cue.
    pub line: Option<usize>,
    /// The volume that it was played at, with any distance allowed for.
    pub volume: f32,
    /// Its balance, from -1 on the left to 1.
    pub pan: f32,
    /// The output frame on which it starts.
    pub frame: Frames,
    /// When that frame is heard, if the output is timed and the engine has the default clock.
    pub heard_at: Option<Instant>,
    /// When that frame is heard, on whichever clock the engine has, if the output is timed.
    pub host_time: Option<HostTime>,
}

/// An event of any channel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// From an instrument's channel.
    Note(NoteEvent),
    /// From the looper's channel.
    Looper(LooperEvent),
    /// From the scene's channel.
    Cue(CueEvent),
}

impl Event {
    /// Returns the output frame on which the event happens.
    pub fn frame(&self) -> Frames {
        match self {
            Self::Note(event) => event.frame,
            Self::Looper(event) => event.frame,
            Self::Cue(event) => event.frame,
        }
    }
}

impl NoteEvent {
    pub(super) fn new(
        kind: NoteEventKind,
        frame: Frames,
        (host_time, heard_at): (Option<HostTime>, Option<Instant>),
        instrument: Arc<str>,
        note: PlayedNote,
    ) -> Self {
        let PlayedNote { id, key, velocity, sustained, recording, .. } = note;
        let velocity = velocity.get();
        Self {
            kind,
            frame,
            heard_at,
            host_time,
            instrument,
            key,
            velocity,
            sustained,
            recording,
            id,
        }
    }

    /// Whether this is a start rather than a release.
    pub fn is_start(&self) -> bool {
        self.kind == NoteEventKind::Start
    }
}

impl<T> Events<T> {
    pub(super) fn new(
        engine: &Engine,
        channel: Option<Channel>,
        pick: fn(Event) -> Option<T>,
    ) -> Self {
        let Control { channels, instruments, .. } = &mut *engine.control();
        Self { engine: engine.clone(), number: channels.subscribe(channel, instruments), pick }
    }

    /// The events rendered since the last call, in order. They are heard one latency later.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        let end = self.engine.control().status().transport.now();
        self.up_to(end.0 as f64)
    }

    /// The events whose sound has reached the player. Later ones wait for a later call.
    pub fn drain_heard(&mut self) -> impl Iterator<Item = T> {
        let frame = self.engine.control().audible_frame(None);
        self.up_to(frame)
    }

    /// The events whose sound reaches the player by `time`, such as a video frame's display time.
    pub fn drain_heard_by(&mut self, time: impl Into<HostTime>) -> impl Iterator<Item = T> {
        let frame = self.engine.control().audible_frame(Some(time.into()));
        self.up_to(frame)
    }

    /// How many events this reader has missed.
    pub fn missed(&self) -> u64 {
        let Control { channels, instruments, .. } = &mut *self.engine.control();
        channels.missed(self.number, instruments)
    }

    /// The lock is not held between items, so the loop's body can call the engine.
    fn up_to(&mut self, last_frame: f64) -> impl Iterator<Item = T> {
        let next = move || {
            let mut control = self.engine.lock();
            let (frame, notifications, channel) = control.channels.next(self.number, last_frame)?;
            (self.pick)(control.event(frame, notifications, channel, &**self.engine.clock())?)
        };
        std::iter::from_fn(next)
    }
}

impl<T> Drop for Events<T> {
    fn drop(&mut self) {
        self.engine.lock().channels.close(self.number);
    }
}

/// Returns when a frame is heard: on the engine's clock, and as an `Instant` if that clock has them.
pub(super) fn heard_times(
    hearing: Hearing,
    frame: Frames,
    clock: &dyn ClockSource,
) -> (Option<HostTime>, Option<Instant>) {
    let time = hearing.time_of(frame);
    (time, time.and_then(|time| clock.instant_at(time)))
}

impl Control {
    fn event(
        &self,
        frame: Frames,
        notifications: Notification,
        channel: Channel,
        clock: &dyn ClockSource,
    ) -> Option<Event> {
        let heard @ (host_time, heard_at) =
            heard_times(self.timing.hearing(self.status()), frame, clock);
        let of_note = |kind, note| {
            let Channel::Instrument(name) = channel else { return None };
            Some(Event::Note(NoteEvent::new(kind, frame, heard, name, note)))
        };
        match notifications {
            Notification::Start(note) => of_note(NoteEventKind::Start, note),
            Notification::Release(note) => of_note(NoteEventKind::Release, note),
            Notification::Scene(Started { name, line, volume, pan }) => {
                Some(Event::Cue(CueEvent {
                    name: self.scene.names[name as usize].clone(),
                    line: line.map(usize::from),
                    volume,
                    pan: pan.get(),
                    frame,
                    heard_at,
                    host_time,
                }))
            }
            Notification::Machine(kind) => {
                Some(Event::Looper(LooperEvent { kind, frame, heard_at, host_time }))
            }
        }
    }
}
