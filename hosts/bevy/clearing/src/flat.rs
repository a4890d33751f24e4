//! Playing with the mouse and the computer's keyboard.

use bevy::{input::mouse::AccumulatedMouseMotion, picking::events, prelude::*};
use loopwood_bevy::{Press, Release};

use crate::{surface::Surface, view::WindowCamera};

const VELOCITY: f32 = 0.8;
const RADIANS_PER_PIXEL: f32 = 0.003;

/// The computer key that plays a surface.
#[derive(Component)]
pub struct Shortcut(pub KeyCode);

/// Marks the surface that the mouse holds down.
#[derive(Component)]
struct Clicked;

pub fn plugin(app: &mut App) {
    app.add_plugins(MeshPickingPlugin)
        .insert_resource(MeshPickingSettings { require_markers: true, ..default() })
        .add_observer(click)
        .add_systems(Update, (release_clicked, type_shortcuts, look_around));
}

fn click(
    press: On<Pointer<events::Press>>,
    surfaces: Query<(), With<Surface>>,
    mut commands: Commands,
) {
    let entity = press.entity;
    if press.button == PointerButton::Primary && surfaces.contains(entity) {
        commands.entity(entity).insert(Clicked);
        commands.trigger(Press { entity, velocity: VELOCITY });
    }
}

/// Releases the clicked surface. The pointer may have left the surface, so this watches the mouse
/// button and not picking events.
fn release_clicked(
    mouse: Res<ButtonInput<MouseButton>>,
    clicked: Query<Entity, With<Clicked>>,
    mut commands: Commands,
) {
    for entity in clicked.iter().filter(|_| !mouse.pressed(MouseButton::Left)) {
        commands.entity(entity).remove::<Clicked>();
        commands.trigger(Release { entity });
    }
}

fn type_shortcuts(
    keys: Res<ButtonInput<KeyCode>>,
    shortcuts: Query<(Entity, &Shortcut)>,
    mut commands: Commands,
) {
    for (entity, &Shortcut(key)) in &shortcuts {
        // A key can be both pressed and released within one frame, in either order.
        let (released, held) = (keys.just_released(key), keys.pressed(key));
        if released && held {
            commands.trigger(Release { entity });
        }
        if keys.just_pressed(key) {
            commands.trigger(Press { entity, velocity: VELOCITY });
        }
        if released && !held {
            commands.trigger(Release { entity });
        }
    }
}

fn look_around(
    mouse: Res<ButtonInput<MouseButton>>,
    motion: Res<AccumulatedMouseMotion>,
    mut camera: Single<&mut Transform, With<WindowCamera>>,
) {
    if mouse.pressed(MouseButton::Right) {
        let (yaw, pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
        let turned = vec2(yaw, pitch) - motion.delta * RADIANS_PER_PIXEL;
        camera.rotation = Quat::from_euler(EulerRot::YXZ, turned.x, turned.y.clamp(-1.4, 1.4), 0.0);
    }
}
