//! Runs a script, and checks what it expects.

mod history;
mod measure;
mod verdicts;

use std::{collections::VecDeque, ops::Range};

use loop_core::{Bpm, Key, Meter};
use note_library::{Place, pitch_name};

use self::{
    history::History,
    verdicts::{Verdict, verdict_now, verdict_on_audio},
};
use super::ScriptRender;
use crate::{
    Error,
    action::{Action, Expectation, Script, Step},
    error::check,
    handles::Engine,
};

/// The most seconds by which a note may miss the beat that it is expected on.
const NOTE_TOLERANCE: f64 = 0.001;
/// The most seconds of audio that one expectation can measure.
const LONGEST_WINDOW: f64 = 600.0;

/// A script that has been run as a test.
///
/// ```
/// use loop_audio::{Script, ScriptTest};
///
/// let text = r#"(version: 2, instruments: {"kit": "kit"}, steps: [
///     (at: 0.0, do: Expect(Silence(0.5))),
///     (at: 0.5, do: Strike("kit", "snare", 0.8)),
///     (at: 0.5, do: Expect(Notes("kit", 2, 1.0))),
/// ])"#;
/// let test = ScriptTest::run(Script::parse(text, "snare.ron")?)?;
/// let failures: Vec<_> = test.failures().collect();
/// assert_eq!((&*failures[0].expected, &*failures[0].got), ("2 notes on \"kit\" in 1 s", "1"));
/// # Ok::<(), loop_audio::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptTest {
    /// The outcome of each `Expect` step, in order of time.
    pub outcomes: Vec<Outcome>,
}

/// The result of checking one [`Expectation`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The step's position in its file.
    pub place: Option<Place>,
    /// Whether the expectation was met.
    pub passed: bool,
    /// The expectation, in words.
    pub expected: String,
    /// What was found, in words.
    pub got: String,
}

/// An expectation that the script has reached.
#[derive(Debug)]
pub(super) struct Check {
    place: Option<Place>,
    expectation: Expectation,
    at: f64,
    /// The verdict, if it could be given at once. The others wait for the audio or the events.
    verdict: Option<Verdict>,
    /// The key of an expected note. It is looked up at once, while its instrument has that preset.
    key: Option<Key>,
    meter: Meter,
    audio: Vec<f32>,
}

impl ScriptTest {
    /// Renders a script and checks its expectations. This fails only if the script itself does.
    pub fn run(script: Script) -> Result<Self, Error> {
        for step in &script.steps {
            if let Action::Expect(expectation) = &step.action {
                let seconds =
                    check("the seconds to measure", window_of(expectation), 0.0, LONGEST_WINDOW);
                seconds.map_err(|error| step.locate_error(error))?;
            }
        }
        let rate = script.config.rate;
        let mut render = ScriptRender::new(script)?;
        render.player.checks = Some(vec![]);
        let (mut events, mut history) = (render.engine().events(), History::default());
        let (mut listening, mut done, mut samples) = (VecDeque::new(), vec![], 0);
        while let Some(piece) = render.next_piece()?.map(<[f32]>::to_vec) {
            events.drain().for_each(|event| history.add(event, rate));
            listening.extend(render.player.checks.iter_mut().flat_map(std::mem::take));
            listening.iter_mut().for_each(|check| check.listen(&piece, samples, rate));
            samples += piece.len();
            while let Some(check) = listening.pop_front_if(|it| it.window(rate).end <= samples) {
                done.push(check.heard(rate));
            }
        }
        done.extend(listening.into_iter().map(|check| check.heard(rate)));
        Ok(Self { outcomes: done.into_iter().map(|check| check.outcome(&history, rate)).collect() })
    }

    /// Returns the expectations that were not met.
    pub fn failures(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().filter(|outcome| !outcome.passed)
    }
}

/// Returns the seconds of audio that an expectation measures.
fn window_of(expectation: &Expectation) -> f64 {
    use Expectation::*;
    if let Silence(seconds) | Level { seconds, .. } | Pitch { seconds, .. } = *expectation {
        seconds
    } else {
        0.0
    }
}

impl Check {
    /// Returns the check for a step that has just been reached, if it expects something.
    pub fn of(step: &Step, engine: &Engine) -> Option<Self> {
        let Action::Expect(expectation) = &step.action else { return None };
        let mut verdict = verdict_now(expectation, engine);
        let mut key = None;
        if let Expectation::Note(name, ..) | Expectation::Notes(name, ..) = expectation {
            let found = engine.instrument(name).and_then(|instrument| match expectation {
                Expectation::Note(_, note, _) => Ok(Some(instrument.preset().key(note)?)),
                _ => Ok(None),
            });
            match found {
                Ok(found) => key = found,
                Err(error) => {
                    verdict = Some((false, format!("notes on {name:?}"), error.to_string()))
                }
            }
        }
        let (place, expectation, meter) =
            (step.place.clone(), expectation.clone(), engine.looper().status().meter);
        Some(Self { place, expectation, at: step.at, verdict, key, meter, audio: vec![] })
    }

    /// Returns the samples of the output that the check measures.
    fn window(&self, rate: u32) -> Range<usize> {
        let sample = |seconds: f64| 2 * (seconds * f64::from(rate)).round() as usize;
        sample(self.at)..sample(self.at + window_of(&self.expectation))
    }

    /// Keeps its part of a piece of audio that begins with the sample `first`.
    fn listen(&mut self, piece: &[f32], first: usize, rate: u32) {
        let Range { start, end } = self.window(rate);
        let [start, end] = [start, end].map(|it| it.saturating_sub(first).min(piece.len()));
        self.audio.extend(&piece[start..end]);
    }

    /// Gives the verdict on the audio, and frees it. After the script's end there is silence.
    fn heard(mut self, rate: u32) -> Self {
        let mut audio = std::mem::take(&mut self.audio);
        audio.resize(self.window(rate).len(), 0.0);
        self.verdict = self.verdict.or_else(|| verdict_on_audio(&self.expectation, &audio, rate));
        self
    }

    fn outcome(self, history: &History, rate: u32) -> Outcome {
        // An event is on the frame nearest to its time, which may be just before that time.
        let at = self.at - 0.5 / f64::from(rate);
        let verdict = self.verdict.unwrap_or_else(|| match (&self.expectation, self.key) {
            (Expectation::Note(name, _, beat), Some(key)) => {
                let beats = history.beats_in_cycle(
                    self.at + 0.5 / f64::from(rate),
                    (name, key),
                    self.meter,
                );
                let is_on_time = |&(it, tempo): &(f64, Bpm)| {
                    (it - beat).abs() * 60.0 / tempo.get() <= NOTE_TOLERANCE
                };
                let list: Vec<_> =
                    beats.iter().map(|(it, _)| format!("{}", (it * 1e3).round() / 1e3)).collect();
                let got = if list.is_empty() {
                    "none in that cycle".into()
                } else {
                    format!("it on beat {}", list.join(", "))
                };
                let expected = format!(
                    "key {} ({}) on {name:?} on beat {beat}",
                    key.get(),
                    pitch_name(key).as_str()
                );
                (beats.iter().any(is_on_time), expected, got)
            }
            (Expectation::Notes(name, count, seconds), _) => {
                let in_time =
                    history.notes.iter().filter(|(it, ..)| (at..at + seconds).contains(it));
                let found = in_time.filter(|(_, instrument, _)| instrument == name).count();
                (
                    found == *count,
                    format!("{count} notes on {name:?} in {seconds} s"),
                    found.to_string(),
                )
            }
            (other, _) => (false, format!("{other:?}"), "nothing".into()),
        });
        let (passed, expected, got) = verdict;
        Outcome { place: self.place, passed, expected, got }
    }
}
