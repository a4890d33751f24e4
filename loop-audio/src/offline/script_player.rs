use std::{collections::VecDeque, time::Duration};

use loop_core::{Frames, Moment, TransportState, When};

use super::length::{cycles_left, seconds_of_cycles};
use crate::{
    Error,
    action::{Action, Script, Step},
    control::Stamp,
    dsp::BLOCK,
    error::check,
    handles::Engine,
};

/// How often the end of the last cycle is looked for while keys are down.
const STOP_CHECK_SECONDS: f64 = 0.005;
/// How long keys and the scene go on after the last step of a script whose loop is not playing.
const LAST_NOTE_SECONDS: f64 = 1.0;

/// Feeds a script to an engine, each step stamped with its exact frame.
///
/// Use it to play a script on a sound card. [`ScriptRender`](crate::ScriptRender) does so offline.
#[derive(Debug)]
pub struct ScriptPlayer {
    engine: Engine,
    steps: VecDeque<Step>,
    end: Option<f64>,
    cycles: Option<u32>,
    /// The engine's frame at the script's second 0.
    start: Frames,
    /// And its time, which holds when the rate changes.
    start_seconds: f64,
    /// The time of the last step performed.
    last_step: f64,
    /// A step that could not be performed yet is tried again from this frame.
    retry_at: Frames,
    stopping: bool,
    ended: bool,
    /// The script lasts at least this many seconds.
    least_seconds: f64,
}

impl ScriptPlayer {
    /// A player whose second 0 is the engine's next frame. It performs nothing yet.
    pub fn new(script: Script, engine: &Engine) -> Result<Self, Error> {
        let Script { mut steps, end, cycles, .. } = script;
        steps.iter().try_for_each(|step| step.check().map_err(|error| step.blame(error)))?;
        end.map(Step::check_time).transpose()?;
        if let Some(end) = end {
            for step in &steps {
                check("a step's time, given `end`,", step.at, 0.0, end)
                    .map_err(|it| step.blame(it))?;
            }
        }
        steps.sort_by(|a, b| a.at.total_cmp(&b.at));
        let start = engine.stats().frames;
        Ok(Self {
            least_seconds: end.or(steps.last().map(|step| step.at)).unwrap_or(0.0),
            engine: engine.clone(),
            steps: steps.into(),
            end,
            cycles,
            start,
            start_seconds: engine.rate_span().seconds_at(start.0 as f64),
            last_step: 0.0,
            retry_at: Frames(0),
            stopping: false,
            ended: false,
        })
    }

    /// Performs the steps that are due within `ahead` of what the engine has rendered. Call it
    /// more often than that, and make it longer than a callback.
    pub fn update(&mut self, ahead: Duration) -> Result<(), Error> {
        let stats = self.engine.stats();
        let ahead = ahead.as_secs_f64() * f64::from(stats.rate);
        self.perform_until(Moment::from_frames(stats.frames.0 as f64 + ahead))
    }

    /// Whether the script is over and its last sound has died away.
    pub fn is_finished(&self) -> bool {
        self.finished_at().is_some()
    }

    /// The frame on which the script or the loop ended, once all is quiet.
    pub(super) fn finished_at(&self) -> Option<Frames> {
        let halted = self.engine.at_rest_since().filter(|_| self.ended)?;
        Some(halted.max(self.moment(self.end_seconds()).nearest_frame()))
    }

    pub(super) fn least_seconds(&self) -> f64 {
        self.least_seconds
    }

    /// When the next call to the engine is to be made.
    pub(super) fn next_call(&self) -> Option<Moment> {
        let seconds = match self.steps.front() {
            Some(step) => step.sent.unwrap_or(step.at),
            None if self.ended => return None,
            None => self.end_seconds(),
        };
        Some(self.moment(seconds).max(self.retry_at.into()))
    }

    pub(super) fn perform_until(&mut self, until: Moment) -> Result<(), Error> {
        while self.next_call().is_some_and(|call| call <= until) {
            self.unpack_poses()?;
            let result = match self.steps.front() {
                Some(step) => self.perform(step),
                None => self.finish(),
            };
            match result {
                Ok(()) => {
                    self.last_step = self.steps.pop_front().map_or(self.last_step, |step| step.at);
                }
                Err(error) if self.may_pass(&error) => {
                    self.retry_at = Frames(self.engine.stats().frames.0 + BLOCK as u64);
                    break;
                }
                Err(error) => {
                    return Err(self.steps.front().map_or(error.clone(), |step| step.blame(error)));
                }
            }
        }
        Ok(())
    }

    /// If the next step is a run of poses, puts those poses in its place.
    fn unpack_poses(&mut self) -> Result<(), Error> {
        let Some(packed @ Step { action: Action::Poses(run), .. }) = self.steps.front() else {
            return Ok(());
        };
        let checked = |poses: Vec<Step>| match poses.first() {
            Some(first) if first.at == packed.at => {
                poses.iter().try_for_each(Step::check).map(|()| poses)
            }
            _ => Err(Error::PackedPoses),
        };
        let poses = run.steps().and_then(checked).map_err(|error| packed.blame(error))?;
        self.steps.pop_front();
        poses.into_iter().rev().for_each(|pose| self.steps.push_front(pose));
        Ok(())
    }

    /// A full queue empties, and a take that ends just as a step names it is there a block later.
    fn may_pass(&self, error: &Error) -> bool {
        let rendered = Moment::from(self.engine.stats().frames);
        match error {
            Error::QueueFull => true,
            Error::Song(loop_core::Error::NoRecording(_)) => {
                self.steps.front().is_some_and(|step| rendered <= self.moment(step.at))
            }
            _ => false,
        }
    }

    fn perform(&self, step: &Step) -> Result<(), Error> {
        let heard = step.heard.map(|heard| self.moment(heard));
        let stamp = Stamp::Scripted { at: self.moment(step.at), heard };
        self.engine.perform_stamped(step.action.clone(), step.when, stamp)
    }

    /// Stops the loop, and once it has stopped lets go of any key that the script left down, and
    /// stops the scene.
    fn finish(&mut self) -> Result<(), Error> {
        let stamp = Stamp::Scripted { at: self.moment(self.end_seconds()), heard: None };
        let perform = |action| self.engine.perform_stamped(action, When::Now, stamp);
        let looper = self.engine.looper();
        let playing = looper.state() == TransportState::Playing;
        if self.end.is_none() && playing && !self.stopping {
            let cycles = self.cycles.unwrap_or_else(|| cycles_left(&looper));
            let seconds = seconds_of_cycles(&looper, cycles);
            perform(Action::StopAfter(cycles))?;
            self.least_seconds += seconds;
        }
        let waits = self.end.is_none() && (playing || !self.stopping);
        self.stopping = true;
        let endless = self.engine.is_scene_endless();
        if waits && (endless || self.engine.is_anything_held()) {
            self.last_step += if playing { STOP_CHECK_SECONDS } else { LAST_NOTE_SECONDS };
            return Ok(());
        }
        for instrument in self.engine.instruments() {
            perform(Action::ReleaseAll(instrument.name().into()))?;
        }
        if endless {
            perform(Action::StopScene)?;
        }
        if self.end.is_some() {
            perform(Action::Stop)?;
        }
        self.ended = true;
        Ok(())
    }

    fn end_seconds(&self) -> f64 {
        self.end.unwrap_or(self.last_step)
    }

    fn moment(&self, seconds: f64) -> Moment {
        let span = self.engine.rate_span();
        Moment::from_frames(match span.first <= self.start {
            true => self.start.0 as f64 + seconds * f64::from(self.engine.rate()),
            false => span.frame_at(self.start_seconds + seconds),
        })
    }
}
