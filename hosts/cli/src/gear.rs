//! The options that keep time with other gear over MIDI.

use std::sync::Arc;

use clap::Args;
use loop_audio::{
    Engine,
    midi::{MidiInput, MidiMap, MidiOutput, MidiRouting},
};

use crate::Result;

#[derive(Args, Default)]
#[command(next_help_heading = "Other gear")]
pub struct GearArgs {
    /// Follow the MIDI clock of this input, with its start and stop
    #[arg(long, value_name = "NAME", conflicts_with = "join")]
    follow_clock: Option<String>,
    /// The MIDI output for --send-clock and --send
    #[arg(long, value_name = "NAME", requires = "sent")]
    midi_out: Option<String>,
    #[command(flatten)]
    sent: Sent,
}

#[derive(Args, Default)]
#[group(id = "sent", requires = "midi_out")]
struct Sent {
    /// Send MIDI clock, with start, stop and song position
    #[arg(long)]
    send_clock: bool,
    /// Send an instrument's live and replayed notes on a channel from 1 to 16
    #[arg(long, value_name = "INSTRUMENT=CHANNEL", value_parser = parse_route)]
    send: Vec<(Arc<str>, u8)>,
}

/// The ports, which stay open until this is dropped.
#[derive(Default)]
pub struct Gear {
    _input: Option<MidiInput>,
    _output: Option<MidiOutput>,
}

impl GearArgs {
    pub fn follows_clock(&self) -> bool {
        self.follow_clock.is_some()
    }

    pub fn is_used(&self) -> bool {
        self.follows_clock() || self.midi_out.is_some()
    }

    /// Fails if `--send` names an instrument that the engine lacks.
    pub fn check_instruments(&self, engine: &Engine) -> Result {
        Ok(self.sent.send.iter().try_for_each(|(name, _)| engine.instrument(name).map(drop))?)
    }

    pub fn open(&self, engine: &Engine) -> Result<Gear> {
        let routing =
            MidiRouting { clock: self.sent.send_clock, instruments: self.sent.send.clone() };
        let output = self.midi_out.as_ref().map(|port| MidiOutput::open(engine, port, routing));
        let input = self
            .follow_clock
            .as_deref()
            .map(|port| MidiInput::open(engine, Some(port), MidiMap::clock()));
        Ok(Gear { _output: output.transpose()?, _input: input.transpose()? })
    }
}

fn parse_route(text: &str) -> std::result::Result<(Arc<str>, u8), &'static str> {
    let parse = |(name, channel): (&str, &str)| {
        Some((name.into(), channel.trim().parse().ok().filter(|it| (1..=16).contains(it))?))
    };
    text.rsplit_once('=')
        .and_then(parse)
        .ok_or("write a name and a channel from 1 to 16, as in kit=10")
}
