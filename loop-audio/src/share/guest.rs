//! A guest's end of the link to its host.
//!
//! A guest's own changes take effect at once. They are then sent to the host, and laid over each of
//! the host's songs until one includes them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use loop_core::{Audio, Delta, PlayerNumber, Rights, Song, Usage};

use super::{
    Common, REQUEST_SECONDS,
    allowance::Allowance,
    channel::Channel,
    event::Departure,
    following::Following,
    link::{Incoming, Limits, Link},
    live::Played,
    local::{changed, changes},
    roster::{MAX_GUESTS, check_name},
    shared_song::{HOST_USAGE, SharedSong},
    wire::{Bytes, Hello, Item, MAX_PRESENCE_BYTES, MOST_LISTED_AUDIO, Message, Request, Update},
};

pub(super) struct Guest {
    pub channel: Channel,
    pub following: Following,
    is_welcomed: bool,
    /// The preview of this player's take that the host has.
    preview: Arc<Delta>,
    /// The other players' previews.
    previews: BTreeMap<PlayerNumber, Arc<Delta>>,
    last_request: f64,
    updates: Allowance,
}

impl Guest {
    pub fn call(number: u8, common: &Common) -> Self {
        let Common { local, song, name, token, .. } = common;
        let mut link = Link::new(number, (Limits::OF_GUEST, Limits::OF_HOST), local.now());
        let audio = song.iter().flat_map(|it| it.confirmed.audio()).map(Audio::fingerprint);
        let audio = BTreeSet::from_iter(audio).into_iter().take(MOST_LISTED_AUDIO).collect();
        let earlier = song.as_ref().map(|it| (it.id, it.player.number));
        link.send(Message::Hello(
            Hello { name: name.clone(), token: *token, earlier, audio }.into(),
        ));
        Self {
            channel: Channel::new(link),
            following: Following::new(local.now()),
            is_welcomed: false,
            preview: Arc::default(),
            previews: BTreeMap::new(),
            last_request: f64::MIN,
            updates: Allowance::new(2.0 / REQUEST_SECONDS, 5.0),
        }
    }

    /// Deals with all that has arrived.
    pub fn receive(&mut self, common: &mut Common) -> Result<(), Departure> {
        let most_bytes = (HOST_USAGE.audio_megabytes + 256) << 20;
        while common.local.has_room()
            && let Some((incoming, arrival)) = self.channel.next(most_bytes, &mut common.local)?
        {
            match incoming {
                Incoming::Item(Item::Update(update)) if self.updates.spend(1, arrival) => {
                    self.update(*update, arrival, common)?
                }
                Incoming::Message(Message::Pong(number, received, waited)) => {
                    self.following.add_pong(number, received, waited, arrival)
                }
                Incoming::Message(Message::Timeline(timeline, time, requests)) => {
                    self.following.add_timeline(*timeline, time, requests)?
                }
                Incoming::Message(Message::Live(player, time, live, is_recorded)) => {
                    let live = self.channel.translate_live(live, arrival, &mut common.local)?;
                    let time = self.following.own_time(time).unwrap_or(arrival);
                    if let Some(live) = live {
                        common.roster.hear(
                            player,
                            Played { time, live, is_recorded },
                            &common.local,
                        );
                    }
                }
                Incoming::Message(Message::Presence(player, Bytes(bytes)))
                    if bytes.len() <= MAX_PRESENCE_BYTES =>
                {
                    common.roster.set_presence(player, bytes)
                }
                Incoming::Message(Message::Silence(player)) => {
                    common.roster.silence(player, &common.local)
                }
                _ => return Err(Departure::broken("a message came out of turn")),
            }
        }
        Ok(())
    }

    /// Sends this player's notes, changes and presence, and follows the host's loop.
    pub fn send(&mut self, played: &[Played], presence: Option<&[u8]>, common: &mut Common) {
        let Common { local, song, preview, .. } = common;
        let Some(song) = song.as_mut().filter(|_| self.is_welcomed) else { return };
        let (player, now) = (song.player.number, local.now());
        for &Played { time, live, is_recorded } in played {
            let time = self.following.host_time(time).unwrap_or(0.0);
            self.channel.send_live((player, time), live, is_recorded, local);
        }
        if let Some(bytes) = presence {
            self.channel.link.send(Message::Presence(player, Bytes(bytes.into())));
        }
        self.following.follow(local);
        if self.channel.link.is_clogged()
            || now < self.last_request + REQUEST_SECONDS
            || !preview.update(local)
        {
            return;
        }
        let own = local.song();
        let delta = song.unsent_changes(&own);
        let preview = (*preview.delta != *self.preview).then(|| Delta::clone(&preview.delta));
        let transport = self.following.take_request(local);
        if delta.is_empty() && preview.is_none() && transport.is_none() {
            return;
        }
        let known = song.expected.audio().map(Audio::fingerprint).collect();
        for delta in [&delta].into_iter().chain(&preview) {
            self.channel.prepare(delta, &known, local);
        }
        self.preview = common.preview.delta.clone();
        let number = song.request(&delta, own);
        self.channel
            .link
            .send_item(Item::Request(Request { number, delta, preview, transport }.into()));
        self.last_request = now;
    }

    /// Returns whether the host has confirmed every change that this player has made.
    pub fn is_settled(&self, common: &mut Common) -> bool {
        let Some(song) = common.song.as_ref().filter(|_| self.is_welcomed) else { return false };
        song.pending.is_empty() && changes(&song.expected, &common.local.song()).is_empty()
    }

    fn update(&mut self, update: Update, now: f64, common: &mut Common) -> Result<(), Departure> {
        let Update { welcome, mut delta, applied, previews, players } = update;
        if welcome.is_some() == self.is_welcomed {
            return Err(Departure::broken("an update came out of turn"));
        }
        let players = players.unwrap_or_else(|| common.roster.players.clone());
        players.iter().try_for_each(|it| check_name(&it.name, 8))?;
        let number = welcome.map(|(_, it)| it).or(common.song.as_ref().map(|it| it.player.number));
        let player = players.iter().find(|it| Some(it.number) == number).cloned();
        let is_sound = players.len() <= 1 + MAX_GUESTS
            && players.iter().all(|it| it.number <= PlayerNumber::LAST);
        let Some(player) = player.filter(|_| is_sound && delta.last_player() <= PlayerNumber::LAST)
        else {
            return Err(Departure::broken("the list of players is wrong"));
        };

        let Common { local, song: shared, roster, .. } = common;
        let received = self.channel.take_audio();
        let pending = shared.iter().flat_map(|it| &it.pending).flat_map(|(_, it)| &it.audio);
        let held = shared.iter().flat_map(|it| it.confirmed.audio()).chain(pending);
        let audio = Vec::from_iter(held.chain(&received).cloned());
        delta.find_audio(&audio);
        let new_song =
            welcome.map(|(id, _)| id).filter(|&id| shared.as_ref().is_none_or(|it| it.id != id));
        let base = shared.as_ref().filter(|_| welcome.is_none()).map(|it| it.confirmed.clone());
        // The host's song is checked before this player's own is given up for it.
        delta.check()?;
        if let Some(id) = new_song {
            check_usage(&changed(Song::default(), &delta))?;
            local.open_empty_song()?;
            *shared = Some(SharedSong::new(id, local.song_number(), player.clone()));
        }
        let Some(shared) = shared else { return Err(Departure::Lost) };
        self.channel.translate(&mut delta, now, local)?;
        let (confirmed, own) = (changed(base.unwrap_or_default(), &delta), local.song());
        check_usage(&confirmed)?;
        let earlier = shared.clone();
        let target = match welcome {
            Some(_) => shared.resume(confirmed, applied, &own),
            None => shared.confirm(confirmed, applied, &own),
        };
        if welcome.is_some() || player != shared.player {
            local.set_player(Some(&player), true);
        }
        shared.player = player;
        roster.set(players, number, local);
        // If the engine refuses the song, what it lacks must not pass for this player's deletions.
        local.edit(changes(&own, &target)).inspect_err(|_| *shared = earlier)?;
        if welcome.is_some() {
            self.following.begin(local);
        }
        self.is_welcomed = true;

        self.previews.retain(|&player, _| roster.has_other(player));
        for (player, mut preview) in
            previews.into_iter().filter(|it| roster.has_other(it.0)).take(MAX_GUESTS)
        {
            preview.find_audio(&audio);
            self.channel.translate(&mut preview, now, local)?;
            let preview = Arc::new(preview);
            self.previews.insert(player, preview.clone());
            check_usage(
                &self
                    .previews
                    .values()
                    .fold(shared.confirmed.clone(), |song, it| song.changed_by(it)),
            )?;
            local.preview(player, preview)?;
        }
        Ok(())
    }
}

impl Common {
    /// Makes the song this player's own for as long as there is no host. A host checks the changes
    /// against the player's rights when they return.
    pub(super) fn play_on_alone(&mut self) {
        self.roster.set(vec![], None, &mut self.local);
        if let Some(song) = &mut self.song {
            song.player.rights = Rights::ALL;
            self.local.set_player(Some(&song.player), false);
        }
    }
}

fn check_usage(song: &Song) -> Result<(), Departure> {
    Ok(Usage::of(song, None).check(HOST_USAGE, HOST_USAGE)?)
}
