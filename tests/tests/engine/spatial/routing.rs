use loop_audio::{
    Bpm, Config, Engine, Error, Offline, Preset, RecordingId, Script, ScriptRender, StemSource,
    TakePlan, When,
};
use loopwood_tests::render;

use crate::spatial::rig::*;

fn script(steps: &str) -> ScriptRender {
    let text =
        format!(r#"(version: 1, instruments: {{ "a": "kit", "b": "kit" }}, steps: [{steps}])"#);
    ScriptRender::new(Script::parse(&text, "test.ron").unwrap()).unwrap()
}

const PLAIN: &str = r#"(at: 0.0, do: Strike("a", "snare", 0.9)),"#;
const LATER_ON_AN_EMITTER: &str = r#"
    (at: 0.0, do: Headphones(true)),
    (at: 0.0, do: Emitter("e", (1, 0, 0))),
    (at: 0.0, do: InstrumentEmitter("b", "e")),
    (at: 0.1, do: Strike("b", "kick", 1.0)),"#;

#[test]
fn a_sound_with_no_emitter_keeps_its_bits_and_stems_add_up() {
    let plain = script(PLAIN).into_audio().unwrap();
    let mut render = script(&format!("{PLAIN}{LATER_ON_AN_EMITTER}"));
    render.keep_stems();
    let (mut mix, mut stems) = (vec![], [vec![], vec![]]);
    while let Some(piece) = render.next_piece().unwrap() {
        mix.extend_from_slice(piece);
        for stem in render.stems() {
            stems[usize::from(stem.source == StemSource::Emitters)].extend(stem.audio);
        }
        stems.iter_mut().for_each(|stem| stem.resize(mix.len(), 0.0));
    }
    assert_eq!(mix[..9600], plain[..9600]);
    assert!(rms(&stems[1]) > 0.01);
    let sum: Vec<_> = stems[0].iter().zip(&stems[1]).map(|(a, b)| a + b).collect();
    assert!(greatest_difference(&sum, &mix) < 1e-6);
}

#[test]
fn replayed_notes_come_from_their_instrument_unless_the_recording_has_a_place() {
    let mut rig = Rig::new(Preset::builtin("kit").unwrap(), RATE);
    let looper = rig.engine.looper();
    rig.emitter.place([-2.0, 0.0, 0.0]).unwrap();
    looper.set_tempo(Bpm::new(480.0).unwrap()).unwrap();
    let take = looper.record(When::NextCycle).unwrap();
    rig.run(0.1);
    rig.instrument.strike("kick", 0.8).unwrap();
    rig.run(0.95);
    let cycle = |rig: &mut Rig| rig.run(1.0).map(|channel| rms(&channel) > 0.005);
    assert_eq!(cycle(&mut rig), [true, false]);
    // The recording keeps its emitter, though the handle is dropped.
    looper.set_emitter(take, Some(&rig.engine.add_emitter([2.0, 0.0, 0.0]).unwrap())).unwrap();
    let _another = rig.engine.add_emitter([-2.0, 0.0, 0.0]).unwrap();
    assert_eq!(cycle(&mut rig), [false, true]);
    looper.set_emitter(take, None).and(rig.instrument.set_emitter(None)).unwrap();
    assert_eq!(cycle(&mut rig), [true, true]);
}

#[test]
fn a_note_finishes_where_its_removed_emitter_was() {
    let mut rig = Rig::with_tone();
    let left = rig.engine.add_emitter([-2.0, 0.0, 0.0]).unwrap();
    rig.instrument.set_emitter(Some(&left)).unwrap();
    let _held = rig.press();
    rig.instrument.set_emitter(None).unwrap();
    drop(left);
    let _successor = rig.engine.add_emitter([2.0, 0.0, 0.0]).unwrap();
    let [left, right] = rig.run(0.1);
    assert!(rms(&left) > 0.3 && rms(&right) < 1e-3);
}

#[test]
fn emitters_are_limited_and_dropping_one_makes_room() {
    let mut rig = Rig::with_click(RATE);
    let mut all: Vec<_> = std::iter::from_fn(|| rig.engine.add_emitter([0.0; 3]).ok()).collect();
    assert_eq!(all.len(), 1023);
    assert!(matches!(rig.engine.add_emitter([0.0; 3]), Err(Error::TooMany { .. })));
    all.pop();
    for shot in 0..3000 {
        let emitter = rig.engine.add_emitter([1.0, 0.0, 0.0]).unwrap();
        rig.instrument.set_emitter(Some(&emitter)).and(rig.instrument.strike(60, 1.0)).unwrap();
        rig.instrument.set_emitter(None).unwrap();
        if shot % 100 == 0 {
            assert!(rms(&rig.run(0.02)[1]) > 0.0);
        }
    }
    let other = Offline::new(Config::default()).unwrap().engine().add_emitter([0.0; 3]).unwrap();
    assert!(matches!(rig.instrument.set_emitter(Some(&other)), Err(Error::NoEmitter(_))));
}

#[test]
fn a_logged_performance_replays_bit_for_bit() {
    let config = Config { log_performance: true, ..Config::default() };
    let (engine, mut renderer) = Engine::new(config).unwrap();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    engine.listener().set_headphones(true).unwrap();
    let (mut live, mut emitter) = (vec![], engine.add_emitter([0.0; 3]).unwrap());
    for frame in 0..60_u8 {
        let time = f32::from(frame) / 72.0;
        if frame % 7 == 0 {
            emitter = engine.add_emitter(toward(400.0 * time, 10.0)).unwrap();
            kit.set_emitter(Some(&emitter)).and(kit.strike("snare", 0.7)).unwrap();
        }
        emitter.move_to(toward(400.0 * time, 10.0)).unwrap();
        engine.listener().move_to([time, 0.0, 0.0], [0.0, time.sin(), 0.0, time.cos()]).unwrap();
        live.extend(render(&mut renderer, 500 + 5 * usize::from(frame)));
    }
    let dir = tempfile::tempdir().unwrap();
    engine.performance().unwrap().save(dir.path().join("run.ron")).unwrap();
    let script = Script::load(dir.path().join("run.ron")).unwrap();
    let replay = ScriptRender::new(script).unwrap().into_audio().unwrap();
    assert!(rms(&live) > 0.01 && live == replay[..live.len()]);
}

#[test]
fn takes_that_came_to_nothing_give_their_emitters_back() {
    for takes_on_each in [1, 2] {
        let mut offline = Offline::new(Config::default()).unwrap();
        let looper = offline.engine().looper();
        for _ in 0..1500 {
            let first = looper.record(TakePlan { takes: 3, ..TakePlan::default() }).unwrap();
            let emitter = offline.engine().add_emitter([0.0; 3]).unwrap();
            for later in 1..=takes_on_each {
                looper.set_emitter(RecordingId(first.0 + later), Some(&emitter)).unwrap();
            }
            looper.cancel_take().unwrap();
            offline.render(0.002).unwrap();
        }
        assert_eq!(looper.song().recordings().count(), 0);
    }
}
