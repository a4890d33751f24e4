//! The cost of playing the same notes again and again on presets of a real size, with every thread
//! counted.

use std::{
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use cpu_time::ProcessTime;
use loop_audio::{Config, Engine, Instrument, Preset, Renderer};

use super::{Row, memory::write_layers};
use crate::{
    Result, cost,
    players::Contender,
    workload::{CALLBACK, RATE, ROOT, USUAL, VOICES, Workload, write_wav},
};

const FILE_FRAMES: usize = 11 * RATE as usize;
/// The numbers of files in a small preset, which is loaded whole, and in two that stream.
const FILES: [usize; 3] = [14, 32, 95];
/// Notes are held for seven seconds, which even the highest lasts.
const CALLBACKS: usize = 7 * RATE as usize / CALLBACK;
const CYCLES: usize = 8;

struct Session {
    engine: Engine,
    renderer: Renderer,
    keys: Instrument,
    workload: Workload,
}

pub fn library(contenders: &[Contender], scratch: &Path) -> Result<Vec<Row>> {
    let workloads = FILES.map(|files| Workload::noise_lasting(FILE_FRAMES, files, VOICES, USUAL));
    for (index, frames) in workloads[2].samples.iter().enumerate() {
        write_wav(&scratch.join(format!("{index}.wav")), frames)?;
    }
    let fluid_synth = contenders.iter().find(|it| it.name.contains("4th order"));
    let mut peer = fluid_synth.map(|it| (it.start)(&workloads[1])).transpose()?;
    let peer = cost::least_in_turns(peer.iter_mut().map(|it| it.as_mut() as _));

    let sessions = workloads.into_iter().map(|workload| Session::new(workload, scratch));
    let mut sessions = sessions.collect::<Result<Vec<_>>>()?;
    let (mut first, mut later) = (vec![], [f64::INFINITY; 3]);
    for _ in 0..CYCLES {
        for (session, least) in sessions.iter_mut().zip(&mut later) {
            first.push(session.cycle(false)?);
            *least = least.min(first[first.len() - 1]);
        }
    }
    let paced = sessions.iter_mut().map(|it| it.cycle(true)).collect::<Result<Vec<_>>>()?;

    let mut rows = vec![];
    for index in 1..FILES.len() {
        let preset = format!("{} MB of WAV files", 4 * FILE_FRAMES * FILES[index] / 1_000_000);
        let lead = peer
            .iter()
            .map(|it| format!(", {:.1}× FluidSynth's speed", it / VOICES as f64 / first[index]));
        let figure = format!("{:.2} ns{}", first[index], String::from_iter(lead));
        rows.push(Row(format!("The first cycle on {preset}"), figure, "at least 1.5×"));
        for (how, costs) in [("", &later[..]), (", in real time", &paced)] {
            let figure =
                format!("{:.2} ns ({:.2}× a small preset)", costs[index], costs[index] / costs[0]);
            rows.push(Row(format!("A later cycle on {preset}{how}"), figure, "at most 1.25×"));
        }
    }
    Ok(rows)
}

impl Session {
    fn new(workload: Workload, scratch: &Path) -> Result<Self> {
        let keys = (ROOT.strict_add_signed(*USUAL.start()), ROOT.strict_add_signed(*USUAL.end()));
        write_layers(&scratch.join("library.ron"), workload.samples.len(), keys)?;
        let (engine, renderer) = Engine::new(Config::default())?;
        let keys = engine.add_instrument(Preset::load(scratch.join("library.ron"))?)?;
        Ok(Self { engine, renderer, keys, workload })
    }

    /// Holds every note for one cycle, and returns the CPU time for one frame of one voice.
    fn cycle(&mut self, is_paced: bool) -> Result<f64> {
        let (mut out, mut due, cpu) = ([0.0; 2 * CALLBACK], Instant::now(), ProcessTime::now());
        let notes = self.workload.voices.iter();
        let held = notes.map(|it| self.keys.press(it.key(), (it.sample + 1) as f32 / 127.0));
        let held = held.collect::<std::result::Result<Vec<_>, _>>()?;
        for _ in 0..CALLBACKS {
            if is_paced {
                self.renderer.render(&mut out);
                due += Duration::from_secs(CALLBACK as u64) / RATE;
                sleep(due.saturating_duration_since(Instant::now()));
            } else {
                self.renderer.render_offline(&mut out)?;
            }
        }
        let cost = cpu.elapsed().as_nanos() as f64 / (CALLBACKS * CALLBACK * VOICES) as f64;
        let stats = self.engine.stats();
        if (stats.voices, stats.late_reads) != (VOICES, 0) {
            return Err(format!("the notes did not all play to the end: {stats:?}").into());
        }
        drop(held);
        self.renderer.render_offline(&mut [0.0; 4096])?;
        Ok(cost)
    }
}
