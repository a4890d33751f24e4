//! The commands that are timed.

use std::fs;

use crate::{Inputs, Result, inputs::*, table::Cost, usage};

const RUNS: usize = 3;

pub struct Row {
    pub feature: &'static str,
    /// The size of the usual job and its unit. A size of 0 means that the job cannot be scaled.
    job: (usize, &'static str),
    arguments: &'static str,
}

const fn row(feature: &'static str, job: (usize, &'static str), arguments: &'static str) -> Row {
    Row { feature, job, arguments }
}

const LONG: (usize, &str) = (BARS, "bars");
const WIDE: (usize, &str) = (RECORDINGS, "recordings");
const DENSE: (usize, &str) = (NOTES, "notes");
const FILES: (usize, &str) = (SAMPLES, "files");
const ZONED: (usize, &str) = (ZONES, "zones");
const TIMED: (usize, &str) = (SECONDS, "s");
const FIXED: (usize, &str) = (0, "one song");

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    row("`render`", LONG, "render long.ron -o out/a.wav"),
    row("`render`", WIDE, "render wide.ron -o out/a.wav"),
    row("`render --stems`", LONG, "render long.ron --stems out/stems"),
    row("`render --stems`", WIDE, "render wide.ron --stems out/stems"),
    row("`render --events`", LONG, "render long.ron --events out/a.jsonl"),
    row("`render --plot`", LONG, "render long.ron --plot out/a.svg"),
    row("`render --plot`", WIDE, "render wide.ron --plot out/a.svg"),
    row("`render --loop`", LONG, "render long.ron --loop -o out/a.wav"),
    row("`render --high-quality`", (1, "cycles"), "render bar.ron --high-quality -o out/a.wav"),
    row("`render`, sampled", FILES, "render sampled.ron -o out/a.wav"),
    row("`render`, takes, `--save`", TIMED, "render takes.ron -o out/a.wav --save out/a.ron"),
    row("`render`, a stick on 16 pads", TIMED, "render sticks.ron -o out/a.wav"),
    row("`render`, a scene in 3D", TIMED, "render scene.ron -o out/a.wav"),
    row("`render`, a scene in a room", TIMED, "render room.ron -o out/a.wav"),
    row("`export`", DENSE, "export dense.ron -o out/a.mid"),
    row("`record`", DENSE, "record dense.mid -o out/a.ron"),
    row("`record --takes`", DENSE, "record dense.mid --bars 4 --takes 250 -o out/a.ron"),
    row("`record --onto`", DENSE, "record dense.mid --onto dense.ron --section new -o out/a.ron"),
    row("`record --soundfont`", LONG, "record long.mid --soundfont font.sf2 -o out/a.ron"),
    row("`preset scan`", FILES, "preset scan samples -o out/a.ron"),
    row("`preset import`, SFZ", ZONED, "preset import zones.sfz -o out/a.ron"),
    row("`preset import`, SF2", ZONED, "preset import font.sf2 --program 0 -o out/a.ron"),
    row("`preset import`, Hydrogen", FILES, "preset import samples/drumkit.xml -o out/a.ron"),
    row("`preset import`, .h2drumkit", FILES, "preset import kit.h2drumkit -o out/a.ron"),
    row("`preset check`", FILES, "preset check piano.ron"),
    row("`preset check`", ZONED, "preset check zones.ron"),
    row("`preset bake`", FILES, "preset bake piano.ron -o out/baked"),
    row("`sample decode`, WAV", TIMED, "sample decode take.wav -o out/a.wav"),
    row("`sample decode`, FLAC", TIMED, "sample decode take.flac -o out/a.wav"),
    row("`sample decode`, Vorbis", TIMED, "sample decode take.ogg -o out/a.wav"),
    row("`sample decode`, MP3", TIMED, "sample decode take.mp3 -o out/a.wav"),
    row("`bank check`", FILES, "bank check bank.ron"),
    row("`bank pack`", FILES, "bank pack bank.ron -o out/a.pack"),
    row("`scheme import`", (SCHEMES, "schemes"), "scheme import index.mes list.mes -o out/a.ron"),
    row("`soundtrack`", FIXED, "soundtrack -o out/a.ron"),
    row("`demo band`", FIXED, "demo band -o out/a.wav"),
];

impl Row {
    /// Returns the least CPU time and the least peak memory of several runs.
    pub fn measure(&self, (folder, scale): Inputs) -> Result<Cost> {
        let (mut seconds, mut bytes) = (f64::MAX, f64::MAX);
        for _ in 0..RUNS {
            fs::create_dir_all(folder.join("out"))?;
            let run = usage::of_loopwood(self.arguments, folder)?;
            fs::remove_dir_all(folder.join("out"))?;
            (seconds, bytes) = (seconds.min(run.0), bytes.min(run.1));
        }
        let job = match self.job {
            (0, name) => name.into(),
            (size, unit) => format!("{} {unit}", size * scale),
        };
        let mut cost = Cost::new(self.feature, &job, seconds);
        cost.peak_bytes = Some(bytes);
        Ok(cost)
    }
}
