//! The performance log: every action, with the times that make its replay exact.

use std::{collections::VecDeque, sync::Arc};

use loop_core::{Frames, InputHistory, InputPage, InputRange, Moment, PAGE_FRAMES, When};

use crate::{
    Config, Error,
    action::{Action, Logged, PoseRun, Script, Step},
    config::MOST_COMMANDS,
    link::{RateSpan, Status},
};

/// The maximum size of a log in bytes. It is half the limit of a script file, because the sizes
/// below are estimates.
const MAX_BYTES: usize = 512 << 20;
/// The approximate size of a step in bytes, in memory or as text.
const STEP_BYTES: usize = 256;
/// The approximate size of a note in bytes, when its song is written into the log.
const NOTE_BYTES: usize = 48;
/// The number of steps in each shared chunk. Reading the log copies at most this many steps under
/// the lock.
const CHUNK_STEPS: usize = 1024;
/// A log of up to this many actions writes its poses as steps that a person can read.
const READABLE_ACTIONS: usize = 400_000;

#[derive(Default)]
pub(crate) struct Log {
    /// The steps before `recent`, with their poses packed.
    chunks: Vec<Arc<[Step]>>,
    recent: Vec<Step>,
    /// The actions that the audio thread has not confirmed yet. The first of these always has a
    /// message in flight.
    in_flight: VecDeque<Entry>,
    /// The time at which the last step took effect, in seconds.
    last_at: f64,
    /// All the audio that has come from the input, after its gain.
    input: InputHistory,
    actions: usize,
    bytes: usize,
    /// The time at which the log became full, in seconds.
    full_since: Option<f64>,
    /// Whether a page of the input has been left out because the log was full.
    is_input_full: bool,
    pub unlogged_actions: u64,
}

struct Entry {
    action: Action,
    when: When,
    /// The number of seconds that were known to be rendered when the action was performed.
    sent: f64,
    has_message: bool,
}

/// A copy of the log that shares its memory.
pub(crate) struct LogSnapshot {
    chunks: Vec<Arc<[Step]>>,
    input: InputHistory,
    /// Whether the engine has had audio, and so may have acted by itself.
    has_audio: bool,
    is_short: bool,
    config: Config,
    end: f64,
}

impl Log {
    /// Logs an action. Returns whether the receipt for its message has to be passed to
    /// [`confirm`](Self::confirm).
    pub fn push(&mut self, action: Action, when: When, has_message: bool, status: &Status) -> bool {
        // These actions affect later actions, so they are logged even when they send no message. A
        // note that sends none is a key switch.
        use Action::*;
        let affects_later = matches!(action, MarkSaved | RemoveEmitter(_) | RemoveInstrument(_))
            || matches!(action, Strike(..) | Press(..) | Hold(..) | Schedule(..))
            || matches!(action, Arpeggio(..) | Scale(..) | ClearHistory)
            || matches!(action, Remote(_) | RemoteEdit(..));
        // The logged input has had its gain applied already.
        if !has_message && !affects_later || matches!(action, InputGain(_)) {
            return false;
        }
        let sent = seconds_rendered(status);
        if self.bytes >= MAX_BYTES {
            self.full_since.get_or_insert(sent);
            self.unlogged_actions += 1;
            return false;
        }
        self.in_flight.push_back(Entry { action, when, sent, has_message });
        self.add_steps_without_messages();
        has_message
    }

    pub fn push_input(&mut self, page: &InputPage) {
        if self.bytes < MAX_BYTES {
            self.bytes += size_of::<[f32; PAGE_FRAMES]>() * (1 + usize::from(page.right.is_some()));
            self.input.push(page.clone());
        } else {
            self.is_input_full = true;
        }
    }

    /// Records that the oldest logged message in flight took effect on `frame`.
    pub fn confirm(&mut self, frame: Frames, heard: Moment, span: &RateSpan) {
        if let Some(logged) = self.in_flight.pop_front() {
            self.add_step(logged, span.seconds_at(frame.0 as f64), span.seconds_at(heard.frames()));
            self.add_steps_without_messages();
        }
    }

    pub fn snapshot(&self, config: Config, status: &Status, has_audio: bool) -> LogSnapshot {
        let Config { voices, seed, quality, .. } = config;
        // The replay must never find its queue full, however long the live one was.
        let (rate, commands) = (status.transport.rate(), MOST_COMMANDS);
        let input_end = self.is_input_full.then(|| status.span.seconds_at(self.input.end() as f64));
        LogSnapshot {
            input: self.input.clone(),
            has_audio,
            chunks: self.chunks.iter().cloned().chain([self.recent.as_slice().into()]).collect(),
            is_short: self.actions <= READABLE_ACTIONS,
            config: Config { rate, voices, seed, quality, commands, ..Config::default() },
            end: input_end
                .or(self.full_since)
                .unwrap_or(seconds_rendered(status))
                .max(self.last_at),
        }
    }

    /// Turns the actions at the front of `in_flight` that sent no message into steps. Such an
    /// action has no frame of its own, and only has to keep its order among the others.
    fn add_steps_without_messages(&mut self) {
        while let Some(logged) = self.in_flight.pop_front_if(|logged| !logged.has_message) {
            let at = logged.sent.max(self.last_at);
            self.add_step(logged, at, at);
        }
    }

    fn add_step(&mut self, Entry { action, when, sent, .. }: Entry, at: f64, heard: f64) {
        let (heard, sent) = ((heard != at).then_some(heard), (sent < at).then_some(sent));
        self.recent.push(Step { when, heard, sent, ..Step::new(at, action) });
        (self.last_at, self.actions) = (at, self.actions + 1);
        if self.recent.len() == CHUNK_STEPS {
            let chunk = PoseRun::pack_poses_among(self.recent.drain(..));
            self.bytes += chunk.iter().map(size_of_step).sum::<usize>();
            self.chunks.push(chunk.into());
        }
    }
}

impl LogSnapshot {
    pub fn into_script(self) -> Result<Script, Error> {
        let begin = Step::new(0.0, Action::Logged(Logged::Begin));
        let mut steps = Vec::from_iter(self.has_audio.then_some(begin));
        for step in self.chunks.iter().flat_map(|chunk| &**chunk) {
            match &step.action {
                Action::Poses(run) if self.is_short => steps.extend(run.steps()?),
                _ => steps.push(step.clone()),
            }
        }
        // Each input lasts until the next, and gets the audio that really arrived.
        let (rate, mut end) = (self.config.rate, self.input.end());
        for step in steps.iter_mut().rev() {
            if let Action::Input(audio) = &mut step.action {
                let first = (step.at * f64::from(rate)).round() as i64;
                let range = InputRange { first, frames: (end - first).max(1) as usize, rate };
                audio.iter_mut().for_each(|audio| *audio = self.input.audio(range, false));
                end = first;
            }
        }
        Ok(Script { config: self.config, steps, end: Some(self.end), cycles: None })
    }
}

fn size_of_step(step: &Step) -> usize {
    let more = match &step.action {
        Action::Poses(run) => run.size(),
        Action::Open(file) | Action::Soundtrack(file) => {
            file.song().recordings().map(|it| STEP_BYTES + NOTE_BYTES * it.note_count()).sum()
        }
        Action::AddAudio(_, audio, _) => audio.shared_memory().1,
        Action::Remote(_) => STEP_BYTES,
        Action::RemoteEdit(_, delta) => {
            let audio = delta.audio.iter().map(|it| it.shared_memory().1);
            STEP_BYTES * delta.len() + audio.sum::<usize>()
        }
        Action::Insert(_, notes) => STEP_BYTES * notes.len(),
        _ => 0,
    };
    STEP_BYTES + more
}

fn seconds_rendered(status: &Status) -> f64 {
    status.span.seconds_at(status.transport.now().0 as f64)
}
