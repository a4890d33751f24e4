use std::{fmt, sync::Arc, time::Duration};

use loop_core::{Player, PlayerNumber, Rights, When};
use parking_lot::Mutex;

use super::{
    Common,
    event::{PeerId, SessionEvent, SessionState},
    local::Local,
    roster::check_name,
    state::State,
    wire::MAX_PRESENCE_BYTES,
};
use crate::{Error, action::Action, error::check, handles::Engine, link::HostTime};

/// An engine's part in a shared loop, as its host or as a guest. See the [module](super) for an
/// example.
///
/// Clones refer to the same session, and any thread but the audio thread may use it. Dropping the
/// last clone ends the sharing. The song stays, and the loop plays on.
#[derive(Clone)]
pub struct Session {
    state: Arc<Mutex<State>>,
    engine: Engine,
    epoch: HostTime,
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}

impl Session {
    /// Starts hosting the engine's song for up to 16 guests. `name` is the player's, and becomes
    /// the author of the recordings that have none.
    pub fn host(engine: &Engine, name: &str) -> Result<Self, Error> {
        let session = Self::new(engine, name)?;
        session.take_over().map(|()| session)
    }

    /// Starts calling a host. Once it answers, its song is [opened](crate::Looper::open) in place
    /// of the engine's. If another player has this name, the host adds a number to it.
    pub fn join(engine: &Engine, name: &str, host: PeerId) -> Result<Self, Error> {
        let session = Self::new(engine, name)?;
        session.rejoin(host);
        Ok(session)
    }

    /// Takes a message that has just come from a peer. It is dealt with in the next
    /// [`poll`](Self::poll). A bad message drops that peer, with an event.
    pub fn receive(&self, peer: PeerId, message: &[u8]) {
        self.receive_at(peer, message, self.engine.clock().now());
    }

    /// Works like [`receive`](Self::receive), for a message that arrived at an earlier time. If the
    /// game's networking knows that time, passing it keeps the players' beats closer.
    pub fn receive_at(&self, peer: PeerId, message: &[u8], arrival: impl Into<HostTime>) {
        let seconds = arrival.into().min(self.engine.clock().now()).seconds_since(self.epoch);
        self.state.lock().receive(peer, message, seconds);
    }

    /// Does the session's work, and returns the messages to send at once, in order. Call this in
    /// every frame of the game, or more often.
    ///
    /// A call that meets a new preset loads it, which may take tens of milliseconds. It does not
    /// hold the engine's lock meanwhile, so other threads can play.
    #[must_use = "the messages must be sent"]
    pub fn poll(&self) -> Vec<(PeerId, Vec<u8>)> {
        self.state.lock().poll()
    }

    /// Reports that the channel to a peer has closed. Without this, the session waits five seconds
    /// for the peer. A host also takes calls again from a peer that it had dropped for a bad message.
    pub fn disconnect(&self, peer: PeerId) {
        self.state.lock().disconnect(peer);
    }

    /// Leaves the others, and plays on alone with the whole song. The next [`poll`](Self::poll)
    /// returns the goodbyes.
    pub fn leave(&self) {
        self.state.lock().leave();
    }

    /// Calls a host, which may be a new one. If it has the same song, the takes and edits that were
    /// made meanwhile are sent to it.
    pub fn rejoin(&self, host: PeerId) {
        self.state.lock().join(host);
    }

    /// Becomes the host, as when the host has gone. The others then [`rejoin`](Self::rejoin) this
    /// player.
    pub fn take_over(&self) -> Result<(), Error> {
        self.state.lock().host()
    }

    /// Returns the session's part in the shared loop.
    pub fn state(&self) -> SessionState {
        self.state.lock().state()
    }

    /// Returns whether the others have every change that has been made here. For a guest, the host
    /// has confirmed them. Wait for this before leaving.
    pub fn is_settled(&self) -> bool {
        self.state.lock().is_settled()
    }

    /// Returns this engine's player, once the session has a song.
    pub fn player(&self) -> Option<Player> {
        self.state.lock().common.song.as_ref().map(|song| song.player.clone())
    }

    /// Returns every player who is present, with the host first. It is empty while there is no host.
    pub fn players(&self) -> Vec<Player> {
        self.state.lock().common.roster.players.clone()
    }

    /// Returns the quickest recent round trip from a guest to its host.
    pub fn round_trip(&self) -> Option<Duration> {
        self.state.lock().round_trip().and_then(|it| Duration::try_from_secs_f64(it).ok())
    }

    /// Removes and returns the oldest event that has not been read.
    pub fn next_event(&self) -> Option<SessionEvent> {
        self.state.lock().common.local.events.0.pop_front()
    }

    /// Sets what the guest with this name may change, while this session is the host. With `None`,
    /// it sets the rights of every guest who has none of their own.
    pub fn set_rights(&self, guest: Option<&str>, rights: Rights) -> Result<(), Error> {
        self.engine.perform(Action::Rights(guest.map(Into::into), rights))
    }

    /// Sets when the other players' live notes sound here.
    ///
    /// With `When::Now`, the default, they sound as they arrive. Otherwise they sound exactly a beat,
    /// a bar or a cycle after they were played, so they are in time. While the loop is not playing,
    /// they always sound as they arrive. Each raises its [event](crate::NoteEvent::player) as it
    /// sounds.
    pub fn set_note_delay(&self, delay: When) -> Result<(), Error> {
        self.engine.perform(Action::RemoteNotes(delay))
    }

    /// Sets up to 256 bytes that the other players can read, such as the poses of this player's
    /// hands. The newest are sent, at most 30 times a second.
    pub fn set_presence(&self, bytes: &[u8]) -> Result<(), Error> {
        check("the bytes of a presence", bytes.len() as f64, 0.0, MAX_PRESENCE_BYTES as f64)?;
        bytes.clone_into(&mut self.state.lock().presence);
        Ok(())
    }

    /// Returns another player's newest presence. It comes from their machine, so check it before use.
    pub fn presence(&self, player: PlayerNumber) -> Vec<u8> {
        self.state.lock().common.roster.presence(player).unwrap_or_default().into()
    }

    fn new(engine: &Engine, name: &str) -> Result<Self, Error> {
        check_name(name, 0)?;
        let (local, mut control) = (Local::new(engine), engine.lock());
        if std::mem::replace(&mut control.remote.has_session, true) {
            return Err(Error::AlreadyShared);
        }
        let token = *control.remote.token.get_or_insert_with(|| [local.random(), local.random()]);
        drop(control);
        let (epoch, (song, roster, preview, outgoing)) = (local.epoch, Default::default());
        let common = Common { local, name: name.into(), token, song, roster, preview, outgoing };
        Ok(Self { state: Arc::new(Mutex::new(State::new(common))), engine: engine.clone(), epoch })
    }
}
