//! Live notes: those of this engine's player on their way out, and the others' on their way in.

use std::collections::{BTreeMap, VecDeque};

use loop_core::{
    InstrumentSet, NoteId, PlayedNote, PlayerNumber, RecordState, Subject, TransportState, When,
};

use super::{allowance::Allowance, local::Local};
use crate::{
    Error,
    action::{Action, Remote, RemoteLive},
    handles::{Event, Events},
    link::Notification,
};

/// The most notes that a player sends in a second. A receiver accepts twice this.
const NOTES_A_SECOND: f64 = 200.0;

/// The least time between two values of one expression, and the most expressions that go at once.
const EXPRESSION_SECONDS: f64 = 0.02;
const EXPRESSIONS_AT_ONCE: usize = 16;

/// The most keys that one player can hold on another's machine.
const MOST_KEYS: usize = 128;

/// The most of one player's notes and expressions that can wait for their time.
const MOST_WAITING: usize = 4096;

/// A note is handed to the engine this long before it must be rendered, to cover a late poll.
const LEAD_SECONDS: f64 = 0.1;

/// Something that a player did, in time with what they heard at `time`.
#[derive(Clone, Copy)]
pub(super) struct Played {
    pub time: f64,
    pub live: RemoteLive,
    /// Whether a take was in progress, so that a recording will replay it.
    pub is_recorded: bool,
}

/// Collects what this engine's player does.
pub(super) struct OwnNotes {
    events: Events<Event>,
    missed: u64,
    /// The number that the others know each held key by.
    keys: BTreeMap<NoteId, u16>,
    last_number: u16,
    rate: Allowance,
    expressions_sent: f64,
}

impl OwnNotes {
    pub fn new(local: &Local) -> Self {
        let (missed, keys, last_number, expressions_sent) = Default::default();
        let (events, rate) = (local.engine.events(), Allowance::new(NOTES_A_SECOND, 2.0));
        Self { events, missed, keys, last_number, rate, expressions_sent }
    }

    /// Returns what has been played since the last call. Notes are taken as they sound, so an
    /// arpeggio, a scale or the pedal needs no handling here.
    pub fn take(&mut self, local: &Local) -> Vec<Played> {
        let (now, missed) = (local.now(), self.events.missed());
        let notifications = self.events.drain_notifications();
        let mut control = local.engine.control();
        let hearing = local.hearing(&control);
        let is_recorded =
            matches!(control.status().transport.record_state(), RecordState::Recording(_));
        let mut notes = vec![];
        for (frame, notification, _) in notifications {
            let (note, live) = match notification {
                Notification::Start(note) if note.owner().is_none() => {
                    (note, self.start(note, now))
                }
                Notification::Release(note) => {
                    (note, self.keys.remove(&note.id).map(RemoteLive::Release))
                }
                _ => continue,
            };
            let time = hearing.time_of(frame.0 as f64 - f64::from(note.lag));
            notes.extend(live.map(|live| Played { time, live, is_recorded }));
        }
        let at_once = |live| Played { time: now, live, is_recorded };
        if std::mem::replace(&mut self.missed, missed) != missed {
            // A release may be among the events that were missed.
            notes.extend(
                std::mem::take(&mut self.keys).into_values().map(RemoteLive::Release).map(at_once),
            );
        }
        if notes.is_empty() && now < self.expressions_sent + EXPRESSION_SECONDS {
            return notes;
        }
        self.expressions_sent = now;
        // An instrument's expression goes before the notes, which start with it. A note's own goes
        // after them, and waits until its note has sounded.
        let is_ready =
            |subject| !matches!(subject, Subject::Note(id) if !self.keys.contains_key(&id));
        let (mut before, time) = (vec![], notes.first().map_or(now, |it| it.time));
        let ready = control.remote.unsent.extract_if(.., |&(subject, _), _| is_ready(subject));
        for ((subject, expression), value) in ready.take(EXPRESSIONS_AT_ONCE) {
            match subject {
                Subject::Instrument(id, _) => before
                    .push(Played { time, ..at_once(RemoteLive::Express(id, expression, value)) }),
                Subject::Note(id) => {
                    notes.push(at_once(RemoteLive::ExpressNote(self.keys[&id], expression, value)))
                }
            }
        }
        [before, notes].concat()
    }

    fn start(&mut self, played: PlayedNote, now: f64) -> Option<RemoteLive> {
        let PlayedNote { id, instrument, key, switch, velocity, sustained, .. } = played;
        self.rate.spend(1, now).then_some(())?;
        self.last_number = self.last_number.wrapping_add(1);
        let note = self.last_number;
        self.keys.extend(sustained.then_some((id, note)));
        Some(RemoteLive::Start { note, instrument, key, switch, velocity, sustained })
    }
}

/// Plays one other player's live notes on this engine.
pub(super) struct RemoteNotes {
    player: PlayerNumber,
    /// What waits for its time, in the order of its arrival.
    waiting: VecDeque<(f64, RemoteLive)>,
    /// The time at which each held key sounds, and the delay that it was given. Its release gets
    /// the same delay, so the note keeps its length.
    keys: BTreeMap<u16, (f64, f64)>,
    rate: Allowance,
}

impl RemoteNotes {
    pub fn new(player: PlayerNumber) -> Self {
        let rate = Allowance::new(2.0 * NOTES_A_SECOND, 2.0);
        Self { player, waiting: VecDeque::new(), keys: BTreeMap::new(), rate }
    }

    /// Forgets the player's keys and all that waits. What they have used of their limit still counts.
    pub fn clear(&mut self) {
        (self.waiting, self.keys) = Default::default();
    }

    /// Gives something that has arrived a time to sound. Returns false if the player is over their
    /// limit, so that a host does not pass it on.
    pub fn add(&mut self, Played { time, live, is_recorded }: Played, local: &Local) -> bool {
        let control = local.engine.control();
        let (transport, earliest) =
            (&control.status().transport, local.hearing(&control).rendered_until);
        // The time is clamped, because a peer's clock may be wrong.
        let time = time.clamp(earliest - 60.0, earliest + 1.0);
        let (cycle, is_playing) = (transport.cycle(), transport.state() == TransportState::Playing);
        let step = match control.remote.note_delay {
            _ if !is_playing || transport.is_free() => None,
            When::Now => None,
            When::NextBeat => Some(cycle.meter.beat()),
            When::NextBar => Some(cycle.meter.bar()),
            When::NextCycle => Some(cycle.length()),
        };
        let seconds = step.map(|it| control.song.editor.song().tempo.seconds_in(it));
        drop(control);
        // A note that has missed its beat waits for the next.
        let delay =
            seconds.map_or(earliest - time, |it| it * ((earliest - time) / it).ceil().max(1.0));
        let is_full = self.waiting.len() >= MOST_WAITING;
        let like_its_key = |&(start, delay): &(f64, f64)| (time + delay).max(start);
        let due = match live {
            RemoteLive::Start { note, sustained, .. } => {
                if !self.rate.spend(1, earliest) {
                    return false;
                }
                // A cycle later, the recording itself plays the note.
                let is_replayed = is_recorded && step == Some(cycle.length());
                let fits =
                    !is_full && self.keys.len() < MOST_KEYS && !self.keys.contains_key(&note);
                let due = (fits && !is_replayed).then_some(time + delay);
                self.keys.extend(due.filter(|_| sustained).map(|due| (note, (due, delay))));
                due
            }
            RemoteLive::Release(note) => self.keys.remove(&note).as_ref().map(like_its_key),
            RemoteLive::ExpressNote(note, ..) => {
                self.keys.get(&note).filter(|_| !is_full).map(like_its_key)
            }
            RemoteLive::Express(..) => (!is_full).then_some(time + delay),
        };
        self.waiting.extend(due.map(|due| (due, live)));
        true
    }

    /// Hands the engine all that is nearly due.
    pub fn play(&mut self, local: &Local) {
        if self.waiting.is_empty() {
            return;
        }
        let mut control = local.engine.control();
        let (hearing, span) = (local.hearing(&control), control.status().span);
        let mut is_full = false;
        self.waiting.retain(|&(due, live)| {
            // The engine can schedule a note for its frame, but an expression takes effect at once.
            let is_note = matches!(live, RemoteLive::Start { .. } | RemoteLive::Release(_));
            if is_full || due > hearing.rendered_until + if is_note { LEAD_SECONDS } else { 1e-3 } {
                return true;
            }
            let second = span.seconds_at(hearing.frame_at(due)).max(0.0);
            let action = Action::Remote(Remote::Live(self.player, second, live).into());
            is_full = control.perform_now(action) == Err(Error::QueueFull);
            is_full
        });
    }

    /// Returns the sounds of the notes that wait.
    pub fn instruments(&self) -> InstrumentSet {
        self.waiting.iter().filter_map(|&(_, mut live)| live.instrument_mut().copied()).collect()
    }
}
