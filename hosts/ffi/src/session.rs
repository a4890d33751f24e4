//! A loop that is shared with other players, over the game's own networking.

use std::{collections::VecDeque, ffi::c_char};

use loop_audio::share::{
    MAX_MESSAGE_BYTES, PeerId, Player, PlayerNumber, Rights, Session, SessionEvent, SessionState,
};
use parking_lot::Mutex;

use crate::{
    engine::{HostedEngine, engine_at, owner_of},
    handles::{self, LwEngine, LwName, LwSession},
    pointers::{self, Out, OutList, optional_text, text},
    status::{Failure, LwStatus, Outcome, guard},
    values::{flag, instant_or_now, narrow, when_of},
};

/// The most bytes in a message that a session sends or accepts.
pub const LW_MAX_MESSAGE_BYTES: u32 = 16384;
const _: () = assert!(LW_MAX_MESSAGE_BYTES as usize == MAX_MESSAGE_BYTES);

/// A session's part in the shared loop.
#[repr(i32)]
pub enum LwSessionState {
    /// The session hosts the song.
    Hosting = 0,
    /// The session is calling a host, for the first time or after a break.
    Joining = 1,
    /// The session has the host's song, and follows the host's loop.
    Joined = 2,
    /// The session has left, or the host has left or sent it away. The loop plays on.
    Alone = 3,
}

/// What a session is doing.
#[repr(C)]
pub struct LwSessionInfo {
    /// A guest's quickest recent round trip to its host in seconds, or 0.
    pub round_trip: f64,
    /// The session's part in the shared loop.
    pub state: LwSessionState,
    /// The number of this engine's player. It means nothing until the session has a song.
    pub player: u32,
    /// True if the others have every change that has been made here. Wait for this before leaving.
    pub settled: bool,
}

/// A player who is present.
#[repr(C)]
pub struct LwPlayerInfo {
    /// The player's name, which their recordings carry.
    pub name: LwName,
    /// The player's number, which their note events carry.
    pub number: u32,
    /// True if the player may change the tempo and move the loop.
    pub tempo: bool,
    /// True if the player may change the mix.
    pub mix: bool,
    /// True if the player may change other players' recordings.
    pub recordings: bool,
}

/// The kind of a session's event, which determines the fields that are set. The others are 0.
#[repr(i32)]
#[derive(Default)]
pub enum LwSessionEventKind {
    /// No event is waiting.
    #[default]
    None = 0,
    /// Another player is present. Sets `player` and `name`.
    Joined = 1,
    /// Another player is no longer present. Sets `player` and `name`.
    Left = 2,
    /// The session has stopped talking to a peer. Sets `peer`, `temporary`, and `text` to the reason.
    Dropped = 3,
    /// A stand-in plays for a preset. Sets `name` to the instrument's name and `text` to the preset's.
    MissingPreset = 4,
}

/// Something that has happened in a shared loop.
#[repr(C)]
#[derive(Default)]
pub struct LwSessionEvent {
    /// The game's own number for the peer.
    pub peer: u64,
    /// The name of the player or the instrument.
    pub name: LwName,
    /// The reason, or the name of the preset.
    pub text: LwName,
    /// The kind of event.
    pub kind: LwSessionEventKind,
    /// The player's number.
    pub player: u32,
    /// True if the guest calls again by itself, so that the channel should stay open.
    pub temporary: bool,
}

struct HostedSession {
    session: Session,
    /// The messages that have been polled and not yet taken.
    outgoing: Mutex<VecDeque<(PeerId, Vec<u8>)>>,
}

impl HostedEngine {
    fn player(&self, Player { number, name, rights }: Player) -> Outcome<LwPlayerInfo> {
        let Rights { tempo, mix, recordings } = rights;
        Ok(LwPlayerInfo {
            name: self.name(&name)?,
            number: number.0.into(),
            tempo,
            mix,
            recordings,
        })
    }

    fn session_event(&self, event: SessionEvent) -> Outcome<LwSessionEvent> {
        use LwSessionEventKind as Kind;
        let plain = |kind| LwSessionEvent { kind, ..LwSessionEvent::default() };
        let of_player = |kind, player| {
            self.player(player).map(|it| LwSessionEvent {
                name: it.name,
                player: it.number,
                ..plain(kind)
            })
        };
        match event {
            SessionEvent::Joined(player) => of_player(Kind::Joined, player),
            SessionEvent::Left(player) => of_player(Kind::Left, player),
            SessionEvent::Dropped(PeerId(peer), reason) => Ok(LwSessionEvent {
                peer,
                text: self.name(&reason.to_string().into())?,
                temporary: reason.is_temporary(),
                ..plain(Kind::Dropped)
            }),
            SessionEvent::MissingPreset { instrument, preset } => Ok(LwSessionEvent {
                name: self.name(&instrument)?,
                text: self.name(&preset)?,
                ..plain(Kind::MissingPreset)
            }),
            event => Err(crate::events::no_c_form(&event)),
        }
    }
}

fn add(engine: LwEngine, session: Session) -> Outcome<LwSession> {
    handles::add(engine, HostedSession { session, outgoing: Mutex::default() })
}

fn session_at(session: LwSession) -> Outcome<Session> {
    Ok(handles::get::<HostedSession>(session)?.session.clone())
}

/// Starts hosting the engine's song for up to 16 guests. `name` is the player's.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_host(
    engine: LwEngine,
    name: *const c_char,
    session: *mut LwSession,
) -> LwStatus {
    guard(|| Out::new(session)?.set(add(engine, Session::host(&engine_at(engine)?, text(name)?)?)?))
}

/// Starts calling a host. `host` is the game's own number for its channel to that peer. Once the host
/// answers, its song replaces the engine's.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_join(
    engine: LwEngine,
    name: *const c_char,
    host: u64,
    session: *mut LwSession,
) -> LwStatus {
    guard(|| {
        let out = Out::new(session)?;
        out.set(add(engine, Session::join(&engine_at(engine)?, text(name)?, PeerId(host))?)?)
    })
}

/// Ends the sharing, and frees the session. The song stays, and the loop plays on.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_session_close(session: LwSession) -> LwStatus {
    guard(|| handles::take::<HostedSession>(session).map(drop))
}

/// Takes a message that came from a peer at `time`. A bad message is no error: it drops that peer,
/// with an event.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_receive(
    session: LwSession,
    peer: u64,
    message: *const u8,
    size: u32,
    time: f64,
) -> LwStatus {
    guard(|| {
        let (message, time) = (pointers::bytes(message, size)?, instant_or_now(time)?);
        session_at(session).map(|it| it.receive_at(PeerId(peer), message, time))
    })
}

/// Does the session's work. Call this in every frame, and then send all that
/// `lw_session_next_message` gives.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_session_poll(session: LwSession) -> LwStatus {
    guard(|| {
        handles::get::<HostedSession>(session)
            .map(|it| it.outgoing.lock().extend(it.session.poll()))
    })
}

/// Takes the next message to send, and the peer to send it to. `size` is 0 if there is none.
/// `capacity` must be at least `LW_MAX_MESSAGE_BYTES`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_next_message(
    session: LwSession,
    peer: *mut u64,
    message: *mut u8,
    capacity: u32,
    size: *mut u32,
) -> LwStatus {
    guard(|| {
        let (peer, out) = (Out::new(peer)?, OutList::new(message, capacity, size)?);
        if capacity < LW_MAX_MESSAGE_BYTES {
            return Err(Failure::refused("a message needs room for LW_MAX_MESSAGE_BYTES"));
        }
        let next = handles::get::<HostedSession>(session)?.outgoing.lock().pop_front();
        let (PeerId(to), bytes) = next.unwrap_or_default();
        peer.set(to).and(out.set(bytes.into_iter().map(Ok)))
    })
}

/// Takes the oldest event that has not been read.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_next_event(
    session: LwSession,
    next: *mut LwSessionEvent,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (owner_of(session)?, Out::new(next)?);
        let event = session_at(session)?.next_event().map(|it| hosted.session_event(it));
        out.set(event.transpose()?.unwrap_or_default())
    })
}

/// Reports that the channel to a peer has closed. Without this, the session waits five seconds.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_session_disconnect(session: LwSession, peer: u64) -> LwStatus {
    guard(|| session_at(session).map(|it| it.disconnect(PeerId(peer))))
}

/// Leaves the others, and plays on alone with the whole song. The next poll makes the goodbyes.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_session_leave(session: LwSession) -> LwStatus {
    guard(|| session_at(session).map(|it| it.leave()))
}

/// Calls a host, which may be a new one. If it has the same song, it is sent the takes and edits that
/// were made meanwhile.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_session_rejoin(session: LwSession, host: u64) -> LwStatus {
    guard(|| session_at(session).map(|it| it.rejoin(PeerId(host))))
}

/// Becomes the host, as when the host has gone. The others then rejoin this player.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_session_take_over(session: LwSession) -> LwStatus {
    guard(|| Ok(session_at(session)?.take_over()?))
}

/// Gets what the session is doing.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_info(session: LwSession, info: *mut LwSessionInfo) -> LwStatus {
    guard(|| {
        let session = session_at(session)?;
        Out::new(info)?.set(LwSessionInfo {
            round_trip: session.round_trip().unwrap_or_default().as_secs_f64(),
            state: match session.state() {
                SessionState::Hosting => LwSessionState::Hosting,
                SessionState::Joining => LwSessionState::Joining,
                SessionState::Joined => LwSessionState::Joined,
                SessionState::Alone => LwSessionState::Alone,
            },
            player: session.player().map_or(0, |it| it.number.0.into()),
            settled: session.is_settled(),
        })
    })
}

/// Lists the players who are present, with the host first. `count` receives their total number, which
/// may exceed `capacity`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_players(
    session: LwSession,
    players: *mut LwPlayerInfo,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (owner_of(session)?, OutList::new(players, capacity, count)?);
        out.set(session_at(session)?.players().into_iter().map(|it| hosted.player(it)))
    })
}

/// Sets what the guest with this name may change, while the session is the host. If `guest` is null,
/// it sets the rights of every guest who has none of their own. Each right is 0 or 1.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_set_rights(
    session: LwSession,
    guest: *const c_char,
    tempo: i32,
    mix: i32,
    recordings: i32,
) -> LwStatus {
    guard(|| {
        let rights = Rights { tempo: flag(tempo)?, mix: flag(mix)?, recordings: flag(recordings)? };
        Ok(session_at(session)?.set_rights(optional_text(guest)?, rights)?)
    })
}

/// Sets when the other players' live notes sound here. `delay` is an `LwWhen`: as they arrive, or
/// exactly a beat, a bar or a cycle after they were played.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_session_set_note_delay(session: LwSession, delay: i32) -> LwStatus {
    guard(|| Ok(session_at(session)?.set_note_delay(when_of(delay)?)?))
}

/// Sets up to 256 bytes that the other players can read, such as the poses of this player's hands.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_set_presence(
    session: LwSession,
    presence: *const u8,
    size: u32,
) -> LwStatus {
    guard(|| Ok(session_at(session)?.set_presence(pointers::bytes(presence, size)?)?))
}

/// Copies another player's newest presence. `size` receives its length, which may exceed `capacity`.
/// It comes from that player's machine, so check it before use.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_session_presence(
    session: LwSession,
    player: u32,
    presence: *mut u8,
    capacity: u32,
    size: *mut u32,
) -> LwStatus {
    guard(|| {
        let bytes = session_at(session)?.presence(PlayerNumber(narrow("a player", player)?));
        OutList::new(presence, capacity, size)?.set(bytes.into_iter().map(Ok))
    })
}
