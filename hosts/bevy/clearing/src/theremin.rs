//! The theremin, behind the keyboard. The pitch rises to the right of its field, and the level
//! upwards.

use bevy::{picking::events, prelude::*};
use loopwood_bevy::{
    Emitter, Instrument, PresetAsset, Region, Stick, TipPlace,
    loop_audio::{
        Action, Expression, Preset,
        hands::{self, Axis, Face},
    },
};

use crate::{
    label::{CREAM, label},
    panel::{LIT, PLAIN, slab},
    shapes::{Model, Painter, WOOD, bright, matte},
};

const NAME: &str = "theremin";
const NOTE: &str = "A4";
const PLACE: Vec3 = vec3(0.82, 1.22, -0.72);
/// The field's width, height and depth.
const FIELD: Vec3 = vec3(0.5, 0.3, 0.16);

/// Marks the ball that shows where the field is played.
#[derive(Component)]
struct Glow;

/// Marks the tip that the mouse moves through the field.
#[derive(Component)]
struct MouseTip;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (show_place, lift_mouse));
}

fn spawn(
    mut commands: Commands,
    mut presets: ResMut<Assets<PresetAsset>>,
    mut painter: Painter,
) -> Result {
    let pose = Transform::from_translation(PLACE).with_rotation(Quat::from_rotation_y(-0.75));
    let instrument = Instrument::new(NAME, presets.add(Preset::builtin("triangle")?));
    let theremin =
        commands.spawn((Name::new(NAME), instrument, Emitter, pose, Visibility::default())).id();
    let axis = |it, from, to| {
        Some(Axis::new(Action::ExpressNote(NAME.into(), NOTE.into(), it, None), from, to))
    };
    commands.entity(theremin).insert(Region {
        note: Some((theremin, NOTE.into())),
        axes: [axis(Expression::Pitch, -12.0, 12.0), axis(Expression::Gain, 0.0, 1.0), None],
        region: hands::Region::new(Face::rectangle(FIELD.x, FIELD.z), FIELD.y),
    });

    let mut stand = Model::default();
    stand.add_pole(PLACE - Vec3::Y * 0.01, 0.018, WOOD);
    for x in [-0.5, 0.5] {
        let aerial = Transform::from_translation(FIELD * vec3(x, 0.5, 0.0));
        stand.add(Cylinder::new(0.005, FIELD.y), CREAM, pose * aerial);
    }
    commands.spawn(painter.draw(stand, matte()));
    let board = painter.draw(slab(FIELD.xz(), Color::WHITE), bright(PLAIN));
    let caption = label("Theremin", 0.04, CREAM, Vec3::ZERO);
    commands
        .spawn((board, Pickable::default(), ChildOf(theremin), children![caption]))
        .observe(slide_mouse);
    let mut ball = Model::default();
    ball.add(Sphere::new(0.025), Color::WHITE, Transform::IDENTITY);
    commands.spawn((Glow, painter.draw(ball, bright(LIT)), Visibility::Hidden, ChildOf(theremin)));
    Ok(())
}

fn show_place(
    place: Single<&TipPlace>,
    glow: Single<(&mut Transform, &mut Visibility), With<Glow>>,
) {
    let (mut pose, mut visibility) = glow.into_inner();
    visibility.set_if_neq(place.0.map_or(Visibility::Hidden, |_| Visibility::Inherited));
    if let Some(place) = place.0 {
        pose.translation = (place - vec3(0.5, 0.0, 0.5)) * FIELD;
    }
}

/// Holds a tip above the point of the board that the mouse is dragged over.
fn slide_mouse(
    moved: On<Pointer<events::Move>>,
    mouse: Res<ButtonInput<MouseButton>>,
    tip: Option<Single<Entity, With<MouseTip>>>,
    mut commands: Commands,
) {
    if let Some(point) = moved.hit.position.filter(|_| mouse.pressed(MouseButton::Left)) {
        let tip = tip.map_or_else(|| commands.spawn((MouseTip, Stick)).id(), |it| *it);
        commands.entity(tip).insert(Transform::from_translation(point + Vec3::Y * 0.7 * FIELD.y));
    }
}

fn lift_mouse(
    mouse: Res<ButtonInput<MouseButton>>,
    tip: Single<Entity, With<MouseTip>>,
    mut commands: Commands,
) {
    if !mouse.pressed(MouseButton::Left) {
        commands.entity(*tip).despawn();
    }
}
