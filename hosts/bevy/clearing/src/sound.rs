//! The reverb and the night's ambience.

use bevy::prelude::*;
use loopwood_bevy::{
    Loopwood,
    loop_audio::{Bank, Bus, Error},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, start_ambience);
}

/// Sets the instruments' reverb, which is part of the song. Call this before the song is opened, so
/// that the song's own setting wins and undo cannot remove the reverb.
pub fn set_default_reverb(engine: &Loopwood) -> Result<(), Error> {
    engine.mixer().set_reverb(Bus::Instruments, 0.12)
}

fn start_ambience(engine: Res<Loopwood>) -> Result {
    let scene = engine.load_bank(&Bank::builtin("forest")?)?;
    scene.set_hour(21)?;
    scene.set_schemes(["night"])?;
    Ok(engine.mixer().set_volume(Bus::Ambience, 0.5)?)
}
