//! A copy of the machine on the editor's side.
//!
//! The machine runs on the audio thread, where nothing can ask it a question and wait. But it is
//! deterministic. A second machine that is given the same inputs on the same frames is in the same
//! state, and a clone of that one can be given the inputs that are still on their way.

mod forecast;

use std::collections::VecDeque;

pub use self::forecast::Forecast;
use crate::{
    InstrumentId,
    machine::{Command, Machine, RecordState, Report, Signal, Sink, Snapshot, TakeInfo, Transport},
    song::InstrumentSet,
    time::{Frames, Moment},
};

/// Something that is sent to the machine.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// For [`Machine::run`].
    Command(Command),
    /// For [`Machine::adopt`].
    Snapshot(Box<Snapshot>),
}

/// Follows a [`Machine`] that runs on another thread, and says what it is about to do.
///
/// What it expects depends only on the inputs and on how far the machine has got. It assumes that
/// the inputs on their way all arrive at once, and are heard as they arrive. So a decision that
/// rests on it is the same when a log is replayed. A [`Forecast`] uses their real times.
#[derive(Debug)]
pub struct Replica {
    machine: Machine,
    in_flight: VecDeque<Sent>,
    /// How many of those are not the player's notes or pedals.
    changes_in_flight: usize,
    expected: Option<Expected>,
}

/// An input, with the frame that it waits for and what the player heard as they gave it.
#[derive(Clone, Debug)]
pub(super) struct Sent {
    pub input: Input,
    pub due: Frames,
    pub heard: Moment,
}

/// The machine after the first `inputs` of those on their way.
#[derive(Debug)]
struct Expected {
    machine: Machine,
    inputs: usize,
    outcome: Outcome,
}

/// A stage that keeps only what the replica is asked about.
#[derive(Debug, Default)]
struct Outcome {
    ended_takes: Vec<TakeInfo>,
    /// The instruments of the notes that start or are reported.
    instruments: InstrumentSet,
}

impl Replica {
    /// The replica of `Machine::new(rate)`.
    pub fn new(rate: u32) -> Self {
        let machine = Machine::silent(rate);
        Self { machine, in_flight: VecDeque::new(), changes_in_flight: 0, expected: None }
    }

    /// Notes an input that has been sent, to take effect on the frame `due` or as soon as it can.
    pub fn send(&mut self, input: Input, due: Frames, heard: Moment) {
        self.changes_in_flight += usize::from(!input.is_live());
        self.in_flight.push_back(Sent { input, due, heard });
    }

    /// The machine has taken the oldest input on `frame`. Returns the snapshot that this replaces.
    pub fn confirm(&mut self, frame: Frames, heard: Moment) -> Option<Box<Snapshot>> {
        self.advance(frame);
        self.expected = None;
        let Sent { input, .. } = self.in_flight.pop_front()?;
        self.changes_in_flight -= usize::from(!input.is_live());
        input.give_to(&mut self.machine, heard, &mut Outcome::default())
    }

    /// The machine has played the frames before `until`.
    pub fn advance(&mut self, until: Frames) {
        if until > self.machine.transport().now() {
            self.expected = None;
            self.machine.advance(until, &mut Outcome::default());
        }
    }

    /// The machine has gone on at another rate from `frame`.
    pub fn set_rate(&mut self, frame: Frames, rate: u32) {
        self.advance(frame);
        self.expected = None;
        self.machine.set_rate(rate);
    }

    /// The first frame that the machine has not played yet.
    pub fn now(&self) -> Frames {
        self.machine.transport().now()
    }

    /// How many inputs the machine has not taken yet.
    pub fn inputs_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// How many reports the machine has made so far.
    pub fn reports(&self) -> u64 {
        self.machine.reports()
    }

    /// Where the machine will stand once the inputs on their way have arrived.
    pub fn transport(&mut self) -> &Transport {
        // Notes move the transport only when a take waits for one.
        if self.changes_in_flight == 0 && !self.machine.waits_for_first_note() {
            return self.machine.transport();
        }
        self.expected().machine.transport()
    }

    /// The takes that the inputs on their way will end.
    pub fn ending_takes(&mut self) -> &[TakeInfo] {
        if self.in_flight.is_empty() { &[] } else { &self.expected().outcome.ended_takes }
    }

    /// The takes that a [`Command::WithdrawTake`] would end if it were sent now. It may arrive
    /// up to `delay` frames from now, by which time an armed take may have begun.
    pub fn takes_to_withdraw(&mut self, delay: u64) -> Vec<TakeInfo> {
        if self.transport().record_state() == RecordState::Idle {
            return vec![];
        }
        let (mut machine, mut outcome) = (self.expected().machine.clone(), Outcome::default());
        machine.advance(Frames(machine.transport().now().0 + delay), &mut outcome);
        machine.run(Command::WithdrawTake, machine.moment(), &mut outcome);
        outcome.ended_takes
    }

    /// The instruments of the notes that the editor may yet be told of: those that are on their
    /// way, those whose keys are down, those of a free take and those of a capture on its way.
    pub fn instruments(&mut self) -> InstrumentSet {
        let unreported = self.machine.unreported_instruments();
        unreported | self.expected().outcome.instruments
    }

    /// The instruments of the notes that a capture would keep if it were sent now.
    pub fn capturable_instruments(&mut self) -> InstrumentSet {
        let machine = &self.expected().machine;
        machine.capturable_instruments()
    }

    /// Whether a note that is on its way might go into a take of the open song. That depends on when it was heard,
    /// which is left out of what the replica expects.
    pub fn may_record_notes(&self) -> bool {
        let is_start = |sent: &Sent| matches!(sent.input, Input::Command(Command::Start(_)));
        let is_same_song = |sent: &&Sent| !matches!(&sent.input, Input::Snapshot(it) if it.opens);
        let mut for_open_song = self.in_flight.iter().rev().take_while(is_same_song);
        self.machine.may_accept_notes() && for_open_song.any(is_start)
    }

    /// A copy that can be run ahead at leisure, on any thread.
    pub fn forecast(&self) -> Forecast {
        Forecast::new(self.machine.clone(), self.in_flight.iter().cloned().collect())
    }

    fn expected(&mut self) -> &Expected {
        let expected = self.expected.get_or_insert_with(|| Expected {
            machine: self.machine.clone(),
            inputs: 0,
            outcome: Outcome::default(),
        });
        let Expected { machine, inputs, outcome } = expected;
        for sent in self.in_flight.range(*inputs..) {
            sent.input.clone().give_to(machine, machine.moment(), outcome);
        }
        *inputs = self.in_flight.len();
        expected
    }
}

impl Input {
    /// Returns the snapshot that this replaces.
    pub(super) fn give_to(
        self,
        machine: &mut Machine,
        heard: Moment,
        sink: &mut dyn Sink,
    ) -> Option<Box<Snapshot>> {
        match self {
            Self::Command(command) => machine.run(command, heard, sink),
            Self::Snapshot(snapshot) => return Some(machine.adopt(snapshot, sink)),
        }
        None
    }

    fn is_live(&self) -> bool {
        matches!(self, Self::Command(command) if command.is_live())
    }
}

impl Sink for Outcome {
    fn signal(&mut self, _: Frames, signal: Signal) {
        if let Signal::Start(note, ..) = signal {
            self.instruments.insert(note.instrument);
        }
    }

    fn report(&mut self, _: Frames, report: Report) {
        match report {
            Report::TakeEnded(take, _) => self.ended_takes.push(take),
            Report::Note(_, note) => _ = self.instruments.insert(note.instrument),
            _ => {}
        }
    }

    fn is_pitched(&self, _: InstrumentId) -> bool {
        true
    }
}
