//! Checks the expectations about the engine's state and about its audio.

use loop_core::{RecordState, TransportState};

use super::measure;
use crate::{
    action::{Action, Expectation, LooperState},
    handles::Engine,
};

/// The level in decibels under which the output counts as silent.
const SILENCE: f64 = -80.0;

/// Whether an expectation is met, what it expected, and what was found.
pub(super) type Verdict = (bool, String, String);

/// Checks an expectation about the engine's state.
pub(super) fn verdict_now(expectation: &Expectation, engine: &Engine) -> Option<Verdict> {
    let looper = engine.looper();
    Some(match expectation {
        Expectation::State(state) => {
            let transport = match looper.state() {
                TransportState::Stopped => LooperState::Stopped,
                TransportState::Paused => LooperState::Paused,
                TransportState::Playing => LooperState::Playing,
            };
            let recorder = match looper.record_state() {
                RecordState::Idle => LooperState::Idle,
                RecordState::Armed => LooperState::Armed,
                RecordState::Recording(_) => LooperState::Recording,
            };
            (
                [transport, recorder].contains(state),
                format!("{state:?}"),
                format!("{transport:?} and {recorder:?}"),
            )
        }
        Expectation::Section(name) => (
            looper.section() == *name,
            format!("section {name:?}"),
            format!("{:?}", looper.section()),
        ),
        Expectation::Recordings(count) => {
            let found = looper.song_with_takes().recordings().count();
            (found == *count, format!("{count} recordings"), found.to_string())
        }
        Expectation::Is(action) => {
            let present = engine.setting(action);
            let passed = present.as_ref().is_ok_and(|&it| action.has_value(it));
            let got = present.map(|it| it.map_or("None".into(), |it| (it as f32).to_string()));
            (passed, text_of(action), got.unwrap_or_else(|error| error.to_string()))
        }
        Expectation::Refused(action, text) => {
            let refusal = engine.perform((**action).clone()).err().map(|error| error.to_string());
            let passed = refusal.as_ref().is_some_and(|it| it.contains(&**text));
            let got = refusal.map_or("no refusal".into(), |it| format!("{it:?}"));
            (passed, format!("{} to be refused with {text:?}", text_of(action)), got)
        }
        _ => return None,
    })
}

pub(super) fn verdict_on_audio(
    expectation: &Expectation,
    audio: &[f32],
    rate: u32,
) -> Option<Verdict> {
    Some(match *expectation {
        Expectation::Silence(seconds) => {
            let peak = measure::peak(audio);
            (peak < SILENCE, format!("silence for {seconds} s"), format!("a peak of {peak:.1} dB"))
        }
        Expectation::Level { db, within, side, .. } => {
            let level = measure::level(audio, side);
            (
                (level - db).abs() <= within,
                format!("a level of {db} ± {within} dB"),
                format!("{level:.1} dB"),
            )
        }
        Expectation::Pitch { hertz, within, .. } => {
            let found = measure::pitch(audio, rate).filter(|_| measure::peak(audio) >= SILENCE);
            let cents = found.map(|it| 1200.0 * (it / hertz).log2());
            let got = found.zip(cents).map(|(it, cents)| format!("{it:.2} Hz ({cents:+.1} cents)"));
            let expected = format!("{hertz} Hz ± {within} cents");
            (cents.is_some_and(|it| it.abs() <= within), expected, got.unwrap_or("no pitch".into()))
        }
        _ => return None,
    })
}

fn text_of(action: &Action) -> String {
    ron::to_string(action).unwrap_or_else(|_| format!("{action:?}"))
}
