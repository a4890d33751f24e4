use loop_audio::{Config, Engine, Error, RecordingId, TransportState, When};
use loopwood_tests::render;

use crate::rig::*;

#[test]
fn a_full_queue_refuses_at_once_but_releases_and_stops_get_through() {
    let mut rig = Rig::playing(&[r#""keys": [(0.0, "A4", 1.0, 4.0)]"#]);
    rig.keys.set_pedal(true).unwrap();
    rig.until(0.1);
    let held: Vec<_> = (0..3000).map(|_| rig.keys.press(60, 0.1).unwrap()).collect();
    while rig.drums.strike(KICK, 0.1).is_ok() {}

    let song = rig.looper.song();
    assert_eq!(rig.looper.set_muted(RecordingId(1), true), Err(Error::QueueFull));
    assert_eq!(rig.looper.song(), song);
    drop(held);
    for _ in 0..10_000 {
        rig.looper.pause();
        rig.keys.set_pedal(false).unwrap();
        rig.looper.stop();
    }
    let stats = rig.until(1.0).engine.stats();
    assert_eq!((stats.voices, stats.notes, rig.looper.state()), (0, 0, TransportState::Stopped));
}

#[test]
fn values_that_could_poison_the_mix_are_refused() {
    let mut rig = Rig::playing(&[r#""drums": [(1.0, 36, 1.0)]"#]);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -5.0, 5.0] {
        assert!(rig.drums.strike(KICK, bad).is_err());
        assert!(rig.keys.press(60, bad).is_err());
        assert!(rig.looper.set_volume(RecordingId(1), bad).is_err());
        assert!(rig.looper.set_pan(RecordingId(1), bad).is_err());
        assert!(rig.looper.seek(bad.into()).is_err());
        assert!(rig.engine.set_player_offset(bad.into()).is_err());
    }
    let refusal = loop_audio::Bpm::new(f64::NAN).unwrap_err();
    assert_eq!(refusal.to_string(), "tempo must be from 1 to 999, not NaN");
    assert_eq!(rig.until(1.0).onsets(), [24_000]);
}

#[test]
fn the_renderer_frees_nothing_even_after_the_engine_is_dropped() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let instrument = engine.add_instrument(keys()).unwrap();
    instrument.strike(60, 1.0).unwrap();
    instrument.set_preset(drums()).unwrap();
    for tempo in 100..200 {
        engine.looper().set_tempo(bpm(tempo.into())).unwrap();
    }
    drop((engine, instrument));
    assert!(render(&mut renderer, 4800).iter().any(|&sample| sample > 0.1));
    render(&mut renderer, 4800);
    assert!(render(&mut renderer, 4800).iter().all(|&sample| sample == 0.0));
}

#[test]
fn a_dropped_renderer_is_reported() {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    drop(renderer);
    assert_eq!(engine.looper().play(), Err(Error::NoRenderer));
}

#[test]
fn notes_from_four_threads_all_reach_the_take() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let (kit, looper) = (engine.add_instrument(drums()).unwrap(), engine.looper());
    looper.set_bars("main", bars(10_000)).unwrap();
    looper.record(When::NextCycle).unwrap();
    std::thread::scope(|scope| {
        let play = |key: u8| {
            let kit = kit.clone();
            scope.spawn(move || (0..3000).for_each(|_| while kit.strike(key, 0.5).is_err() {}))
        };
        let players = [36, 37, 38, 39].map(play);
        while !players.iter().all(|player| player.is_finished()) {
            render(&mut renderer, 100);
        }
    });
    looper.stop();
    render(&mut renderer, 128);
    assert_eq!(looper.song().recording(RecordingId(1)).unwrap().notes().len(), 12_000);
}

#[test]
fn an_endless_render_is_refused_and_leaves_time_where_it_was() {
    let mut rig = Rig::playing(&[r#""drums": [(1.0, 36, 1.0)]"#]);
    let refusal = rig.offline.render(f64::INFINITY).unwrap_err().to_string();
    assert_eq!(refusal, "a render's length in seconds must be from 0 to 604800, not inf");
    assert_eq!(rig.until(1.0).onsets(), [24_000]);
}
