//! The host's side: it puts the guests' changes in order, and publishes the result.
//!
//! The engine's song is the shared song. Each guest is sent the difference between that and the
//! last song that it was sent, so every guest arrives at exactly the host's song.

mod members;
mod visitor;

use std::{collections::BTreeMap, sync::Arc};

use loop_core::{Delta, InstrumentSet, Player, PlayerNumber, Rights, Song};

use self::{members::Members, visitor::Visitor};
use super::{
    Common, REQUEST_SECONDS,
    allowance::Allowance,
    event::{Departure, PeerId, SessionEvent},
    link::{Limits, Link},
    live::Played,
    local::changes,
    roster::MAX_GUESTS,
    shared_song::{GUESTS_USAGE, SharedSong},
    wire::{Bytes, Header, Hello, Message},
};
use crate::Error;

pub(super) struct Host {
    visitors: BTreeMap<PeerId, Visitor>,
    /// How often each peer may still call. A peer that has broken a rule may not call at all.
    callers: BTreeMap<PeerId, Option<Allowance>>,
    shared: Shared,
    last_publication: f64,
}

/// The host's state that its visitors use.
struct Shared {
    members: Members,
    /// The start of each player's take in progress.
    previews: BTreeMap<PlayerNumber, Arc<Delta>>,
    /// The last request of each guest that is in the engine's song.
    applied: BTreeMap<PlayerNumber, u64>,
    /// What is to be passed on to the other guests.
    relayed: Vec<(PlayerNumber, Relayed)>,
    /// The number of times that the song, the previews or the players have been published.
    publications: u64,
    published_previews: BTreeMap<PlayerNumber, Arc<Delta>>,
    has_news: bool,
    /// The number of the guests' requests to move the loop, and the mark at which the last has taken
    /// effect.
    moves: (u64, u64),
}

enum Relayed {
    Live(Played),
    Presence(Bytes),
    Silence,
}

impl Host {
    /// Starts hosting the engine's song. A song that has been shared keeps its id and its numbers.
    pub fn start(common: &mut Common) -> Result<Self, Error> {
        let song = Self::adopt_song(common)?;
        let (previews, relayed, publications, published_previews) = Default::default();
        let (members, applied) = (Members::new(song), song.applied.clone());
        let shared = Shared {
            members,
            previews,
            applied,
            relayed,
            publications,
            published_previews,
            has_news: true,
            moves: (0, 0),
        };
        let (visitors, callers) = Default::default();
        let mut host = Self { visitors, callers, shared, last_publication: f64::MIN };
        host.list_players(common);
        Ok(host)
    }

    pub fn receive_packet(&mut self, peer: PeerId, packet: &[u8], now: f64, common: &mut Common) {
        if matches!(self.callers.get(&peer), Some(None)) {
            return;
        }
        let outcome = Header::decode(packet).and_then(|(header, mut messages)| {
            if header.number == 0
                && let Some(Message::Hello(hello)) = messages.first()
            {
                if !self.admit(peer, header, hello, common)? {
                    return Ok(());
                }
                messages.remove(0);
            }
            let link = self.visitors.get_mut(&peer).map(|it| &mut it.channel.link);
            link.filter(|it| it.owns(header))
                .map_or(Ok(()), |it| it.receive((header, messages), packet.len(), now))
        });
        if let Err(reason) = outcome {
            let link = packet.get(1).copied().unwrap_or(0);
            self.dismiss(peer, link, reason, common);
        }
    }

    /// Forgets a peer whose channel has closed.
    pub fn disconnect(&mut self, peer: PeerId, common: &mut Common) {
        if let Some(mut visitor) = self.visitors.remove(&peer) {
            // The guest's last changes may have come just before the channel closed.
            let reason = visitor.receive(&mut self.shared, common).err().unwrap_or(Departure::Lost);
            self.shared.members.note_departure(visitor.token, &reason);
            common.local.events.push(SessionEvent::Dropped(peer, reason));
            self.list_players(common);
        }
        self.callers.remove(&peer);
    }

    /// Says goodbye to every guest.
    pub fn dismiss_all(&mut self, reason: &Departure, common: &mut Common) {
        for peer in Vec::from_iter(self.visitors.keys().copied()) {
            self.dismiss(peer, 0, reason.clone(), common);
        }
    }

    /// Starts again with the song that the engine has opened. The guests call again.
    pub fn restart(&mut self, common: &mut Common) -> Result<(), Error> {
        self.dismiss_all(&Departure::NewSong, common);
        let song = Self::adopt_song(common)?;
        self.shared.members.renumber(song);
        (self.shared.applied, self.shared.previews) = Default::default();
        self.list_players(common);
        Ok(())
    }

    pub fn poll(&mut self, played: &[Played], presence: Option<&[u8]>, common: &mut Common) {
        self.with_each_visitor(common, Visitor::receive);
        // The guests' audio must not exhaust the host's memory while it is on its way.
        let buffered = self.visitors.iter().map(|(&peer, it)| (it.channel.buffered_bytes(), peer));
        let total = buffered.clone().map(|(bytes, _)| bytes).sum::<usize>();
        if let Some((_, peer)) =
            buffered.max().filter(|_| total > GUESTS_USAGE.audio_megabytes << 20)
        {
            self.dismiss(peer, 0, Departure::broken("too much audio came at once"), common);
        }
        self.list_players(common);
        self.publish(common);

        let own = common.roster.players[0].number;
        self.shared.relayed.extend(played.iter().map(|&it| (own, Relayed::Live(it))));
        self.shared.relayed.extend(presence.map(|it| (own, Relayed::Presence(Bytes(it.into())))));
        self.with_each_visitor(common, Visitor::send);
        self.shared.relayed.clear();
    }

    pub fn flush(&mut self, common: &mut Common) {
        self.with_each_visitor(common, Visitor::flush);
    }

    /// Returns whether the guests have been sent every change.
    pub fn is_settled(&self, common: &mut Common) -> bool {
        let is_published =
            |it: &SharedSong| changes(&it.confirmed, &common.local.song()).is_empty();
        common.song.as_ref().is_some_and(is_published)
            && self.visitors.values().all(|it| it.is_up_to_date(&self.shared))
    }

    pub fn instruments(&self) -> InstrumentSet {
        let Shared { previews, published_previews, .. } = &self.shared;
        let previews =
            previews.values().chain(published_previews.values()).map(|it| it.instruments());
        let songs = self.visitors.values().map(Visitor::instruments);
        previews.chain(songs).fold(InstrumentSet::default(), |set, it| set | it)
    }

    fn adopt_song(common: &mut Common) -> Result<&SharedSong, Error> {
        let Common { local, song, name, .. } = common;
        let song = song.get_or_insert_with(|| {
            let number = local.engine.control().song.editor.number_for_host();
            let player = Player { number, name: name.clone(), rights: Rights::ALL };
            SharedSong::new(local.random(), local.song_number(), player)
        });
        if song.player.number >= PlayerNumber::LAST {
            let limit = PlayerNumber::LAST.recording_base().0 as usize;
            return Err(
                loop_core::Error::TooMuchToShare { what: "recording numbers", limit }.into()
            );
        }
        song.player.rights = Rights::ALL;
        local.set_player(Some(&song.player), false);
        let unsigned = local.song();
        let mut signed = Song::clone(&unsigned);
        signed.sign(&song.player.name);
        local.edit(changes(&unsigned, &signed))?;
        song.publish(signed);
        Ok(song)
    }

    /// Takes a peer as a guest. Returns false if the call is ignored, because it came too soon.
    fn admit(
        &mut self,
        peer: PeerId,
        header: Header,
        hello: &Hello,
        common: &mut Common,
    ) -> Result<bool, Departure> {
        let now = common.local.now();
        // Each call makes the host send the whole song.
        let calls = self.callers.entry(peer).or_insert_with(|| Some(Allowance::new(0.5, 20.0)));
        if !calls.as_mut().is_some_and(|it| it.spend(1, now)) {
            return Ok(false);
        }
        self.visitors.retain(|&own, it| own != peer && it.token != hello.token);
        self.list_players(common);
        let Some(song) = common.song.as_ref().filter(|_| self.visitors.len() < MAX_GUESTS) else {
            return Err(Departure::Full);
        };
        let present = Vec::from_iter(self.visitors.values().map(|it| it.token));
        let player = self.shared.members.admit(hello, song, &present)?;
        self.shared.applied.entry(player.number).or_insert(0);
        let link = Link::new(header.link, (Limits::OF_HOST, Limits::OF_GUEST), now);
        self.visitors.insert(peer, Visitor::new(peer, link, player, hello, &self.shared));
        self.list_players(common);
        Ok(true)
    }

    /// Drops a peer and tells it why. `link` is the number that it has used, if it is not a guest.
    fn dismiss(&mut self, peer: PeerId, link: u8, reason: Departure, common: &mut Common) {
        let unknown = || Link::new(link, (Limits::OF_HOST, Limits::OF_GUEST), 0.0);
        let visitor = self.visitors.remove(&peer);
        visitor.iter().for_each(|it| self.shared.members.note_departure(it.token, &reason));
        let link = visitor.map_or_else(unknown, |it| it.channel.link);
        common.outgoing.push((peer, link.close(reason.clone())));
        if matches!(reason, Departure::Broken(_) | Departure::Version(_)) {
            self.callers.insert(peer, None);
        }
        common.local.events.push(SessionEvent::Dropped(peer, reason));
        self.list_players(common);
    }

    fn with_each_visitor(
        &mut self,
        common: &mut Common,
        act: fn(&mut Visitor, &mut Shared, &mut Common) -> Result<(), Departure>,
    ) {
        let outcomes =
            self.visitors.iter_mut().map(|(&peer, it)| (peer, act(it, &mut self.shared, common)));
        let failed = Vec::from_iter(outcomes.filter_map(|(peer, it)| Some((peer, it.err()?))));
        failed.into_iter().for_each(|(peer, reason)| self.dismiss(peer, 0, reason, common));
    }

    /// Brings the roster up to date with the guests who are present, and with their rights.
    fn list_players(&mut self, common: &mut Common) {
        let Common { local, song: Some(song), roster, .. } = common else { return };
        let control = local.engine.lock();
        for player in self.visitors.values_mut().map(|it| &mut it.player) {
            player.rights = control.remote.rights_of(&player.name);
        }
        drop(control);
        let guests = self.visitors.values().map(|it| &it.player);
        let players = Vec::from_iter([&song.player].into_iter().chain(guests).cloned());
        if players != roster.players {
            self.shared.previews.retain(|&number, _| players.iter().any(|it| it.number == number));
            let gone = roster
                .players
                .iter()
                .filter(|old| players.iter().all(|it| it.number != old.number));
            self.shared.relayed.extend(gone.map(|it| (it.number, Relayed::Silence)));
            roster.set(players, Some(song.player.number), local);
            self.shared.has_news = true;
        }
    }

    fn publish(&mut self, common: &mut Common) {
        let Common { local, song: Some(song), preview, .. } = common else { return };
        let (shared, now) = (&mut self.shared, local.now());
        if now < self.last_publication + REQUEST_SECONDS || !preview.update(local) {
            return;
        }
        let earlier = shared.previews.insert(song.player.number, preview.delta.clone());
        let own = local.song();
        if shared.has_news
            || earlier.unwrap_or_default() != preview.delta
            || !changes(&song.confirmed, &own).is_empty()
        {
            song.applied.extend(&shared.applied);
            song.publish(own);
            shared.published_previews.clone_from(&shared.previews);
            (shared.publications, shared.has_news) = (shared.publications + 1, false);
            self.last_publication = now;
        }
    }
}
