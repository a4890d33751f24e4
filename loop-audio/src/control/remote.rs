//! What other players and outside clocks do to the engine, and what a guest may not do.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use loop_core::{
    Command, Delta, Due, Expression, Frames, InstrumentId, InstrumentSet, LiveNote, Moment,
    NoteCommand, NoteId, Param, ParamChange, PlayerNumber, Rights, Song, Subject, Target, Ticks,
    Timeline, TransportState, When, limits,
};

use super::Control;
use crate::{
    Error,
    action::{Action, ClockReading, Remote, RemoteLive, Step},
    error::check,
    link::{Message, REMOTE_EXPRESSIONS, REMOTE_KEYS},
};

/// The most of its own player's expressions that an engine keeps for its session to send.
const MOST_UNSENT: usize = 256;

#[derive(Default)]
pub(crate) struct RemoteControl {
    pub has_session: bool,
    /// The secret by which a host knows this engine's player again.
    pub token: Option<[u64; 2]>,
    /// The sounds that must keep their ids for the session.
    pub kept: InstrumentSet,
    /// The rights of guests by name. The entry for `None` applies to all the others.
    pub rights: BTreeMap<Option<Arc<str>>, Rights>,
    pub note_delay: When,
    /// The newest value of each expression that this engine's player has moved, until it is sent.
    pub unsent: BTreeMap<(Subject, Expression), Option<f32>>,
    /// The sustained notes of other players that have not been released, each with the frame of its
    /// start. That may still be to come, and a release before it would be missed.
    keys: BTreeMap<NoteId, Frames>,
    /// The expressions that other players have moved from rest.
    moved: BTreeSet<(PlayerNumber, InstrumentId, Expression)>,
}

impl RemoteControl {
    pub fn rights_of(&self, name: &Arc<str>) -> Rights {
        let own = self.rights.get(&Some(name.clone()));
        own.or(self.rights.get(&None)).copied().unwrap_or_default()
    }

    /// Notes the player's own expressions among some messages.
    pub(super) fn collect_expressions(&mut self, messages: &[Message]) {
        for message in messages {
            if let &Message::Command(Command::Express(subject, expression, value)) = message
                && !subject.is_remote()
            {
                if self.unsent.len() == MOST_UNSENT {
                    self.unsent.pop_last();
                }
                self.unsent.insert((subject, expression), value);
            }
        }
    }
}

impl Control {
    /// Refuses an action that the host has not allowed. The editor checks the edits of the song.
    pub(super) fn check_rights(&mut self, action: &Action) -> Result<(), Error> {
        use Action as A;
        let editor = &self.song.editor;
        let Some(player) = editor.player().filter(|_| editor.is_guest()) else { return Ok(()) };
        let mut is_halted = || self.link.transport().state() != TransportState::Playing;
        let moves_loop = match action {
            A::Open(_) => return Err(Error::NotForAGuest("open another song")),
            A::Follow(_) => return Err(Error::NotForAGuest("follow another clock")),
            A::Record(plan) => {
                let overdubbed = plan.overdub.map(|id| editor.song().recording(id)).transpose()?;
                overdubbed.map(|it| player.check_author(&it.author)).transpose()?;
                plan.free || is_halted()
            }
            A::Play | A::Capture => is_halted(),
            A::Pause | A::Stop | A::StopAfter(_) | A::Seek(_) => true,
            A::Switch(_) | A::FollowArrangement | A::CancelSwitch => true,
            _ => false,
        };
        Ok(if moves_loop { player.rights.check_tempo() } else { Ok(()) }?)
    }

    pub(super) fn follow_clock(&mut self, reading: ClockReading) -> Result<(), Error> {
        let ClockReading { tempo, beat, state } = reading;
        let beat = Ticks::from_quarters(check("a clock's beat", beat, -1e4, 1e7)?);
        self.link.check_room(2)?;
        if tempo != self.song.editor.song().tempo {
            // The clock would set the tempo again at once, so this must not be a step of undo.
            self.edit_remotely(&ParamChange::new(Target::Song, Param::Tempo, tempo)?.into(), None)?;
        }
        if let Some(state) = state {
            let song = self.song.editor.song();
            let timeline = Timeline::of_beat(beat, tempo, state, self.link.transport(), song);
            self.link.push(Message::Timeline(timeline.into(), None));
        }
        Ok(())
    }

    pub(super) fn perform_remote(&mut self, remote: &Remote) -> Result<(), Error> {
        match *remote {
            Remote::Player(ref player, is_guest) => {
                let number = player.as_ref().map_or(0, |it| it.number.0);
                check("a player's number", number, 0, PlayerNumber::LAST.0)?;
                self.song.editor.set_player(player.clone(), is_guest);
                self.push_snapshot_if_room();
            }
            Remote::Keep(sounds) => self.remote.kept = sounds,
            Remote::Timeline(ref timeline, seen) => {
                timeline.check()?;
                self.link.check_room_for_pose()?;
                self.link.push(Message::Timeline(timeline.clone(), seen));
            }
            Remote::Live(player, second, live) => self.play_remotely(player, second, live)?,
            Remote::Silence(player) => {
                // Like the player's own releases, these have room reserved in the queue.
                let RemoteControl { keys, moved, .. } = &mut self.remote;
                let keys =
                    keys.extract_if(.., |&id, _| PlayerNumber::of_live_note(id) == Some(player));
                let releases = keys.map(|(id, start)| release_at(start, id));
                let rests = moved.extract_if(.., |it| it.0 == player).map(|(_, id, expression)| {
                    Command::Express(Subject::of_player(player, id), expression, None)
                });
                self.link.extend(releases.chain(rests).map(Message::Command));
            }
        }
        Ok(())
    }

    /// Makes other players' changes. `result` may give a song and what the delta makes of it.
    pub(super) fn edit_remotely(
        &mut self,
        delta: &Delta,
        result: Option<(Song, Song)>,
    ) -> Result<(), Error> {
        self.check_sounds(delta.instruments())?;
        if let Some((_, edited)) = &result {
            self.scene.provide_effects_for(edited, &mut self.link)?;
        }
        self.song.expect_ending_takes(&mut self.link);
        self.song.editor.apply_remote(delta, result)?;
        self.push_snapshot_if_room();
        Ok(())
    }

    pub(super) fn set_preview(
        &mut self,
        player: PlayerNumber,
        delta: &Arc<Delta>,
    ) -> Result<(), Error> {
        self.check_sounds(delta.instruments())?;
        let mut preview = Delta::clone(delta);
        preview.keep_additions();
        self.song.editor.set_preview(player, (!preview.is_empty()).then(|| preview.into()));
        self.push_snapshot_if_room();
        Ok(())
    }

    /// Sends the song now if the queue has room. Otherwise a later call sends it.
    fn push_snapshot_if_room(&mut self) {
        if self.link.check_room(2).is_ok() {
            self.song.push_snapshot(&mut self.link);
        }
    }

    fn check_sounds(&self, named: InstrumentSet) -> Result<(), Error> {
        let known: InstrumentSet = self.instruments.sounds().map(|(id, ..)| id).collect();
        let unknown = named.iter().find(|&id| !known.contains(id));
        unknown.map_or(Ok(()), |id| Err(Error::NoInstrument(format!("number {}", id.0))))
    }

    fn play_remotely(
        &mut self,
        player: PlayerNumber,
        second: f64,
        mut live: RemoteLive,
    ) -> Result<(), Error> {
        live.check()?;
        self.check_sounds(live.instrument_mut().map(|it| *it).into_iter().collect())?;
        let frame = Moment::from_frames(self.status().span.frame_at(Step::check_time(second)?))
            .nearest_frame();
        let is_ahead = frame > self.status().transport.now();
        let (RemoteControl { keys, moved, .. }, link) = (&mut self.remote, &mut self.link);
        if !matches!(live, RemoteLive::Release(_)) {
            // Other players' notes must leave room for this player's own.
            link.check_room_for_pose()?;
        }
        let command = match live {
            RemoteLive::Start { note, instrument, key, switch, velocity, sustained } => {
                let (id, pitched) =
                    (player.live_note(note), self.instruments.pitched().contains(instrument));
                let has_room = keys.len() < REMOTE_KEYS
                    && link.replica.scheduled_notes() < limits::SCHEDULED_NOTES / 8;
                if !has_room || keys.contains_key(&id) {
                    return Err(Error::TooMany {
                        what: "notes of other players",
                        limit: REMOTE_KEYS,
                    });
                }
                keys.extend(sustained.then_some((id, frame)));
                let note = LiveNote { id, instrument, key, switch, velocity, sustained, pitched };
                match is_ahead {
                    true => Command::Schedule(Due::Frame(frame), NoteCommand::Start(note, None)),
                    false => Command::Start(note),
                }
            }
            RemoteLive::Release(note) => match keys.remove_entry(&player.live_note(note)) {
                Some((id, start)) => release_at(frame.max(start), id),
                None => return Ok(()),
            },
            RemoteLive::Express(id, expression, value) => {
                moved.remove(&(player, id, expression));
                if value.is_some() && moved.len() == REMOTE_EXPRESSIONS {
                    return Err(Error::TooMany {
                        what: "expressions of other players",
                        limit: REMOTE_EXPRESSIONS,
                    });
                }
                moved.extend(value.map(|_| (player, id, expression)));
                Command::Express(Subject::of_player(player, id), expression, value)
            }
            RemoteLive::ExpressNote(note, expression, value) => {
                Command::Express(Subject::Note(player.live_note(note)), expression, value)
            }
        };
        link.push(Message::Command(command));
        Ok(())
    }
}

fn release_at(frame: Frames, id: NoteId) -> Command {
    Command::Schedule(Due::Frame(frame), NoteCommand::Release(id))
}
