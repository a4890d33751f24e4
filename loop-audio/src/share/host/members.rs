//! Gives each guest a name and a number, and keeps them for when the guest returns.

use std::{collections::VecDeque, sync::Arc};

use loop_core::{Player, PlayerNumber, RecordingId, Rights};

use crate::{
    control::numbered,
    share::{event::Departure, roster::check_name, shared_song::SharedSong, wire::Hello},
};

/// The most guests that a host remembers. Beyond this, it forgets those who came first.
const MOST_MEMBERS: usize = 1024;

/// The most numbers that an earlier host may have given to players without this host knowing.
const UNHEARD_NUMBERS: u16 = 32;

pub(super) struct Members {
    members: VecDeque<Member>,
    /// The highest number that is in use.
    last: PlayerNumber,
    /// The last id that was given to a recording of notes that had nowhere else to go.
    last_spare: Option<RecordingId>,
}

struct Member {
    token: [u64; 2],
    name: Arc<str>,
    /// Whether the member has said goodbye. Their name is then free, so that they get it again if they
    /// restart their game.
    has_left: bool,
    /// The member's number in the present song.
    number: Option<PlayerNumber>,
}

impl Members {
    pub fn new(song: &SharedSong) -> Self {
        let mut members =
            Self { members: VecDeque::new(), last: song.player.number, last_spare: None };
        members.renumber(song);
        members
    }

    /// Forgets the numbers of an earlier song.
    pub fn renumber(&mut self, song: &SharedSong) {
        self.members.iter_mut().for_each(|member| member.number = None);
        let known = song.applied.keys().copied().filter(|&it| it <= PlayerNumber::LAST);
        self.last = known.fold(song.confirmed.last_player(), Ord::max);
        self.last_spare = None;
    }

    /// Returns the player that a greeting stands for. `present` has the other guests' tokens.
    pub fn admit(
        &mut self,
        hello: &Hello,
        song: &SharedSong,
        present: &[[u64; 2]],
    ) -> Result<Player, Departure> {
        check_name(&hello.name, 8)?;
        let known = self.members.iter().position(|it| it.token == hello.token);
        let (name, number) = match known.and_then(|index| self.members.remove(index)) {
            Some(Member { name, number, .. }) => (self.free_name(&name, song), number),
            None => (self.free_name(&hello.name, song), None),
        };
        // A guest who has forgotten the song would use its ids again, so they need a new number.
        let claimed = hello.earlier.filter(|&(id, _)| id == song.id).map(|(_, number)| number);
        let is_free = |&it: &PlayerNumber| {
            let is_taken = it == song.player.number
                || self.members.iter().any(|member| member.number == Some(it));
            number == Some(it) || song.applied.contains_key(&it) && !is_taken
        };
        let number =
            claimed.filter(is_free).or_else(|| self.new_number()).ok_or(Departure::Full)?;
        if self.members.len() == MOST_MEMBERS {
            let absent = self.members.iter().position(|it| !present.contains(&it.token));
            self.members.remove(absent.unwrap_or(0));
        }
        self.members.push_back(Member {
            token: hello.token,
            name: name.clone(),
            has_left: false,
            number: Some(number),
        });
        Ok(Player { number, name, rights: Rights::default() })
    }

    pub fn note_departure(&mut self, token: [u64; 2], reason: &Departure) {
        self.members
            .iter_mut()
            .filter(|it| it.token == token)
            .for_each(|it| it.has_left = *reason == Departure::Left);
    }

    /// Notes that a change uses ids up to this player's. Fails if no host can have given them out.
    pub fn count_ids(&mut self, last: PlayerNumber, song: &SharedSong) -> Result<(), Departure> {
        let given = song.applied.keys().next_back().copied().unwrap_or_default();
        if last > self.last && last.0 > given.0.saturating_add(UNHEARD_NUMBERS)
            || last > PlayerNumber::LAST
        {
            return Err(Departure::broken("a change uses ids that nobody was given"));
        }
        self.last = self.last.max(last);
        Ok(())
    }

    /// Returns an id that no player will use.
    pub fn spare_id(&mut self) -> RecordingId {
        let has_room = |it: &RecordingId| !(it.0 + 1).is_multiple_of(PlayerNumber::RECORDINGS);
        let last = self.last_spare.filter(has_room);
        let last = last.unwrap_or_else(|| self.new_number().unwrap_or(self.last).recording_base());
        *self.last_spare.insert(RecordingId(last.0 + 1))
    }

    fn new_number(&mut self) -> Option<PlayerNumber> {
        (self.last < PlayerNumber::LAST).then_some(())?;
        self.last.0 += 1;
        Some(self.last)
    }

    fn free_name(&self, wanted: &str, song: &SharedSong) -> Arc<str> {
        let is_taken = |name: &str| {
            *song.player.name == *name
                || self.members.iter().any(|it| !it.has_left && *it.name == *name)
        };
        numbered(wanted, is_taken)
    }
}
