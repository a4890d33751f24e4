//! The loop machine itself: it plays a copy of the song, and records takes.
//!
//! A machine that [`Machine::new`] made never allocates or frees afterwards. A clone has no memory
//! reserved and allocates as it runs, so clones are only for game threads.
//!
//! Thread: audio. Imports: `song`.

mod changes;
mod command;
mod free_take;
mod inspect;
mod live;
mod playback;
mod playheads;
mod recorder;
mod score;
mod sink;
mod sounding;
mod takes;
mod transport;

pub use self::{
    command::{Change, Command, LiveNote, Snapshot, TakePlan, When},
    sink::{MachineEvent, PlayedNote, Report, Signal, Sink, TakeInfo},
    transport::{RecordState, Transport, TransportState},
};
use self::{
    playback::{Due, Replay},
    playheads::Playheads,
    recorder::Recorder,
    score::Score,
    sink::Out,
    sounding::Sounding,
};
use crate::{
    RecordingId, limits,
    song::Mix,
    time::{Frames, Moment, Ticks},
};

/// Plays a song cycle after cycle, and records what the player adds.
///
/// Call [`advance`](Self::advance) to move time on, and [`run`](Self::run) or
/// [`adopt`](Self::adopt) to act at the frame reached. What the stage receives does not depend
/// on the size of the steps.
#[derive(Clone, Debug)]
pub struct Machine {
    transport: Transport,
    score: Score,
    sounding: Sounding,
    recorder: Recorder,
    pedals: [bool; 256],
    reports: u64,
    /// The next tick that has anything to fire, while that is known.
    quiet_until: Option<Ticks>,
    replay: Replay,
    playheads: Playheads,
    // Scratch space.
    due: Vec<Due>,
    mixes: Vec<(RecordingId, Mix)>,
}

impl Machine {
    /// A stopped machine with the default song, for output at `rate` frames a second.
    pub fn new(rate: u32) -> Self {
        Self {
            replay: Replay::Whole,
            playheads: Playheads::with_room(),
            sounding: Sounding::with_room(),
            recorder: Recorder::with_room(),
            due: Vec::with_capacity(limits::SOUNDING_NOTES),
            mixes: Vec::with_capacity(limits::RECORDINGS),
            ..Self::silent(rate)
        }
    }

    /// A machine that records but replays nothing, and allocates as it goes.
    pub(crate) fn silent(rate: u32) -> Self {
        let score = Score::default();
        Self {
            transport: Transport::new(score.song(), rate),
            score,
            sounding: Sounding::default(),
            recorder: Recorder::default(),
            pedals: [false; 256],
            reports: 0,
            quiet_until: None,
            replay: Replay::Off,
            playheads: Playheads::default(),
            due: vec![],
            mixes: vec![],
        }
    }

    /// Where it stands.
    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    /// How many notes have started and not been released.
    pub fn sounding_notes(&self) -> usize {
        self.sounding.iter().count()
    }

    /// How many live notes were left out of a take that had reached its limit.
    pub fn unrecorded_notes(&self) -> u64 {
        self.recorder.overflow()
    }

    /// Goes on from the same place at another frame rate.
    pub fn set_rate(&mut self, rate: u32) {
        let now = self.moment();
        self.sounding
            .stretch(self.transport.now, f64::from(rate) / f64::from(self.transport.rate()));
        self.transport.change(now, |span| span.clock = span.clock.with_rate(now, rate));
        self.quiet_until = None;
    }

    /// Plays the frames before `until`. The window is half open, so a note on its edge fires once.
    pub fn advance(&mut self, until: Frames, sink: &mut dyn Sink) {
        if until > self.transport.now {
            self.with_sink(sink, |machine, out| machine.play_until(until, out));
        }
    }

    /// Carries out a command now. `heard` is the moment that the player was hearing as they gave
    /// it, which is where a note is recorded.
    pub fn run(&mut self, command: Command, heard: Moment, sink: &mut dyn Sink) {
        // An early player's notes are recorded ahead, but the transport cannot jump there.
        let heard = self.transport.within_reach(heard);
        let heard = if command.is_live() { heard } else { self.no_later_than_now(heard) };
        self.quiet_until = None;
        self.with_sink(sink, |machine, out| match command {
            Command::Start(note) => machine.start_live(note, heard, out),
            Command::Release(id) => machine.release_live(id, heard, out),
            Command::Pedal(instrument, down) => machine.set_pedal(instrument, down, heard, out),
            Command::Change(when, change) => machine.request(when, change, heard, out),
            Command::CancelSwitch => machine.transport.queue.retain(|(_, it)| !it.is_switch()),
            Command::CancelQueued => machine.transport.queue.clear(),
            Command::Record(plan, first) => machine.record(plan, first, heard, out),
            Command::CancelTake => machine.cancel_take(out),
            Command::WithdrawTake => machine.withdraw_take(heard, out),
            Command::ForgetNotes(instruments) => machine.recorder.forget_notes(instruments),
            Command::Capture(id) => machine.capture(id, out),
        });
    }

    /// Plays a new snapshot from now on, and returns the old one to be freed elsewhere.
    pub fn adopt(&mut self, snapshot: Box<Snapshot>, sink: &mut dyn Sink) -> Box<Snapshot> {
        self.quiet_until = None;
        self.with_sink(sink, |machine, out| {
            let (opens, reports) = (snapshot.opens, out.reports);
            let old = machine.remix(out, |machine| machine.score.replace(snapshot, reports));
            if opens {
                out.report(Report::Opened);
                // Going from the start of one song to the start of the next is not a switch.
                if old.song.sections[0].id == machine.transport.section() {
                    machine.transport.span.section = machine.score.song().sections[0].id;
                }
            }
            machine.follow_score(machine.moment(), out);
            machine.recorder.hand_over(&machine.score, &machine.transport);
            old
        })
    }

    pub(crate) fn moment(&self) -> Moment {
        self.transport.now.into()
    }

    /// The present frame reaches half a frame past its own moment.
    fn no_later_than_now(&self, moment: Moment) -> Moment {
        moment.min(Moment::from_frames(self.moment().frames() + 0.5))
    }

    fn with_sink<T>(
        &mut self,
        sink: &mut dyn Sink,
        act: impl FnOnce(&mut Self, &mut Out) -> T,
    ) -> T {
        let mut out = Out { sink, frame: self.transport.now, reports: self.reports };
        let result = act(self, &mut out);
        self.reports = out.reports;
        self.transport.record = self.recorder.state();
        result
    }

    /// Fires what has fallen behind because the loop was started in the past.
    fn catch_up(&mut self, out: &mut Out) {
        self.play_until(self.transport.now, out);
    }

    fn play_until(&mut self, until: Frames, out: &mut Out) {
        loop {
            // Firing a tick may change the tempo, so the window's end is worked out each time.
            let clock = self.transport.span.clock;
            let end = clock.first_tick_of(until);
            let next = self.quiet_until.take().unwrap_or_else(|| self.next_tick());
            if next >= end {
                self.quiet_until = Some(next);
                self.transport.cursor = self.transport.cursor.max(end);
                self.transport.now = until;
                return;
            }
            let moment = clock.moment_of(next);
            out.frame = out.frame.max(moment.nearest_frame());
            self.transport.now = out.frame;
            self.transport.cursor = next;
            self.fire(moment, out);
            self.transport.cursor += Ticks(1);
        }
    }

    fn next_tick(&mut self) -> Ticks {
        let in_loop = self.transport.is_looping().then(|| {
            let beat = self.transport.next(When::NextBeat, self.transport.cursor);
            let note = self.next_note(self.transport.position());
            note.map_or(beat, |position| beat.min(self.transport.downbeat + position))
        });
        let transport = &self.transport;
        let take = self.recorder.next_tick(transport.is_playing());
        let next = [in_loop, take, self.sounding.next_end(&transport.span.clock)]
            .into_iter()
            .flatten()
            .min();
        next.map_or(Ticks(i64::MAX), |tick| tick.max(transport.cursor))
    }

    /// Does everything due at the cursor: endings first, then changes, then beginnings.
    fn fire(&mut self, moment: Moment, out: &mut Out) {
        self.sounding.release_due(|| self.transport.cursor, out);
        self.end_due_take(moment, out);
        if self.transport.is_looping() {
            self.cross_boundary(moment, out);
        }
        if self.transport.is_looping() {
            self.recorder.begin_due_take(&self.transport, &self.score, out);
            self.mark_beat(out);
            self.fire_notes(out);
        }
    }

    fn mark_beat(&self, out: &mut Out) {
        let transport = &self.transport;
        let (position, meter) = (transport.position(), transport.span.cycle.meter);
        if position.wrapped(meter.beat()) != Ticks::ZERO {
            return;
        }
        if position == Ticks::ZERO {
            out.event(MachineEvent::Cycle(transport.cycles_played));
        }
        let bar = position.0.div_euclid(meter.bar().0) as i32;
        let beat = (position.wrapped(meter.bar()).0 / meter.beat().0) as u8;
        out.event(MachineEvent::Tick { bar, beat });
        let count_in = self.recorder.count_in(transport.span.cycle);
        if transport.metronome || count_in.contains(&transport.cursor) {
            out.signal(Signal::Click { accent: beat == 0 });
        }
    }
}
