//! Runs a shared loop's session, whose messages the game carries.

use std::ops::Deref;

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::*;
use loop_audio::share::{PeerId, Session, SessionEvent};

use crate::{LoopwoodSystems, announce};

/// Insert this to share the loop. The plugin polls the session in every frame.
///
/// ```ignore
/// commands.insert_resource(SharedLoop(Session::host(&engine, "Host")?));
/// ```
///
/// Send each [`PeerMessage`], and pass each message that arrives to [`Session::receive`]. To leave,
/// call [`Session::leave`], and remove this resource in a later frame.
#[derive(Clone, Debug, Resource)]
pub struct SharedLoop(pub Session);

impl Deref for SharedLoop {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.0
    }
}

/// A message for the game to send at once, over its reliable, ordered channel to a peer.
#[derive(Clone, Debug, PartialEq, Event, Message)]
pub struct PeerMessage {
    /// The peer to send it to.
    pub peer: PeerId,
    /// The whole message.
    pub bytes: Vec<u8>,
}

/// A player has come or gone, a peer has been dropped, or a preset is missing.
#[derive(Clone, Debug, PartialEq, Event, Message)]
pub struct SessionChanged(pub SessionEvent);

pub(crate) fn register(app: &mut App) {
    // The poll follows the sticks, so that a stroke leaves in the frame in which it is played.
    app.add_message::<PeerMessage>().add_message::<SessionChanged>();
    app.add_systems(PostUpdate, poll.in_set(LoopwoodSystems::Share).after(LoopwoodSystems::Follow));
}

fn poll(mut commands: Commands, session: If<Res<SharedLoop>>) {
    for (peer, bytes) in session.poll() {
        announce(&mut commands, PeerMessage { peer, bytes });
    }
    while let Some(event) = session.next_event() {
        announce(&mut commands, SessionChanged(event));
    }
}
