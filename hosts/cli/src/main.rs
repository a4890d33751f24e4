//! The Loopwood loop machine on the command line.

mod backup;
mod bank;
mod bounce;
mod completions;
mod demo;
mod devices;
mod draft;
mod events;
mod export;
mod final_song;
mod font_presets;
mod gear;
mod interrupt;
mod jam;
mod mix_file;
mod outputs;
mod play;
mod plot;
mod preset;
mod progress;
mod record;
mod render;
mod report;
mod sample;
mod scheme;
mod signals;
mod soundtrack;
mod source;
mod speaker;
mod stems;
mod test;
mod wav;

use std::process::ExitCode;

use clap::Parser;

/// Lets the tests, which turn the engine's allocation guard on, catch an allocation in a render.
#[cfg(debug_assertions)]
#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A loop machine and instrument sequencer
#[derive(Parser)]
#[command(name = "loopwood", version)]
enum Command {
    /// Play a demo song, or write it to a WAV file
    Demo(demo::Demo),
    /// Play the loop machine in this terminal
    Jam(jam::Jam),
    /// Record a MIDI file or an audio file as a song, or onto one
    Record(record::Record),
    /// Render a song or a script to an audio file, stems, a plot or an event log
    Render(render::Render),
    /// Play a song or a script on a sound card
    Play(play::Play),
    /// Run scripts, and check what they expect
    Test(test::Test),
    /// List the audio outputs, the microphones and the MIDI ports
    Devices,
    /// Look inside audio files
    #[command(subcommand)]
    Sample(sample::Sample),
    /// Make, check and convert presets
    #[command(subcommand)]
    Preset(preset::Preset),
    /// Write a song as a MIDI file
    Export(export::Export),
    /// Check and pack banks
    #[command(subcommand)]
    Bank(bank::Bank),
    /// Convert sound schemes
    #[command(subcommand)]
    Scheme(scheme::Scheme),
    /// Write a generated soundtrack as a song
    Soundtrack(soundtrack::Soundtrack),
    /// Print a script that completes these commands in a shell
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Demo(demo) => demo.run(),
        Command::Jam(jam) => jam.run(),
        Command::Record(record) => record.run(),
        Command::Render(render) => render.run(),
        Command::Play(play) => play.run(),
        Command::Test(test) => test.run(),
        Command::Devices => devices::list(),
        Command::Sample(sample) => sample.run(),
        Command::Preset(preset) => preset.run(),
        Command::Export(export) => export.run(),
        Command::Bank(bank) => bank.run(),
        Command::Scheme(scheme) => scheme.run(),
        Command::Soundtrack(soundtrack) => soundtrack.run(),
        Command::Completions(completions) => completions.run(),
    };
    interrupt::check();
    result.inspect_err(report::error).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
