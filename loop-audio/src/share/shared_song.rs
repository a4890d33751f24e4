//! A player's record of the song that is shared. It outlives any one link, and any one host.

use std::collections::{BTreeMap, VecDeque};

use loop_core::{Delta, InstrumentSet, Player, PlayerNumber, Song, Usage, limits};

use super::local::{changed, changes};

/// The most that the recordings of one guest may take.
pub(super) const GUEST_USAGE: Usage = Usage {
    recordings: 512,
    notes: 200_000,
    instruments: 64,
    audio_megabytes: 128,
    notes_a_second: 2048,
};

/// The most that guests may make the whole song take. The rest of its room is the host's.
pub(super) const GUESTS_USAGE: Usage = Usage {
    recordings: 3072,
    notes: 750_000,
    instruments: 192,
    audio_megabytes: 512,
    notes_a_second: 6000,
};

/// The most that a guest accepts from a host.
pub(super) const HOST_USAGE: Usage = Usage {
    recordings: limits::RECORDINGS,
    notes: 2 * limits::NOTES,
    instruments: 255,
    audio_megabytes: 1024,
    notes_a_second: 12_000,
};

#[derive(Clone)]
pub(super) struct SharedSong {
    /// A random number that the song keeps under every host.
    pub id: u64,
    /// The engine's [number](crate::Looper::song_number) for the song.
    pub song_number: u64,
    pub player: Player,
    /// The song as the host last published it.
    pub confirmed: Song,
    /// The last request of each player that is in that song. The host's own entry counts its publications.
    pub applied: BTreeMap<PlayerNumber, u64>,
    /// This player's requests that the host has yet to deal with, by their numbers.
    pub pending: VecDeque<(u64, Delta)>,
    /// The confirmed song with the pending changes. The engine's song differs from it by the
    /// changes that have not been sent.
    pub expected: Song,
    pub last_request: u64,
}

impl SharedSong {
    pub fn new(id: u64, song_number: u64, player: Player) -> Self {
        let (confirmed, applied, pending, expected, last_request) = Default::default();
        Self { id, song_number, player, confirmed, applied, pending, expected, last_request }
    }

    /// Returns the changes in `own`, the engine's song, that have not been sent.
    pub fn unsent_changes(&mut self, own: &Song) -> Delta {
        let delta = changes(&self.expected, own);
        if delta.is_empty() {
            // Equal songs are made to share their memory, so that the next comparison reads no notes.
            self.expected = own.clone();
            if self.pending.is_empty() {
                self.confirmed = own.clone();
            }
        }
        delta
    }

    /// Notes the changes that a guest is about to send, and returns the request's number.
    pub fn request(&mut self, delta: &Delta, own: Song) -> u64 {
        self.last_request += 1;
        self.pending.push_back((self.last_request, delta.clone()));
        self.expected = own;
        self.last_request
    }

    /// Takes the host's next song. Returns what `own`, the engine's song, must become.
    pub fn confirm(
        &mut self,
        confirmed: Song,
        applied: Vec<(PlayerNumber, u64)>,
        own: &Song,
    ) -> Song {
        let unsent = changes(&self.expected, own);
        self.applied.extend(applied);
        let done = self.applied.get(&self.player.number).copied().unwrap_or(0);
        self.pending.retain(|&(number, _)| number > done);
        self.expected =
            self.pending.iter().fold(confirmed.clone(), |song, (_, it)| changed(song, it));
        self.confirmed = confirmed;
        changed(self.expected.clone(), &unsent)
    }

    /// Works like [`confirm`](Self::confirm), for the first song on a new link. Every change that
    /// the host has not had counts as unsent again.
    pub fn resume(
        &mut self,
        confirmed: Song,
        applied: Vec<(PlayerNumber, u64)>,
        own: &Song,
    ) -> Song {
        let applied = BTreeMap::from_iter(applied);
        let last = |player| applied.get(player).copied().unwrap_or(0);
        let done = last(&self.player.number);
        let arrived = self.pending.drain(..).filter(|&(number, _)| number <= done);
        let base = arrived.fold(self.confirmed.clone(), |song, (_, it)| changed(song, &it));
        let mut song = changed(confirmed.clone(), &changes(&base, own));
        // A new host may have missed updates that this player received.
        if self.applied.iter().any(|(player, &number)| number > last(player)) {
            let mut unheard = changes(&song, own);
            unheard.keep_music_missing_from(&song);
            song = changed(song, &unheard);
        }
        self.last_request = self.last_request.max(done);
        (self.expected, self.confirmed, self.applied) = (confirmed.clone(), confirmed, applied);
        song
    }

    /// Makes a song the confirmed one, as a host does.
    pub fn publish(&mut self, song: Song) {
        self.last_request += 1;
        self.applied.insert(self.player.number, self.last_request);
        self.pending.clear();
        (self.expected, self.confirmed) = (song.clone(), song);
    }

    pub fn instruments(&self) -> InstrumentSet {
        let songs = self.confirmed.instruments() | self.expected.instruments();
        self.pending.iter().fold(songs, |set, (_, delta)| set | delta.instruments())
    }
}
