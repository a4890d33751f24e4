//! The host's end of the link to one guest.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use loop_core::{Audio, Delta, InstrumentSet, Player, PlayerNumber, Requests, Song, Usage};

use super::{Relayed, Shared};
use crate::share::{
    Common, REQUEST_SECONDS,
    allowance::Allowance,
    channel::Channel,
    event::{Departure, PeerId},
    link::{Incoming, Link},
    live::Played,
    local::changes,
    shared_song::{GUEST_USAGE, GUESTS_USAGE},
    wire::{Hello, Item, MAX_PRESENCE_BYTES, Message, Micros, Request, TransportRequest, Update},
};

/// The time between two timelines while nothing happens.
const TIMELINE_SECONDS: f64 = 0.25;

/// The longest that a guest may take to hear of a deletion, and its last request from before to arrive.
const CROSSING_SECONDS: f64 = 10.0;

pub(super) struct Visitor {
    peer: PeerId,
    pub channel: Channel,
    pub player: Player,
    pub token: [u64; 2],
    sent: Sent,
    /// The fingerprints of audio that the guest has, although it is not in the song that it was sent.
    audio: BTreeSet<u128>,
    /// The audio that has lately left the guest's song, with the time. A copy of it may be on its way.
    deleted: Vec<(f64, Audio)>,
    /// The number of each ping that waits for its answer, and the time of its arrival.
    pings: Vec<(u8, f64)>,
    /// The number of the guest's requests to move the loop.
    moves: u64,
    requests: Allowance,
    /// How often the guest's presence is passed on.
    presences: Allowance,
}

/// What a guest has been sent.
#[derive(Default)]
struct Sent {
    is_welcomed: bool,
    publication: u64,
    song: Song,
    applied: BTreeMap<PlayerNumber, u64>,
    previews: BTreeMap<PlayerNumber, Arc<Delta>>,
    players: Vec<Player>,
    /// The time of the last timeline, and the host's and the guests' requests that it included.
    timeline: Option<(f64, Requests, u64)>,
}

impl Visitor {
    pub fn new(peer: PeerId, link: Link, player: Player, hello: &Hello, shared: &Shared) -> Self {
        Self {
            peer,
            channel: Channel::new(link),
            player,
            token: hello.token,
            // The welcome waits for a publication, which includes the guest's last requests.
            sent: Sent { publication: shared.publications, ..Sent::default() },
            audio: hello.audio.iter().copied().collect(),
            deleted: vec![],
            pings: vec![],
            moves: 0,
            requests: Allowance::new(2.0 / REQUEST_SECONDS, 5.0),
            presences: Allowance::new(2.0 / REQUEST_SECONDS, 1.0),
        }
    }

    pub fn is_up_to_date(&self, shared: &Shared) -> bool {
        self.sent.publication == shared.publications && self.channel.link.is_answered()
    }

    pub fn instruments(&self) -> InstrumentSet {
        self.sent.song.instruments()
    }

    /// Deals with all that has arrived.
    pub fn receive(&mut self, shared: &mut Shared, common: &mut Common) -> Result<(), Departure> {
        let (number, most_bytes) = (self.player.number, (2 * GUEST_USAGE.audio_megabytes) << 20);
        while common.local.has_room()
            && let Some((incoming, arrival)) = self.channel.next(most_bytes, &mut common.local)?
        {
            match incoming {
                Incoming::Message(Message::Ping(ping)) => self.pings.push((ping, arrival)),
                Incoming::Item(Item::Request(request)) => {
                    if !self.requests.spend(1, arrival) {
                        return Err(Departure::broken("changes came too fast"));
                    }
                    self.apply(*request, arrival, shared, common)?
                }
                // A guest can speak only for itself, whatever player it names.
                Incoming::Message(Message::Live(_, time, live, is_recorded)) => {
                    let live = self.channel.translate_live(live, arrival, &mut common.local)?;
                    let played =
                        live.map(|live| Played { time: time.seconds(), live, is_recorded });
                    let heard = played.filter(|&it| common.roster.hear(number, it, &common.local));
                    shared.relayed.extend(heard.map(|it| (number, Relayed::Live(it))));
                }
                Incoming::Message(Message::Presence(_, bytes))
                    if bytes.0.len() <= MAX_PRESENCE_BYTES =>
                {
                    common.roster.set_presence(number, bytes.0.clone());
                    let is_allowed = self.presences.spend(1, arrival);
                    shared.relayed.extend(is_allowed.then_some((number, Relayed::Presence(bytes))));
                }
                _ => return Err(Departure::broken("a message came out of turn")),
            }
        }
        Ok(())
    }

    /// Sends the newest publication, and what the other players have done live.
    pub fn send(&mut self, shared: &mut Shared, common: &mut Common) -> Result<(), Departure> {
        self.deleted.retain(|(time, _)| common.local.now() < time + CROSSING_SECONDS);
        if self.sent.publication != shared.publications && !self.channel.link.is_clogged() {
            self.send_update(shared, common);
        }
        let others =
            shared.relayed.iter().filter(|it| self.sent.is_welcomed && it.0 != self.player.number);
        for (player, relayed) in others {
            match relayed {
                &Relayed::Live(Played { time, live, is_recorded }) => {
                    self.channel.send_live((*player, time), live, is_recorded, &common.local)
                }
                Relayed::Silence => self.channel.link.send(Message::Silence(*player)),
                Relayed::Presence(bytes) => {
                    self.channel.link.send(Message::Presence(*player, bytes.clone()))
                }
            }
        }
        self.send_timeline(shared, common);
        Ok(())
    }

    /// Answers the pings as late as possible, and hands the packets to the game.
    pub fn flush(&mut self, _: &mut Shared, common: &mut Common) -> Result<(), Departure> {
        let (link, now) = (&mut self.channel.link, common.local.now());
        for (ping, arrival) in self.pings.drain(..) {
            link.send(Message::Pong(ping, Micros::of(arrival), Micros::of(now - arrival)));
        }
        common.outgoing.extend(link.flush(now)?.into_iter().map(|packet| (self.peer, packet)));
        Ok(())
    }

    fn apply(
        &mut self,
        request: Request,
        now: f64,
        shared: &mut Shared,
        common: &mut Common,
    ) -> Result<(), Departure> {
        let Request { number, delta, preview, transport } = request;
        let (player, received) = (self.player.number, self.channel.take_audio());
        let delta = self.accept(delta, &received, now, shared, common)?;
        self.audio.extend(delta.audio.iter().map(Audio::fingerprint));
        shared.previews.extend(preview.is_some().then(|| (player, Arc::default())));
        self.check_usage(&delta, shared, common)?;
        common.local.edit(delta)?;
        shared.applied.insert(player, number);
        shared.has_news = true;
        if let Some(mut preview) = preview {
            preview.keep_additions();
            let preview = self.accept(preview, &received, now, shared, common)?;
            self.check_usage(&preview, shared, common)?;
            let preview = Arc::new(preview);
            common.local.preview(player, preview.clone())?;
            shared.previews.insert(player, preview);
        }
        transport.map_or(Ok(()), |request| self.move_loop(request, shared, common))
    }

    /// Checks a delta, and returns the part of it that the guest may make.
    fn accept(
        &mut self,
        mut delta: Delta,
        received: &[Audio],
        now: f64,
        shared: &mut Shared,
        common: &mut Common,
    ) -> Result<Delta, Departure> {
        let Common { local, song: Some(song), .. } = common else { return Err(Departure::Lost) };
        shared.members.count_ids(delta.last_player(), song)?;
        let is_anothers = |it| {
            it != self.player.number
                && (it == song.player.number || shared.applied.contains_key(&it))
        };
        if delta.crowded_players().any(is_anothers) {
            return Err(Departure::broken("a change uses up another player's ids"));
        }
        self.channel.translate(&mut delta, now, local)?;
        let own = local.song();
        delta.find_audio(
            own.audio()
                .chain(self.sent.song.audio())
                .chain(self.deleted.iter().map(|it| &it.1))
                .chain(received),
        );
        // The rights may have changed while the delta was on its way, so a refusal is no fault.
        let _ = delta.restrict(&own, &self.player, || shared.members.spare_id());
        Ok(delta)
    }

    /// Refuses a delta that would make the song, with every preview, ask too much of a machine.
    fn check_usage(
        &self,
        delta: &Delta,
        shared: &Shared,
        common: &mut Common,
    ) -> Result<(), Departure> {
        let before =
            shared.previews.values().fold(common.local.song(), |song, it| song.changed_by(it));
        let after = before.clone().changed_by(delta);
        for (author, limits) in [(Some(&*self.player.name), GUEST_USAGE), (None, GUESTS_USAGE)] {
            Usage::of(&after, author).check(Usage::of(&before, author), limits)?;
        }
        Ok(())
    }

    fn move_loop(
        &mut self,
        request: TransportRequest,
        shared: &mut Shared,
        common: &mut Common,
    ) -> Result<(), Departure> {
        let (TransportRequest { seen, wanted, time }, local) = (request, &mut common.local);
        seen.check().and(wanted.check())?;
        let song = local.song();
        if let Some(own) = local.coming_timeline() {
            local.follow(
                own.changed_by((&seen, &wanted), &self.player, &song),
                time.seconds(),
                None,
            )?;
        }
        self.moves += 1;
        shared.moves = (shared.moves.0 + 1, local.mark());
        Ok(())
    }

    fn send_update(&mut self, shared: &Shared, common: &Common) {
        let Common { local, song: Some(song), roster, .. } = common else { return };
        let (sent, own) = (&mut self.sent, self.player.number);
        let is_new = |(player, preview): &(&PlayerNumber, &Arc<Delta>)| {
            **player != own
                && sent.previews.get(player).map_or(!preview.is_empty(), |it| it != *preview)
        };
        let previews = shared.published_previews.iter().filter(is_new);
        // A player can leave and be back before the next update, so their preview is ended by name.
        let ended = sent
            .previews
            .keys()
            .filter(|it| **it != own && !shared.published_previews.contains_key(it));
        let ended = ended.map(|&player| (player, Delta::default()));
        let applied =
            song.applied.iter().filter(|&(player, it)| sent.applied.get(player) != Some(it));
        let update = Update {
            welcome: (!sent.is_welcomed).then_some((song.id, own)),
            delta: changes(&sent.song, &song.confirmed),
            applied: applied.map(|(&player, &number)| (player, number)).collect(),
            previews: previews
                .map(|(&player, it)| (player, Delta::clone(it)))
                .chain(ended)
                .collect(),
            players: (roster.players != sent.players).then(|| roster.players.clone()),
        };
        let mut known = std::mem::take(&mut self.audio);
        known.extend(sent.song.audio().map(Audio::fingerprint));
        for delta in [&update.delta].into_iter().chain(update.previews.iter().map(|(_, it)| it)) {
            self.channel.prepare(delta, &known, local);
        }
        self.channel.link.send_item(Item::Update(update.into()));
        let mut seen = BTreeSet::from_iter(song.confirmed.audio().map(Audio::fingerprint));
        let deleted = sent.song.audio().filter(|it| seen.insert(it.fingerprint()));
        self.deleted.extend(deleted.map(|it| (local.now(), it.clone())));
        *sent = Sent {
            is_welcomed: true,
            publication: shared.publications,
            song: song.confirmed.clone(),
            applied: song.applied.clone(),
            previews: shared.published_previews.clone(),
            players: roster.players.clone(),
            timeline: sent.timeline,
        };
    }

    /// Sends the loop's timeline at once if anyone has moved it, and otherwise with the answer to a
    /// ping now and then.
    fn send_timeline(&mut self, shared: &Shared, common: &Common) {
        let (local, now) = (&common.local, common.local.now());
        if !self.sent.is_welcomed || !local.has_rendered(shared.moves.1) {
            return;
        }
        let requests = local.engine.control().status().transport.requests();
        let is_due = self.sent.timeline.is_none_or(|(time, own, guests)| {
            let is_moved = (own, guests) != (requests, shared.moves.0);
            is_moved || now >= time + TIMELINE_SECONDS && !self.pings.is_empty()
        });
        if let Some((timeline, time, requests)) = is_due.then(|| local.timeline()).flatten() {
            self.channel.link.send(Message::Timeline(
                timeline.into(),
                Micros::of(time),
                self.moves,
            ));
            self.sent.timeline = Some((now, requests, shared.moves.0));
        }
    }
}
