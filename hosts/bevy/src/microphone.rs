//! Keeps the engine's input on the microphone that the game asks for.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use loop_audio::{Error, MicrophoneConfig};

use crate::{Loopwood, job::Job};

/// Insert this to open a microphone, so that takes record it. Remove it to close the microphone.
///
/// The device is opened in the background. If it cannot be opened, the log says why and this
/// resource is removed. [`Engine::input`](loop_audio::Engine::input) has the state, the level, the
/// gain and the latency.
#[derive(Clone, Debug, Default, PartialEq, Resource, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct Microphone {
    /// An [`InputDevice`](loop_audio::InputDevice)'s id or name. The default is the system's.
    pub device: Option<String>,
    /// Whether the device's first two channels are recorded as stereo, and not mixed to mono.
    pub stereo: bool,
}

#[derive(Default)]
pub(crate) struct Opening {
    job: Job<Result<Option<loop_audio::Microphone>, Error>>,
    open: Option<loop_audio::Microphone>,
    /// The resource's value when the last job started.
    requested: Option<Microphone>,
}

pub(crate) fn follow(
    mut commands: Commands,
    mut opening: Local<Opening>,
    wanted: Option<Res<Microphone>>,
    engine: Res<Loopwood>,
) {
    let (Opening { job, open, requested }, wanted) = (&mut *opening, wanted.as_deref());
    job.wanted = wanted != requested.as_ref();
    let outcome = job.poll(false, || {
        *requested = wanted.cloned();
        let (old, engine) = (open.take(), engine.clone());
        let config = wanted.cloned().map(|Microphone { device, stereo }| MicrophoneConfig {
            device,
            stereo,
            ..MicrophoneConfig::default()
        });
        Some(move || {
            // Some devices cannot be opened twice, so the old one is closed first.
            drop(old);
            config.map(|config| loop_audio::Microphone::open_with(&engine, &config)).transpose()
        })
    });
    match outcome {
        Some(Ok(microphone)) => *open = microphone,
        Some(Err(error)) => {
            log::error!("{error}");
            if requested.take().as_ref() == wanted {
                commands.remove_resource::<Microphone>();
            }
        }
        None => {}
    }
}
