//! An offline engine with two instruments whose sound is easy to measure.

use std::f32::consts::TAU;

use loop_audio::{
    Bars, Bpm, Config, Engine, Event, Events, Instrument, Key, Looper, Looping, MachineEvent,
    NoteEvent, Offline, Preset, PresetKind, RecordingId, Sample, SongFile, Zone,
};
use loopwood_tests::looped_zone;
pub use loopwood_tests::{assert_near, peak};

pub const RATE: f64 = 48_000.0;
pub const KICK: u8 = 36;
pub const SNARE: u8 = 38;

/// An engine and all that it has output. The loop is one bar of 4/4 at 120 BPM, so a beat lasts
/// half a second and a cycle lasts two seconds.
pub struct Rig {
    pub offline: Offline,
    pub engine: Engine,
    pub looper: Looper,
    /// A kit in which every sound is one frame long.
    pub drums: Instrument,
    /// A keyboard of sines that last as long as the key is down.
    pub keys: Instrument,
    /// All the audio rendered so far, as interleaved stereo.
    pub audio: Vec<f32>,
    pub notes: Vec<NoteEvent>,
    pub machine_events: Vec<(u64, MachineEvent)>,
    events: Events<Event>,
    now: f64,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(Config::default())
    }

    pub fn with(config: Config) -> Self {
        let offline = Offline::new(config).unwrap();
        let engine = offline.engine().clone();
        let looper = engine.looper();
        looper.set_bars("main", bars(1)).unwrap();
        Self {
            drums: engine.add_instrument(drums()).unwrap(),
            keys: engine.add_instrument(keys()).unwrap(),
            events: engine.events(),
            offline,
            engine,
            looper,
            audio: vec![],
            notes: vec![],
            machine_events: vec![],
            now: 0.0,
        }
    }

    /// Plays one bar of recordings, each given as the inside of its `notes` map.
    pub fn playing(recordings: &[&str]) -> Self {
        let rig = Self::new();
        rig.looper.open(song(120.0, recordings)).unwrap();
        rig.looper.play().unwrap();
        rig
    }

    /// Renders until `seconds` after the start, and collects the events.
    pub fn until(&mut self, seconds: f64) -> &mut Self {
        self.audio.extend(self.offline.render(seconds - self.now).unwrap());
        self.now = seconds;
        for event in self.events.drain() {
            match event {
                Event::Note(note) => self.notes.push(note),
                Event::Looper(event) => self.machine_events.push((event.frame.0, event.kind)),
                _ => {}
            }
        }
        assert_eq!(self.events.missed(), 0);
        self
    }

    pub fn strike(&mut self, seconds: f64, key: u8) {
        self.until(seconds).drums.strike(key, 1.0).unwrap();
    }

    pub fn hold(&mut self, from: f64, to: f64, key: u8) {
        let held = self.until(from).keys.press(key, 1.0).unwrap();
        self.until(to);
        held.release();
    }

    /// Returns the times, in seconds, at which recordings started a note.
    pub fn replays(&self) -> Vec<f64> {
        let starts = self.notes.iter().filter(|note| note.is_start() && note.recording.is_some());
        starts.map(|note| seconds(note.frame.0)).collect()
    }

    /// Returns the start and release times, in seconds, of each note of recording `owner`, or of
    /// each live note for `None`. Fails unless every start has had exactly one release.
    pub fn spans(&self, owner: Option<u32>) -> Vec<(f64, f64)> {
        let (starts, releases): (Vec<&NoteEvent>, Vec<_>) =
            self.notes.iter().partition(|note| note.is_start());
        assert_eq!(starts.len(), releases.len(), "starts and releases");
        let span = |start: &NoteEvent| {
            let release = releases.iter().find(|release| release.id == start.id).unwrap();
            (seconds(start.frame.0), seconds(release.frame.0))
        };
        starts
            .into_iter()
            .filter(|note| note.recording == owner.map(RecordingId))
            .map(span)
            .collect()
    }

    /// Returns each recording's stored notes: the beat, the key, and the length (0 for an impact).
    pub fn recorded(&self) -> Vec<Vec<(f64, u8, f64)>> {
        let beats = |ticks: loop_audio::Ticks| (ticks.quarters() * 1e3).round() / 1e3;
        let note = |note: &loop_audio::Note| {
            (beats(note.at), note.key.get(), note.kind.length().map_or(0.0, beats))
        };
        let song = self.looper.song();
        song.recordings().map(|recording| recording.notes().iter().map(note).collect()).collect()
    }

    /// Returns the frames on which a drum's one-frame sound peaks.
    pub fn onsets(&self) -> Vec<u64> {
        onsets(&self.audio)
    }

    /// Returns the left channel's amplitude at a key's pitch, between two times.
    pub fn level(&self, key: u8, from: f64, to: f64) -> f64 {
        let frames = (from * RATE) as usize..(to * RATE) as usize;
        let left: Vec<f32> = frames.map(|frame| self.audio[2 * frame]).collect();
        amplitude(&left, hertz(key) / RATE)
    }
}

pub fn onsets(stereo: &[f32]) -> Vec<u64> {
    (0..).zip(stereo.chunks(2)).filter(|(_, frame)| frame[0] > 0.1).map(|(at, _)| at).collect()
}

/// Returns the amplitude of one frequency, given in cycles a frame, through a Hann window.
pub fn amplitude(signal: &[f32], frequency: f64) -> f64 {
    let turn = std::f64::consts::TAU;
    let (mut real, mut imaginary) = (0.0, 0.0);
    for (frame, &sample) in signal.iter().enumerate() {
        let window = 1.0 - (turn * frame as f64 / signal.len() as f64).cos();
        let (sin, cos) = (turn * frequency * frame as f64).sin_cos();
        real += f64::from(sample) * window * cos;
        imaginary += f64::from(sample) * window * sin;
    }
    2.0 * real.hypot(imaginary) / signal.len() as f64
}

pub fn hertz(key: u8) -> f64 {
    440.0 * 2f64.powf((f64::from(key) - 69.0) / 12.0)
}

/// The left channel's amplitude for one key of `keys`.
pub const KEY_LEVEL: f64 = 0.2 * std::f64::consts::FRAC_1_SQRT_2;

/// Converts a frame to seconds, rounded to a tenth of a millisecond.
pub fn seconds(frame: u64) -> f64 {
    (frame as f64 / RATE * 1e4).round() / 1e4
}

pub fn bpm(value: f64) -> Bpm {
    Bpm::new(value).unwrap()
}

pub fn bars(count: u32) -> Bars {
    Bars::new(count).unwrap()
}

pub fn song(tempo: f64, recordings: &[&str]) -> SongFile {
    let recordings: String =
        recordings.iter().map(|notes| format!("(notes: {{{notes}}}),")).collect();
    let text = format!(
        r#"(version: 1, tempo: {tempo:?}, instruments: {{"drums": None, "keys": None}},
            sections: [(name: "main", bars: 1, recordings: [{recordings}])])"#
    );
    SongFile::parse(&text, "song.ron").unwrap()
}

pub fn drums() -> Preset {
    let mut frames = vec![0.0; 32];
    frames[0] = 0.4;
    let zone = zone(RATE, frames).with(|it| {
        it.root = None;
        it.looping = Looping::Off;
        it.one_shot = true;
    });
    Preset::from_zones("drums", PresetKind::Kit, vec![zone]).unwrap()
}

pub fn keys() -> Preset {
    let frames = (0..100).map(|frame| 0.2 * (TAU * frame as f32 / 100.0).sin()).collect();
    Preset::from_zones("keys", PresetKind::Keyboard, vec![zone(44_000.0, frames)]).unwrap()
}

fn zone(rate: f64, frames: Vec<f32>) -> Zone {
    let sample = Sample { rate, channels: vec![frames], sustain_loop: None, root_key: None };
    looped_zone(sample).with(|it| (it.root, it.release) = (Some(Key::new(69).unwrap()), 0.01))
}
