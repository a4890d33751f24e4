//! Playing in a headset, through OpenXR.

mod controllers;
mod sticks;

use std::time::Duration;

use bevy::{app::PluginGroupBuilder, prelude::*, window::PresentMode};
use bevy_mod_openxr::{add_xr_plugins, features::handtracking::HandTrackingPlugin};
use bevy_mod_xr::session::{XrPreDestroySession, XrSessionCreated, session_available};
use loopwood_bevy::Loopwood;

/// A little over a frame at 72 Hz: every stroke then sounds equally long after it landed.
const STEADY_LATENCY: Duration = Duration::from_millis(15);

/// Bevy's plugins, drawing to a headset too if there is one.
pub fn with_openxr(bevy: PluginGroupBuilder) -> PluginGroupBuilder {
    add_xr_plugins(bevy).disable::<HandTrackingPlugin>()
}

pub fn plugin(app: &mut App) {
    let announce = || info!("There is no headset, so play with the mouse and keyboard.");
    app.add_plugins((controllers::plugin, sticks::plugin))
        .add_systems(Startup, announce.run_if(not(session_available)))
        .add_systems(Startup, unpace_window.run_if(session_available))
        .add_systems(XrSessionCreated, steady_latency(Some(STEADY_LATENCY)))
        .add_systems(XrPreDestroySession, steady_latency(None));
}

/// Waiting for the monitor would hold the headset to the monitor's rate.
fn unpace_window(mut window: Single<&mut Window>) {
    window.present_mode = PresentMode::AutoNoVsync;
}

fn steady_latency(margin: Option<Duration>) -> impl Fn(Res<Loopwood>) -> Result {
    move |engine| Ok(engine.set_steady_latency(margin)?)
}
