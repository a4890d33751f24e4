//! The other players, as they sound and appear on this machine.

use std::{collections::BTreeMap, sync::Arc};

use loop_core::{InstrumentSet, Player, PlayerNumber};

use super::{
    event::SessionEvent,
    live::{Played, RemoteNotes},
    local::Local,
};
use crate::{Error, action::Remote};

/// The most guests that a host takes.
pub const MAX_GUESTS: usize = 16;

const NAME_CHARACTERS: usize = 64;

#[derive(Default)]
pub(super) struct Roster {
    /// Every player who is present, with the host first. This engine's own is among them.
    pub players: Vec<Player>,
    others: BTreeMap<PlayerNumber, Other>,
}

struct Other {
    notes: RemoteNotes,
    presence: Vec<u8>,
}

impl Roster {
    /// Replaces the list of players. Those who have gone fall silent.
    pub fn set(&mut self, players: Vec<Player>, own: Option<PlayerNumber>, local: &mut Local) {
        for player in std::mem::replace(&mut self.players, players) {
            let has_gone = self.players.iter().all(|it| it.number != player.number);
            if has_gone && self.others.remove(&player.number).is_some() {
                local.tell(Remote::Silence(player.number));
                // Dropping a preview is never refused.
                let _ = local.preview(player.number, Arc::default());
                local.events.push(SessionEvent::Left(player));
            }
        }
        for player in self.players.iter().filter(|it| Some(it.number) != own) {
            self.others.entry(player.number).or_insert_with(|| {
                local.events.push(SessionEvent::Joined(player.clone()));
                Other { notes: RemoteNotes::new(player.number), presence: vec![] }
            });
        }
    }

    /// Releases a player's keys, and drops their notes that wait.
    pub fn silence(&mut self, player: PlayerNumber, local: &Local) {
        if let Some(other) = self.others.get_mut(&player) {
            other.notes.clear();
            local.tell(Remote::Silence(player));
        }
    }

    pub fn has_other(&self, player: PlayerNumber) -> bool {
        self.others.contains_key(&player)
    }

    /// Takes something that another player did, and returns whether it was within their limit.
    pub fn hear(&mut self, player: PlayerNumber, played: Played, local: &Local) -> bool {
        self.others.get_mut(&player).is_some_and(|it| it.notes.add(played, local))
    }

    pub fn play(&mut self, local: &Local) {
        self.others.values_mut().for_each(|it| it.notes.play(local));
    }

    pub fn presence(&self, player: PlayerNumber) -> Option<&[u8]> {
        self.others.get(&player).map(|it| &*it.presence)
    }

    pub fn set_presence(&mut self, player: PlayerNumber, bytes: Vec<u8>) {
        self.others.entry(player).and_modify(|it| it.presence = bytes);
    }

    pub fn instruments(&self) -> InstrumentSet {
        self.others.values().fold(InstrumentSet::default(), |set, it| set | it.notes.instruments())
    }
}

/// Refuses a name that could not be shown safely. A host may add a number to a name, so its list of
/// players is checked with some `slack`.
pub(super) fn check_name(name: &str, slack: usize) -> Result<(), Error> {
    let has_length = !name.trim().is_empty() && name.chars().count() <= NAME_CHARACTERS + slack;
    (has_length && !name.contains(char::is_control)).then_some(()).ok_or(Error::PlayerName)
}
