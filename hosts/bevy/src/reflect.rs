//! Reflection for the engine's types that components hold.
//!
//! The engine does not depend on Bevy, so its types are reflected through wrappers. The compiler
//! checks each wrapper's fields against the real type. Notes, actions and axes are opaque values,
//! which scene files hold in their serde form.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::entity::Entity;
use bevy_reflect::{
    ReflectDeserialize, ReflectSerialize, reflect_remote, std_traits::ReflectDefault,
};
use loop_audio::{Action, NoteRef, hands};
use serde::{Deserialize, Serialize};

pub(crate) fn register(app: &mut App) {
    use crate::{
        ActiveBank, ActiveSong, Button, Cue, Depth, DrawnTip, Emitter, EmitterSettings, Instrument,
        Key, Listener, Pad, Region, Room, Stick, TipPlace,
    };
    app.register_type::<(EmitterSettings, Room)>();
    app.register_type::<(Listener, Emitter, Instrument, Cue, ActiveBank, ActiveSong)>();
    app.register_type::<(Stick, DrawnTip, Pad, Key, Button, Depth, Region, TipPlace)>();
    // Bevy reflects an `Arc`, but does not know how to write one.
    app.register_type_data::<Arc<str>, ReflectSerialize>();
    app.register_type_data::<Arc<str>, ReflectDeserialize>();
}

/// The values for an inspector's new surface, and for the fields that a scene file leaves out.
pub(crate) mod default {
    use loop_audio::hands::{Button, Face, Shape, VelocityCurve};

    pub fn face() -> Face {
        Face::disc(0.1)
    }

    pub fn shape() -> Shape {
        face().shape
    }

    pub fn orientation() -> [f32; 4] {
        face().orientation
    }

    pub fn travel() -> f32 {
        Button::new(face()).travel
    }

    pub fn button_curve() -> VelocityCurve {
        Button::new(face()).curve
    }

    pub fn height() -> f32 {
        0.1
    }
}

#[reflect_remote(hands::Pad)]
pub struct Pad {
    #[reflect(remote = Face, default = "default::face")]
    pub face: hands::Face,
    #[reflect(remote = VelocityCurve, default)]
    pub curve: hands::VelocityCurve,
    #[reflect(remote = OptionalRebound, default)]
    pub rebound: Option<hands::Rebound>,
}

#[reflect_remote(hands::Button)]
pub struct Button {
    #[reflect(remote = Face, default = "default::face")]
    pub face: hands::Face,
    #[reflect(default = "default::travel")]
    pub travel: f32,
    #[reflect(remote = VelocityCurve, default = "default::button_curve")]
    pub curve: hands::VelocityCurve,
}

#[reflect_remote(hands::Region)]
pub struct Region {
    #[reflect(remote = Face, default = "default::face")]
    pub face: hands::Face,
    #[reflect(default = "default::height")]
    pub height: f32,
}

#[reflect_remote(hands::Face)]
pub struct Face {
    #[reflect(remote = Shape, default = "default::shape")]
    pub shape: hands::Shape,
    #[reflect(default)]
    pub position: [f32; 3],
    #[reflect(default = "default::orientation")]
    pub orientation: [f32; 4],
}

#[reflect_remote(hands::Shape)]
pub enum Shape {
    Disc(f32),
    Rectangle(f32, f32),
}

#[reflect_remote(hands::VelocityCurve)]
#[derive(Default)]
#[reflect(Default)]
pub struct VelocityCurve {
    pub full_speed: f32,
    pub exponent: f32,
    pub floor: f32,
}

#[reflect_remote(hands::Rebound)]
#[derive(Default)]
#[reflect(Default)]
pub struct Rebound {
    pub first_gap: f32,
    pub liveliness: f32,
}

#[reflect_remote(Option<hands::Rebound>)]
pub enum OptionalRebound {
    None,
    Some(#[reflect(remote = Rebound)] hands::Rebound),
}

#[reflect_remote(loop_audio::Room)]
#[derive(Default)]
#[reflect(Default)]
pub struct Room {
    pub size: [f32; 3],
    pub position: [f32; 3],
    pub orientation: [f32; 4],
    #[reflect(remote = Absorption)]
    pub absorption: loop_audio::Absorption,
    #[reflect(remote = OptionalAbsorption)]
    pub left: Option<loop_audio::Absorption>,
    #[reflect(remote = OptionalAbsorption)]
    pub right: Option<loop_audio::Absorption>,
    #[reflect(remote = OptionalAbsorption)]
    pub floor: Option<loop_audio::Absorption>,
    #[reflect(remote = OptionalAbsorption)]
    pub ceiling: Option<loop_audio::Absorption>,
    #[reflect(remote = OptionalAbsorption)]
    pub front: Option<loop_audio::Absorption>,
    #[reflect(remote = OptionalAbsorption)]
    pub back: Option<loop_audio::Absorption>,
    pub reflections: f32,
    pub reverb: f32,
}

#[reflect_remote(loop_audio::Absorption)]
pub struct Absorption(pub [f32; 3]);

#[reflect_remote(Option<loop_audio::Absorption>)]
pub enum OptionalAbsorption {
    None,
    Some(#[reflect(remote = Absorption)] loop_audio::Absorption),
}

#[reflect_remote(loop_audio::Cone)]
pub struct Cone {
    pub inner: f32,
    pub outer: f32,
    pub gain: f32,
}

#[reflect_remote(Option<loop_audio::Cone>)]
pub enum OptionalCone {
    None,
    Some(#[reflect(remote = Cone)] loop_audio::Cone),
}

#[reflect_remote(loop_audio::Falloff)]
pub enum Falloff {
    Gentle,
    Power,
    Inverse,
}

#[reflect_remote(Option<loop_audio::Falloff>)]
pub enum OptionalFalloff {
    None,
    Some(#[reflect(remote = Falloff)] loop_audio::Falloff),
}

/// Declares wrappers that are read, written and set as a whole.
macro_rules! opaque {
    ($($wrapper:ident: $remote:path;)*) => {$(
        #[reflect_remote($remote)]
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $wrapper;
    )*};
}

type ThreeAxes = [Option<hands::Axis>; 3];

opaque! {
    Note: NoteRef;
    HeldNote: Option<(Entity, NoteRef)>;
    OptionalAction: Option<Action>;
    Axes: ThreeAxes;
}
