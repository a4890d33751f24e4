//! Records a loop through the Rust API, and writes the samples that the C and C# tests must match.

use std::{
    error::Error,
    io::{Write, stdout},
    time::{Duration, Instant},
};

use loop_audio::{
    Bank, Bpm, Config, Engine, Preset, When,
    hands::{Face, Pad, StickId},
};

fn main() -> Result<(), Box<dyn Error>> {
    let (engine, mut renderer) = Engine::new(Config { seed: 7, ..Config::default() })?;
    let mut audio = vec![];
    let mut render = |callbacks| {
        for _ in 0..callbacks {
            let mut buffer = [0.0; 2 * 480];
            renderer.render(&mut buffer);
            audio.extend(buffer.into_iter().flat_map(f32::to_ne_bytes));
        }
    };

    let scene = engine.load_bank(&Bank::builtin("forest")?)?;
    let (drums, hands, looper) = (engine.instrument("drums")?, engine.hands(), engine.looper());
    let lead = engine.add_instrument_as("flûte", Preset::builtin("triangle")?)?;
    drums.set_emitter(Some(&engine.add_emitter([2.0, 0.0, -1.0])?))?;
    engine.listener().place([0.0, 0.5, 0.0], [0.0, 0.6, 0.0, 0.8])?;
    engine.listener().set_headphones(true)?;
    hands.add_pad(Pad::new(Face::disc(0.2).at([0.0, 1.0, 0.0])), &drums, "kick")?;
    looper.set_tempo(Bpm::new(480.0)?)?;
    let recording = looper.record(When::Now)?;
    render(20);

    drums.strike("snare", 0.8)?;
    let held = lead.press("C3", 0.7)?;
    render(20);

    held.release();
    let start = Instant::now();
    hands.move_stick(StickId(0), [0.0, 1.02, 0.0], start)?;
    hands.move_stick(StickId(0), [0.0, 0.98, 0.0], start + Duration::from_secs(1) / 64)?;
    scene.cue("pickup")?.volume(0.5).when(When::NextBeat).play()?;
    scene.set_schemes(["day"])?;
    render(70);

    looper.set_volume(recording, 0.5)?;
    render(90);
    Ok(stdout().write_all(&audio)?)
}
