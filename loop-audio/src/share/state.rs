//! A session's state, and its changes between hosting, being a guest and being alone.

use std::mem::{replace, take};

use loop_core::InstrumentSet;

use super::{
    Common, REQUEST_SECONDS,
    event::{Departure, PeerId, SessionEvent, SessionState},
    guest::Guest,
    host::Host,
    live::OwnNotes,
    wire::Header,
};
use crate::{Error, action::Remote};

/// The time after which a presence that has not changed is sent again.
const PRESENCE_SECONDS: f64 = 0.5;

pub(super) struct State {
    pub common: Common,
    role: Role,
    notes: OwnNotes,
    /// The number of the last link that this session began as a guest.
    last_link: u8,
    pub presence: Vec<u8>,
    /// The presence that was last sent, and the time.
    presence_sent: (Vec<u8>, f64),
}

enum Role {
    Host(Box<Host>),
    Guest(PeerId, Box<Guest>),
    Alone,
}

impl State {
    pub fn new(common: Common) -> Self {
        let (notes, last_link) = (OwnNotes::new(&common.local), common.local.random() as u8);
        Self {
            common,
            role: Role::Alone,
            notes,
            last_link,
            presence: vec![],
            presence_sent: (vec![], f64::MIN),
        }
    }

    pub fn state(&self) -> SessionState {
        match &self.role {
            Role::Host(_) => SessionState::Hosting,
            Role::Guest(_, guest) if guest.following.is_in_step(&self.common.local) => {
                SessionState::Joined
            }
            Role::Guest(..) => SessionState::Joining,
            Role::Alone => SessionState::Alone,
        }
    }

    pub fn round_trip(&self) -> Option<f64> {
        let Role::Guest(_, guest) = &self.role else { return None };
        (self.state() == SessionState::Joined).then(|| guest.following.round_trip())
    }

    pub fn is_settled(&mut self) -> bool {
        let mut control = self.common.local.engine.control();
        // A take that is ending is not in the song yet.
        if !control.link.replica.ending_takes().is_empty()
            || control.link.replica.machine().coming_clips() > 0
        {
            return false;
        }
        drop(control);
        match &self.role {
            Role::Host(host) => host.is_settled(&mut self.common),
            Role::Guest(_, guest) => guest.is_settled(&mut self.common),
            Role::Alone => false,
        }
    }

    pub fn host(&mut self) -> Result<(), Error> {
        if !matches!(self.role, Role::Host(_)) {
            self.leave();
            self.forget_replaced_song();
            self.role = Role::Host(Host::start(&mut self.common)?.into());
        }
        Ok(())
    }

    pub fn join(&mut self, host: PeerId) {
        // The greeting replaces an earlier link to the same host, which needs no goodbye.
        if matches!(self.role, Role::Guest(peer, _) if peer == host) {
            self.role = Role::Alone;
        }
        self.leave();
        self.forget_replaced_song();
        self.last_link = self.last_link.wrapping_add(1);
        self.role = Role::Guest(host, Guest::call(self.last_link, &self.common).into());
    }

    pub fn leave(&mut self) {
        match replace(&mut self.role, Role::Alone) {
            Role::Host(mut host) => host.dismiss_all(&Departure::Left, &mut self.common),
            Role::Guest(peer, guest) => {
                self.common.outgoing.push((peer, guest.channel.link.close(Departure::Left)))
            }
            Role::Alone => {}
        }
        self.common.play_on_alone();
    }

    pub fn disconnect(&mut self, peer: PeerId) {
        match &mut self.role {
            Role::Host(host) => host.disconnect(peer, &mut self.common),
            Role::Guest(host, guest) if *host == peer => {
                // The host's last changes may have come just before the channel closed.
                let reason = guest.receive(&mut self.common).err().unwrap_or(Departure::Lost);
                self.role = Role::Alone;
                self.common.local.events.push(SessionEvent::Dropped(peer, reason));
                self.common.play_on_alone();
            }
            _ => {}
        }
    }

    pub fn receive(&mut self, peer: PeerId, packet: &[u8], now: f64) {
        match &mut self.role {
            Role::Host(host) => host.receive_packet(peer, packet, now, &mut self.common),
            Role::Guest(host, guest) if *host == peer => {
                let link = &mut guest.channel.link;
                let outcome =
                    Header::decode(packet).and_then(|decoded| match link.owns(decoded.0) {
                        true => link.receive(decoded, packet.len(), now),
                        false => Ok(()),
                    });
                outcome.unwrap_or_else(|reason| self.drop_host(reason));
            }
            _ => {}
        }
    }

    pub fn poll(&mut self) -> Vec<(PeerId, Vec<u8>)> {
        self.follow_opening();
        self.common.local.replace_stand_ins();
        let (played, presence) = (self.notes.take(&self.common.local), self.take_presence());
        let common = &mut self.common;
        let mut outcome = Ok(());
        match &mut self.role {
            Role::Host(host) => host.poll(&played, presence.as_deref(), common),
            Role::Guest(_, guest) => {
                outcome = guest
                    .receive(common)
                    .map(|()| guest.send(&played, presence.as_deref(), common));
            }
            Role::Alone => {}
        }
        outcome.unwrap_or_else(|reason| self.drop_host(reason));
        self.common.roster.play(&self.common.local);
        self.common.local.keep(self.instruments());
        self.flush().unwrap_or_else(|reason| self.drop_host(reason));
        take(&mut self.common.outgoing)
    }

    /// Makes the packets. Pings and their answers are timed here, after all the slow work.
    fn flush(&mut self) -> Result<(), Departure> {
        let now = self.common.local.now();
        match &mut self.role {
            Role::Host(host) => host.flush(&mut self.common),
            Role::Guest(host, guest) => {
                let link = &mut guest.channel.link;
                guest.following.ping(now).into_iter().for_each(|ping| link.send(ping));
                self.common.outgoing.extend(link.flush(now)?.into_iter().map(|it| (*host, it)));
            }
            Role::Alone => {}
        }
        Ok(())
    }

    fn drop_host(&mut self, reason: Departure) {
        let Role::Guest(host, guest) = replace(&mut self.role, Role::Alone) else { return };
        self.common.outgoing.push((host, guest.channel.link.close(reason.clone())));
        self.common.play_on_alone();
        if reason.is_temporary() {
            self.join(host);
        }
        self.common.local.events.push(SessionEvent::Dropped(host, reason));
    }

    /// Starts afresh if the engine has opened another song, or undo has brought one back.
    fn follow_opening(&mut self) {
        if !self.forget_replaced_song() {
            return;
        }
        match &mut self.role {
            Role::Host(host) => host.restart(&mut self.common).unwrap_or_else(|_| self.leave()),
            &mut Role::Guest(host, _) => self.join(host),
            Role::Alone => {}
        }
    }

    /// Forgets the shared song if the engine no longer has it open, and returns whether it did.
    fn forget_replaced_song(&mut self) -> bool {
        let Common { local, song, .. } = &mut self.common;
        let is_replaced = song.take_if(|it| it.song_number != local.song_number()).is_some();
        if is_replaced {
            local.set_player(None, false);
        }
        is_replaced
    }

    /// Returns the presence if it has changed, and now and then for any player who has not seen it.
    fn take_presence(&mut self) -> Option<Vec<u8>> {
        let (now, (sent, time)) = (self.common.local.now(), &self.presence_sent);
        let is_changed = *sent != self.presence;
        let interval = if is_changed { REQUEST_SECONDS } else { PRESENCE_SECONDS };
        (now >= time + interval && (is_changed || !sent.is_empty())).then_some(())?;
        self.presence_sent = (self.presence.clone(), now);
        Some(self.presence.clone())
    }

    /// Returns the sounds whose ids must keep their meaning.
    fn instruments(&self) -> InstrumentSet {
        let Common { song, roster, preview, .. } = &self.common;
        let of_host =
            if let Role::Host(host) = &self.role { host.instruments() } else { <_>::default() };
        let of_song = song.as_ref().map(|it| it.instruments()).unwrap_or_default();
        of_host | of_song | roster.instruments() | preview.delta.instruments()
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.leave();
        let local = &self.common.local;
        local.set_player(None, false);
        local.tell(Remote::Keep(InstrumentSet::default()));
        local.engine.lock().remote.has_session = false;
    }
}
