//! The Markdown table of results.

/// What one job cost.
pub struct Cost {
    feature: String,
    job: String,
    seconds: f64,
    pub peak_bytes: Option<f64>,
}

impl Cost {
    pub fn new(feature: &str, job: &str, seconds: f64) -> Self {
        Self { feature: feature.into(), job: job.into(), seconds, peak_bytes: None }
    }
}

pub fn print_head() {
    println!("| Feature | Interface | Usual / large job | Usual | Large | Growth | Peak memory |");
    println!("|---|---|---|---|---|---|---|");
}

/// Prints a row for each pair of a usual and a large job.
pub fn print(interface: &str, usual: &[Cost], large: &[Cost]) {
    for (usual, large) in usual.iter().zip(large) {
        // A job is a number and a unit, and the unit is printed only once.
        let jobs = match usual.job.split_once(' ') {
            Some((number, _)) if usual.job != large.job => format!("{number} / {}", large.job),
            _ => usual.job.clone(),
        };
        let peaks = usual.peak_bytes.zip(large.peak_bytes);
        let peaks =
            peaks.map(|(usual, large)| format!("{:.0} / {:.0} MB", usual / 1e6, large / 1e6));
        println!(
            "| {} | {interface} | {jobs} | {} | {} | {:.1}× | {} |",
            usual.feature,
            time(usual.seconds),
            time(large.seconds),
            large.seconds / usual.seconds,
            peaks.unwrap_or_default(),
        );
    }
}

fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    format!("{value:.*} {unit}", usize::from(value < 10.0))
}
