//! The command line.

use std::path::PathBuf;

use bevy::prelude::*;
use clap::{Parser, value_parser};
use loopwood_net::ShareOptions;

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
    /// The song to open and save to; a new name starts one [default: clearing.ron in the data folder]
    #[arg(long, value_name = "FILE")]
    pub song: Option<PathBuf>,
    /// The length of each section that has no recordings [default: 2 in a new song]
    #[arg(long, value_parser = value_parser!(u32).range(1..=64))]
    pub bars: Option<u32>,
    /// The window's height in pixels
    #[arg(long, default_value_t = 720, value_parser = value_parser!(u32).range(180..=4320))]
    pub height: u32,
    /// Write audio.wav and events.txt to this folder instead of playing, at 1/20 s a frame
    #[arg(long, value_name = "FOLDER")]
    pub capture: Option<PathBuf>,
    #[command(flatten)]
    pub sharing: ShareOptions,
}

impl Options {
    /// Returns the folder for the song if no file is named. A capture uses its own folder, so that
    /// it leaves the player's songs alone.
    pub fn song_folder(&self) -> PathBuf {
        let data_folder = || dirs::data_local_dir().unwrap_or_default().join("loopwood");
        self.capture.clone().unwrap_or_else(data_folder)
    }
}
