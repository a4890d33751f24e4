//! Maps MIDI channels to instruments, and footswitches to looper commands.

use std::{collections::BTreeMap, ops::RangeInclusive};

use loop_core::TakePlan;

use super::MidiInputError;
use crate::handles::Instrument;

/// The instrument that each channel plays, and the footswitches that control the looper.
///
/// By default controller 102 records, 103 undoes and 104 goes to the next section. MIDI gives
/// those numbers no other meaning.
#[derive(Clone, Debug)]
pub struct MidiMap {
    default: Option<Instrument>,
    /// The instruments of the channels that have their own, by channel number from 1.
    channels: BTreeMap<u8, Instrument>,
    footswitches: Vec<(Footswitch, Command)>,
    pub(super) take_plan: TakePlan,
    pub(super) is_mpe: bool,
    pub(super) follows_clock: bool,
}

/// A pedal, button or pad that controls the looper. Its messages play no notes.
///
/// ```
/// use loop_audio::midi::{Footswitch, MidiMap};
/// # use loop_audio::{Config, Engine, Preset};
/// # let (engine, _renderer) = Engine::new(Config::default())?;
/// # let keys = engine.add_instrument(Preset::builtin("triangle")?)?;
/// # let kit = engine.add_instrument(Preset::builtin("kit")?)?;
///
/// let map = MidiMap::new(keys).channel(10, kit).undo(Footswitch::Note { channel: 10, key: 49 });
/// # Ok::<(), loop_audio::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footswitch {
    /// The controller of this number, on any channel. It triggers when its value rises to 64 or
    /// more, or when it sends 127 again after at least 250 ms.
    Controller(u8),
    /// One key of one channel.
    Note {
        /// The channel, from 1 to 16.
        channel: u8,
        /// The key's MIDI note number.
        key: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Record,
    Undo,
    NextSection,
}

impl MidiMap {
    /// Creates a map in which every channel plays `instrument`.
    pub fn new(instrument: Instrument) -> Self {
        let commands = [(102, Command::Record), (103, Command::Undo), (104, Command::NextSection)];
        let footswitches =
            commands.map(|(number, command)| (Footswitch::Controller(number), command));
        Self {
            default: Some(instrument),
            footswitches: footswitches.into(),
            follows_clock: false,
            ..Self::clock()
        }
    }

    /// Creates a map that [follows the port's clock](Self::follow_clock), and plays nothing.
    pub fn clock() -> Self {
        let (default, channels, footswitches, take_plan, is_mpe) = Default::default();
        Self { default, channels, footswitches, take_plan, is_mpe, follows_clock: true }
    }

    /// Makes the loop follow the port's MIDI clock, as a
    /// [`ClockReceiver`](crate::midi::ClockReceiver) does. Only one port should send a clock.
    pub fn follow_clock(self) -> Self {
        Self { follows_clock: true, ..self }
    }

    /// Gives a channel, from 1 to 16, an instrument of its own.
    pub fn channel(mut self, channel: u8, instrument: Instrument) -> Self {
        self.channels.insert(channel, instrument);
        self
    }

    /// Reads channels 2 to 16 as the notes of an MPE controller, which plays channel 1's
    /// instrument. A controller that announces its MPE zone does not need this.
    pub fn mpe(self) -> Self {
        Self { is_mpe: true, ..self }
    }

    /// Sets the footswitch that arms a take, or removes it with `None`. A second press disarms or
    /// finishes the take.
    pub fn record(self, footswitch: impl Into<Option<Footswitch>>) -> Self {
        self.assign(footswitch.into(), Command::Record)
    }

    /// Sets the plan of the take that the footswitch arms. By default the take starts with the next
    /// cycle.
    pub fn take_plan(self, plan: impl Into<TakePlan>) -> Self {
        Self { take_plan: plan.into(), ..self }
    }

    /// Sets the footswitch that undoes, or removes it with `None`.
    pub fn undo(self, footswitch: impl Into<Option<Footswitch>>) -> Self {
        self.assign(footswitch.into(), Command::Undo)
    }

    /// Sets the footswitch that queues the next section for the next cycle, or removes it with
    /// `None`.
    pub fn next_section(self, footswitch: impl Into<Option<Footswitch>>) -> Self {
        self.assign(footswitch.into(), Command::NextSection)
    }

    fn assign(mut self, footswitch: Option<Footswitch>, command: Command) -> Self {
        self.footswitches
            .retain(|&(other, assigned)| assigned != command && Some(other) != footswitch);
        self.footswitches.extend(footswitch.map(|footswitch| (footswitch, command)));
        self
    }

    pub(super) fn instrument(&self, channel: u8) -> Option<&Instrument> {
        self.channels.get(&channel).or(self.default.as_ref())
    }

    pub(super) fn command_of(&self, footswitch: Footswitch) -> Option<Command> {
        self.footswitches
            .iter()
            .find(|(other, _)| *other == footswitch)
            .map(|&(_, command)| command)
    }

    pub(super) fn check(&self) -> Result<(), MidiInputError> {
        let within = |number, range: RangeInclusive<u8>, what| match range.contains(&number) {
            true => Ok(()),
            false => Err(MidiInputError::OutOfRange { what, number }),
        };
        let check_channel = |number| within(number, 1..=16, "channel is from 1 to 16");
        self.channels.keys().copied().try_for_each(check_channel)?;
        self.footswitches.iter().try_for_each(|&(footswitch, _)| match footswitch {
            Footswitch::Controller(number) => {
                within(number, 0..=127, "controller is from 0 to 127")
            }
            Footswitch::Note { channel, key } => {
                check_channel(channel).and(within(key, 0..=127, "note is from 0 to 127"))
            }
        })
    }
}
