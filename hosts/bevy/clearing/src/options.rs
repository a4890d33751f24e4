//! The command line.

use std::path::PathBuf;

use bevy::prelude::*;
use clap::{Parser, value_parser};

/// A clearing to play Loopwood in, with a headset or a mouse.
#[derive(Parser, Resource)]
#[command(version)]
pub struct Options {
    /// Play in the window even if there is a headset
    #[arg(long)]
    pub flat: bool,
    /// Mix for loudspeakers instead of headphones
    #[arg(long)]
    pub speakers: bool,
    /// Draw without antialiasing, for a slow GPU
    #[arg(long)]
    pub rough: bool,
    /// The length of each section
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u32).range(1..=64))]
    pub bars: u32,
    /// The window's height in pixels
    #[arg(long, default_value_t = 720, value_parser = value_parser!(u32).range(180..=4320))]
    pub height: u32,
    /// Write audio.wav and events.txt to this folder instead of playing, at 1/20 s a frame
    #[arg(long, value_name = "FOLDER")]
    pub capture: Option<PathBuf>,
}
