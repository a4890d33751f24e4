use std::{collections::BTreeMap, sync::Arc};

use arrayvec::ArrayVec;
use loop_core::{Command, Frames, MachineEvent, NoteId, PlayedNote};

use super::{CLOCK, CONTINUE, PULSES_IN_A_STEP, SONG_POSITION, START, STOP};
use crate::{
    Error,
    control::{Channel, Control},
    error::check,
    handles::{Engine, Event, Events},
    link::{HostTime, Message, Notification},
};

const NOTE_OFF: u8 = 0x80;
const NOTE_ON: u8 = 0x90;

/// The number of song positions that MIDI can name, which is 1,024 bars of 4/4.
const SONG_POSITIONS: u64 = 1 << 14;

/// What is sent to a MIDI port. By default, nothing is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MidiRouting {
    /// Whether the loop's clock is sent, with start, stop, continue and song position.
    pub clock: bool,
    /// The instruments whose notes are sent, by name, each with its channel from 1 to 16.
    pub instruments: Vec<(Arc<str>, u8)>,
}

/// One MIDI message, and the time to send it.
#[derive(Clone, Debug, PartialEq)]
pub struct MidiMessage {
    bytes: ArrayVec<u8, 3>,
    /// The output frame that the message belongs with.
    pub frame: Frames,
    /// The time at which that frame is heard, if the output is timed.
    pub time: Option<HostTime>,
}

impl MidiMessage {
    /// Returns the message's one to three bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Turns the loop's clock and its instruments' notes, live and replayed, into MIDI messages.
///
/// ```
/// use loop_audio::{Config, Offline, Preset, midi::{MidiRouting, MidiSender}};
///
/// let mut offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// let routing = MidiRouting { clock: false, instruments: vec![("kit".into(), 10)] };
/// let mut sender = MidiSender::new(offline.engine(), routing)?;
///
/// kit.strike("snare", 1.0)?;
/// offline.render(0.5)?;
/// let messages = sender.poll();
/// assert_eq!(messages[0].bytes(), [0x99, 38, 127]);
/// assert_eq!(messages[1].bytes(), [0x89, 38, 64]);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// A message exists once its frame has been rendered, which is the output's latency before it is
/// heard. So poll about every millisecond, and send each message at its time.
#[derive(Debug)]
pub struct MidiSender {
    engine: Engine,
    routing: MidiRouting,
    notes: Events<Event>,
    pulses: Option<Events<Event>>,
    missed: u64,
    /// The channel, from 0, and the key of each note that is on.
    sounding: BTreeMap<NoteId, (u8, u8)>,
    is_running: bool,
    /// The pulse of the song that the gear would play next.
    position: u64,
    last_frame: Frames,
    messages: Vec<(Frames, ArrayVec<u8, 3>)>,
}

impl MidiSender {
    /// Starts collecting messages. An instrument need not have been added yet.
    pub fn new(engine: &Engine, routing: MidiRouting) -> Result<Self, Error> {
        for &(_, channel) in &routing.instruments {
            check("a MIDI channel", channel, 1, 16)?;
        }
        let pulses = routing.clock.then(|| Events::new(engine, Some(Channel::Pulses), Some));
        if routing.clock {
            engine.control().send_pulses()?;
        }
        let (missed, sounding, is_running, position, last_frame, messages) = Default::default();
        let (engine, notes) = (engine.clone(), engine.events());
        Ok(Self {
            engine,
            routing,
            notes,
            pulses,
            missed,
            sounding,
            is_running,
            position,
            last_frame,
            messages,
        })
    }

    /// Returns the messages of all that has been rendered since the last call, in order.
    pub fn poll(&mut self) -> Vec<MidiMessage> {
        let missed = self.notes.missed();
        let pulses = self.pulses.as_mut().map(Events::drain_notifications).unwrap_or_default();
        let mut all = [pulses, self.notes.drain_notifications()].concat();
        // The sort is stable, so a start comes before the notes of its first beat.
        all.sort_by_key(|&(frame, ..)| frame);
        for (frame, notification, channel) in all {
            self.last_frame = frame;
            match (notification, channel) {
                (Notification::Start(note), Channel::Instrument(name)) => self.start(note, &name),
                (Notification::Release(note), _) => self.release(note.id),
                (Notification::Pulse(count), _) => self.pulse(count),
                (Notification::Machine(MachineEvent::Stop), _) if self.routing.clock => {
                    self.rewind()
                }
                _ => {}
            }
        }
        if std::mem::replace(&mut self.missed, missed) != missed {
            // A release may be among the events that were missed.
            self.release_all();
        }
        self.take_messages()
    }

    /// Returns the messages that leave the gear silent and stopped. Send these last.
    pub fn finish(mut self) -> Vec<MidiMessage> {
        self.release_all();
        if self.is_running {
            self.push([STOP]);
        }
        self.take_messages()
    }

    /// Tells the gear its place again at the next chance, as after it has been plugged back in.
    pub fn forget_gear(&mut self) {
        (self.is_running, self.position) = (false, 0);
    }

    fn start(&mut self, note: PlayedNote, instrument: &str) {
        let mut routes = self.routing.instruments.iter();
        let Some(&(_, channel)) = routes.find(|(name, _)| **name == *instrument) else { return };
        let (channel, key) = (channel - 1, note.key.get());
        // A channel has only one of each key, so an earlier note hands it over.
        if self.is_on((channel, key)) {
            self.push([NOTE_OFF | channel, key, 64]);
        }
        self.sounding.insert(note.id, (channel, key));
        self.push([NOTE_ON | channel, key, ((note.velocity.get() * 127.0).round() as u8).max(1)]);
    }

    fn release(&mut self, id: NoteId) {
        if let Some((channel, key)) = self.sounding.remove(&id).filter(|&it| !self.is_on(it)) {
            self.push([NOTE_OFF | channel, key, 64]);
        }
    }

    fn release_all(&mut self) {
        Vec::from_iter(self.sounding.keys().copied()).into_iter().for_each(|id| self.release(id));
    }

    fn is_on(&self, key: (u8, u8)) -> bool {
        self.sounding.values().any(|&it| it == key)
    }

    /// Sends a pulse, after whatever brings the gear to its place in the song. Pulses go on while
    /// the loop is halted, so that the gear keeps the tempo.
    fn pulse(&mut self, count: Option<u64>) {
        if self.is_running && count != Some(self.position) {
            self.is_running = false;
            self.push([STOP]);
        }
        if let Some(count) = count.filter(|_| !self.is_running) {
            // After any other jump, the gear waits for a pulse that a song position can name.
            self.is_running = count == self.position || count.is_multiple_of(PULSES_IN_A_STEP);
            if count > 0 && count != self.position && self.is_running {
                let steps = count / PULSES_IN_A_STEP % SONG_POSITIONS;
                self.push([SONG_POSITION, (steps & 0x7f) as u8, (steps >> 7) as u8]);
            }
            if self.is_running {
                self.push([if count == 0 { START } else { CONTINUE }]);
            }
        }
        self.position = count.filter(|_| self.is_running).map_or(self.position, |it| it + 1);
        self.push([CLOCK]);
    }

    /// Stops the gear at the start of the song, since MIDI's own stop only pauses.
    fn rewind(&mut self) {
        if std::mem::take(&mut self.is_running) {
            self.push([STOP]);
        }
        self.position = 0;
        self.push([SONG_POSITION, 0, 0]);
    }

    fn push(&mut self, bytes: impl IntoIterator<Item = u8>) {
        self.messages.push((self.last_frame, bytes.into_iter().collect()));
    }

    fn take_messages(&mut self) -> Vec<MidiMessage> {
        let control = self.engine.lock();
        let clock = control.timing.audible_clock(control.status());
        let timed = |(frame, bytes)| MidiMessage { bytes, frame, time: clock.time_of(frame) };
        self.messages.drain(..).map(timed).collect()
    }
}

impl Drop for MidiSender {
    fn drop(&mut self) {
        if self.pulses.take().is_some() {
            // If the queue is full, the pulses go on, and nothing reads them.
            let _ = self.engine.control().send_pulses();
        }
    }
}

impl Control {
    /// Makes the machine pulse if anything reads the pulses, and otherwise stop.
    fn send_pulses(&mut self) -> Result<(), Error> {
        self.link.check_room(1)?;
        let is_read = self.channels.is_read(&Channel::Pulses);
        self.link.send_untimed(Message::Command(Command::Pulses(is_read)));
        Ok(())
    }
}
