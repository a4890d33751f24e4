//! Measures the time that playing a cue takes on the calling thread, and compares kira's `play`.

use std::{
    error::Error,
    hint::black_box,
    time::{Duration, Instant},
};

use assert_no_alloc::assert_no_alloc;
use kira::{
    AudioManager, AudioManagerSettings, Frame,
    backend::mock::{MockBackend, MockBackendSettings},
    sound::static_sound::StaticSoundData,
};
use loop_audio::{Bank, Config, Engine, When};

const ROUNDS: usize = 2000;
/// The number of calls in a round. It is within kira's default capacity for sounds.
const CALLS: u32 = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let (engine, mut renderer) = Engine::new(Config::default())?;
    let scene = engine.load_bank(&Bank::builtin("forest")?)?;
    let emitter = engine.add_emitter([1.0, 0.0, -1.0])?;
    let mut events = scene.events();
    let placed = || scene.cue("pickup")?.at(&emitter).when(When::NextBeat).play();
    let ways: [(&str, &dyn Fn() -> bool); 3] = [
        ("by id", &|| scene.play(black_box(2), 0.5).is_ok()),
        ("by name", &|| scene.play(black_box("pickup"), 0.5).is_ok()),
        ("by name, at an emitter, on the beat", &|| placed().is_ok()),
    ];

    let backend_settings = MockBackendSettings { sample_rate: 48_000 };
    let settings = AudioManagerSettings { backend_settings, ..Default::default() };
    let mut kira = AudioManager::<MockBackend>::new(settings).map_err(|()| "kira did not start")?;
    let frames = [Frame::from_mono(0.5); 16].into();
    let sound =
        StaticSoundData { sample_rate: 48_000, frames, settings: Default::default(), slice: None };

    let mut times = [const { Vec::new() }; 4];
    for _ in 0..ROUNDS {
        for ((_, play), times) in ways.iter().zip(&mut times) {
            // The guard aborts on any allocation or free.
            times.push(assert_no_alloc(|| time(play)));
            loopwood_tests::render(&mut renderer, 128);
            assert_eq!(events.drain().count(), CALLS as usize);
        }
        times[3].push(time(|| kira.play(sound.clone()).is_ok()));
        for _ in 0..2 {
            kira.backend_mut().on_start_processing();
            kira.backend_mut().process();
        }
    }

    println!("| Call | Median | Slowest in 100 | Allocations |\n|---|---|---|---|");
    let rows = ways.iter().map(|(way, _)| (format!("Loopwood, {way}"), "0"));
    for ((name, allocations), mut times) in rows.chain([("kira".into(), "not counted")]).zip(times)
    {
        times.sort();
        let [median, slow] = [50, 99].map(|at| (times[ROUNDS * at / 100] / CALLS).as_nanos());
        println!("| {name} | {median} ns | {slow} ns | {allocations} |");
    }
    Ok(())
}

fn time(mut play: impl FnMut() -> bool) -> Duration {
    let start = Instant::now();
    assert!((0..CALLS).all(|_| play()));
    start.elapsed()
}
