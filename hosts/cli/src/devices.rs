use std::io::{Write, stdout};

use loop_audio::{
    InputDevice, OutputDevice,
    midi::{MidiInput, MidiOutput},
};

use crate::Result;

pub fn list() -> Result {
    let outputs = OutputDevice::all().into_iter().map(|device| {
        let OutputDevice { host, id, name, is_default, .. } = device;
        let default = if is_default { ", its host's default" } else { "" };
        format!("--host {host} --device {id:?}  ({}{default})", name.escape_debug())
    });
    let microphones = InputDevice::all().into_iter().map(|device| {
        let InputDevice { host, id, name, is_default, .. } = device;
        let default = if is_default { ", its host's default" } else { "" };
        format!("--host {host} --microphone={id:?}  ({}{default})", name.escape_debug())
    });
    let inputs = match MidiInput::ports() {
        Ok(ports) => ports.iter().map(|port| format!("--midi {port:?}")).collect(),
        Err(error) => vec![error.to_string()],
    };
    let destinations = match MidiOutput::ports() {
        Ok(ports) => ports.iter().map(|port| format!("--midi-out {port:?}")).collect(),
        Err(error) => vec![error.to_string()],
    };
    print("Outputs", outputs.collect())?;
    print("Microphones", microphones.collect())?;
    print("MIDI inputs", inputs)?;
    print("MIDI outputs", destinations)
}

fn print(heading: &str, lines: Vec<String>) -> Result {
    let lines = if lines.is_empty() { "none".into() } else { lines.join("\n  ") };
    Ok(writeln!(stdout(), "{heading}:\n  {lines}")?)
}
