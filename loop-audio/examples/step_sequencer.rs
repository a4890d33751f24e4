//! A step sequencer: a grid of buttons that toggle notes while the loop plays.
//!
//! `cargo run --example step_sequencer`

use loop_audio::{Bars, Config, Error, Looper, NewNote, Offline, Preset, RecordingId};

/// Adds a drum's note on one of the sixteen steps, or deletes it if it is there.
fn toggle(looper: &Looper, pattern: RecordingId, key: u8, step: u8) -> Result<(), Error> {
    let (recording, beat) = (looper.recording(pattern)?, f64::from(step) / 4.0);
    match recording.notes().iter().find(|it| (it.key.get(), it.at.quarters()) == (key, beat)) {
        Some(note) => looper.delete_note(pattern, note.id()),
        None => looper.add_note(pattern, NewNote::new("kit", key, beat, 0.8)).map(drop),
    }
}

fn main() -> Result<(), Error> {
    let mut offline = Offline::new(Config::default())?;
    offline.engine().add_instrument(Preset::builtin("kit")?)?;
    let looper = offline.engine().looper();
    looper.set_bars("main", Bars::new(1)?)?;
    let pattern = looper.insert([])?;
    looper.play()?;

    // The player presses four buttons, and one of them again.
    for (key, step) in [(36, 0), (38, 4), (36, 10), (42, 14), (42, 14)] {
        toggle(&looper, pattern, key, step)?;
    }
    let played = offline.play_cycles(1.0)?;
    assert_eq!(played.notes(), [(0.0, "kit", 36), (1.0, "kit", 38), (2.5, "kit", 36)]);
    println!("{:?}", played.notes());
    Ok(())
}
