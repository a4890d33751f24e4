//! Loopwood's performance targets. Each function measures some of them and returns table rows.

mod bends;
mod library;
mod load;
mod memory;
mod modulated;
mod tails;
mod work;

use std::{
    fmt,
    time::{Duration, Instant},
};

pub use bends::bends;
use cpu_time::ProcessTime;
pub use library::library;
pub use load::{bursts, idle, scaling};
use loop_audio::{Config, Engine, SongFile};
pub use memory::memory;
pub use modulated::modulated;
pub use tails::tails;
pub use work::work;

use crate::{
    Result,
    comparison::Measurement,
    players::{Contender, KIRA},
    quality,
    workload::RATE,
};

/// A row of the table: the name of the measure, the measured figure, and the target.
pub struct Row(String, String, &'static str);

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "| {} | {} | {} |", self.0, self.1, self.2)
    }
}

/// Compares Loopwood's speed with its peers' over ±6 semitones, and reports its quality. Loopwood
/// must be the first of `measurements`.
pub fn lead(measurements: &[Measurement]) -> Result<Vec<Row>> {
    let (own, peers) = measurements.split_first().ok_or("nothing was measured")?;
    let fastest = peers.iter().min_by(|a, b| a.costs[0].total_cmp(&b.costs[0]));
    let kira = peers.iter().find(|peer| peer.name == KIRA);
    let (fastest, kira) = fastest.zip(kira).ok_or("no peer was measured")?;
    let lead = |peer: &Measurement| format!("{:.1}×", peer.costs[0] / own.costs[0]);
    let purity_db = own.purity_db[0].min(own.purity_db[1]);
    Ok(vec![
        Row(
            format!("Speed over the fastest peer ({})", fastest.name),
            lead(fastest),
            "3× / 2.5× / 1.5× on 512 / 256 / 128 bits",
        ),
        Row("Speed over kira".into(), lead(kira), "at least 15×"),
        Row("Quality up to 10 kHz".into(), format!("{purity_db:.0} dB"), "at least 85 dB"),
    ])
}

pub fn aliases(loopwood: &Contender) -> Result<Vec<Row>> {
    let mut worst = f64::NEG_INFINITY;
    for semitones in 1..=36 {
        worst = worst.max(quality::worst_alias_db(loopwood, semitones)?);
    }
    let measure = "Worst alias below 20 kHz, from +1 to +36".into();
    Ok(vec![Row(measure, format!("{worst:.0} dB"), "under -80 dB")])
}

/// Measures the time to open the band demo, with its six instruments, and render a first frame. It
/// also reports the CPU time of all threads, which a busy machine disturbs least.
pub fn start_up() -> Result<Vec<Row>> {
    let (mut waits, mut least_work) = (Vec::new(), Duration::MAX);
    for _ in 0..20 {
        let (wait, work) = (Instant::now(), ProcessTime::now());
        let (engine, mut renderer) = Engine::new(Config::default())?;
        engine.looper().open(SongFile::band_demo()?)?;
        renderer.render(&mut [0.0; 2]);
        waits.push(wait.elapsed());
        least_work = least_work.min(work.elapsed());
    }
    let least_wait = waits.iter().copied().fold(Duration::MAX, Duration::min);
    let [first, least, work] = [waits[0], least_wait, least_work].map(|time| time.as_millis());
    let measure = "Ready with the band demo's instruments: first time / least / CPU time".into();
    Ok(vec![Row(measure, format!("{first} / {least} / {work} ms"), "under 100 ms")])
}

/// Converts a cost in nanoseconds for each frame into a percentage of one core.
fn percent_of_core(nanoseconds: f64) -> f64 {
    nanoseconds * f64::from(RATE) / 1e7
}
