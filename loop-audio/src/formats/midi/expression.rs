//! Turns a port's bends, pressures and controllers into expressions, for files and for live input.
//!
//! MPE gives each note a channel of its own, so that a channel's bend moves one note. Those
//! *member* channels form a zone, whose *manager* channel moves all their notes at once.

use std::collections::BTreeMap;

use loop_core::{Expression, Key};

use super::message::{
    BEND_RANGE, BRIGHTNESS, ChannelMessage, DATA_ENTRY, DATA_ENTRY_LOW, EXPRESSION, REGISTERED,
    REGISTERED_LOW, RESET_CONTROLLERS, UNREGISTERED, UNREGISTERED_LOW, VOLUME, ZONE_SIZE, gain_of,
    is_structural, share_of,
};

/// The semitones of a full bend on an ordinary channel, and on a zone's member.
pub(super) const USUAL_RANGE: f32 = 2.0;
pub(super) const MEMBER_RANGE: f32 = 48.0;
pub(super) const WIDEST_RANGE: f32 = 96.0;

/// The managers of the lower and the upper zone.
const MANAGERS: [u8; 2] = [1, 16];

/// The notes that a message moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
    /// All the notes of the message's channel or of its zone, including later ones.
    Instrument,
    /// The notes that are down on the message's channel: those of one key, or all of them.
    Presses(Option<Key>),
}

pub(crate) type Movement = (Reach, Expression, Option<f32>);

/// The state that gives a port's messages their meaning.
#[derive(Default)]
pub(crate) struct ExpressionReader {
    /// The number of members in the lower and the upper zone.
    members: [u8; 2],
    channels: [ChannelState; 16],
}

#[derive(Default)]
struct ChannelState {
    /// The bend range in semitones, once a message has set it.
    range: Option<f32>,
    /// The two bytes of the registered parameter that data entry sets, as far as they are chosen.
    parameter: [Option<u8>; 2],
    volume: Option<u8>,
    expression: Option<u8>,
    /// The expressions that are away from rest.
    moved: BTreeMap<Expression, f32>,
}

impl ExpressionReader {
    /// Returns the channel whose instrument and pedals a channel plays: its zone's manager, if it
    /// is a member of one, and otherwise itself.
    pub fn manager_of(&self, channel: u8) -> u8 {
        let is_in =
            |&(manager, members): &(u8, u8)| members > 0 && manager.abs_diff(channel) <= members;
        MANAGERS.into_iter().zip(self.members).find(is_in).map_or(channel, |it| it.0)
    }

    /// Gives the lower zone every channel, unless a zone has been set up already.
    #[cfg(feature = "midi-input")]
    pub fn assume_zone(&mut self) {
        if self.members == [0; 2] {
            self.set_zone(0, 15);
        }
    }

    /// Returns the movements that a message makes. Those of a press are the values that the new
    /// note starts with.
    pub fn receive(&mut self, channel: u8, message: ChannelMessage) -> Vec<Movement> {
        let is_member = self.manager_of(channel) != channel;
        let is_in_zone = is_member || self.zone_of(channel).is_some_and(|it| self.members[it] > 0);
        let reach = if is_member { Reach::Presses(None) } else { Reach::Instrument };
        let state = &mut self.channels[usize::from(channel - 1)];
        let usual_range = if is_member { MEMBER_RANGE } else { USUAL_RANGE };
        let (expression, value) = match message {
            ChannelMessage::Press(key, _) if is_member => {
                let own = |(&it, &value)| (Reach::Presses(Some(key)), it, Some(value));
                return state.moved.iter().map(own).collect();
            }
            // A kit takes a key's pressure as a grab, and a keyboard as that note's pressure.
            ChannelMessage::KeyPressure(key, value) => {
                let value = Some(share_of(value)).filter(|&it| it > 0.0);
                let grab = (Reach::Instrument, Expression::Grab(key), value);
                return vec![grab, (Reach::Presses(Some(key)), Expression::Pressure, value)];
            }
            ChannelMessage::Bend(position) => {
                (Expression::Pitch, position * state.range.unwrap_or(usual_range))
            }
            ChannelMessage::Pressure(value) => (Expression::Pressure, share_of(value)),
            ChannelMessage::Control(RESET_CONTROLLERS, _) => return state.reset(reach),
            ChannelMessage::Control(number, value) if is_structural(number) => {
                self.set_parameter(channel, number, value);
                return vec![];
            }
            ChannelMessage::Control(number @ (VOLUME | EXPRESSION), value) => {
                *if number == VOLUME { &mut state.volume } else { &mut state.expression } =
                    Some(value);
                (Expression::Gain, state.gain())
            }
            ChannelMessage::Control(BRIGHTNESS, value) if is_in_zone => {
                let steps = f32::from(value) - 64.0;
                (Expression::Brightness, 0.5 + steps / if steps < 0.0 { 128.0 } else { 126.0 })
            }
            ChannelMessage::Control(number, value) if !is_member => {
                (Expression::Controller(number), share_of(value))
            }
            _ => return vec![],
        };
        vec![state.set(reach, expression, value)]
    }

    /// Returns a channel to its first state, and returns the expressions that this puts at rest.
    pub fn forget(&mut self, channel: u8) -> impl Iterator<Item = Expression> + use<> {
        std::mem::take(&mut self.channels[usize::from(channel - 1)]).moved.into_keys()
    }

    fn set_parameter(&mut self, channel: u8, controller: u8, value: u8) {
        let zone = self.zone_of(channel);
        let state = &mut self.channels[usize::from(channel - 1)];
        match (controller, state.parameter, zone) {
            (REGISTERED, ..) => state.parameter[0] = Some(value),
            (REGISTERED_LOW, ..) => state.parameter[1] = Some(value),
            (UNREGISTERED | UNREGISTERED_LOW, ..) => state.parameter = [None; 2],
            (DATA_ENTRY, [Some(0), Some(BEND_RANGE)], _) => self.set_range(channel, value.into()),
            (DATA_ENTRY_LOW, [Some(0), Some(BEND_RANGE)], _) => {
                let semitones = state.range.unwrap_or(USUAL_RANGE).floor();
                self.set_range(channel, semitones + f32::from(value.min(99)) / 100.0);
            }
            (DATA_ENTRY, [Some(0), Some(ZONE_SIZE)], Some(zone)) => self.set_zone(zone, value),
            _ => {}
        }
    }

    /// Sets a channel's bend range. The members of a zone all share one.
    fn set_range(&mut self, channel: u8, semitones: f32) {
        let role = |it| (self.manager_of(it), self.manager_of(it) == it);
        let sharing: Vec<_> = (1..=16).filter(|&it| role(it) == role(channel)).collect();
        for channel in sharing {
            self.channels[usize::from(channel - 1)].range = Some(semitones.min(WIDEST_RANGE));
        }
    }

    /// Resizes a zone. The other zone gives way, and the bend ranges go back to their defaults.
    fn set_zone(&mut self, zone: usize, members: u8) {
        self.members[zone] = members.min(15);
        if members > 0 {
            self.members[1 - zone] = self.members[1 - zone].min(14_u8.saturating_sub(members));
        }
        for (state, channel) in self.channels.iter_mut().zip(1..) {
            state.range.take_if(|_| MANAGERS[zone].abs_diff(channel) <= members);
        }
    }

    fn zone_of(&self, manager: u8) -> Option<usize> {
        MANAGERS.iter().position(|&it| it == manager)
    }
}

impl ChannelState {
    fn gain(&self) -> f32 {
        gain_of(self.volume.unwrap_or(100), self.expression.unwrap_or(127)) as f32
    }

    fn set(&mut self, reach: Reach, expression: Expression, value: f32) -> Movement {
        match Some(value) == expression.neutral() {
            true => self.moved.remove(&expression),
            false => self.moved.insert(expression, value),
        };
        (reach, expression, Some(value))
    }

    /// Applies "reset all controllers", which General MIDI says leaves the volume as it is.
    fn reset(&mut self, reach: Reach) -> Vec<Movement> {
        (self.parameter, self.expression) = Default::default();
        let at_rest = std::mem::take(&mut self.moved).into_keys().map(|it| (reach, it, None));
        let gain = self.volume.map(|_| self.set(reach, Expression::Gain, self.gain()));
        at_rest.filter(|it| it.1 != Expression::Gain || gain.is_none()).chain(gain).collect()
    }
}
