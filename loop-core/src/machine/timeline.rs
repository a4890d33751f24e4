//! The description of a loop that a machine can follow.

use serde::{Deserialize, Serialize};

use super::{
    command::{Change, When},
    transport::{PlayState, Transport, TransportState},
};
use crate::{
    Error, limits,
    param::ParamChange,
    song::{Player, SharedSectionId, Song},
    time::{Bpm, Moment, Phase, Ticks},
};

/// Where a leader's loop was at one moment, and what it was about to do.
///
/// The leader is another player's machine, or an outside clock such as a MIDI clock. See
/// [`Machine::follow`](crate::Machine::follow).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The leader's place, or `None` if only the queue is to be followed.
    pub(super) place: Option<Place>,
    /// The changes that wait for a beat. An outside clock has no queue, and knows no sections, so
    /// a loop that follows one need only be at the same point in its bar.
    pub(super) queue: Option<Vec<(When, SharedChange)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub state: TransportState,
    pub tempo: Bpm,
    pub section: SharedSectionId,
    /// The length of that section's cycle.
    pub length: Ticks,
    pub position: Ticks,
    /// The time for which the loop had run without a halt or a jump.
    pub unbroken: Ticks,
    // These are copies of the transport's counters.
    pub section_time: Ticks,
    pub song_time: Ticks,
    pub cycles_played: u32,
    pub cycles_left: Option<u32>,
    pub arranged: Option<u32>,
}

/// A queued [`Change`] that concerns every player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum SharedChange {
    Pause,
    Stop,
    Seek(Phase),
    Switch(SharedSectionId),
    Arrange,
    Set(ParamChange),
}

/// The numbers of times that a machine's own player has moved the loop, and has changed its queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Requests {
    /// The starts, halts and jumps.
    pub moves: u64,
    /// The changes to what waits for a beat.
    pub queuings: u64,
}

impl SharedChange {
    pub fn of(change: Change, song: &Song) -> Option<Self> {
        Some(match change {
            Change::Pause => Self::Pause,
            Change::Stop => Self::Stop,
            Change::Seek(t) => Self::Seek(t),
            Change::Switch(id) => Self::Switch(song.section_by_id(id)?.shared_id()),
            Change::Arrange => Self::Arrange,
            Change::Set(change) | Change::RemoteSet(change) => Self::Set(change),
            _ => return None,
        })
    }

    pub fn to_change(self, song: &Song) -> Option<Change> {
        Some(match self {
            Self::Pause => Change::Pause,
            Self::Stop => Change::Stop,
            Self::Seek(t) => Change::Seek(t),
            Self::Switch(id) => Change::Switch(song.section_by_shared_id(id)?.id),
            Self::Arrange => Change::Arrange,
            Self::Set(change) => Change::RemoteSet(change),
        })
    }
}

impl Timeline {
    /// Describes a machine's own loop, and returns the moment that the description is of. If the
    /// machine is catching up, that is the moment at which it should have been there.
    pub fn of_transport(transport: &Transport, song: &Song) -> Option<(Self, Moment)> {
        let state = match transport.span.state {
            PlayState::Free | PlayState::FreePaused { .. } => TransportState::Stopped,
            _ => transport.state(),
        };
        let place = Place {
            state,
            tempo: transport.tempo(),
            section: song.section_by_id(transport.section())?.shared_id(),
            length: transport.span.cycle.length(),
            position: transport.position(),
            unbroken: (transport.cursor - transport.unbroken_since)
                .clamp(Ticks::ZERO, Ticks::LONGEST),
            section_time: transport.section_time,
            song_time: transport.song_time,
            cycles_played: transport.cycles_played as u32,
            cycles_left: transport.cycles_left,
            arranged: transport.arranged.map(|it| it as u32),
        };
        let shared = |&(when, change): &_| Some((when, SharedChange::of(change, song)?));
        let queue = Some(transport.queue.iter().filter_map(shared).collect());
        Some((Self { place: Some(place), queue }, transport.ideal_moment()))
    }

    /// Describes an outside clock that is `beat` quarter notes into the song. The song's
    /// arrangement, if the transport follows it, says which section that falls in.
    pub fn of_beat(
        beat: Ticks,
        tempo: Bpm,
        state: TransportState,
        transport: &Transport,
        song: &Song,
    ) -> Self {
        let mut section = song.section_by_id(transport.section()).unwrap_or(&song.sections[0]);
        let (arrangement, mut state) = (song.arrangement(), state);
        let is_arranged = transport.arranged.is_some() && !arrangement.steps.is_empty();
        let (mut rest, mut cycles) = (beat.max(Ticks::ZERO), 0);
        if is_arranged {
            let pass = song.length_of(arrangement.cycles());
            cycles = rest.0 / pass.0 * i64::from(arrangement.cycles());
            if cycles > 0 && !arrangement.repeat {
                state = TransportState::Stopped;
            }
            rest = rest.wrapped(pass);
            for (name, repeats) in &arrangement.steps {
                section = song.section(name).unwrap_or(section);
                let length = section.cycle.length() * i64::from(*repeats);
                if rest < length {
                    break;
                }
                (rest, cycles) = (rest - length, cycles + i64::from(*repeats));
            }
        }
        let length = section.cycle.length();
        let (position, cycles) = (rest.wrapped(length), (cycles + rest.0 / length.0) as u32);
        let place = Place {
            state,
            tempo,
            section: section.shared_id(),
            length,
            position: position.min(beat),
            unbroken: beat.max(Ticks::ZERO),
            section_time: rest - position,
            song_time: beat.max(Ticks::ZERO) - position,
            cycles_played: cycles,
            cycles_left: transport.cycles_left,
            arranged: transport.arranged.map(|_| if is_arranged { cycles } else { 0 }),
        };
        Self { place: Some(place), queue: None }
    }

    /// Refuses a timeline that no machine could have given. Check one from outside before any other
    /// use.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(place) = self.place {
            // The longest count-in is 255 bars of 64 whole notes.
            place.position.check("a position", Ticks::QUARTER * -65_536)?;
            place.length.check("a cycle's length", Ticks(1))?;
            (place.length - place.position).check("the rest of a cycle", Ticks::ZERO)?;
            for time in [place.unbroken, place.section_time, place.song_time] {
                Error::check_range("a time in the song", time.quarters(), 0.0, 1e9)?;
            }
        }
        let queue = self.queue.as_deref().unwrap_or_default();
        let is_sound = |&(when, change): &(When, SharedChange)| match change {
            SharedChange::Set(it) => it.is_queueable() && when != When::Now,
            _ => when != When::Now,
        };
        match queue.len() <= limits::QUEUED_CHANGES && queue.iter().all(is_sound) {
            true => Ok(()),
            false => Err(Error::Inconsistent("that queue of changes")),
        }
    }

    /// Returns the timeline without its place, so that a follower takes only its queue.
    pub fn queue_alone(self) -> Self {
        Self { place: None, ..self }
    }

    /// Returns the host's timeline as a guest asks to change it. `self` is the host's own, `seen` is
    /// the last that the guest had from the host, and `wanted` is the guest's. What the guest may
    /// not change is left as it is.
    pub fn changed_by(self, (seen, wanted): (&Self, &Self), guest: &Player, song: &Song) -> Self {
        let is_allowed = |&(_, change): &(When, SharedChange)| match change {
            SharedChange::Set(it) => song.check_right_to_set(it, guest).is_ok(),
            _ => guest.rights.tempo,
        };
        let [seen, new] = [seen, wanted].map(|it| it.queue.as_deref().unwrap_or_default());
        let mut queue = self.queue.unwrap_or_default();
        queue.retain(|it| new.contains(it) || !seen.contains(it) || !is_allowed(it));
        queue.extend(new.iter().filter(|it| !seen.contains(it) && is_allowed(it)));
        queue.truncate(limits::QUEUED_CHANGES);
        Self { place: wanted.place.filter(|_| guest.rights.tempo), queue: Some(queue) }
    }
}
