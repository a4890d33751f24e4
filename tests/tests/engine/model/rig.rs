//! An offline engine with two cheap instruments, driven frame by frame.

use std::time::Duration;

use loop_audio::{
    Action, Config, Error, Event, Events, Key, Looper, Looping, NoteEvent, Offline, Preset,
    PresetKind, Sample, Script, ScriptPlayer, Step, Velocity, When,
};
use loopwood_tests::looped_zone;

/// The lowest rate that the engine allows, so that a second is cheap to render.
pub const RATE: u32 = 8000;
pub const SECOND: u64 = RATE as u64;
pub const INSTRUMENTS: [&str; 2] = ["keys", "kit"];

pub struct Rig {
    pub offline: Offline,
    pub looper: Looper,
    pub frame: u64,
    pub audio: Vec<f32>,
    pub events: Vec<Event>,
    reader: Events<Event>,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(Config { events: 1 << 18, ..Config::default() })
    }

    pub fn with(config: Config) -> Self {
        let offline = Offline::new(Config { rate: RATE, voices: 24, ..config }).unwrap();
        let engine = offline.engine();
        for name in INSTRUMENTS {
            engine.add_instrument_as(name, preset(name)).unwrap();
        }
        let (looper, reader) = (engine.looper(), engine.events());
        Self { offline, looper, frame: 0, audio: vec![], events: vec![], reader }
    }

    pub fn wait(&mut self, frames: u64) -> &mut Self {
        self.frame += frames;
        self.audio.extend(self.offline.render(seconds(frames as f64)).unwrap());
        self.events.extend(self.reader.drain());
        self
    }

    pub fn act(&mut self, action: Action) -> &mut Self {
        self.offline.engine().perform(action).unwrap();
        self
    }

    /// Performs an action of a player who hears the loop `lag` frames late.
    pub fn act_late(&mut self, action: Action, when: When, lag: Option<f64>) -> Result<(), Error> {
        let engine = self.offline.engine();
        let at = seconds((self.frame - engine.stats().frames.0) as f64);
        let step = Step { when, heard: lag.map(|lag| at - seconds(lag)), ..Step::new(at, action) };
        let script = Script { steps: vec![step], end: Some(60.0), ..Script::default() };
        ScriptPlayer::new(script, engine)?.update(Duration::from_secs(1))
    }

    pub fn notes(&self) -> impl Iterator<Item = &NoteEvent> {
        self.events.iter().filter_map(|it| if let Event::Note(it) = it { Some(it) } else { None })
    }
}

pub fn seconds(frames: f64) -> f64 {
    frames / f64::from(RATE)
}

/// Returns a preset with a tone that loops while a key is held. If `name` starts with "kit", the
/// tone is a short one-shot instead.
pub fn preset(name: &str) -> Preset {
    let is_kit = name.starts_with("kit");
    let wave = (0..200).map(|frame| 0.1 * (frame as f32 * 0.3).cos()).collect();
    let sample =
        Sample { rate: RATE.into(), channels: vec![wave], sustain_loop: None, root_key: None };
    let zone = looped_zone(sample).with(|it| {
        it.keys = key(24)..=key(100);
        it.root = (!is_kit).then(|| key(38));
        it.looping = if is_kit { Looping::Off } else { Looping::Whole };
        it.velocity_tracking = 1.0;
        it.release = 0.01;
        it.one_shot = is_kit;
    });
    let kind = if is_kit { PresetKind::Kit } else { PresetKind::Keyboard };
    Preset::from_zones(name, kind, vec![zone]).unwrap()
}

pub fn key(number: u8) -> Key {
    Key::new(number).unwrap()
}

pub fn strike(instrument: &str, number: u8, velocity: f32) -> Action {
    Action::Strike(instrument.into(), key(number).into(), Velocity::new(velocity).unwrap())
}

pub fn press(instrument: &str, number: u8, velocity: f32) -> Action {
    Action::Press(instrument.into(), key(number).into(), Velocity::new(velocity).unwrap())
}

pub fn release(instrument: &str, number: u8) -> Action {
    Action::Release(instrument.into(), key(number).into())
}
