//! Turns one port's messages into calls on the engine.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use loop_core::{Expression, Key, Velocity, When};
use note_library::PresetKind;

use super::{
    SharedMap,
    map::{Command, Footswitch},
};
use crate::{
    Error,
    action::Action,
    control::Stamp,
    formats::{Channel, ChannelMessage, ExpressionReader, Reach, channel_of},
    handles::{ClockReceiver, Engine, HeldNote, Instrument},
    link::{ClockSource, HostTime},
};

/// Some switches send 127 for each press and nothing in between. A repeat that comes sooner than
/// this is a duplicate, and not a new press.
const REPEAT_GAP: Duration = Duration::from_millis(250);

/// The state of one port. Each port has its own keys and pedals, so dropping its player releases no
/// other port's notes.
pub(super) struct Player {
    engine: Engine,
    map: SharedMap,
    channels: [Channel<HeldNote>; 16],
    reader: ExpressionReader,
    clock: ClockReceiver,
    /// The expressions that this port has moved, by their instruments' names.
    moved: BTreeSet<(Arc<str>, Expression)>,
    /// The last value of each controller that is a footswitch, and the time of that value.
    controllers: BTreeMap<u8, (u8, HostTime)>,
}

impl Player {
    pub fn new(engine: Engine, map: SharedMap) -> Self {
        let (channels, reader, moved, controllers) = Default::default();
        Self {
            clock: ClockReceiver::new(&engine.looper()),
            engine,
            map,
            channels,
            reader,
            moved,
            controllers,
        }
    }

    /// Returns the engine's clock, by which messages must be stamped.
    pub fn clock(&self) -> Arc<dyn ClockSource> {
        self.engine.clock().clone()
    }

    /// Plays one whole message. This takes the engine's lock, so do not call it on a real-time
    /// thread.
    pub fn receive(&mut self, bytes: &[u8], time: HostTime) {
        let Some((&status, data)) = bytes.split_first() else { return };
        if status >= 0xf0 && self.map.lock().follows_clock {
            // A refused reading is made good by the next one.
            return drop(self.clock.receive(bytes, time));
        }
        let is_whole = data.iter().all(|&byte| byte < 0x80);
        let Some(message) = ChannelMessage::parse(status, data).filter(|_| is_whole) else {
            return;
        };
        let channel = channel_of(status);
        let footswitch = match message {
            ChannelMessage::Control(number, _) => Footswitch::Controller(number),
            ChannelMessage::Press(key, _) | ChannelMessage::Release(key) => {
                Footswitch::Note { channel, key: key.get() }
            }
            _ => return self.play(channel, message, time),
        };
        let command = self.map.lock().command_of(footswitch);
        match command {
            None => self.play(channel, message, time),
            // A refused command changes nothing, and a footswitch has no caller to report the error
            // to.
            Some(command) if self.is_new_press(message, time) => {
                drop(self.run_command(command, time))
            }
            Some(_) => {}
        }
    }

    fn play(&mut self, channel: u8, message: ChannelMessage, time: HostTime) {
        if let ChannelMessage::Press(key, _) = message {
            // A key cannot go down twice. Releasing it first ends a note whose release was lost.
            self.play(channel, ChannelMessage::Release(key), time);
        }
        if self.map.lock().is_mpe {
            self.reader.assume_zone();
        }
        let manager = self.reader.manager_of(channel);
        let Some(instrument) = self.map.lock().instrument(manager).cloned() else { return };
        let keys = &mut self.channels[usize::from(manager - 1)];
        let press = |key, velocity| start(&instrument, key, velocity, time);
        for note in keys.receive(message, (channel, 0), press) {
            note.release_at(time);
        }
        // A refused value is made good by the next one, and there is no caller to report it to.
        for (reach, expression, value) in self.reader.receive(channel, message) {
            match reach {
                Reach::Presses(key) => {
                    for note in keys.presses(channel, key) {
                        let _ = note.express_at(expression, value, time);
                    }
                }
                Reach::Instrument if expression.suits(is_kit(&instrument)) => {
                    self.moved.insert((instrument.name().into(), expression));
                    let _ = instrument.express_at(expression, value, time);
                }
                Reach::Instrument => {}
            }
        }
    }

    fn is_new_press(&mut self, message: ChannelMessage, time: HostTime) -> bool {
        let ChannelMessage::Control(number, value) = message else {
            return matches!(message, ChannelMessage::Press(..));
        };
        match (self.controllers.insert(number, (value, time)), value) {
            (None | Some((..64, _)), 64..) => true,
            (Some((127, before)), 127) => time.duration_since(before) >= REPEAT_GAP,
            _ => false,
        }
    }

    fn run_command(&self, command: Command, time: HostTime) -> Result<(), Error> {
        match command {
            Command::Record => {
                let plan = self.map.lock().take_plan;
                self.engine.looper().toggle_record_stamped(plan, Stamp::At(time)).map(drop)
            }
            Command::Undo => self.engine.perform_at(Action::Undo, time),
            Command::NextSection => self.queue_next_section(),
        }
    }

    /// Queues the section after the queued one, or after the current one if none is queued.
    /// Wrapping round to the current section cancels the switch.
    fn queue_next_section(&self) -> Result<(), Error> {
        let looper = self.engine.looper();
        let (song, playing) = (looper.song(), looper.section());
        let from = looper.queued_section().map_or_else(|| playing.clone(), |(_, name)| name);
        let sections = song.sections();
        let place = sections.iter().position(|section| *section.name() == from).unwrap_or(0);
        match sections[(place + 1) % sections.len()].name() {
            next if *next == playing => looper.cancel_switch(),
            next => looper.switch_to(next, When::NextCycle),
        }
    }
}

/// A keyboard that is unplugged in the middle of a bend must not leave its instrument bent.
impl Drop for Player {
    fn drop(&mut self) {
        for (name, expression) in std::mem::take(&mut self.moved) {
            let _ = self.engine.perform(Action::Express(name, expression, None));
        }
    }
}

fn is_kit(instrument: &Instrument) -> bool {
    instrument.preset().kind() == PresetKind::Kit
}

/// Starts an impact note on a kit, or a sustained note on a keyboard. A key that the preset lacks
/// is silent.
fn start(
    instrument: &Instrument,
    key: Key,
    velocity: Velocity,
    time: HostTime,
) -> Option<HeldNote> {
    match is_kit(instrument) {
        true => instrument.strike_at(key, velocity.get(), time).ok().and(None),
        false => instrument.press_at(key, velocity.get(), time).ok(),
    }
}
