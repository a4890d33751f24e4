use std::sync::{Arc, atomic::Ordering::SeqCst};

use loop_audio::{Config, Engine, Looping, Offline, Preset};

use crate::streaming::{
    disk::{Disk, keyboard},
    hold, key, peak,
};

const MONO: &[&[f64]] = &[&[440.0]];

#[test]
fn presets_that_name_one_file_load_it_once() {
    let disk = Disk::new(MONO);
    let (first, second) = (disk.preset(), disk.preset());
    let (engine, _renderer) = Engine::new(Config::default()).unwrap();
    engine.add_instrument(first).unwrap();
    assert!(disk.opened.swap(0, SeqCst) > 0);
    engine.add_instrument(second).unwrap();
    assert_eq!((disk.opened.load(SeqCst), disk.open_now()), (0, 0));
}

#[test]
fn a_sample_of_a_few_seconds_streams_only_in_a_big_preset() {
    let disk = Disk::new(MONO);
    let reads_as_it_plays = |zones: u8| {
        // Each zone has its own loop, and so its own 1.6 MB.
        let zone = |index: u8| {
            disk.zone(Looping::Frames(index.into()..400_000))
                .with(|it| (it.keys, it.root) = (key(index)..=key(index), None))
        };
        let zones = (0..zones).map(zone).collect();
        let preset = Preset::from_zones("many", loop_audio::PresetKind::Keyboard, zones).unwrap();
        let mut offline = Offline::new(Config::default()).unwrap();
        let _held = offline.engine().add_instrument(preset).unwrap().press(key(0), 1.0).unwrap();
        disk.opened.store(0, SeqCst);
        offline.render(2.0).unwrap();
        disk.opened.load(SeqCst) > 0
    };
    assert_eq!([2, 30].map(reads_as_it_plays), [false, true]);
}

#[test]
fn a_note_streams_on_when_its_preset_is_replaced() {
    let disk = Disk::new(MONO);
    let expected = hold(Config::default(), disk.preset(), &[60], 5.0, 4096);
    let mut offline = Offline::new(Config::default()).unwrap();
    let engine = offline.engine().clone();
    let keys = engine.add_instrument_as("keys", disk.preset()).unwrap();
    keys.strike(key(60), 1.0).unwrap();
    let mut audio = offline.render(2.0).unwrap();
    engine.add_instrument_as("keys", Preset::builtin("triangle").unwrap()).unwrap();
    audio.extend(offline.render(3.0).unwrap());
    assert!(audio == expected);

    offline.render(17.0).unwrap();
    assert_eq!((engine.stats().voices, engine.stats().late_reads), (0, 0));
}

#[test]
fn the_last_of_hundreds_of_stolen_voices_streams_on() {
    let zone = Disk::new(MONO).zone(Looping::Off).with(|it| (it.gain, it.root) = (0.1, None));
    let mut offline = Offline::new(Config { voices: 2, ..Config::default() }).unwrap();
    let keys = offline.engine().add_instrument(keyboard(zone)).unwrap();
    for _ in 0..20 {
        (0..100).for_each(|_| keys.strike(key(60), 1.0).unwrap());
        offline.render(0.003).unwrap();
    }
    assert!(peak(&offline.render(3.0).unwrap()[280_000..]) > 0.01);
    assert_eq!((offline.engine().stats().voices, offline.engine().stats().late_reads), (2, 0));
}

#[test]
fn dropping_the_engine_mid_stream_closes_its_files_once_the_renderer_goes_too() {
    let disk = Disk::new(MONO);
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    engine.add_instrument(disk.preset()).unwrap().strike(key(60), 1.0).unwrap();
    let mut audio = vec![0.0; 6 * 48_000];
    renderer.render_offline(&mut audio).unwrap();
    drop(engine);
    renderer.render_offline(&mut audio).unwrap();
    assert!(peak(&audio[5 * 48_000..]) > 0.05);
    assert_eq!(disk.open_now(), 1);

    drop(renderer);
    assert_eq!((disk.open_now(), Arc::strong_count(&disk)), (0, 1));
}
