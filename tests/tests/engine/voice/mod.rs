//! Controllers, key switches and shaped voices, together with the engine's other features.

mod controllers;
mod legato;
mod releases;
mod rendering;
mod switches;

use std::{fs, io::BufWriter, path::PathBuf};

use loop_audio::{Config, Preset, Script, ScriptRender, SongFile, WavWriter};
use loopwood_tests::{assert_starts_with, sine};

use crate::rig::*;

// The keys at whose pitches the three samples sound. No zone is pitched.
const LOW: u8 = 69;
const HIGH: u8 = 81;
const THUD: u8 = 93;

/// A preset in which switch 12 chooses `LOW`, switch 13 chooses `HIGH`, and controller 30 sets the
/// level.
const SWITCHED: &str = r#"(version: 1, velocity_tracking: 0, release: 0.01, looping: Whole,
    default_switch: 12, controllers: {30: 127}, modulations: [(from: Controller(30), to: Gain)],
    zones: [
        (keys: (20, 127), switch: 12, file: "low.wav"),
        (keys: (20, 127), switch: 13, file: "high.wav"),
        // A zone with a root makes the preset a keyboard.
        (key: 0, root: 0, file: "low.wav"),
    ])"#;

/// A folder with three samples of a second each, and `SWITCHED` as `switched.ron`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, key) in [("low.wav", LOW), ("high.wav", HIGH), ("thud.wav", THUD)] {
            folder.write_tone(name, key, 1);
        }
        folder.preset("switched.ron", SWITCHED);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write_tone(&self, name: &str, key: u8, seconds: usize) {
        let file = BufWriter::new(fs::File::create(self.path(name)).unwrap());
        let mut wav = WavWriter::new(file, 1, RATE as u32).unwrap();
        wav.write(&sine(hertz(key), 0.2, RATE as u32, RATE as usize).repeat(seconds)).unwrap();
        wav.finish().unwrap();
    }

    fn preset(&self, name: &str, text: &str) -> Preset {
        fs::write(self.path(name), text).unwrap();
        Preset::load(self.path(name)).unwrap()
    }

    /// Returns a rig whose `keys` play `SWITCHED`.
    fn rig(&self) -> Rig {
        let rig = Rig::new();
        rig.keys.set_preset(Preset::load(self.path("switched.ron")).unwrap()).unwrap();
        rig
    }

    /// Reads a song of one bar whose `keys` play `preset`. `fields` are the song's other fields.
    fn song(&self, preset: &str, fields: &str, recordings: &str) -> SongFile {
        self.try_song(preset, fields, recordings).unwrap()
    }

    fn try_song(&self, preset: &str, fields: &str, recordings: &str) -> Result<SongFile, String> {
        let text = format!(
            r#"(version: 1, instruments: {{"keys": {preset:?}}},
            {fields}
            sections: [(name: "main", bars: 1, recordings: [{recordings}])])"#
        );
        SongFile::parse(&text, self.path("song.ron")).map_err(|error| error.to_string())
    }

    /// Reads a script whose `keys` play `preset`.
    fn script(&self, preset: &str, steps: &[(f64, &str)]) -> Script {
        let steps = steps.iter().map(|(at, action)| format!("(at: {at:?}, do: {action}),"));
        let steps: String = steps.collect();
        let text =
            format!(r#"(version: 1, instruments: {{"keys": {preset:?}}}, steps: [{steps}])"#);
        Script::parse(&text, self.path("script.ron")).unwrap()
    }

    /// Records `steps` into a bar of two seconds. For the take and then for its replay, returns how
    /// many voices of `LOW`, `HIGH` and `THUD` sound in the tenth of a second after each of
    /// `times`.
    fn live_and_replayed<const N: usize>(
        &self,
        preset: &str,
        steps: &[(f64, &str)],
        times: [f64; N],
    ) -> [[[u8; 3]; N]; 2] {
        let start = [(0.0, r#"Bars("main", 1)"#), (0.0, "Record")];
        let steps = [&start, steps, &[(4.0, "Stop")]].concat();
        let audio = audio_of(self.script(preset, &steps));
        let voices = |from: f64| {
            let left = audio.iter().step_by(2).skip((from * RATE) as usize);
            let left: Vec<_> = left.take(RATE as usize / 10).copied().collect();
            [LOW, HIGH, THUD]
                .map(|key| (amplitude(&left, hertz(key) / RATE) / KEY_LEVEL).round() as u8)
        };
        [0.0, 2.0].map(|pass| times.map(|time| voices(pass + time)))
    }

    /// Renders a script, and checks that its saved log renders the same.
    fn assert_log_replays(&self, script: Script) {
        let config = Config { log_performance: true, ..script.config };
        let mut render = ScriptRender::new(Script { config, ..script }).unwrap();
        let mut live = vec![];
        while let Some(piece) = render.next_piece().unwrap() {
            live.extend_from_slice(piece);
        }
        assert!(peak(&live) > 0.05);
        render.engine().performance().unwrap().save(self.path("log.ron")).unwrap();
        assert_starts_with(&audio_of(Script::load(self.path("log.ron")).unwrap()), &live);
    }
}

fn audio_of(script: Script) -> Vec<f32> {
    ScriptRender::new(script).unwrap().into_audio().unwrap()
}

/// Renders up to 0.2 s after `from`, and checks the levels of `LOW`, `HIGH` and `THUD` in the
/// middle of that time, relative to a plain zone.
#[track_caller]
fn assert_heard(rig: &mut Rig, from: f64, expected: [f64; 3]) {
    rig.until(from + 0.2);
    let levels = [LOW, HIGH, THUD].map(|key| rig.level(key, from + 0.05, from + 0.15) / KEY_LEVEL);
    let is_near = levels.iter().zip(expected).all(|(level, it)| (level - it).abs() < 0.005);
    assert!(is_near, "{levels:?} is not {expected:?}");
}
