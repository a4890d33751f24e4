//! The song's sections, the room and the night's ambience.

use bevy::prelude::*;
use loopwood_bevy::{
    Loopwood,
    loop_audio::{Bank, Bars, Bus},
};

use crate::options::Options;

pub const SECTIONS: [&str; 3] = ["Verse", "Chorus", "Bridge"];

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (open_song, start_ambience));
}

/// The song is opened whole, so that undo cannot take its sections away.
fn open_song(engine: Res<Loopwood>, options: Res<Options>) -> Result {
    let bars = Bars::new(options.bars)?;
    let looper = engine.looper();
    looper.rename_section(&looper.section(), SECTIONS[0])?;
    looper.set_bars(SECTIONS[0], bars)?;
    for name in &SECTIONS[1..] {
        looper.add_section(name, bars)?;
    }
    Ok(looper.open(looper.song_file())?)
}

fn start_ambience(engine: Res<Loopwood>) -> Result {
    let scene = engine.load_bank(&Bank::builtin("forest")?)?;
    scene.set_hour(21)?;
    scene.set_schemes(["night"])?;
    engine.mixer().set_volume(Bus::Ambience, 0.5)?;
    Ok(engine.mixer().set_reverb(Bus::Instruments, 0.12)?)
}
