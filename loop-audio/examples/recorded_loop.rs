//! A headless test: records a bar, and checks that the next cycle plays it back.
//!
//! `cargo run --example recorded_loop`

use loop_audio::{Bars, Bpm, Config, Error, Offline, Preset, When};

/// The frames of one bar at 120 BPM and 48 kHz.
const CYCLE: usize = 96_000;

fn main() -> Result<(), Error> {
    let mut offline = Offline::new(Config::default())?;
    let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
    let keys = offline.engine().add_instrument(Preset::builtin("triangle")?)?;
    let mut drums = kit.events();

    let looper = offline.engine().looper();
    looper.set_tempo(Bpm::new(120.0)?)?;
    looper.set_bars("main", Bars::new(1)?)?;
    let take = looper.record(When::NextCycle)?;

    // Time advances only in `render`, so each call takes effect on an exact frame.
    let mut audio = offline.render(0.5)?;
    kit.strike("kick", 0.8)?;
    audio.extend(offline.render(0.5)?);
    let held = keys.press("C3", 0.7)?;
    audio.extend(offline.render(0.25)?);
    held.release();
    audio.extend(offline.render(2.75)?);

    assert_eq!(looper.song().recording(take)?.notes().len(), 2);

    let kicks = drums.drain().filter(|note| note.is_start());
    let kicks: Vec<_> = kicks.map(|note| (note.frame.0, note.recording)).collect();
    assert_eq!(kicks, [(24_000, None), (120_000, Some(take))]);

    let (live, replayed) = audio.split_at(2 * CYCLE);
    let energy = |audio: &[f32]| audio.iter().map(|sample| sample * sample).sum::<f32>();
    let decibels = 10.0 * (energy(replayed) / energy(live)).log10();
    assert!(decibels.abs() < 0.5, "the replay's level is off by {decibels} dB");

    println!("The kick came back after {CYCLE} frames, and the level within {decibels:.2} dB.");
    Ok(())
}
