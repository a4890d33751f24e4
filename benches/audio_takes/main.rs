//! Times the playing of takes of audio beside kira, and their stretching after a change of tempo.

#[path = "../kira_backend.rs"]
mod kira_backend;

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use cpu_time::{ProcessTime, ThreadTime};
use kira::{
    AudioManager, AudioManagerSettings, Frame,
    sound::static_sound::{StaticSoundData, StaticSoundSettings},
};
use kira_backend::NoDevice;
use loop_audio::{Audio, Bars, Bpm, Config, Engine, Renderer, TakePlan, When};
use loopwood_benches::Result;

const RATE: u32 = 48_000;
/// Four bars at 120 BPM.
const TAKE_FRAMES: usize = 8 * RATE as usize;
const CALLBACK_FRAMES: usize = 256;
const PLAYING_TAKES: usize = 32;
const STRETCHED_TAKES: usize = 8;
const ROUNDS: usize = 10;

fn main() -> Result<()> {
    let (_engine, mut renderer) = recorded(PLAYING_TAKES, 2)?;
    let mut manager = kira_playing()?;
    let mut best = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        best[0] = best[0].min(cost_of_a_cycle(|out| renderer.render(out)));
        best[1] = best[1].min(cost_of_a_cycle(|out| manager.backend_mut().render(out)));
    }
    println!("| {PLAYING_TAKES} stereo takes | Share of a core |\n|---|---|");
    for (name, cost) in ["Loopwood", "kira"].iter().zip(best) {
        println!("| {name} | {:.3}% |", 100.0 * cost.as_secs_f64() / 8.0);
    }

    println!(
        "\n| {STRETCHED_TAKES} takes | Tempo | Until the copies are made | CPU time |\n|---|---|---|---|"
    );
    for (name, channels) in [("Mono", 1), ("Stereo", 2)] {
        let (engine, mut renderer) = recorded(STRETCHED_TAKES, channels)?;
        for tempo in [90.0, 150.0] {
            let (wait, cpu) = stretching_time(&engine, &mut renderer, tempo)?;
            println!("| {name} | {tempo} | {wait:.2} s | {cpu:.2} s |");
        }
    }
    Ok(())
}

/// Returns a held tone under drum strokes, which has both kinds of sound that a stretcher must keep.
fn sound(frames: usize, channel: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(channel as u64);
    let stroke = |frame: usize| ((frame % 12_000) as f32 / -900.0).exp();
    let tone = |frame: usize| (frame as f64 * 0.0371).sin() as f32;
    (0..frames).map(|it| 0.01 * tone(it) + 0.03 * stroke(it) * (random.f32() - 0.5)).collect()
}

/// Returns an engine that has recorded these takes from its input, and is playing them.
fn recorded(takes: usize, channels: usize) -> Result<(Engine, Renderer)> {
    let (engine, mut renderer) = Engine::new(Config::default())?;
    let looper = engine.looper();
    looper.set_bars("main", Bars::new(4)?)?;
    engine.input().play(Audio::new(
        RATE,
        (0..channels).map(|it| sound(takes * TAKE_FRAMES, it)).collect(),
    )?)?;
    looper.record(TakePlan { takes: takes as u32, ..When::Now.into() })?;
    for _ in 0..=takes * 8 {
        renderer.render_offline(&mut vec![0.0; 2 * RATE as usize])?;
    }
    engine.input().close()?;
    assert_eq!(looper.song().recordings().count(), takes);
    Ok((engine, renderer))
}

fn kira_playing() -> Result<AudioManager<NoDevice>> {
    let settings = AudioManagerSettings {
        backend_settings: RATE,
        internal_buffer_size: CALLBACK_FRAMES,
        ..Default::default()
    };
    let mut manager = AudioManager::<NoDevice>::new(settings)?;
    for _ in 0..PLAYING_TAKES {
        let frames = sound(TAKE_FRAMES, 0).into_iter().zip(sound(TAKE_FRAMES, 1));
        let frames = frames.map(|(left, right)| Frame::new(left, right)).collect();
        let settings = StaticSoundSettings::new().loop_region(..);
        manager.play(StaticSoundData { sample_rate: RATE, frames, settings, slice: None })?;
    }
    Ok(manager)
}

fn cost_of_a_cycle(mut render: impl FnMut(&mut [f32])) -> Duration {
    let (mut buffer, start) = ([0.0; 2 * CALLBACK_FRAMES], ThreadTime::now());
    (0..TAKE_FRAMES / CALLBACK_FRAMES).for_each(|_| render(&mut buffer));
    let cost = start.elapsed();
    assert!(buffer.iter().any(|it| it.abs() > 0.001));
    cost
}

/// Changes the tempo while the loop plays in real time. Returns the seconds until the stretched
/// copies are made, and the seconds of CPU time that all threads have used.
fn stretching_time(engine: &Engine, renderer: &mut Renderer, tempo: f64) -> Result<(f64, f64)> {
    renderer.render(&mut vec![0.0; 2 * RATE as usize]);
    let (start, cpu, looper) = (Instant::now(), ProcessTime::now(), engine.looper());
    looper.set_tempo(Bpm::new(tempo)?)?;
    while looper.is_stretching() {
        renderer.render(&mut [0.0; 2 * CALLBACK_FRAMES]);
        sleep(Duration::from_secs(CALLBACK_FRAMES as u64) / RATE);
    }
    Ok((start.elapsed().as_secs_f64(), cpu.elapsed().as_secs_f64()))
}
