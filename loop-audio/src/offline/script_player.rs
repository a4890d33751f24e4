use std::{collections::VecDeque, time::Duration};

use loop_core::{Frames, Moment, TransportState, When};

use super::{
    length::{cycles_left, seconds_left, seconds_of_cycles},
    script_test::Check,
};
use crate::{
    Error,
    action::{Action, Logged, Remote, Script, Step},
    control::Stamp,
    dsp::BLOCK,
    error::check,
    handles::Engine,
};

/// The interval at which the player checks whether the loop has stopped, while keys are held or the
/// scene plays.
const STOP_CHECK_SECONDS: f64 = 0.005;
/// The time for which held keys and the scene keep sounding after a script's last step, if the loop
/// is not playing.
const LAST_NOTE_SECONDS: f64 = 1.0;

/// Feeds a script to a running engine, and stamps each step with its exact frame.
///
/// ```
/// use std::time::Duration;
///
/// use loop_audio::{Config, Offline, Script, ScriptPlayer};
///
/// let script = r#"(
///     version: 1,
///     instruments: { "kit": "kit" },
///     steps: [(at: 0.5, do: Strike("kit", "snare", 0.8))],
/// )"#;
/// // An offline engine takes the place of a sound card here.
/// let mut offline = Offline::new(Config::default())?;
/// let mut player = ScriptPlayer::new(Script::parse(script, "snare.ron")?, offline.engine())?;
///
/// let mut audio = vec![];
/// while !player.is_finished() {
///     player.update(Duration::from_millis(100))?;
///     audio.extend(offline.render(0.03)?);
/// }
/// // The step was sent early, and still sounds at exactly 0.5 s.
/// assert_eq!(audio.iter().position(|&sample| sample != 0.0), Some(2 * 24_000));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Use this to play a script on a sound card. To render a script to memory or to a file, use
/// [`ScriptRender`](crate::ScriptRender).
///
/// In a [shared loop](crate::share), a script does not stop the loop as it ends. And a step that is
/// refused is skipped once its error has been returned, since other players may be the cause.
#[derive(Debug)]
pub struct ScriptPlayer {
    engine: Engine,
    steps: VecDeque<Step>,
    end: Option<f64>,
    cycles: Option<u32>,
    /// The engine's frame at the script's second 0.
    start: Frames,
    /// The engine's time in seconds at `start`. Unlike the frame, it stays valid if the sample rate
    /// changes.
    start_seconds: f64,
    /// The time of the last step performed.
    last_step: f64,
    /// A step that could not be performed yet is tried again from this frame.
    retry_at: Frames,
    stopping: bool,
    ended: bool,
    /// The script lasts at least this many seconds.
    least_seconds: f64,
    /// The expectations that have been reached, if the script is being run as a test.
    pub(super) checks: Option<Vec<Check>>,
}

impl ScriptPlayer {
    /// Creates a player whose second 0 is the engine's next frame. No step is performed yet.
    pub fn new(script: Script, engine: &Engine) -> Result<Self, Error> {
        let Script { mut steps, end, cycles, .. } = script;
        steps.iter().try_for_each(|step| step.check().map_err(|error| step.locate_error(error)))?;
        end.map(Step::check_time).transpose()?;
        if let Some(end) = end {
            for step in &steps {
                check("a step's time, given `end`,", step.at, 0.0, end)
                    .map_err(|it| step.locate_error(it))?;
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
            checks: None,
        })
    }

    /// Performs the steps that are due within `ahead` of what the engine has rendered. Call this at
    /// intervals shorter than `ahead`, and make `ahead` longer than an audio callback.
    pub fn update(&mut self, ahead: Duration) -> Result<(), Error> {
        let stats = self.engine.stats();
        let ahead = ahead.as_secs_f64() * f64::from(stats.rate);
        self.perform_until(Moment::from_frames(stats.frames.0 as f64 + ahead))
    }

    /// Returns whether the script is over and its last sound has died away.
    pub fn is_finished(&self) -> bool {
        let has_passed = || self.moment(self.end_seconds()) < self.engine.stats().frames.into();
        self.finished_at().is_some() || self.ended && self.engine.is_shared() && has_passed()
    }

    /// Returns the frame on which the script or the loop ended, or `None` until every sound has
    /// died away.
    pub(super) fn finished_at(&self) -> Option<Frames> {
        let halted = self.engine.at_rest_since().filter(|_| self.ended)?;
        Some(halted.max(self.moment(self.end_seconds()).nearest_frame()))
    }

    pub(super) fn least_seconds(&self) -> f64 {
        self.least_seconds
    }

    /// Returns the time of the next call to the engine, or `None` if the script has ended.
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
                None if self.engine.is_shared() => self.finish_shared(),
                None => self.finish(),
            };
            match result {
                Ok(()) => {
                    if let Some((checks, step)) = self.checks.as_mut().zip(self.steps.front()) {
                        checks.extend(Check::of(step, &self.engine));
                    }
                    self.last_step = self.steps.pop_front().map_or(self.last_step, |step| step.at);
                }
                Err(error) if self.is_transient(&error) => {
                    self.retry_at = Frames(self.engine.stats().frames.0 + BLOCK as u64);
                    break;
                }
                Err(error) => {
                    let error =
                        self.steps.front().map_or(error.clone(), |it| it.locate_error(error));
                    if self.engine.is_shared()
                        && let Some(skipped) = self.steps.pop_front()
                    {
                        self.last_step = skipped.at;
                    }
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// If the next step is a packed run of poses, replaces it with a step for each pose.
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
        let poses = run.steps().and_then(checked).map_err(|error| packed.locate_error(error))?;
        self.steps.pop_front();
        poses.into_iter().rev().for_each(|pose| self.steps.push_front(pose));
        Ok(())
    }

    /// Returns whether the step may succeed if it is tried again. A full queue will drain, and a
    /// take that ends just as a step names it will exist one block later.
    fn is_transient(&self, error: &Error) -> bool {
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

    /// Stops the loop. Once the loop has stopped, releases any key that the script left down and
    /// stops the scene. This is called repeatedly until it sets `ended`.
    fn finish(&mut self) -> Result<(), Error> {
        let stamp = Stamp::Scripted { at: self.moment(self.end_seconds()), heard: None };
        let perform = |action| self.engine.perform_stamped(action, When::Now, stamp);
        if self.engine.lock().song.editor.player().is_some() {
            // A performance log may leave the engine as a guest, who may not stop the loop.
            perform(Action::Remote(Remote::Player(None, false).into()))?;
        }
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
        perform(Action::Logged(Logged::End))?;
        self.ended = true;
        Ok(())
    }

    /// Waits for as long as the loop would have played, and then ends the player's take and notes.
    fn finish_shared(&mut self) -> Result<(), Error> {
        let (looper, rendered) = (self.engine.looper(), self.engine.stats().frames);
        if self.end.is_none() {
            // The loop's place is known only once the last step has left the queue.
            if self.moment(self.last_step) >= rendered.into() {
                return Err(Error::QueueFull);
            }
            let seconds = match looper.state() {
                TransportState::Playing => seconds_left(&looper, self.cycles),
                _ => LAST_NOTE_SECONDS,
            };
            let now = self.engine.rate_span().seconds_at(rendered.0 as f64) - self.start_seconds;
            self.end = Some((now + seconds).min(Script::MAX_SECONDS));
            return Ok(());
        }
        let stamp = Stamp::Scripted { at: self.moment(self.end_seconds()), heard: None };
        let releases =
            self.engine.instruments().into_iter().map(|it| Action::ReleaseAll(it.name().into()));
        for action in releases.chain([Action::FinishTake, Action::StopScene]) {
            self.engine.perform_stamped(action, When::Now, stamp)?;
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
