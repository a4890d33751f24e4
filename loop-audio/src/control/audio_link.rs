use std::sync::Arc;

use loop_core::{Change, Command, Frames, Input, Replica, TakeInfo, Transport, When};
use ringbuf::{
    HeapProd,
    traits::{Observer, Producer},
};

use crate::{
    Config, Error,
    dsp::BLOCK,
    link::{HANDLES, Heard, Message, SharedAtomics, Status, TimedMessage},
    load::takes::KeptAudio,
};

/// The queue to the audio thread, and the last known state of that thread.
///
/// An action checks that there is room, and then pushes its messages into a batch. The batch is
/// sent if the action succeeds, and dropped if it is refused. The queue is longer than its stated
/// capacity, and the extra room is reserved for releases and stops.
pub(crate) struct AudioLink {
    queue: HeapProd<TimedMessage>,
    capacity: usize,
    /// The messages of the action that is being performed. It is reused, so a live note allocates
    /// nothing.
    batch: Vec<Message>,
    sent: u64,
    /// The stops and pauses of the loop that have been sent since the queue last had room.
    loop_halts_while_full: Vec<Change>,
    /// The number of scene stops that have been sent since the queue last had room.
    scene_stops_while_full: usize,
    /// The number of calls that were refused because the queue was full.
    pub dropped_commands: u64,
    /// A copy of the machine, which is given everything that is sent to the real one.
    pub replica: Replica,
    pub status: triple_buffer::Output<Status>,
    pub atomics: Arc<SharedAtomics>,
    pub kept: Arc<KeptAudio>,
    pub snapshots_sent: u64,
}

impl AudioLink {
    pub fn new(
        config: &Config,
        queue: HeapProd<TimedMessage>,
        status: triple_buffer::Output<Status>,
        atomics: Arc<SharedAtomics>,
        kept: Arc<KeptAudio>,
    ) -> Self {
        Self {
            queue,
            capacity: config.commands,
            batch: vec![],
            sent: 0,
            loop_halts_while_full: vec![],
            scene_stops_while_full: 0,
            dropped_commands: 0,
            replica: Replica::new(config.rate).with_seed(config.seed),
            status,
            atomics,
            kept,
            snapshots_sent: 0,
        }
    }

    /// Returns the audio thread's state at the end of its last callback.
    pub fn status(&self) -> &Status {
        self.status.output_buffer()
    }

    /// Returns the transport as it will be once the queued messages have arrived, so that a game
    /// reads back what it has just set.
    pub fn transport(&mut self) -> &Transport {
        if self.replica.inputs_in_flight() == 0 {
            return &self.status.output_buffer().transport;
        }
        self.replica.transport()
    }

    /// Returns the takes with notes that would end if the take in progress were withdrawn now.
    pub fn takes_to_withdraw(&mut self) -> Vec<TakeInfo> {
        // An offline call takes effect up to a block after the last frame that was rendered.
        self.replica.takes_to_withdraw(BLOCK as u64)
    }

    /// Returns whether the take that is armed or in progress has a note.
    pub fn take_has_notes(&mut self) -> bool {
        !self.takes_to_withdraw().is_empty()
    }

    /// Adds a message to the batch. Room for it must have been checked or reserved.
    pub fn push(&mut self, message: Message) {
        self.batch.push(message);
    }

    pub fn extend(&mut self, messages: impl IntoIterator<Item = Message>) {
        self.batch.extend(messages);
    }

    pub fn push_change(&mut self, when: When, change: Change) {
        self.push(Message::Command(Command::Change(when, change)));
    }

    /// Adds a message to the batch if the queue has room for it.
    pub fn try_push(&mut self, message: Message) -> Result<(), Error> {
        self.check_room(1).map(|()| self.push(message))
    }

    pub fn batch(&self) -> &[Message] {
        &self.batch
    }

    pub fn batch_mut(&mut self) -> &mut [Message] {
        &mut self.batch
    }

    /// Drops the batch of an action that has been refused.
    pub fn refuse(&mut self, error: &Error) {
        self.batch.clear();
        self.dropped_commands += u64::from(*error == Error::QueueFull);
    }

    pub fn check_room(&mut self, messages: usize) -> Result<(), Error> {
        if !self.queue.read_is_held() {
            return Err(Error::NoRenderer);
        }
        if self.queue.occupied_len() + messages > self.capacity {
            return Err(Error::QueueFull);
        }
        self.loop_halts_while_full.clear();
        self.scene_stops_while_full = 0;
        Ok(())
    }

    /// Checks that there is room for a scene stop, which may use the reserved room when the queue
    /// is full.
    pub fn check_room_for_stop(&mut self) -> Result<(), Error> {
        match self.check_room(1) {
            Err(Error::QueueFull) if self.scene_stops_while_full < HANDLES => {
                self.scene_stops_while_full += 1
            }
            room => room?,
        }
        Ok(())
    }

    /// Checks that there is room for a pose. Games send many poses, so poses may fill only half of
    /// the queue and never block a note.
    pub fn check_room_for_pose(&mut self) -> Result<(), Error> {
        self.check_room(1 + self.capacity / 2)
    }

    /// Checks that there is room for an expression's messages. Like poses, they never block a note.
    pub fn check_room_for_expression(&mut self, messages: usize) -> Result<(), Error> {
        self.check_room(messages + self.capacity / 4)
    }

    /// Returns whether a stop or a pause has to be sent. While the queue is full, nothing can
    /// restart the loop, so one stop and one pause are enough.
    pub fn needs_halt(&mut self, halt: Change) -> bool {
        if self.check_room(1).is_ok() {
            return true;
        }
        let needed = !self.loop_halts_while_full.contains(&halt);
        self.loop_halts_while_full.extend(needed.then_some(halt));
        needed
    }

    /// Sends the batch. Its messages all take effect on the same frame.
    pub fn send(&mut self, due: Frames, heard: Heard, logged: bool) {
        let first = self.sent + 1;
        let likely_heard = heard.moment(due.max(self.replica.now()));
        self.queue.push_iter(self.batch.drain(..).map(|message| {
            self.sent += 1;
            let input = match &message {
                Message::Command(command) => Some(Input::Command(*command)),
                Message::Snapshot(snapshot) => Some(Input::Snapshot(snapshot.clone())),
                Message::Timeline(timeline, seen) => Some(Input::Timeline(timeline.clone(), *seen)),
                _ => None,
            };
            self.snapshots_sent += u64::from(matches!(message, Message::Snapshot(_)));
            match &message {
                Message::Snapshot(snapshot) => self.kept.keep_song(snapshot.song()),
                Message::Stretched(all) => self.kept.keep(all.iter().map(|it| &it.copy)),
                Message::Clicks(clicks) => self.kept.keep([clicks]),
                _ => {}
            }
            input.into_iter().for_each(|input| self.replica.send(input, due, likely_heard));
            // A stop must not overtake the cue that it is meant for.
            let is_for_scene = matches!(message, Message::Scene(_));
            let after_triggers = if is_for_scene { self.atomics.triggers.queue.end() } else { 0 };
            TimedMessage {
                due,
                heard,
                logged: logged && self.sent == first,
                after_triggers,
                message,
            }
        }));
        self.atomics.triggers.queue.set_messages_sent(self.sent);
    }

    /// Sends a message whose timing has no effect on the audio.
    pub fn send_untimed(&mut self, message: Message) {
        self.push(message);
        self.send(Frames(0), Heard::Earlier(0.0), false);
    }

    /// Returns the number of messages that have been sent.
    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// Returns whether `taken`, the audio thread's count of messages, covers every message sent.
    pub fn all_taken(&self, taken: u64) -> bool {
        taken == self.sent
    }
}
