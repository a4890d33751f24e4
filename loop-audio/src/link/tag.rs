use loop_core::NoteId;
use note_library::Bus;

/// The number of buses, including the master.
pub(crate) const BUSES: usize = 5;

/// The buses that voices play into. Each of them feeds the master.
pub(crate) const VOICE_BUSES: [Bus; 4] =
    [Bus::Instruments, Bus::Effects, Bus::Ambience, Bus::Music];

/// Returns a bus's index in [`VOICE_BUSES`]. The `%` lets the compiler drop the bounds check where
/// the index is used.
#[inline(always)]
pub(crate) fn voice_bus_index(bus: Bus) -> usize {
    (bus as usize).wrapping_sub(1) % VOICE_BUSES.len()
}

/// Identifies what started a voice, and the bus that the voice is mixed into.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tag {
    pub part: Part,
    pub bus: Bus,
    /// True for a looping cue or line. Such a voice never ends by itself, and is stolen last.
    pub endless: bool,
    /// The number of the pause during which this cue was played, if any. That pause does not apply
    /// to the cue, so a pause menu's sounds are heard.
    pub played_in_pause: Option<u32>,
    /// The cue's priority, or 0 for any other voice. A lower priority is stolen first.
    pub priority: i8,
}

/// The source of a voice. Cues and lines are identified by their index in the
/// [`BankTable`](crate::prepared::BankTable).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// The player's notes, live or replayed, and the metronome.
    Notes,
    Cue(u32),
    Line(u32),
    Soundtrack,
}

impl Tag {
    pub const NOTES: Self = Self {
        part: Part::Notes,
        bus: Bus::Instruments,
        endless: false,
        played_in_pause: None,
        priority: 0,
    };
    pub const SOUNDTRACK: Self = Self { part: Part::Soundtrack, bus: Bus::Music, ..Self::NOTES };

    /// All scheme lines share this note id. Find one line's voices by [`Tag::part`].
    pub const LINE_NOTE: NoteId = Self::note(0, 0);

    /// Returns the note id of a cue that was sent through the message queue. `number` counts from
    /// 1.
    pub const fn note_of_queued_cue(number: u64) -> NoteId {
        Self::note(1, number)
    }

    /// Returns the note id of a cue that was sent through the trigger queue.
    pub const fn note_of_triggered_cue(ticket: u64) -> NoteId {
        Self::note(2, ticket)
    }

    pub const fn soundtrack_note(replayed: NoteId) -> NoteId {
        Self::note(3, replayed.0)
    }

    /// Makes a note id in a range above the ids of live notes and below those of replayed notes.
    const fn note(kind: u64, number: u64) -> NoteId {
        NoteId((4 + kind) << 60 | (number % (1 << 60)))
    }
}
