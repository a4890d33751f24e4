//! Turns the audio input into clips.
//!
//! A take is divided into *stints*, each at one tempo with no pause. If the input had sound
//! in any of them, each becomes a clip. A clip is reported once its last frame has arrived, which is
//! after the end of its take.

use std::ops::Range;

use super::{Home, Recorder, phrase::Phrase, take::Take};
use crate::{
    RecordingId,
    id::TakeId,
    limits,
    machine::{
        input::InputSpan,
        sink::{InputClip, Report, SinkWriter},
        song_copy::SongCopy,
        transport::Transport,
    },
    param::Param,
    song::{Clip, InputHistory, InputRange, Placement, Section},
    time::{Moment, Ticks},
};

/// Stints that follow each other are joined if both are shorter than this, as they are while a
/// tempo slider is dragged.
const SHORT_STINT_SECONDS: f64 = 0.2;

/// The state of an input that is open.
#[derive(Clone, Copy, Debug)]
pub(super) struct OpenInput {
    /// The number of the first frame that has not arrived.
    arrived: i64,
    /// The input's lag in seconds.
    pub lag: f64,
}

/// A part of a take in which the tempo is steady.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stint {
    /// The moment of the output at which the stint begins.
    pub start: Moment,
    pub rate: u32,
    /// The stint's place in its recording, where it may run past the end. Its length is 0 until the
    /// stint ends.
    pub placement: Placement,
}

/// A stint that has ended, and that no snapshot holds yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct PendingClip {
    pub take: TakeId,
    pub stint: Stint,
    /// The number of the report that sent the clip to the editor, once it has been sent.
    pub report: Option<u64>,
}

impl Stint {
    /// Scales the stint's ticks, and keeps its time in seconds.
    pub fn rescale(&mut self, scale: f64) {
        let Placement { at, length, tempo, .. } = &mut self.placement;
        (*at, *length, *tempo) = (at.scaled(scale), length.scaled(scale), *tempo * scale);
    }

    fn end(&self) -> Moment {
        Moment::from_frames(self.start.frames() + self.placement.seconds() * f64::from(self.rate))
    }

    /// Returns the stint as a clip of a take, whose input is `lag` seconds late.
    fn clip(&self, take: &Take, lag: f64) -> InputClip {
        let rate = f64::from(self.rate);
        let margin = (Clip::MARGIN_SECONDS * rate).round();
        let first = ((self.start.frames() + lag * rate).round() - margin) as i64;
        let frames = ((self.placement.seconds() * rate).round() + 2.0 * margin) as usize;
        let transpose = -take.info.transpose.get();
        InputClip {
            range: InputRange { first, frames, rate: self.rate },
            placement: Placement { skip: margin / rate, transpose, ..self.placement },
            loop_length: take.length,
        }
    }
}

impl Take {
    /// Begins a stint at a tick.
    pub(super) fn begin_stint(&mut self, tick: Ticks, transport: &Transport) {
        let tick = tick.max(self.window.start);
        let at = self.phase + tick - self.window.start;
        let placement = Placement::new(at, Ticks::ZERO, transport.tempo().get());
        let start = transport.span.clock.moment_of(tick);
        self.stint = Some(Stint { start, rate: transport.rate(), placement });
    }

    /// Returns the stint in progress, as it would be if it ended at a tick.
    fn stint_until(&self, tick: Ticks) -> Option<Stint> {
        let mut stint = self.stint?;
        let end = self.phase + tick.min(self.window.end) - self.window.start;
        stint.placement.length = end - stint.placement.at;
        (stint.placement.length > Ticks::ZERO).then_some(stint)
    }
}

impl Recorder {
    pub fn follow_input(&mut self, span: Option<InputSpan>, rate: u32) {
        let lag = |span: InputSpan| f64::from(span.lag) / f64::from(rate);
        self.input = span.map(|span| OpenInput { arrived: span.end(), lag: lag(span) });
    }

    /// Marks each take that was running while the input had sound. A sound outside every take is
    /// remembered for a capture.
    pub fn add_sound(&mut self, heard: Range<Moment>, transport: &Transport, out: &mut SinkWriter) {
        let Some(OpenInput { lag, .. }) = self.input else { return };
        let mut recorded_in = None;
        // Committing a take may remove a later one, so the list is measured on each turn.
        for index in 0..self.takes.len() {
            let Some(take) = self.takes.get(index) else { break };
            let ended = self.pending_clips.iter().filter(|it| it.take == take.info.id);
            let mut stints = ended.map(|it| it.stint).chain(take.stint_until(take.window.end));
            if stints.any(|it| it.start < heard.end && heard.start < it.end()) {
                recorded_in = Some(take.info.id);
                self.takes[index].input_lag.get_or_insert(lag);
                self.commit_if_overdue(index, out);
            }
        }
        if let Some(take) = recorded_in {
            let earlier = self.take_phrase.take().filter(|(id, _)| *id == take).map(|(_, it)| it);
            self.take_phrase = Some((take, Phrase::with_sound(earlier, heard, lag, transport)));
        } else {
            self.phrase = Some(Phrase::with_sound(self.phrase.take(), heard, lag, transport));
        }
    }

    /// Ends the stint of the take in progress, for a pause.
    pub fn pause_stint(&mut self, tick: Ticks) {
        self.in_progress().into_iter().for_each(|index| self.end_stint(index, tick));
    }

    /// Begins a new stint in the take in progress, after a change of tempo or of rate.
    pub fn renew_stint(&mut self, tick: Ticks, transport: &Transport) {
        if let Some(index) = self.in_progress().filter(|&it| self.takes[it].stint.is_some()) {
            self.end_stint(index, tick);
            self.takes[index].begin_stint(tick, transport);
        }
    }

    pub(super) fn end_stint(&mut self, index: usize, tick: Ticks) {
        let take = &mut self.takes[index];
        let is_wanted = self.input.is_some() || take.input_lag.is_some();
        let stint = take.stint_until(tick).filter(|_| is_wanted);
        take.stint = None;
        stint.into_iter().for_each(|stint| self.add_stint(index, stint));
    }

    pub(super) fn add_stint(&mut self, index: usize, stint: Stint) {
        let take = &mut self.takes[index];
        take.has_pending = true;
        let is_full = self.pending_clips.len() == limits::TAKE_CLIPS;
        let is_short = |it: &Stint| it.placement.seconds() < SHORT_STINT_SECONDS;
        let joins = |last: &&mut PendingClip| {
            let follows = (last.stint.end().frames() - stint.start.frames()).abs() < 1.0;
            (last.take, last.stint.rate) == (take.info.id, stint.rate)
                && follows
                && (is_full || is_short(&last.stint) && is_short(&stint))
        };
        if let Some(last) = self.pending_clips.last_mut().filter(joins) {
            let placement = &mut last.stint.placement;
            let seconds = placement.seconds() + stint.placement.seconds();
            placement.length += stint.placement.length;
            placement.tempo = placement.length.quarters() * 60.0 / seconds;
        } else if is_full {
            self.dropped_notes += 1;
        } else {
            self.pending_clips.push(PendingClip { take: take.info.id, stint, report: None });
        }
    }

    /// Reports the clips whose input has all arrived, and drops those that turned out silent.
    pub fn report_arrived_clips(&mut self, out: &mut SinkWriter) {
        let (takes, input) = (&self.takes, self.input);
        self.pending_clips.retain_mut(|pending| {
            let Some(take) = takes.iter().rfind(|it| it.info.id == pending.take) else {
                return false;
            };
            let (Some(ended), None) = (take.ended, pending.report) else { return true };
            let has_arrived = input.is_none_or(|input| {
                let seconds = take.input_lag.unwrap_or(input.lag) + Clip::MARGIN_SECONDS;
                let end = pending.stint.end().max(ended.into()).frames();
                input.arrived as f64 > end + seconds * f64::from(pending.stint.rate) + 2.0
            });
            if has_arrived && let Some(lag) = take.input_lag {
                pending.report =
                    Some(out.report(Report::Clip(take.info, pending.stint.clip(take, lag))));
            }
            !has_arrived || pending.report.is_some()
        });
    }

    pub fn has_clips(&self) -> bool {
        !self.pending_clips.is_empty()
    }

    pub fn coming_clips(&self) -> usize {
        let has_sound = |id| {
            self.takes
                .iter()
                .any(|it| it.info.id == id && it.ended.is_some() && it.input_lag.is_some())
        };
        self.pending_clips.iter().filter(|it| it.report.is_none() && has_sound(it.take)).count()
    }

    pub fn audio_take_seconds(&self, now: Ticks) -> Option<f64> {
        let take = &self.takes[self.in_progress()?];
        let ended =
            self.pending_clips.iter().filter(|it| it.take == take.info.id).map(|it| it.stint);
        take.input_lag
            .map(|_| ended.chain(take.stint_until(now)).map(|it| it.placement.seconds()).sum())
    }

    pub fn unneeded_input(&self, transport: &Transport) -> [Range<i64>; 2] {
        let (rate, round_trip) = (f64::from(transport.rate()), Param::RoundTrip.spec());
        let [lead, trail] =
            [-round_trip.min, round_trip.max].map(|it| (it + Clip::MARGIN_SECONDS) * rate);
        // A take can begin this far in the past.
        let recent = transport.now.0 as f64 - 2.0 * limits::LAG_SECONDS * rate;
        let running =
            self.in_progress().and_then(|index| self.takes[index].stint).map(|it| it.start);
        let open = running
            .into_iter()
            .chain(self.phrase_start(transport))
            .map(Moment::frames)
            .fold(recent, f64::min);
        let ended = self.pending_clips.iter().map(|it| it.stint);
        let first = ended.clone().map(|it| it.start.frames()).fold(open, f64::min);
        let last = ended.map(|it| it.end().frames()).fold(first, f64::max);
        [i64::MIN..(first - lead) as i64, (last + trail) as i64..(open - lead) as i64]
    }

    /// Visits the pending clips of the takes that have ended, as the editor will store them.
    pub fn visit_clips(
        &self,
        section: &Section,
        song_copy: &SongCopy,
        mut visit: impl FnMut(Home, InputRange, Placement),
    ) {
        for pending in &self.pending_clips {
            let take =
                self.takes.iter().rfind(|it| it.info.id == pending.take && it.end_report.is_some());
            let Some((take, lag)) = take.and_then(|it| Some((it, it.input_lag?))) else { continue };
            let clip = pending.stint.clip(take, lag);
            for (home, steps) in take.homes(section, song_copy) {
                for placement in clip.placements() {
                    steps.visit(placement, &mut |placement| visit(home, clip.range, placement));
                }
            }
        }
    }

    /// Adds to an outline the audio that takes have recorded for a recording by the tick `now`, and
    /// that the song does not hold yet.
    pub fn draw_takes(
        &self,
        (recording, now): (RecordingId, Ticks),
        history: &InputHistory,
        outline: &mut [f32],
    ) {
        let is_open = |take: &&Take| {
            take.info.recording == recording && (take.ended.is_none() || take.has_pending)
        };
        for take in self.takes.iter().filter(is_open) {
            let Some(lag) = take.input_lag else { continue };
            let ended = self
                .pending_clips
                .iter()
                .filter(|it| it.take == take.info.id && it.report.is_none());
            let stints = ended.map(|it| it.stint).chain(take.stint_until(now));
            let so_far = stints.clone().map(|it| it.placement.end()).fold(Ticks(1), Ticks::max);
            let length = if take.free { so_far } else { take.length };
            for clip @ InputClip { range, .. } in stints.map(|stint| stint.clip(take, lag)) {
                let peak =
                    |it: Range<i64>| history.peak(range.first + it.start..range.first + it.end);
                clip.placements().for_each(|it| it.draw((outline, length), range.rate, peak));
            }
        }
    }
}
