//! Measures the cost and quality of Loopwood's sampler against its peers and its own targets.
//! `scripts/bench` runs it, and `docs/performance.md` gives the method.

mod comparison;
mod cost;
#[path = "../kira_backend.rs"]
mod kira_backend;
mod players;
mod quality;
mod spectrum;
mod targets;
mod workload;

use loopwood_benches::Result;

/// The parts of the benchmark, in the order in which they run. `start` comes first, so that it is
/// measured in a fresh process, as in a game.
const PARTS: [&str; 12] = [
    "start",
    "peers",
    "work",
    "bends",
    "modulated",
    "library",
    "aliases",
    "memory",
    "scaling",
    "idle",
    "tails",
    "bursts",
];

fn main() -> Result<()> {
    // Cargo adds `--bench`. Other arguments name the parts to run.
    let names: Vec<_> = std::env::args().skip(1).filter(|name| name != "--bench").collect();
    if let Some(name) = names.iter().find(|name| !PARTS.contains(&name.as_str())) {
        return Err(format!("{name} is not one of {}", PARTS.join(", ")).into());
    }
    let scratch = tempfile::tempdir()?;
    let contenders = players::contenders(scratch.path())?;

    let mut rows = Vec::new();
    for part in
        PARTS.into_iter().filter(|part| names.is_empty() || names.iter().any(|it| it == part))
    {
        rows.extend(match part {
            "start" => targets::start_up()?,
            "peers" => {
                let measurements = comparison::measure(&contenders)?;
                comparison::print(&measurements);
                targets::lead(&measurements)?
            }
            "work" => targets::work()?,
            "bends" => targets::bends()?,
            "modulated" => targets::modulated(&contenders)?,
            "library" => targets::library(&contenders, scratch.path())?,
            "aliases" => targets::aliases(&contenders[0])?,
            "memory" => targets::memory(scratch.path())?,
            "scaling" => targets::scaling()?,
            "idle" => targets::idle()?,
            "tails" => targets::tails()?,
            _ => targets::bursts()?,
        });
    }
    println!("\n| Measure | Loopwood | Target |\n|---|---|---|");
    rows.iter().for_each(|row| println!("{row}"));
    Ok(())
}
