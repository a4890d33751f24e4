//! Pads, keys, buttons and regions. They follow their transform's position and rotation, not its
//! scale.
//!
//! A surface's fields can be changed while it is played. Sticks stay in contact with it, and a note
//! that it holds sounds on.

use bevy_ecs::{entity::MapEntities, lifecycle::Discard, prelude::*};
use bevy_math::{Quat, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use loop_audio::{
    Action, HeldNote, NoteRef,
    hands::{self, Axis, Face, Hands, SurfaceId, TouchKind},
};

use crate::{
    InstrumentHandle, Loopwood, Touched, also_remove, announce, logged,
    reflect::{self, default},
};

/// A surface that sticks strike, for an impact note. Its front is the entity's +Y.
#[derive(Clone, Debug, PartialEq, Component, Reflect)]
#[require(Transform)]
#[component(on_remove = also_remove::<Placed>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Pad {
    /// The entity of the [`Instrument`](crate::Instrument) that it plays.
    #[entities]
    pub instrument: Entity,
    /// The note that the pad plays.
    #[reflect(remote = reflect::Note)]
    pub note: NoteRef,
    /// The pad's face, in the entity's own space, and its response.
    #[reflect(remote = reflect::Pad)]
    pub pad: hands::Pad,
}

/// A surface that holds a sustained note while it is down.
///
/// Removing or despawning a key releases its note. The other surfaces are released in the same way.
#[derive(Clone, Debug, PartialEq, Component, Reflect)]
#[require(Transform, Depth)]
#[component(on_remove = also_remove::<Placed>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Key {
    /// The entity of the [`Instrument`](crate::Instrument) that it plays.
    #[entities]
    pub instrument: Entity,
    /// The note that the key plays.
    #[reflect(remote = reflect::Note)]
    pub note: NoteRef,
    /// The key's face, in the entity's own space, and its travel.
    #[reflect(remote = reflect::Button)]
    pub key: hands::Button,
}

/// A surface that raises [`Touched`], and may perform an action as it goes down.
#[derive(Clone, Debug, PartialEq, Component, Reflect)]
#[require(Transform, Depth)]
#[component(on_remove = also_remove::<Placed>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Button {
    /// The action that the button performs, timed to the moment of the touch.
    #[reflect(remote = reflect::OptionalAction)]
    pub action: Option<Action>,
    /// The button's face, in the entity's own space, and its travel.
    #[reflect(remote = reflect::Button)]
    pub button: hands::Button,
}

/// A volume in which a stick's place sets up to three values, such as a slider or a theremin's
/// field.
///
/// It raises [`Touched`] as a stick enters and leaves.
#[derive(Clone, Debug, PartialEq, Component, Reflect)]
#[require(Transform, TipPlace)]
#[component(map_entities, on_remove = also_remove::<Placed>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// The entity of an [`Instrument`](crate::Instrument), and the note that is held on it while a
    /// stick is inside.
    #[reflect(remote = reflect::HeldNote)]
    pub note: Option<(Entity, NoteRef)>,
    /// The values that the place along X, Y and Z sets.
    #[reflect(remote = reflect::Axes)]
    pub axes: [Option<Axis>; 3],
    /// The region's floor, in the entity's own space, and its height.
    #[reflect(remote = reflect::Region)]
    pub region: hands::Region,
}

/// The place of the stick that is in a [`Region`], from 0 to 1 along each side.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct TipPlace(pub Option<Vec3>);

/// The distance that a key or a button is pushed in, in metres. Use it to move a child entity, and
/// not the surface itself.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Depth(pub f32);

/// The plugin's state for a surface that has been given to the engine.
#[derive(Component)]
pub(crate) struct Placed {
    hands: Hands,
    /// The surface's id, or `None` if the engine refused it or its instrument is missing.
    pub id: Option<SurfaceId>,
    face: Face,
    /// The distance that a [`Press`](crate::Press) pushes the surface in.
    travel: f32,
    /// The version of the instrument in which the surface's note was looked up.
    version: Option<u32>,
    /// True if the last [`Touched`] was a press.
    pub down: bool,
    /// `Some` while a [`Press`](crate::Press) holds the surface down. For a key, it holds the note.
    pub pressed: Option<Option<HeldNote>>,
}

impl Pad {
    /// Creates a pad with the default response.
    pub fn new(instrument: Entity, note: impl Into<NoteRef>, face: Face) -> Self {
        Self { instrument, note: note.into(), pad: hands::Pad::new(face) }
    }
}

impl Key {
    /// Creates a key with the default travel.
    pub fn new(instrument: Entity, note: impl Into<NoteRef>, face: Face) -> Self {
        Self { instrument, note: note.into(), key: hands::Button::new(face) }
    }
}

impl Button {
    /// Creates a button that has no action.
    pub fn new(face: Face) -> Self {
        Self { action: None, button: hands::Button::new(face) }
    }

    /// Sets the action that the button performs.
    pub fn performing(self, action: Action) -> Self {
        Self { action: Some(action), ..self }
    }
}

impl Region {
    /// Creates a slider, which sets one value from its left to its right.
    pub fn slider(axis: Axis, face: Face, height: f32) -> Self {
        Self {
            note: None,
            axes: [Some(axis), None, None],
            region: hands::Region::new(face, height),
        }
    }
}

impl Default for Pad {
    /// Returns a pad that has no instrument yet, for an inspector to fill in.
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, "snare", default::face())
    }
}

impl Default for Key {
    /// Returns a key that has no instrument yet, for an inspector to fill in.
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, "C4", default::face())
    }
}

impl Default for Button {
    fn default() -> Self {
        Self::new(default::face())
    }
}

impl Default for Region {
    fn default() -> Self {
        let region = hands::Region::new(default::face(), default::height());
        Self { note: None, axes: [None, None, None], region }
    }
}

impl MapEntities for Region {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.note.iter_mut().for_each(|(instrument, _)| instrument.map_entities(mapper));
    }
}

impl Placed {
    pub fn touched(&mut self, commands: &mut Commands, touched: Touched) {
        self.down = matches!(touched.kind, TouchKind::Press { .. });
        announce(commands, touched);
    }
}

/// Raises a release for a key or a button that is removed, or loses its instrument, while it is down.
pub(crate) fn release_on_discard(
    gone: On<Discard, Placed>,
    mut commands: Commands,
    all: Query<&Placed>,
) {
    let entity = gone.entity;
    if all.get(entity).is_ok_and(|placed| placed.down) {
        announce(&mut commands, Touched { entity, stick: None, kind: TouchKind::Release });
    }
}

impl Drop for Placed {
    fn drop(&mut self) {
        self.id.inspect(|&id| self.hands.remove(id));
    }
}

/// A query for whichever kind of surface an entity has.
pub(crate) type AnySurface<'a> =
    AnyOf<(Ref<'a, Pad>, Ref<'a, Key>, Ref<'a, Button>, Ref<'a, Region>)>;

/// Gives each surface to the engine when the surface or its instrument is new or has changed.
pub(crate) fn place(
    mut commands: Commands,
    mut surfaces: Query<(Entity, &GlobalTransform, AnySurface, Option<&mut Placed>)>,
    instruments: Query<&InstrumentHandle>,
    engine: Res<Loopwood>,
) {
    for (entity, transform, (pad, key, button, region), placed) in &mut surfaces {
        let (changed, instrument_entity, face) = match (&pad, &key, &button, &region) {
            (Some(it), ..) => (it.is_changed(), Some(it.instrument), it.pad.face),
            (_, Some(it), ..) => (it.is_changed(), Some(it.instrument), it.key.face),
            (.., Some(it), _) => (it.is_changed(), None, it.button.face),
            (.., Some(it)) => (it.is_changed(), it.note.as_ref().map(|it| it.0), it.region.face),
            _ => continue,
        };
        let instrument = instrument_entity.and_then(|it| instruments.get(it).ok());
        let version = instrument.map(|it| it.version);
        if !changed && placed.as_ref().is_some_and(|placed| placed.version == version) {
            continue;
        }
        let pushed = key.as_ref().map(|it| it.key).or(button.as_ref().map(|it| it.button));
        let travel = pushed.map_or(0.0, |it| it.travel);
        let (hands, world) = (engine.hands(), in_world(face, transform));
        let id = match (pad, key, button, region, instrument) {
            (Some(it), .., Some(instrument)) => {
                Some(hands.add_pad(hands::Pad { face: world, ..it.pad }, instrument, &it.note))
            }
            (_, Some(it), .., Some(instrument)) => {
                Some(hands.add_key(hands::Button { face: world, ..it.key }, instrument, &it.note))
            }
            (None, None, Some(it), ..) => {
                let button = hands::Button { face: world, ..it.button };
                Some(match it.action.clone() {
                    Some(action) => hands.add_button(button, action),
                    None => hands.add_surface(button),
                })
            }
            (.., Some(it), _) if it.note.is_some() == instrument.is_some() => {
                let note = instrument.zip(it.note.clone()).map(|(handle, it)| (&**handle, it.1));
                Some(hands.add_region(
                    hands::Region { face: world, ..it.region },
                    note,
                    it.axes.clone(),
                ))
            }
            // Its instrument has not loaded yet, or is gone.
            _ => None,
        };
        match (placed.and_then(|placed| Some((placed.id?, placed))), id) {
            (Some((old, mut placed)), Some(new)) => {
                placed.version = version;
                // If the engine refuses the change, the surface stays as it was.
                if logged(entity, new.and_then(|new| hands.replace(old, new))).is_some() {
                    (placed.face, placed.travel) = (face, travel);
                }
            }
            (_, id) => {
                let id = id.and_then(|id| logged(entity, id));
                let (down, pressed) = (false, None);
                let placed = Placed { hands, id, face, travel, version, down, pressed };
                commands.entity(entity).try_insert(placed);
            }
        }
    }
}

pub(crate) fn follow(moved: Query<(Entity, &GlobalTransform, &Placed), Changed<GlobalTransform>>) {
    for (entity, transform, placed) in &moved {
        let Face { position, orientation, .. } = in_world(placed.face, transform);
        placed.id.map(|id| logged(entity, placed.hands.move_surface(id, position, orientation)));
    }
}

pub(crate) fn read_depths(mut surfaces: Query<(&Placed, &mut Depth)>) {
    for (placed, mut depth) in &mut surfaces {
        let by_sticks = placed.id.map_or(0.0, |id| placed.hands.depth(id));
        depth.set_if_neq(Depth(if placed.pressed.is_some() { placed.travel } else { by_sticks }));
    }
}

pub(crate) fn read_places(mut regions: Query<(&Placed, &mut TipPlace)>) {
    for (placed, mut place) in &mut regions {
        place.set_if_neq(TipPlace(placed.id.and_then(|id| placed.hands.place(id)).map(Vec3::from)));
    }
}

fn in_world(face: Face, transform: &GlobalTransform) -> Face {
    let position = transform.transform_point(Vec3::from(face.position));
    let orientation = transform.rotation() * Quat::from_array(face.orientation);
    face.at(position.to_array()).turned(orientation.to_array())
}
