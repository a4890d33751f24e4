use std::{sync::Arc, time::Instant};

use loop_core::{Frames, Key, MachineEvent, NoteId, PlayedNote, PlayerNumber, RecordingId};

use super::{cue::CueId, engine::Engine};
use crate::{
    control::{AudibleClock, Channel, Control},
    link::{ClockSource, HostTime, Notification, Started},
};

/// A reader of an event channel, which tells the game when notes, beats and cues happen.
///
/// ```
/// use loop_audio::{Config, NoteEventKind, Offline, Preset};
///
/// let mut offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// let mut notes = kit.events();
///
/// // An event can be read only after its frame has been rendered.
/// kit.strike("snare", 0.8)?;
/// assert_eq!(notes.drain().count(), 0);
///
/// offline.render(0.5)?;
/// let kinds: Vec<_> = notes.drain().map(|note| note.kind).collect();
/// assert_eq!(kinds, [NoteEventKind::Start, NoteEventKind::Release]);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Each reader gets its own copy of every event that happens after the reader was created.
///
/// A reader that falls more than [`Config::events`](crate::Config::events) events behind misses
/// some, and [`missed`](Self::missed) counts them. A slow reader never affects the sound or a
/// recording.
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
    /// The kind of event: a start or a release. Every start gets exactly one release.
    pub kind: NoteEventKind,
    /// The output frame on which the event happens.
    pub frame: Frames,
    /// The time at which `frame` is heard, if the output is timed and the engine has the default
    /// clock.
    pub heard_at: Option<Instant>,
    /// The time on the engine's clock at which `frame` is heard, if the output is timed.
    pub host_time: Option<HostTime>,
    /// The instrument's name.
    pub instrument: Arc<str>,
    /// The key or drum that is played.
    pub key: Key,
    /// The note's velocity, from 0 to 1.
    pub velocity: f32,
    /// True for a sustained note. An impact note's release follows within a tenth of a second.
    pub sustained: bool,
    /// The recording that plays the note, or `None` for a live note.
    pub recording: Option<RecordingId>,
    /// The other player who plays a live note in a [shared loop](crate::share). It is `None` for
    /// this engine's own player, and for a replayed note.
    pub player: Option<PlayerNumber>,
    /// The note's id, which is the same for a start and its release.
    pub id: NoteId,
}

/// The kind of a [`NoteEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteEventKind {
    /// The note starts.
    Start,
    /// The note is released.
    Release,
}

/// A beat, the start of a cycle, or a change of the transport, section or take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LooperEvent {
    /// The kind of event, with its details.
    pub kind: MachineEvent,
    /// The output frame on which the event happens.
    pub frame: Frames,
    /// The time at which `frame` is heard, if the output is timed and the engine has the default
    /// clock.
    pub heard_at: Option<Instant>,
    /// The time on the engine's clock at which `frame` is heard, if the output is timed.
    pub host_time: Option<HostTime>,
}

/// The start of a cue, or of a scheme's line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CueEvent {
    /// The id of this sound of the cue, or `None` for a scheme's line.
    pub id: Option<CueId>,
    /// The cue's name, or the scheme's.
    pub name: Arc<str>,
    /// The index of the scheme's line, from 0, or `None` for a cue.
    pub line: Option<usize>,
    /// The volume at which the sound was played, including the bank's random factor and the
    /// attenuation of [`CuePlan::distance`](crate::CuePlan::distance).
    pub volume: f32,
    /// The sound's balance, from -1 (left) to 1 (right).
    pub pan: f32,
    /// The output frame on which the sound starts.
    pub frame: Frames,
    /// The time at which `frame` is heard, if the output is timed and the engine has the default
    /// clock.
    pub heard_at: Option<Instant>,
    /// The time on the engine's clock at which `frame` is heard, if the output is timed.
    pub host_time: Option<HostTime>,
}

/// The end of a cue: it has finished, has been stopped, or will never start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CueEndEvent {
    /// The id of the sound that has ended.
    pub id: CueId,
    /// The cue's name.
    pub name: Arc<str>,
    /// The output frame on which the engine found that the sound had ended.
    pub frame: Frames,
    /// The time at which `frame` is heard, if the output is timed and the engine has the default
    /// clock.
    pub heard_at: Option<Instant>,
    /// The time on the engine's clock at which `frame` is heard, if the output is timed.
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
    /// From the channel of the ends of cues.
    CueEnd(CueEndEvent),
}

impl Event {
    /// Returns the output frame on which the event happens.
    pub fn frame(&self) -> Frames {
        match self {
            Self::Note(event) => event.frame,
            Self::Looper(event) => event.frame,
            Self::Cue(event) => event.frame,
            Self::CueEnd(event) => event.frame,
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
            player: PlayerNumber::of_live_note(id),
            id,
        }
    }

    /// Returns whether this is a start rather than a release.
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

    /// Returns the events that have been rendered since the last call, in order. The player hears
    /// them after the output's latency.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        let end = self.engine.control().status().transport.now();
        self.up_to(end.0 as f64)
    }

    /// Returns the events whose sound has reached the player. Later events stay queued.
    pub fn drain_heard(&mut self) -> impl Iterator<Item = T> {
        let frame = self.engine.control().audible_frame(None);
        self.up_to(frame)
    }

    /// Returns the events whose sound reaches the player by `time`, such as a video frame's display
    /// time.
    pub fn drain_heard_by(&mut self, time: impl Into<HostTime>) -> impl Iterator<Item = T> {
        let frame = self.engine.control().audible_frame(Some(time.into()));
        self.up_to(frame)
    }

    /// Returns the number of events that this reader has missed.
    pub fn missed(&self) -> u64 {
        let Control { channels, instruments, .. } = &mut *self.engine.control();
        channels.missed(self.number, instruments)
    }

    /// Returns the notifications that have been rendered, for the parts of the engine that need more
    /// than an event holds.
    pub(crate) fn drain_notifications(&mut self) -> Vec<(Frames, Notification, Channel)> {
        let channels = &mut self.engine.control().channels;
        std::iter::from_fn(|| channels.next(self.number, f64::INFINITY)).collect()
    }

    /// Returns the queued events up to `last_frame`. The lock is released between items, so the
    /// caller can use the engine while it iterates.
    fn up_to(&mut self, last_frame: f64) -> impl Iterator<Item = T> {
        let next = move || {
            let mut control = self.engine.lock();
            let (frame, notification, channel) = control.channels.next(self.number, last_frame)?;
            (self.pick)(control.event(frame, notification, channel, &**self.engine.clock())?)
        };
        std::iter::from_fn(next)
    }
}

impl<T> Drop for Events<T> {
    fn drop(&mut self) {
        self.engine.lock().channels.close(self.number);
    }
}

/// Returns when a frame is heard, both as a `HostTime` and, if the engine's clock can convert that,
/// as an `Instant`.
pub(super) fn heard_times(
    audible_clock: AudibleClock,
    frame: Frames,
    clock: &dyn ClockSource,
) -> (Option<HostTime>, Option<Instant>) {
    let time = audible_clock.time_of(frame);
    (time, time.and_then(|time| clock.instant_at(time)))
}

impl Control {
    fn event(
        &self,
        frame: Frames,
        notification: Notification,
        channel: Channel,
        clock: &dyn ClockSource,
    ) -> Option<Event> {
        let heard @ (host_time, heard_at) =
            heard_times(self.timing.audible_clock(self.status()), frame, clock);
        let of_note = |kind, note| {
            let Channel::Instrument(name) = channel else { return None };
            Some(Event::Note(NoteEvent::new(kind, frame, heard, name, note)))
        };
        match notification {
            Notification::Start(note) => of_note(NoteEventKind::Start, note),
            Notification::Release(note) => of_note(NoteEventKind::Release, note),
            Notification::Scene(Started { note, name, line, volume, pan }) => {
                Some(Event::Cue(CueEvent {
                    id: line.is_none().then_some(CueId(note.0)),
                    name: self.scene.names[name as usize].clone(),
                    line: line.map(usize::from),
                    volume,
                    pan: pan.get(),
                    frame,
                    heard_at,
                    host_time,
                }))
            }
            Notification::CueEnd(note, name) => {
                let (id, name) = (CueId(note.0), self.scene.names[name as usize].clone());
                Some(Event::CueEnd(CueEndEvent { id, name, frame, heard_at, host_time }))
            }
            Notification::Pulse(_) => None,
            Notification::Machine(kind) => {
                Some(Event::Looper(LooperEvent { kind, frame, heard_at, host_time }))
            }
        }
    }
}
