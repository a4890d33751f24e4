use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::GlobalTransform;
use loop_audio::{Cone, Error, Falloff};

use crate::{Emitter, EmitterHandle, logged, reflect};

/// The way in which an [`Emitter`] is heard. Removing the component restores the defaults.
///
/// The methods of [`loop_audio::Emitter`] describe each setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component, Reflect)]
#[require(Emitter)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct EmitterSettings {
    /// How far walls hide the emitter, from 0 to 1. A ray cast may set this in every frame.
    pub occlusion: f32,
    /// The radius in metres.
    pub size: f32,
    /// The metres beyond which the emitter is silent.
    pub range: Option<f32>,
    /// The emitter's own curve for fading with distance.
    #[reflect(remote = reflect::OptionalFalloff)]
    pub falloff: Option<Falloff>,
    /// The emitter's own rolloff.
    pub rolloff: Option<f32>,
    /// A cone around the transform's forward direction, which is -Z.
    #[reflect(remote = reflect::OptionalCone)]
    pub cone: Option<Cone>,
}

/// The settings that an emitter was last given.
#[derive(Component, Default)]
pub(crate) struct SentSettings {
    settings: EmitterSettings,
    /// True once the settings need no further try. A NaN is unequal to itself, so comparing cannot tell.
    is_current: bool,
}

type Emitters<'a> = (
    Entity,
    Option<Ref<'a, EmitterSettings>>,
    &'a mut SentSettings,
    &'a EmitterHandle,
    Ref<'a, GlobalTransform>,
);

pub(crate) fn send(mut emitters: Query<Emitters>) {
    for (entity, settings, mut sent, emitter, transform) in &mut emitters {
        let (new, old) = (settings.as_deref().copied().unwrap_or_default(), sent.settings);
        if new.cone.is_some() && (transform.is_changed() || old.cone.is_none()) {
            // A transform whose scale is 0 has no direction.
            let forward = transform.affine().matrix3.z_axis.try_normalize().map(|back| -back);
            forward.and_then(|forward| logged(entity, emitter.aim(forward.to_array())));
        }
        if new == old || (sent.is_current && settings.as_ref().is_some_and(|it| !it.is_changed())) {
            continue;
        }
        let outcomes = [
            (new.occlusion != old.occlusion).then(|| emitter.set_occlusion(new.occlusion)),
            (new.size != old.size).then(|| emitter.set_size(new.size)),
            (new.range != old.range).then(|| emitter.set_range(new.range)),
            (new.falloff != old.falloff).then(|| emitter.set_falloff(new.falloff)),
            (new.rolloff != old.rolloff).then(|| emitter.set_rolloff(new.rolloff)),
            (new.cone != old.cone).then(|| emitter.set_cone(new.cone)),
        ];
        // Values that a full queue refuses are sent again in the next frame.
        sent.is_current = !outcomes.contains(&Some(Err(Error::QueueFull)));
        if sent.is_current {
            outcomes.into_iter().flatten().for_each(|outcome| _ = logged(entity, outcome));
            sent.settings = new;
        }
    }
}
