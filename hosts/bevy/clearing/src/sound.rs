//! The reverb and the night's ambience.

use bevy::prelude::*;
use loopwood_bevy::{
    Loopwood,
    loop_audio::{Bank, Bus},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, start_ambience);
}

fn start_ambience(engine: Res<Loopwood>) -> Result {
    let scene = engine.load_bank(&Bank::builtin("forest")?)?;
    scene.set_hour(21)?;
    scene.set_schemes(["night"])?;
    engine.mixer().set_volume(Bus::Ambience, 0.5)?;
    Ok(engine.mixer().set_reverb(Bus::Instruments, 0.12)?)
}
