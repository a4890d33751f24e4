//! Measures the cost and the echo density of Loopwood's reverb and of OpenAL Soft's EAX reverb.
//! `docs/performance.md` gives the method.
#![allow(unsafe_code)]

use std::hint::black_box;

use cpu_time::ThreadTime;
use loop_audio::{Bus, Config, Engine, Preset, PresetKind, Sample};
use loopwood_benches::{
    Result,
    open_al::{self, OpenAl},
};
use loopwood_tests::{echo_density, looped_zone};

const RATE: u32 = 48_000;
const CALLBACK: usize = 128;
const CALLBACKS_A_ROUND: usize = 64;
const ROUNDS: usize = 200;
const DENSITY_MILLISECONDS: [usize; 4] = [25, 50, 100, 200];

/// An engine's callback, which overwrites interleaved stereo.
type Player = Box<dyn FnMut(&mut [f32])>;
/// Starts an engine that loops some mono frames, with its reverb on or off.
type Start = Box<dyn Fn(&[f32], bool) -> Result<Player>>;

fn main() -> Result<()> {
    let mut engines: Vec<(&str, Start)> = vec![("Loopwood", Box::new(loopwood))];
    let scratch = tempfile::tempdir()?;
    if let Some(prefix) = loopwood_benches::peers_prefix() {
        // SAFETY: no other thread of the benchmark reads the environment.
        unsafe { open_al::configure(&scratch.path().join("settings"), "output-limiter = false")? };
        let library = loopwood_benches::load(prefix.join("lib/libopenal.so.1"))?;
        let start = move |frames: &[f32], is_wet| {
            let mut al = OpenAl::open(library, RATE, false)?;
            let source = al.play(al.add_buffer(frames)?)?;
            if is_wet {
                al.add_reverb(&[source], 2.3)?;
            }
            Ok(Box::new(move |out: &mut [f32]| al.render(out)) as Player)
        };
        engines.push(("OpenAL Soft, EAX reverb", Box::new(start)));
    }

    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<_> = (0..RATE).map(|_| 0.2 * (random.f32() - 0.5)).collect();
    let players = engines.iter().flat_map(|(_, start)| [false, true].map(|it| start(&noise, it)));
    let mut players = players.collect::<Result<Vec<_>>>()?;
    let mut least = vec![f64::INFINITY; players.len()];
    for _ in 0..ROUNDS {
        for (player, least) in players.iter_mut().zip(&mut least) {
            let (mut out, start) = ([0.0; 2 * CALLBACK], ThreadTime::now());
            (0..CALLBACKS_A_ROUND).for_each(|_| player(black_box(&mut out)));
            let frames = (CALLBACKS_A_ROUND * CALLBACK) as f64;
            *least = least.min(start.elapsed().as_nanos() as f64 / frames);
        }
    }

    println!("| Engine | One frame | Echo density at 25 / 50 / 100 / 200 ms |\n|---|---|---|");
    for ((name, start), [dry, wet]) in engines.iter().zip(least.as_chunks().0) {
        let (cost, density) = (wet - dry, densities(start)?.join(" / "));
        println!("| {name} | {cost:.1} ns ({:.1}×) | {density} |", cost / (least[1] - least[0]));
    }
    Ok(())
}

fn loopwood(frames: &[f32], is_wet: bool) -> Result<Player> {
    let (engine, mut renderer) = Engine::new(Config::default())?;
    if is_wet {
        engine.mixer().set_reverb(Bus::Instruments, 1.0)?;
    }
    let (rate, channels) = (RATE.into(), vec![frames.to_vec()]);
    let zone = looped_zone(Sample { rate, channels, sustain_loop: None, root_key: None });
    let preset = Preset::from_zones("sound", PresetKind::Keyboard, vec![zone])?;
    let held = engine.add_instrument(preset)?.press(60, 1.0)?;
    Ok(Box::new(move |out| {
        let _keeps_the_note_down = &held;
        renderer.render(out);
    }))
}

/// Returns the echo density of an engine's response to a click, at several times after the click.
fn densities(start: &Start) -> Result<[String; 4]> {
    // The click comes late, so that any fade at the start is over.
    const CLICK: usize = RATE as usize / 2;
    let mut click = vec![0.0; 2 * RATE as usize];
    click[CLICK] = 0.5;
    let mut out = vec![0.0; 2 * RATE as usize];
    start(&click, true)?(&mut out);
    let left: Vec<_> = out[2 * CLICK..].iter().step_by(2).copied().collect();
    Ok(DENSITY_MILLISECONDS.map(|time| format!("{:.2}", echo_density(&left, time, RATE))))
}
