//! The demo song, and the comparison of what a server played with its offline render.

use std::{path::Path, thread::sleep, time::Duration};

use loop_audio::{Config, Engine, Offline, Renderer, SongFile};

use crate::wait_for;

pub const SECONDS: usize = 3;

pub fn with_the_demo() -> (Engine, Renderer) {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    engine.looper().open(SongFile::demo().unwrap()).unwrap();
    (engine, renderer)
}

pub fn the_demo_offline() -> Vec<[f32; 2]> {
    let mut offline = Offline::new(Config::default()).unwrap();
    offline.engine().looper().open(SongFile::demo().unwrap()).unwrap();
    offline.engine().looper().play().unwrap();
    from_the_first_sound(offline.render(SECONDS as f64).unwrap().as_chunks().0)
}

pub fn from_the_first_sound(audio: &[[f32; 2]]) -> Vec<[f32; 2]> {
    audio.iter().copied().skip_while(|frame| frame[0].abs() < 1e-3).collect()
}

pub fn greatest_difference(heard: &[[f32; 2]], wanted: &[[f32; 2]]) -> f32 {
    assert!(wanted.len() > (SECONDS - 1) * 48_000 && heard.len() >= wanted.len());
    let pairs = heard.as_flattened().iter().zip(wanted.as_flattened());
    pairs.map(|(heard, wanted)| (heard - wanted).abs()).fold(0.0, f32::max)
}

/// Reads the stereo floats that a recorder has written so far.
pub fn read_raw(file: &Path) -> Vec<[f32; 2]> {
    let bytes = std::fs::read(file).unwrap();
    let samples: Vec<_> = bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
    samples.as_chunks().0.into()
}

/// Waits until a growing capture is long enough, and checks that it is the offline render.
#[track_caller]
pub fn assert_hears_the_demo(so_far: impl Fn() -> Vec<[f32; 2]>) {
    // A server fills an underrun with silence, and a loaded machine has some.
    let sounding = |audio: Vec<[f32; 2]>| -> Vec<_> {
        from_the_first_sound(&audio).into_iter().filter(|frame| *frame != [0.0; 2]).collect()
    };
    let wanted = sounding(the_demo_offline());
    wait_for("the song", || {
        sleep(Duration::from_millis(200));
        sounding(so_far()).len() >= wanted.len()
    });
    let difference = greatest_difference(&sounding(so_far()), &wanted);
    assert!(difference < 1e-6, "{difference}");
}
