//! Finds a headset's audio device, and times its poses.
//!
//! `bevy_mod_openxr` predicts poses for the time when the frame will be shown, which is tens of
//! milliseconds ahead, so [`PoseTime`] must be that time too.

mod runtime;

use std::time::{Duration, Instant};

use bevy_app::{App, First};
use bevy_ecs::prelude::*;
use bevy_mod_openxr::{
    exts::OxrExtensions,
    resources::{OxrFrameState, OxrInstance, Pipelined},
};

use crate::{OfflineAudio, PoseTime, playback::begin_frame};

/// Without the runtime's clock, a frame is assumed to be shown this many display periods after it
/// begins: one for the game to draw it, and one for the runtime to composite it.
const ESTIMATED_PERIODS: i64 = 2;

/// Asks for the OpenXR extensions that the plugin uses, for `OxrInitPlugin::exts`.
///
/// One reads the runtime's clock. Without it, [`PoseTime`] is only an estimate of the frame's
/// display time. On Windows, another names the headset's audio device. Without it, the sound goes
/// to the system's default device, which may be the speakers on the desk.
///
/// ```ignore
/// let mut init = OxrInitPlugin::default();
/// loopwood_bevy::enable_xr_extensions(&mut init.exts);
/// app.add_plugins((add_xr_plugins(DefaultPlugins).set(init), LoopwoodPlugin::default()));
/// ```
pub fn enable_xr_extensions(extensions: &mut OxrExtensions) {
    runtime::enable_extensions(extensions);
}

/// Returns the id of the headset's audio output, if there is a runtime and it names one.
#[cfg(feature = "device")]
pub(crate) fn audio_device(world: &World) -> Option<String> {
    runtime::audio_output_id(world.get_resource::<OxrInstance>()?)
}

pub(crate) fn register(app: &mut App) {
    // The last frame's state stays in the world when the session stops, and must not be used again.
    let has_new_frame = resource_exists_and_changed::<OxrFrameState>;
    app.add_systems(First, set_pose_time.after(begin_frame).run_if(has_new_frame));
}

fn set_pose_time(
    mut time: ResMut<PoseTime>,
    mut has_warned: Local<bool>,
    frame: Res<OxrFrameState>,
    instance: Option<Res<OxrInstance>>,
    pipelined: Option<Res<Pipelined>>,
    offline: Option<Res<OfflineAudio>>,
) {
    let period = frame.predicted_display_period.as_nanos();
    let (runtime_now, now) = (instance.and_then(|it| runtime::read_clock(&it)), Instant::now());
    let until_display = match runtime_now {
        Some(runtime_now) => frame.predicted_display_time.as_nanos().saturating_sub(runtime_now),
        None => {
            if !std::mem::replace(&mut *has_warned, true) {
                log::warn!("OpenXR's clock is not enabled, so the time of a stroke is estimated");
            }
            period.saturating_mul(ESTIMATED_PERIODS)
        }
    };
    // With pipelined rendering, poses are located for the frame after this one.
    let lead = until_display.saturating_add(if pipelined.is_some() { period } else { 0 });
    log::trace!("poses hold {lead} ns ahead");
    // Offline, time moves only with the frames.
    if offline.is_none() {
        let gap = Duration::from_nanos(lead.unsigned_abs());
        time.0 = if lead < 0 { now.checked_sub(gap) } else { now.checked_add(gap) };
    }
}
