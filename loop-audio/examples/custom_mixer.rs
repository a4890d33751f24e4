//! Plays Loopwood as one input of a game's own mixer, which needs no `device` feature. A thread
//! simulates the mixer's callback, and the game draws a level meter.
//!
//! `cargo run --example custom_mixer`

use std::{
    f32::consts::TAU,
    thread,
    time::{Duration, Instant},
};

use loop_audio::{Bus, Config, Engine, Error, Renderer, SongFile};

const RATE: u32 = 44_100;
const CALLBACK: Duration = Duration::from_millis(10);
const FRAMES: usize = 441;
/// The time from a callback until its first frame is heard. Your audio API reports this.
const LATENCY: Duration = Duration::from_millis(20);

struct GameMixer {
    loopwood: Renderer,
    hum_phase: f32,
}

impl GameMixer {
    /// Fills `out` with interleaved stereo. Nothing here allocates, locks or waits.
    fn callback(&mut self, out: &mut [f32]) {
        // This call overwrites the buffer, so it comes before the game's own sounds.
        self.loopwood.render_timed(out, Instant::now(), LATENCY);
        for frame in out.chunks_mut(2) {
            self.hum_phase = (self.hum_phase + 55.0 / RATE as f32).fract();
            let hum = 0.02 * (TAU * self.hum_phase).sin();
            frame.iter_mut().for_each(|sample| *sample = 0.8 * *sample + hum);
        }
    }

    /// Simulates a sound card for two seconds, and returns the peak of the mix.
    fn run(&mut self) -> f32 {
        let (start, mut buffer, mut peak) = (Instant::now(), [0.0; 2 * FRAMES], 0.0_f32);
        for done in 1..=200 {
            self.callback(&mut buffer);
            peak = buffer.iter().fold(peak, |peak, sample| peak.max(sample.abs()));
            thread::sleep((done * CALLBACK).saturating_sub(start.elapsed()));
        }
        peak
    }
}

fn main() -> Result<(), Error> {
    let (engine, renderer) = Engine::new(Config { rate: RATE, ..Config::default() })?;
    let looper = engine.looper();
    looper.open(SongFile::demo()?)?;
    looper.play()?;

    // The audio thread only borrows the mixer, because dropping a renderer frees memory.
    let mut mixer = GameMixer { loopwood: renderer, hum_phase: 0.0 };
    let peak = thread::scope(|scope| {
        let audio = scope.spawn(|| mixer.run());
        while !audio.is_finished() {
            thread::sleep(Duration::from_millis(200));
            let level = engine.mixer().level(Bus::Master);
            println!("t = {:.3} {}", looper.t(), "#".repeat((level * 60.0) as usize));
        }
        audio.join().expect("the mixer does not panic")
    });

    assert!((0.1..1.0).contains(&peak), "the song should stand above the hum, and not clip");
    println!("The mix peaked at {:.1} dB.", 20.0 * peak.log10());
    Ok(())
}
