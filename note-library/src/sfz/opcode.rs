//! Applies opcodes to a region or to the `<control>` header. Each setter returns whether the preset
//! can carry the opcode over.

use std::{collections::BTreeMap, rc::Rc};

use super::region::{LoopMode, Region};
use crate::name::semitone;

type Carried = Result<bool, &'static str>;

/// The `<control>` header.
#[derive(Default)]
pub(super) struct Control {
    default_path: String,
    note_offset: i32,
    octave_offset: i32,
    controllers: BTreeMap<u8, f64>,
}

impl Control {
    pub fn set(&mut self, name: &str, value: &str) -> Carried {
        match (name, numbered(name)) {
            ("default_path", _) => self.default_path = value.into(),
            ("note_offset", _) => self.note_offset = clamped(value, -127.0, 127.0)? as i32,
            ("octave_offset", _) => self.octave_offset = clamped(value, -10.0, 10.0)? as i32,
            (_, Some(("set_cc", cc))) => _ = self.controllers.insert(cc, number(value)?),
            (_, Some(("set_hdcc", cc))) => _ = self.controllers.insert(cc, number(value)? * 127.0),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns the initial value of a MIDI controller.
    pub fn controller(&self, number: u8) -> f64 {
        self.controllers.get(&number).copied().unwrap_or(match number {
            7 => 100.0,
            10 => 64.0,
            11 => 127.0,
            _ => 0.0,
        })
    }

    fn key(&self, value: &str) -> Result<i32, &'static str> {
        let named = || {
            let (name, octave) = value.split_at(value.find(|c: char| c == '-' || c.is_numeric())?);
            Some((i32::from(octave.parse::<i8>().ok()?) + 1) * 12 + semitone(name)?)
        };
        let key = clamped(value, -1.0, 255.0).ok().map(|key| key as i32).or_else(named);
        match key.ok_or("expected a MIDI number or a name such as c#4")? {
            // In SFZ, -1 means no key at all, so the offsets do not apply.
            -1 => Ok(-1),
            key => Ok(key + self.note_offset + 12 * self.octave_offset),
        }
    }

    fn path(&self, sample: &str) -> String {
        let folder = self.default_path.trim_end_matches(['/', '\\']);
        let sample = sample.trim_matches('"');
        let stands_alone = folder.is_empty() || sample.starts_with('*');
        if stands_alone { sample.into() } else { format!("{folder}/{sample}") }
    }
}

impl Region {
    pub fn set(&mut self, name: &str, value: &str, control: &Control) -> Carried {
        let word = value.to_lowercase();
        match name {
            "sample" => self.sample = Some(control.path(value).into()),
            "key" => {
                self.keys = [control.key(value)?; 2];
                self.root = Some(self.keys[0]);
            }
            "lokey" => self.keys[0] = control.key(value)?,
            "hikey" => self.keys[1] = control.key(value)?,
            "lovel" => self.velocities[0] = number(value)? as i32,
            "hivel" => self.velocities[1] = number(value)? as i32,
            "pitch_keycenter" if word == "sample" => self.root = None,
            "pitch_keycenter" => self.root = Some(control.key(value)?),
            "pitch_keytrack" => {
                let cents = number(value)?;
                self.tracks_keys = cents != 0.0;
                return Ok(cents == 0.0 || cents == 100.0);
            }
            "tune" | "pitch" => self.tune = clamped(value, -9600.0, 9600.0)?,
            "transpose" => self.transpose = clamped(value, -127.0, 127.0)?,
            "volume" | "gain" => self.volumes[0] = clamped(value, -144.0, 48.0)?,
            "group_volume" => self.volumes[1] = clamped(value, -144.0, 48.0)?,
            "master_volume" => self.volumes[2] = clamped(value, -144.0, 48.0)?,
            "global_volume" => self.volumes[3] = clamped(value, -144.0, 48.0)?,
            "amplitude" => self.amplitude = clamped(value, 0.0, 10_000.0)?,
            "pan" => self.pan = clamped(value, -100.0, 100.0)?,
            "amp_veltrack" => {
                self.veltrack = clamped(value, 0.0, 100.0)?;
                return Ok(number(value)? >= 0.0);
            }
            "ampeg_attack" => self.attack = clamped(value, 0.0, 60.0)?,
            "ampeg_release" => self.release = clamped(value, 0.0, 60.0)?,
            "loop_mode" | "loopmode" => self.loop_mode = Some(loop_mode(&word)?),
            "loop_start" | "loopstart" => self.loop_start = Some(number(value)? as usize),
            "loop_end" | "loopend" => self.loop_end = Some(number(value)? as usize),
            "group" | "polyphony_group" => self.group = number(value)? as i64,
            "off_by" | "offby" => self.off_by = number(value)? as i64,
            "seq_length" => self.seq_length = number(value)? as i64,
            "seq_position" => self.seq_position = number(value)? as i64,
            "lorand" => self.random[0] = number(value)?,
            "hirand" => self.random[1] = number(value)?,
            "trigger" => self.on_attack = word == "attack" || word == "first",
            "end" => {
                self.is_silent = number(value)? < 0.0;
                // Converters write 0 for the whole sample.
                self.end = Some(number(value)? as usize).filter(|last| *last > 0);
            }
            "offset" => self.offset = number(value)? as usize,
            "sw_last" | "sw_lolast" => self.switch = Some(control.key(value)?),
            "sw_default" => self.default_switch = Some(control.key(value)?),
            "sw_down" | "sw_previous" => self.waits = true,
            _ => return self.set_condition(name, value),
        }
        Ok(true)
    }

    fn set_condition(&mut self, name: &str, value: &str) -> Carried {
        let (controller, side, scale) = match numbered(name) {
            Some(("locc", controller)) => (controller, 0, 1.0),
            Some(("hicc", controller)) => (controller, 1, 1.0),
            Some(("lohdcc", controller)) => (controller, 0, 127.0),
            Some(("hihdcc", controller)) => (controller, 1, 127.0),
            Some(("on_locc" | "on_hicc" | "start_locc" | "start_hicc", _)) => {
                self.waits = number(value)? >= 0.0;
                return Ok(true);
            }
            _ => return Ok(false),
        };
        let range = Rc::make_mut(&mut self.controllers).entry(controller).or_insert([0.0, 127.0]);
        range[side] = number(value)? * scale;
        Ok(true)
    }
}

fn loop_mode(word: &str) -> Result<LoopMode, &'static str> {
    match word {
        "no_loop" => Ok(LoopMode::Off),
        "one_shot" => Ok(LoopMode::OneShot),
        "loop_continuous" | "loop_sustain" => Ok(LoopMode::On),
        _ => Err("expected no_loop, one_shot, loop_continuous or loop_sustain"),
    }
}

/// Splits a numbered opcode: `locc64` becomes `("locc", 64)`.
fn numbered(name: &str) -> Option<(&str, u8)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}

fn number(value: &str) -> Result<f64, &'static str> {
    value.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

/// Parses a number and clamps it. SFZ players clamp a value that is out of range, so real files
/// hold such values.
fn clamped(value: &str, low: f64, high: f64) -> Result<f64, &'static str> {
    Ok(number(value)?.clamp(low, high))
}
