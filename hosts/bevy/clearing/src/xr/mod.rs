//! Playing in a headset, through OpenXR. `controllers` sets up the actions, and `sticks` puts a
//! stick in each hand.

mod controllers;
mod sticks;

use std::time::Duration;

use bevy::{app::PluginGroupBuilder, prelude::*, window::PresentMode};
use bevy_mod_openxr::{
    add_xr_plugins, features::handtracking::HandTrackingPlugin, init::OxrInitPlugin,
};
use bevy_mod_xr::session::{XrPreDestroySession, XrSessionCreated, session_available};
use loopwood_bevy::{Loopwood, enable_xr_extensions};

/// The margin for steady latency. Poses are predicted more than a frame ahead, so the engine knows
/// of a stroke before it hits. Every stroke can therefore sound after the same delay, with no
/// margin.
const STEADY_LATENCY: Duration = Duration::ZERO;

/// Adds OpenXR to Bevy's plugins, so that they also draw to a headset if there is one.
pub fn with_openxr(bevy: PluginGroupBuilder) -> PluginGroupBuilder {
    let mut init = OxrInitPlugin::default();
    enable_xr_extensions(&mut init.exts);
    add_xr_plugins(bevy).set(init).disable::<HandTrackingPlugin>()
}

pub fn plugin(app: &mut App) {
    let announce = || info!("There is no headset, so play with the mouse and keyboard.");
    app.add_plugins((controllers::plugin, sticks::plugin))
        .add_systems(Startup, announce.run_if(not(session_available)))
        .add_systems(Startup, disable_vsync.run_if(session_available))
        .add_systems(XrSessionCreated, steady_latency(Some(STEADY_LATENCY)))
        .add_systems(XrPreDestroySession, steady_latency(None));
}

/// Turns vsync off, because waiting for the monitor would limit the headset to the monitor's rate.
fn disable_vsync(mut window: Single<&mut Window>) {
    window.present_mode = PresentMode::AutoNoVsync;
}

fn steady_latency(margin: Option<Duration>) -> impl Fn(Res<Loopwood>) -> Result {
    move |engine| Ok(engine.set_steady_latency(margin)?)
}
