//! Measures what looping emitters cost while they are out of range. `docs/performance.md` gives the
//! method.

use std::hint::black_box;

use cpu_time::ThreadTime;
use loop_audio::{Bank, Config, Emitter, Engine, Renderer};
use loopwood_benches::Result;

const AUDIBLE: usize = 32;
const ALL: usize = 1000;
const RANGE_METRES: f32 = 20.0;
const CALLBACK: usize = 128;
/// A round is longer than it takes to review every cue.
const CALLBACKS_A_ROUND: usize = 256;
const ROUNDS: usize = 100;

fn main() -> Result<()> {
    println!(
        "| Output | {AUDIBLE} emitters | With {} more out of range |\n|---|---|---|",
        ALL - AUDIBLE
    );
    for (name, headphones) in [("Speakers", false), ("Headphones", true)] {
        let mut scenes = [Scene::new(AUDIBLE, headphones)?, Scene::new(ALL, headphones)?];
        let mut least = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            for (scene, least) in scenes.iter_mut().zip(&mut least) {
                *least = least.min(scene.nanoseconds_a_frame());
            }
        }
        if scenes.iter().any(|scene| scene.engine.stats().voices != AUDIBLE) {
            return Err("the wrong number of emitters are sounding".into());
        }
        let [few, all] = least;
        println!("| {name} | {few:.1} ns | {all:.1} ns ({:.2}×) |", all / few);
    }
    Ok(())
}

struct Scene {
    engine: Engine,
    renderer: Renderer,
    _emitters: Vec<Emitter>,
}

impl Scene {
    /// Lights a fire on each of `count` emitters, of which only the first few are in range.
    fn new(count: usize, headphones: bool) -> Result<Self> {
        let (engine, mut renderer) = Engine::new(Config::default())?;
        engine.listener().set_headphones(headphones)?;
        let (scene, mut emitters) = (engine.load_bank(&Bank::builtin("forest")?)?, vec![]);
        for number in 0..count {
            let metres = if number < AUDIBLE { 5.0 } else { RANGE_METRES + number as f32 };
            let (sin, cos) = (number as f32).sin_cos();
            let emitter = engine.add_emitter([metres * sin, 0.0, metres * cos])?;
            emitter.set_range(Some(RANGE_METRES))?;
            scene.cue("fire")?.at(&emitter).volume(0.1).play()?;
            emitters.push(emitter);
            renderer.render(&mut [0.0; 2 * CALLBACK]);
        }
        Ok(Self { engine, renderer, _emitters: emitters })
    }

    fn nanoseconds_a_frame(&mut self) -> f64 {
        let (mut out, start) = ([0.0; 2 * CALLBACK], ThreadTime::now());
        (0..CALLBACKS_A_ROUND).for_each(|_| self.renderer.render(black_box(&mut out)));
        start.elapsed().as_nanos() as f64 / (CALLBACKS_A_ROUND * CALLBACK) as f64
    }
}
