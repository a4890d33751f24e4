//! Looping cues and scheme lines whose voices have faded out because of a late read.

use loop_audio::{Bank, Config, Engine, PlayingCue, Renderer, Scene};
use loopwood_tests::{Tone, render};

use crate::streaming::{disk::Disk, peak};

/// Starts a sound from the disk's bank, and stalls the disk until the sound runs out of chunks.
fn starved<T>(start: impl FnOnce(&Scene) -> T) -> (Scene, T, Renderer) {
    let disk = Disk::new(&[&[500.0], &[500.0]]);
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let scene = engine.load_bank(&Bank::load_from(disk.clone(), "bank.ron").unwrap()).unwrap();
    let _stall = disk.gate.write().unwrap();
    let playing = start(&scene);
    render(&mut renderer, 90_000);
    assert_eq!(engine.stats().late_reads, 1);
    (scene, playing, renderer)
}

/// Renders three more seconds, and returns the left channel of the last second.
fn later(renderer: &mut Renderer) -> Vec<f32> {
    let mut audio = vec![0.0; 6 * 48_000];
    renderer.render_offline(&mut audio).unwrap();
    audio[4 * 48_000..].iter().step_by(2).copied().collect()
}

#[test]
fn a_looping_cue_starts_again_and_its_handle_still_stops_it() {
    for cue in ["river", "layered"] {
        let (_scene, playing, mut renderer) = starved(|scene| scene.play(cue, 0.5).unwrap());
        // The file's level is 0.2, less its slow fade.
        let level = Tone::measure(&later(&mut renderer), 500.0, 48_000).level;
        assert!((0.085..0.1).contains(&level), "{cue}: {level}");
        playing.stop().unwrap();
        assert_eq!(peak(&later(&mut renderer)), 0.0);
    }
}

#[test]
fn a_cue_that_was_ended_meanwhile_stays_silent() {
    let endings: [fn(&Scene, PlayingCue); 4] = [
        |_, playing| playing.stop().unwrap(),
        |scene, _| scene.stop_cue("river").unwrap(),
        |scene, _| scene.stop().unwrap(),
        |scene, _| drop(scene.play("on-its-channel", 1.0).unwrap()),
    ];
    for end in endings {
        let (scene, playing, mut renderer) = starved(|scene| scene.play("river", 0.5).unwrap());
        end(&scene, playing);
        assert_eq!(peak(&later(&mut renderer)), 0.0);
    }
}

#[test]
fn a_line_that_lost_one_layer_starts_again() {
    let (_scene, (), mut renderer) = starved(|scene| scene.set_schemes(["valley"]).unwrap());
    let level = Tone::measure(&later(&mut renderer), 500.0, 48_000).level;
    assert!((0.085..0.1).contains(&level), "{level}");
}
