//! A copy of the machine that runs on the editor's thread.
//!
//! The machine runs on the audio thread, so other threads cannot query it and wait for an answer.
//! But it is deterministic. A second machine that gets the same inputs on the same frames is in the
//! same state. A clone of that second machine can then be given the inputs that are still in flight
//! (sent but not yet applied), to predict their effect.
//!
//! Thread: game. Imports: `edit`.

mod forecast;

use std::{collections::VecDeque, sync::Arc};

pub use self::forecast::Forecast;
use crate::{
    InstrumentId, RecordingId,
    machine::{
        Command, InputSpan, Machine, RecordState, Report, Requests, Signal, Sink, Snapshot,
        TakeInfo, Timeline, Transport,
    },
    song::{InputHistory, InstrumentSet, Note},
    time::{Frames, Moment},
};

/// An input that is sent to the machine.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// A command for [`Machine::run`].
    Command(Command),
    /// A snapshot for [`Machine::set_snapshot`].
    Snapshot(Box<Snapshot>),
    /// A timeline for [`Machine::follow`], with the requests that its sender had seen.
    Timeline(Arc<Timeline>, Option<Requests>),
}

/// Follows a [`Machine`] that runs on another thread, and predicts what it is about to do.
///
/// A prediction depends only on the inputs and on the frame that the machine has reached. The
/// replica assumes that all inputs in flight arrive at once, and are heard as they arrive. A
/// decision based on a prediction is therefore the same when a log is replayed. A [`Forecast`] uses
/// the inputs' real times instead.
#[derive(Debug)]
pub struct Replica {
    machine: Machine,
    in_flight: VecDeque<SentInput>,
    /// The number of inputs in flight that are not the player's notes or pedals.
    changes_in_flight: usize,
    /// The number of inputs in flight that schedule a note or a release.
    schedules_in_flight: usize,
    prediction: Option<Prediction>,
}

/// An input, with the frame on which it is due and the moment that the player was hearing when they
/// gave it.
#[derive(Clone, Debug)]
pub(super) struct SentInput {
    pub input: Input,
    pub due: Frames,
    pub heard: Moment,
}

/// The predicted machine, after it has applied the first `inputs` of the inputs in flight.
#[derive(Debug)]
struct Prediction {
    machine: Machine,
    inputs: usize,
    outcome: Collector,
}

/// A sink that collects only the facts that the replica's queries need.
#[derive(Debug, Default)]
struct Collector {
    ended_takes: Vec<TakeInfo>,
    /// The instruments of the notes that start or are reported.
    instruments: InstrumentSet,
}

impl Replica {
    /// Creates the replica of `Machine::new(rate)`.
    pub fn new(rate: u32) -> Self {
        let machine = Machine::without_playback(rate);
        Self {
            machine,
            in_flight: VecDeque::new(),
            changes_in_flight: 0,
            schedules_in_flight: 0,
            prediction: None,
        }
    }

    /// Gives the replica the seed that its machine was [given](Machine::with_seed).
    pub fn with_seed(self, seed: u64) -> Self {
        Self { machine: self.machine.with_seed(seed), ..self }
    }

    /// Returns the notes that the take in progress had on the machine's last frame.
    pub fn notes_of_take(&self) -> impl Iterator<Item = Note> {
        self.machine.notes_of_take()
    }

    /// Returns whether the take in progress, if there is one, had nothing in it on that frame.
    pub fn is_take_empty(&self) -> bool {
        self.machine.is_take_empty()
    }

    /// Returns the number of notes and releases that wait for their time or are on their way to it.
    pub fn scheduled_notes(&self) -> usize {
        self.machine.scheduled_notes() + self.schedules_in_flight
    }

    /// Records that an input has been sent. It takes effect on the frame `due`, or as soon after as
    /// possible.
    pub fn send(&mut self, input: Input, due: Frames, heard: Moment) {
        self.changes_in_flight += usize::from(!input.is_live());
        self.schedules_in_flight += usize::from(input.is_schedule());
        self.in_flight.push_back(SentInput { input, due, heard });
    }

    /// Records that the machine applied the oldest input on `frame`. If that input is a snapshot,
    /// returns the snapshot that it replaced.
    pub fn confirm(&mut self, frame: Frames, heard: Moment) -> Option<Box<Snapshot>> {
        self.advance(frame);
        self.prediction = None;
        let SentInput { input, .. } = self.in_flight.pop_front()?;
        self.changes_in_flight -= usize::from(!input.is_live());
        self.schedules_in_flight -= usize::from(input.is_schedule());
        input.apply_to(&mut self.machine, heard, &mut Collector::default())
    }

    /// Records that the machine has played the frames before `until`.
    pub fn advance(&mut self, until: Frames) {
        if until > self.machine.transport().now() {
            self.prediction = None;
            self.machine.advance(until, &mut Collector::default());
        }
    }

    /// Records that the machine changed its frame rate at `frame`.
    pub fn set_rate(&mut self, frame: Frames, rate: u32) {
        self.advance(frame);
        self.prediction = None;
        self.machine.set_rate(rate);
    }

    /// Records that the machine was given a [`Command::Input`] on `frame`. The audio thread makes
    /// those commands itself, so they are never in flight.
    pub fn hear_input(&mut self, frame: Frames, span: Option<InputSpan>) {
        self.advance(frame);
        self.prediction = None;
        self.machine.run(Command::Input(span), frame.into(), &mut Collector::default());
    }

    /// Returns the machine as it was on its last frame.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Adds to an [outline](crate::Recording::outline) the audio that is on its way into a
    /// recording.
    pub fn draw_takes(&self, id: RecordingId, history: &InputHistory, outline: &mut [f32]) {
        self.machine.draw_takes(id, history, outline);
    }

    /// Returns the first frame that the machine has not played yet.
    pub fn now(&self) -> Frames {
        self.machine.transport().now()
    }

    /// Returns the number of inputs that the machine has not applied yet.
    pub fn inputs_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Returns the number of reports that the machine has made so far.
    pub fn reports(&self) -> u64 {
        self.machine.reports()
    }

    /// Returns the transport as it will be once the inputs in flight have been applied.
    pub fn transport(&mut self) -> &Transport {
        // A note moves the transport only if a take is waiting for its first note.
        if self.changes_in_flight == 0 && !self.machine.waits_for_first_note() {
            return self.machine.transport();
        }
        self.predict().machine.transport()
    }

    /// Returns the takes that the inputs in flight will end.
    pub fn ending_takes(&mut self) -> &[TakeInfo] {
        if self.in_flight.is_empty() { &[] } else { &self.predict().outcome.ended_takes }
    }

    /// Returns the takes that a [`Command::WithdrawTake`] would end if it were sent now. The
    /// command may arrive up to `delay` frames later, by which time an armed take may have begun.
    pub fn takes_to_withdraw(&mut self, delay: u64) -> Vec<TakeInfo> {
        if self.transport().record_state() == RecordState::Idle {
            return vec![];
        }
        let (mut machine, mut outcome) = (self.predict().machine.clone(), Collector::default());
        machine.advance(Frames(machine.transport().now().0 + delay), &mut outcome);
        machine.run(Command::WithdrawTake, machine.moment(), &mut outcome);
        outcome.ended_takes
    }

    /// Returns the instruments of the notes that may still be reported to the editor. These are
    /// notes in flight, held keys, the notes of a free take and the notes of a capture in flight.
    pub fn instruments(&mut self) -> InstrumentSet {
        let unreported = self.machine.unreported_instruments();
        let Prediction { machine, outcome, .. } = self.predict();
        unreported | machine.unreported_instruments() | outcome.instruments
    }

    /// Returns the instruments of the notes that a capture would keep if it were sent now.
    pub fn capturable_instruments(&mut self) -> InstrumentSet {
        let machine = &self.predict().machine;
        machine.capturable_instruments()
    }

    /// Returns whether a note in flight might go into a take of the open song. This returns true
    /// when in doubt, because the outcome depends on when the note was heard, which predictions
    /// ignore.
    pub fn may_record_notes(&self) -> bool {
        let is_start =
            |sent: &SentInput| matches!(sent.input, Input::Command(it) if it.note().is_some());
        let is_same_song =
            |sent: &&SentInput| !matches!(&sent.input, Input::Snapshot(it) if it.opens_song);
        let mut for_open_song = self.in_flight.iter().rev().take_while(is_same_song);
        self.machine.may_accept_notes() && for_open_song.any(is_start)
    }

    /// Returns a copy of the machine and its inputs that can be run ahead later, on any thread.
    pub fn forecast(&self) -> Forecast {
        Forecast::new(self.machine.clone(), self.in_flight.iter().cloned().collect())
    }

    fn predict(&mut self) -> &Prediction {
        let prediction = self.prediction.get_or_insert_with(|| Prediction {
            machine: self.machine.clone(),
            inputs: 0,
            outcome: Collector::default(),
        });
        let Prediction { machine, inputs, outcome } = prediction;
        for sent in self.in_flight.range(*inputs..) {
            sent.input.clone().apply_to(machine, machine.moment(), outcome);
        }
        *inputs = self.in_flight.len();
        prediction
    }
}

impl Input {
    /// Applies the input to a machine. If the input is a snapshot, returns the snapshot that it
    /// replaced.
    pub(super) fn apply_to(
        self,
        machine: &mut Machine,
        heard: Moment,
        sink: &mut dyn Sink,
    ) -> Option<Box<Snapshot>> {
        match self {
            Self::Command(command) => machine.run(command, heard, sink),
            Self::Snapshot(snapshot) => return Some(machine.set_snapshot(snapshot, sink)),
            Self::Timeline(timeline, seen) => machine.follow(&timeline, heard, seen, sink),
        }
        None
    }

    fn is_schedule(&self) -> bool {
        matches!(self, Self::Command(Command::Schedule(..)))
    }

    fn is_live(&self) -> bool {
        matches!(self, Self::Command(command) if command.is_live())
    }
}

impl Sink for Collector {
    fn signal(&mut self, _: Frames, signal: Signal) {
        if let Signal::Start(note, ..) = signal {
            self.instruments.insert(note.instrument);
        }
    }

    fn report(&mut self, _: Frames, report: Report) {
        match report {
            Report::TakeEnded(take, _) => self.ended_takes.push(take),
            Report::Note(_, note) => _ = self.instruments.insert(note.instrument),
            Report::Segment(_, segment) => {
                _ = segment.instrument().map(|id| self.instruments.insert(id))
            }
            _ => {}
        }
    }

    fn is_pitched(&self, _: InstrumentId) -> bool {
        true
    }
}
