//! Lets any thread play and stop cues without taking a lock.

use std::sync::atomic::{AtomicU32, AtomicU64};

use loop_core::{NoteId, Volume, When};

use super::{
    space_change::EmitterId,
    tag::Tag,
    ticket_queue::{TicketQueue, Words},
};

/// The number of cues that can be queued for the audio thread.
const PLAYS: usize = 1024;
/// The number of cue handles that can exist at once. Each reserves a slot for its stop.
pub(crate) const HANDLES: usize = 3072;

const STOP: u64 = u64::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Trigger {
    Play(NoteId, Play),
    Stop(NoteId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Play {
    /// The generation of the bank that `cue` is an index into.
    pub generation: u32,
    pub cue: u16,
    pub volume: Volume,
    pub place: Place,
    pub when: When,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Centre,
    Emitter(EmitterId),
    /// A distance in the game's units. The sound is attenuated, but has no direction.
    Distance(f32),
}

pub(crate) struct Triggers {
    /// Each cue handle holds a reservation in this queue.
    pub queue: TicketQueue,
    /// The generation of the bank that is loaded.
    pub generation: AtomicU32,
    /// The number of cues that were dropped because a queue was full.
    pub dropped: AtomicU64,
}

impl Triggers {
    pub fn new() -> Self {
        Self { queue: TicketQueue::new(PLAYS, HANDLES), generation: 0.into(), dropped: 0.into() }
    }

    /// Queues a cue and returns the note id that it will have, or `None` if the queue is full.
    pub fn play(&self, play: Play) -> Option<NoteId> {
        self.queue.push(play.to_words()).map(Tag::note_of_triggered_cue)
    }

    /// Queues a stop in the slot that a cue handle reserved. Each handle may call this once.
    pub fn stop(&self, note: NoteId) {
        self.queue.push_reserved([STOP, note.0, 0]);
    }

    /// Takes the next trigger before the ticket `end`, if the messages before that trigger have
    /// been taken. Only one thread may call this.
    pub fn take(&self, messages_taken: u64, end: u64) -> Option<Trigger> {
        Some(match self.queue.pop(messages_taken, end)? {
            (_, [STOP, note, _]) => Trigger::Stop(NoteId(note)),
            (ticket, words) => {
                Trigger::Play(Tag::note_of_triggered_cue(ticket), Play::from_words(words))
            }
        })
    }
}

impl Play {
    fn to_words(self) -> Words {
        let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let place = match self.place {
            Place::Centre => 0,
            Place::Emitter(id) => join(1, id.0.into()),
            Place::Distance(distance) => join(2, distance.to_bits()),
        };
        let volume = self.volume.get().to_bits();
        [join(self.generation, self.cue.into()), join(self.when as u32, volume), place]
    }

    fn from_words(words: Words) -> Self {
        let [(generation, cue), (when, volume), place] =
            words.map(|word| ((word >> 32) as u32, word as u32));
        Self {
            generation,
            cue: cue as u16,
            volume: Volume::new(f32::from_bits(volume)).unwrap_or(Volume::SILENT),
            when: [When::Now, When::NextBeat, When::NextBar, When::NextCycle][when as usize],
            place: match place {
                (1, id) => Place::Emitter(EmitterId(id as u16)),
                (2, distance) => Place::Distance(f32::from_bits(distance)),
                _ => Place::Centre,
            },
        }
    }
}
