//! The kit and the keyboard that the player plays live, and the MIDI input that is routed to them.

use loop_audio::{
    Engine, Instrument, Preset, PresetKind, TakePlan, When,
    midi::{MidiInput, MidiMap},
    note_library::Origin,
};

use super::reload::Reloader;
use crate::Result;

const KEYBOARDS: [&str; 10] = [
    "triangle",
    "pulse-25",
    "pulse-50",
    "pulse-12",
    "noise",
    "electric-piano",
    "bass",
    "pad",
    "pluck",
    "marimba",
];
const DRUM_CHANNEL: u8 = 10;

pub struct LiveInstruments {
    engine: Engine,
    pub kit: Instrument,
    pub keys: Instrument,
    pub reloader: Option<Reloader>,
    pub midi: Option<MidiInput>,
}

impl LiveInstruments {
    /// Chooses a kit and a keyboard. It prefers `preset`, then the open song's instruments, then
    /// the built-in ones.
    pub fn new(engine: &Engine, preset: Option<Preset>, port: Option<String>) -> Result<Self> {
        let wanted = preset.map(|preset| find_or_add(engine, preset)).transpose()?;
        for name in KEYBOARDS.into_iter().chain(["kit"]) {
            find_or_add(engine, Preset::builtin(name)?)?;
        }
        let first = |kind| {
            let mut all = wanted.iter().cloned().chain(engine.instruments());
            all.find(|it| it.preset().kind() == kind).ok_or("an instrument is missing")
        };
        let (kit, keys) = (first(PresetKind::Kit)?, first(PresetKind::Keyboard)?);
        let reloader = wanted.and_then(|instrument| match instrument.preset().origin() {
            Origin::File(path) => Some(Reloader::watch(path.clone(), instrument)),
            _ => None,
        });
        let engine = engine.clone();
        let mut instruments = Self { engine, kit, keys, reloader, midi: None };
        match MidiInput::open(&instruments.engine, port.as_deref(), instruments.midi_map()) {
            Ok(input) => instruments.midi = Some(input),
            Err(error) if port.is_some() => return Err(error.into()),
            // The computer's keyboard is enough, and the status line says that MIDI is off.
            Err(_) => {}
        }
        Ok(instruments)
    }

    /// Switches the computer's keys and the MIDI controller to the next keyboard instrument.
    pub fn next_keyboard(&mut self) -> Result {
        let mut all = self.engine.instruments();
        let present = all.iter().position(|it| it.name() == self.keys.name());
        all.rotate_left(present.map_or(0, |index| index + 1));
        if let Some(next) = all.into_iter().find(|it| it.preset().kind() == PresetKind::Keyboard) {
            self.keys = next;
        }
        Ok(self.midi.iter().try_for_each(|input| input.set_map(self.midi_map()))?)
    }

    fn midi_map(&self) -> MidiMap {
        let map = MidiMap::new(self.keys.clone()).channel(DRUM_CHANNEL, self.kit.clone());
        map.take_plan(take_plan())
    }
}

/// Returns the plan for a take. The take starts on the first note, so the player need not watch for
/// its start.
pub fn take_plan() -> TakePlan {
    TakePlan { on_first_note: true, ..When::Now.into() }
}

fn find_or_add(engine: &Engine, preset: Preset) -> Result<Instrument> {
    let resolved = |preset: &Preset| match preset.origin() {
        Origin::File(path) => Origin::File(path.canonicalize().unwrap_or_else(|_| path.clone())),
        origin => origin.clone(),
    };
    let known =
        engine.instruments().into_iter().find(|it| resolved(&it.preset()) == resolved(&preset));
    Ok(known.map_or_else(|| engine.add_instrument(preset), Ok)?)
}
