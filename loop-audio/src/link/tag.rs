use loop_core::NoteId;
use note_library::Bus;

/// The number of buses, including the master.
pub(crate) const BUSES: usize = 5;

/// The buses that voices play into. Each of them feeds the master.
pub(crate) const VOICE_BUSES: [Bus; 4] =
    [Bus::Instruments, Bus::Effects, Bus::Ambience, Bus::Music];

/// Returns a bus's index in [`VOICE_BUSES`]. The remainder saves its callers a bounds check.
#[inline(always)]
pub(crate) fn voice_bus_index(bus: Bus) -> usize {
    (bus as usize).wrapping_sub(1) % VOICE_BUSES.len()
}

/// What a voice plays for, and where it is mixed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tag {
    pub part: Part,
    pub bus: Bus,
    /// Whether it is a loop that nothing would start again if its voice were stolen.
    pub endless: bool,
    /// The pause in which a cue was played. That pause does not hold it, so a menu is heard.
    pub played_in_pause: Option<u32>,
}

/// Cues and lines go by their index in the [`BankTable`](crate::prepared::BankTable).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// The player's notes, live or replayed, and the metronome.
    Notes,
    Cue(u32),
    Line(u32),
    Soundtrack,
}

impl Tag {
    pub const NOTES: Self =
        Self { part: Part::Notes, bus: Bus::Instruments, endless: false, played_in_pause: None };
    pub const SOUNDTRACK: Self = Self { part: Part::Soundtrack, bus: Bus::Music, ..Self::NOTES };

    /// What every line's voices count as. Their part tells them apart.
    pub const LINE_NOTE: NoteId = Self::note(0, 0);

    /// The note of a cue that went by the order queue, counted from 1.
    pub const fn message_note(number: u64) -> NoteId {
        Self::note(1, number)
    }

    /// The note of a cue that went by the trigger queue.
    pub const fn triggered_note(ticket: u64) -> NoteId {
        Self::note(2, ticket)
    }

    pub const fn soundtrack_note(replayed: NoteId) -> NoteId {
        Self::note(3, replayed.0)
    }

    /// These lie above the player's live notes and below the replayed ones.
    const fn note(kind: u64, number: u64) -> NoteId {
        NoteId((4 + kind) << 60 | (number % (1 << 60)))
    }
}
