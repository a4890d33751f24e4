use std::{sync::atomic::Ordering::SeqCst, thread::sleep, time::Duration};

use loop_audio::{
    Config, Engine, Looping, Preset, PresetKind,
    note_library::{Lfo, LfoShape, ModSource, ModTarget, Modulation},
};
use loopwood_tests::render;

use crate::streaming::{
    disk::{Disk, FILE_RATE, FRAMES, keyboard},
    hold, key, peak,
};

const STEREO: &[&[f64]] = &[&[310.0, 9100.0], &[47.0, 2300.0]];

#[test]
fn a_streamed_sample_gives_the_same_bits_as_a_resident_one() {
    let (mono, stereo) = (Disk::new(&STEREO[..1]), Disk::new(STEREO));
    let cases = [
        (&stereo, 60, 48_000, Looping::Off),
        (&mono, 53, 44_100, Looping::Off),
        (&stereo, 79, 44_100, Looping::Off),
        (&stereo, 108, 48_000, Looping::Off),
        (&stereo, 72, 48_000, Looping::Whole),
        (&mono, 84, 96_000, Looping::Frames(1001..FRAMES - 999)),
        (&stereo, 64, 48_000, Looping::Frames(900_000..900_037)),
        (&stereo, 67, 48_000, Looping::Frames(890_000..FRAMES)),
    ];
    for (disk, key, rate, looping) in cases {
        let streamed = disk.zone(looping.clone());
        let samples = vec![streamed.samples[0].load().unwrap().into()];
        let resident = streamed.clone().with(|it| it.samples = samples);
        let passes = if looping == Looping::Off { 1.05 } else { 2.1 };
        let speed = ((f64::from(key) - 60.0) / 12.0).exp2();
        let seconds = passes * FRAMES as f64 / f64::from(FILE_RATE) / speed;
        let config = Config { rate, ..Config::default() };
        disk.opened.store(0, SeqCst);
        let [streamed, resident] =
            [streamed, resident].map(|zone| hold(config, keyboard(zone), &[key], seconds, 4096));

        assert!(disk.opened.load(SeqCst) > 2, "the file is probed, loaded and then streamed");
        assert!(peak(&resident) > 0.1 && streamed == resident, "{key} {looping:?}");
        assert_eq!(peak(&streamed[streamed.len() - 2000..]) == 0.0, looping == Looping::Off);
    }
}

#[test]
fn offline_gives_the_bits_of_real_time_for_every_callback_size() {
    let (disk, keys) = (Disk::new(STEREO), [55, 60, 71]);
    let config = Config::default();
    let real_time = |pause| {
        let (engine, mut renderer) = Engine::new(config).unwrap();
        let instrument = engine.add_instrument(disk.preset()).unwrap();
        let _held = keys.map(|it| instrument.press(key(it), 1.0).unwrap());
        let callbacks = (0..192).inspect(|_| sleep(Duration::from_millis(pause)));
        let audio: Vec<f32> = callbacks.flat_map(|_| render(&mut renderer, 1000)).collect();
        (engine.stats().late_reads == 0).then_some(audio)
    };
    // Use the shortest pause between callbacks at which this machine has no late reads.
    let expected = [2, 20, 200].into_iter().find_map(real_time).unwrap();
    assert!(peak(&expected[380_000..]) > 0.3);
    for callback in [1, 63, 128, 96_000] {
        assert!(hold(config, disk.preset(), &keys, 4.0, callback) == expected, "{callback}");
    }
}

#[test]
fn hundreds_of_files_stream_even_where_few_may_be_open() {
    let disk = Disk::new(&STEREO[..1]);
    // A zone that is never pitched up keeps the shortest head in memory, so it streams soonest.
    let zone = |start| disk.zone(Looping::Frames(start..FRAMES)).with(|it| it.root = None);
    let one = hold(Config::default(), keyboard(zone(0)), &[60], 1.5, 4096);
    disk.most_open.store(50, SeqCst);
    // Each zone has a loop of its own, so that they share no chunks.
    let zones = (0..128).map(|start| zone(start).with(|it| it.gain = 1.0 / 512.0)).collect();
    let quiet = Preset::from_zones("many", PresetKind::Keyboard, zones).unwrap();
    let all = hold(Config::default(), quiet, &[60; 4], 1.5, 4096);
    assert!(peak(&one[140_000..]) > 0.2);
    assert!(one.iter().zip(&all).all(|(one, all)| (one - all).abs() < 1e-4));
}

#[test]
fn a_bend_of_octaves_gives_the_same_bits_from_a_stream() {
    let disk = Disk::new(STEREO);
    let streamed = disk.zone(Looping::Frames(1000..FRAMES)).with(|it| {
        let mut jumps = Lfo::new(0.7);
        jumps.shape = LfoShape::Square;
        it.lfos = vec![jumps];
        it.modulations = [Modulation::new(ModSource::Lfo(1), ModTarget::Pitch, 4800.0)].into();
    });
    let samples = vec![streamed.samples[0].load().unwrap().into()];
    let resident = streamed.clone().with(|it| it.samples = samples);
    let [streamed, resident] =
        [streamed, resident].map(|zone| hold(Config::default(), keyboard(zone), &[66], 4.0, 4096));
    assert!(peak(&resident[300_000..]) > 0.1 && streamed == resident);
}

#[test]
fn the_highest_key_plays_at_the_lowest_and_highest_rates() {
    let zone = Disk::new(&[&[1.0]]).zone(Looping::Whole).with(|it| it.tune = 4800.0);
    for rate in [8000, 384_000] {
        let config = Config { rate, ..Config::default() };
        let audio = hold(config, keyboard(zone.clone()), &[127], 0.5, 4096);
        assert!(peak(&audio[audio.len() / 2..]) > 0.03, "{rate}");
    }
}
