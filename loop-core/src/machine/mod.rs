//! The loop machine itself: it plays a copy of the song, and records takes.
//!
//! A machine from [`Machine::new`] never allocates or frees memory afterwards. A clone has no
//! memory reserved and allocates as it runs, so clones are only for game threads.
//!
//! A parameter named `heard` is the time in the output that the player was hearing when they acted.
//! Because of latency, it is usually earlier than the machine's own time. It can be later, for
//! example if the input has predicted timestamps. Comments call such a player "early".
//!
//! Thread: audio. Imports: `song`.

mod arpeggiator;
mod changes;
mod chase;
mod clip_playback;
mod command;
mod curve_playback;
mod follow;
mod free_take;
mod gesture;
mod input;
mod inspect;
mod lane_values;
mod live;
mod live_expression;
mod playback;
mod playheads;
mod recorder;
mod schedule;
mod sink;
mod song_copy;
mod sounding;
mod takes;
mod thinning;
mod timeline;
mod transport;

pub(crate) use self::command::TakeNumbering;
use self::{
    arpeggiator::Arpeggiators,
    chase::Chase,
    clip_playback::ClipSchedule,
    curve_playback::CONTROL_FRAMES,
    gesture::Gesture,
    lane_values::LaneValues,
    playback::{DueNote, Replay},
    playheads::Playheads,
    recorder::Recorder,
    schedule::Schedule,
    sink::SinkWriter,
    song_copy::SongCopy,
    sounding::SoundingNotes,
};
pub use self::{
    arpeggiator::{Arpeggio, ArpeggioPattern},
    clip_playback::{ClipSource, PlayedClip},
    command::{Change, Command, Due, LiveNote, NoteCommand, Snapshot, Subject, TakePlan, When},
    input::InputSpan,
    sink::{InputClip, MachineEvent, PlayedNote, Report, Signal, Sink, TakeInfo},
    timeline::{Requests, Timeline},
    transport::{RecordState, Transport, TransportState},
};
use crate::{
    RecordingId, limits,
    song::{Mix, Song},
    time::{Frames, Moment, Ticks},
};

/// Plays a song cycle after cycle, and records what the player adds.
///
/// Call [`advance`](Self::advance) to move time forward, and [`run`](Self::run) or
/// [`set_snapshot`](Self::set_snapshot) to act at the current frame. The signals and reports that
/// the sink receives do not depend on how far each call advances.
#[derive(Clone, Debug)]
pub struct Machine {
    transport: Transport,
    song_copy: SongCopy,
    sounding: SoundingNotes,
    recorder: Recorder,
    pedals: [bool; 256],
    /// The gestures, sorted by subject and expression.
    gestures: Vec<Gesture>,
    schedule: Schedule,
    arpeggiators: Arpeggiators,
    /// The seed of the notes' chances and of random arpeggios.
    seed: u64,
    reports: u64,
    /// A cache of the next tick at which anything is due. `None` means that it must be computed
    /// again.
    next_due_tick: Option<Ticks>,
    replay: Replay,
    playheads: Playheads,
    lane_values: LaneValues,
    /// The tick from which the passes of recordings with their own lengths last counted.
    section_start: Ticks,
    chase: Option<Chase>,
    clips: ClipSchedule,
    /// The moment that the player was hearing when they last armed a take.
    armed_at: Moment,
    sends_pulses: bool,
    // These buffers are reused between calls, to avoid allocating.
    due: Vec<DueNote>,
    mixes: Vec<(RecordingId, Mix)>,
}

impl Machine {
    /// Creates a stopped machine with the default song, for output at `rate` frames a second.
    pub fn new(rate: u32) -> Self {
        Self {
            replay: Replay::Full,
            playheads: Playheads::preallocated(),
            sounding: SoundingNotes::preallocated(),
            recorder: Recorder::preallocated(),
            gestures: Vec::with_capacity(limits::MOVED_EXPRESSIONS),
            schedule: Schedule::preallocated(),
            arpeggiators: Arpeggiators::preallocated(),
            lane_values: LaneValues::preallocated(),
            due: Vec::with_capacity(limits::SOUNDING_NOTES),
            mixes: Vec::with_capacity(limits::RECORDINGS),
            ..Self::without_playback(rate)
        }
    }

    /// Creates a machine that records but replays nothing. It reserves no memory, so it allocates
    /// as it runs.
    pub(crate) fn without_playback(rate: u32) -> Self {
        let song_copy = SongCopy::default();
        Self {
            transport: Transport::new(song_copy.song(), rate),
            song_copy,
            sounding: SoundingNotes::default(),
            recorder: Recorder::default(),
            pedals: [false; 256],
            gestures: vec![],
            schedule: Schedule::default(),
            arpeggiators: Arpeggiators::default(),
            seed: 0,
            lane_values: LaneValues::default(),
            section_start: Ticks::ZERO,
            chase: None,
            clips: ClipSchedule::default(),
            armed_at: Moment::default(),
            sends_pulses: false,
            reports: 0,
            next_due_tick: None,
            replay: Replay::Off,
            playheads: Playheads::default(),
            due: vec![],
            mixes: vec![],
        }
    }

    /// Sets the seed that decides the notes' chances and the order of random arpeggios.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Returns the transport, which holds the play state and the position.
    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    /// Returns the number of notes that have started and have not been released.
    pub fn sounding_notes(&self) -> usize {
        self.sounding.len()
    }

    /// Returns the number of scheduled notes and releases that are still to come. Those that wait
    /// for a beat of a halted loop are not counted.
    pub fn coming_notes(&self) -> usize {
        self.schedule.coming(&self.transport)
    }

    /// Returns the number of live notes and pieces of curves that were left out of a full take.
    pub fn unrecorded_notes(&self) -> u64 {
        self.recorder.dropped_notes()
    }

    /// Changes the frame rate, and keeps the musical position.
    pub fn set_rate(&mut self, rate: u32) {
        let now = self.moment();
        let factor = f64::from(rate) / f64::from(self.transport.rate());
        self.sounding.rescale_impacts(self.transport.now, factor);
        self.schedule.rescale(self.transport.now, factor);
        self.transport.change(now, |span| span.clock = span.clock.with_rate(now, rate));
        self.recorder.renew_stint(self.transport.tick_at(now), &self.transport);
        self.repeat_clip_list();
        self.next_due_tick = None;
    }

    /// Plays up to the frame `until`, but not that frame itself. A note on the boundary between two
    /// calls therefore starts only once.
    pub fn advance(&mut self, until: Frames, sink: &mut dyn Sink) {
        while until > self.transport.now {
            self.with_sink(sink, |machine, out| {
                let end = machine.signal_expressions(out).map_or(until, |next| next.min(until));
                machine.play_until(end, out);
            });
        }
    }

    /// Carries out a command at the current frame. `heard` is the moment that the player was
    /// hearing when they gave the command. A note is recorded at that moment.
    pub fn run(&mut self, command: Command, heard: Moment, sink: &mut dyn Sink) {
        // An early player's notes may be recorded in the future, but other commands cannot move the
        // transport there.
        let heard = self.transport.clamp_lag(heard);
        let heard = if command.is_live() { heard } else { self.no_later_than_now(heard) };
        self.next_due_tick = None;
        let reports = self.reports;
        self.with_sink(sink, |machine, out| match command {
            Command::Start(note) => machine.start_live(note, heard, out),
            Command::Release(id) => machine.release_live(id, heard, out),
            Command::Pedal(instrument, down) => machine.set_pedal(instrument, down, heard, out),
            Command::Express(subject, expression, value) => {
                machine.express((subject, expression), value, heard, out)
            }
            Command::Arpeggiate(key, settings) => {
                let transport = &machine.transport;
                machine.arpeggiators.press(key, settings, transport.tick_at(heard), transport)
            }
            Command::SetArpeggio(id, settings) => machine.arpeggiators.set(id, settings),
            Command::Schedule(due, command) => machine.schedule(due, command, heard, out),
            Command::Unschedule(id) => machine.schedule.cancel(id),
            Command::ClearSchedule(instruments) => machine.clear_schedule_of(instruments),
            Command::Change(when, change) => {
                machine.count_request(|it| it.request(when, change, heard, out))
            }
            Command::CancelSwitch => machine
                .count_request(|it| it.transport.queue.retain(|(_, change)| !change.is_switch())),
            Command::CancelQueued => machine.count_request(|it| it.transport.queue.clear()),
            Command::Record(plan, first) => {
                machine.count_request(|it| it.record(plan, first, heard, out))
            }
            Command::CancelTake => machine.cancel_take(out),
            Command::WithdrawTake => machine.withdraw_take(heard, out),
            Command::ForgetNotes(instruments) => {
                machine.forget_gestures(instruments, out);
                machine.recorder.forget_notes(instruments)
            }
            Command::Capture(id) => machine.count_move(|it| it.capture(id, out)),
            Command::Pulses(on) => machine.sends_pulses = on,
            Command::Input(span) => machine.hear_input(span, out),
        });
        let is_played = command.is_live() || matches!(command, Command::Input(_));
        if !is_played || self.reports != reports {
            self.repeat_clip_list();
        }
    }

    /// Returns the machine's copy of the song.
    pub fn song(&self) -> &Song {
        self.song_copy.song()
    }

    /// Plays a new snapshot from now on, and returns the old one to be freed elsewhere.
    pub fn set_snapshot(&mut self, snapshot: Box<Snapshot>, sink: &mut dyn Sink) -> Box<Snapshot> {
        self.next_due_tick = None;
        self.with_sink(sink, |machine, out| {
            let (opens_song, reports) = (snapshot.opens_song, out.reports);
            if snapshot.is_edited {
                machine.request_chase(Chase::Edit);
            }
            let old = machine
                .edit_and_signal_mixes(out, |machine| machine.song_copy.replace(snapshot, reports));
            if opens_song {
                out.report(Report::Opened);
                // Moving from the old song's first section to the new song's first section does not
                // count as a section switch.
                if old.song.sections[0].id == machine.transport.section() {
                    machine.transport.span.section = machine.song_copy.song().sections[0].id;
                }
            }
            machine.sync_with_song(machine.moment(), out);
            machine.recorder.sync_with_snapshot(&machine.song_copy, &machine.transport);
            machine.repeat_clip_list();
            old
        })
    }

    pub(crate) fn moment(&self) -> Moment {
        self.transport.now.into()
    }

    /// Clamps a moment so that it is no later than the current frame. Moments are rounded to the
    /// nearest frame, so the limit is half a frame after the current frame's exact time.
    fn no_later_than_now(&self, moment: Moment) -> Moment {
        moment.min(Moment::from_frames(self.moment().frames() + 0.5))
    }

    fn with_sink<T>(
        &mut self,
        sink: &mut dyn Sink,
        act: impl FnOnce(&mut Self, &mut SinkWriter) -> T,
    ) -> T {
        let mut out = SinkWriter { sink, frame: self.transport.now, reports: self.reports };
        let result = act(self, &mut out);
        self.reports = out.reports;
        self.transport.record = self.recorder.state();
        self.transport.count_in = self.recorder.count_in(self.transport.span.cycle);
        self.transport.take = self.recorder.window();
        result
    }

    /// Signals the expressions that have moved, if this is one of the frames for that. Returns the
    /// next such frame, unless nothing can move.
    fn signal_expressions(&mut self, out: &mut SinkWriter) -> Option<Frames> {
        let now = self.transport.now.0;
        let has_curves = self.has_curves();
        if self.replay != Replay::Full
            || !has_curves && !self.gestures.iter().any(Gesture::is_gliding)
        {
            return None;
        }
        if now.is_multiple_of(CONTROL_FRAMES) {
            self.signal_gestures(out);
            // When the loop runs out, its last notes play on, and so do their curves.
            if has_curves && (self.transport.is_looping() || self.sounding.has_replayed()) {
                self.signal_instrument_curves(out);
                self.signal_note_curves(0, out);
            }
        }
        Some(Frames((now + 1).next_multiple_of(CONTROL_FRAMES)))
    }

    /// Plays the ticks that are overdue because the loop was started at a moment in the past.
    fn catch_up(&mut self, out: &mut SinkWriter) {
        self.play_until(self.transport.now, out);
    }

    fn play_until(&mut self, until: Frames, out: &mut SinkWriter) {
        loop {
            // Processing a tick may change the tempo, so the end tick is computed again each time.
            let clock = self.transport.span.clock;
            let end = clock.first_tick_of(until);
            let next = self.next_due_tick.take().unwrap_or_else(|| self.next_tick());
            if next >= end {
                self.next_due_tick = Some(next);
                self.transport.cursor = self.transport.cursor.max(end);
                self.transport.now = until;
                return;
            }
            let moment = clock.moment_of(next);
            out.frame = out.frame.max(moment.nearest_frame());
            self.transport.now = out.frame;
            self.transport.cursor = next;
            self.process_tick(moment, out);
            self.transport.cursor += Ticks(1);
        }
    }

    /// Returns the next tick at which anything is due, such as a beat or a note's start or end.
    fn next_tick(&mut self) -> Ticks {
        let in_loop = self.transport.is_looping().then(|| {
            let beat = self.transport.next(When::NextBeat, self.transport.cursor);
            let note = self.chase.map(|_| self.transport.position()).or_else(|| self.next_note());
            note.map_or(beat, |position| beat.min(self.transport.downbeat + position))
        });
        let transport = &self.transport;
        let take = self.recorder.next_tick(transport.is_playing());
        let live = [self.schedule.next_tick(transport), self.arpeggiators.next_tick(transport)];
        let clocks = [transport.slew_end, self.sends_pulses.then(|| transport.next_pulse())];
        let next =
            [in_loop, take, self.clips.next_edge, self.sounding.next_end(&transport.span.clock)];
        let deadlines = self.gestures.iter().filter_map(Gesture::deadline);
        let next = next.into_iter().chain(live).chain(clocks).flatten().chain(deadlines).min();
        next.map_or(Ticks(i64::MAX), |tick| tick.max(transport.cursor))
    }

    /// Processes everything that is due at the cursor. Notes end and scheduled notes start, then
    /// takes end and queued changes apply, and then takes and replayed notes begin.
    fn process_tick(&mut self, moment: Moment, out: &mut SinkWriter) {
        if self.transport.slew_end.is_some_and(|end| end <= self.transport.cursor) {
            self.end_slew(moment);
        }
        self.sounding.release_due(|| self.transport.cursor, out);
        self.flush_ended_gestures(out);
        self.play_scheduled(moment, out);
        self.play_arpeggios(moment, out);
        // A note that starts a take may have started the loop, and so have filled the cache.
        self.next_due_tick = None;
        let (reports, transport) = (out.reports, &self.transport);
        // Every queued change falls on a beat.
        let may_change_clips = transport.next(When::NextBeat, transport.cursor) == transport.cursor
            || self.clips.next_edge.is_some_and(|edge| edge <= transport.cursor)
            || self.chase.is_some();
        self.end_due_take(moment, out);
        if self.transport.is_looping() {
            self.cross_boundary(moment, out);
        }
        if self.sends_pulses {
            self.signal_pulse(out);
        }
        if self.transport.is_looping() {
            self.recorder.begin_due_take(&self.transport, &self.song_copy, out);
            self.signal_beat(out);
            self.chase_notes(out);
            self.start_due_notes(out);
        }
        if may_change_clips || out.reports != reports {
            self.list_clips(moment, out);
        }
    }

    fn signal_pulse(&self, out: &mut SinkWriter) {
        let transport = &self.transport;
        if transport.next_pulse() == transport.cursor {
            let is_playing = transport.is_looping() && transport.position() >= Ticks::ZERO;
            let count = transport.played_in_all().0 / Ticks::PULSE.0;
            out.signal(Signal::Pulse(is_playing.then_some(count as u64)));
        }
    }

    fn signal_beat(&self, out: &mut SinkWriter) {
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
