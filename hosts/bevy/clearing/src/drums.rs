//! The drum kit, in front of the player.

use bevy::prelude::*;
use loopwood_bevy::{
    Emitter, Instrument, Pad, PresetAsset,
    loop_audio::{Preset, hands::Face},
};

use crate::{
    flat::Shortcut,
    label::{INK, label},
    shapes::{Model, Painter, WOOD, matte},
    surface::{LitBy, Surface, cap},
};

const CENTRE: Vec3 = vec3(0.0, 0.95, -0.65);
const SKIN: Color = Color::srgb(0.95, 0.88, 0.74);
const BRASS: Color = Color::srgb(0.95, 0.72, 0.28);
const SHELL: Color = Color::srgb(0.72, 0.2, 0.16);

/// Marks the entity of the kit's instrument.
#[derive(Component)]
pub struct Kit;

/// A drum or a cymbal: its sound's name, MIDI key, caption, shortcut, position and radius.
type Piece = (&'static str, u8, &'static str, KeyCode, Vec3, f32);

const DRUMS: [Piece; 4] = [
    ("kick", 36, "Kick Z", KeyCode::KeyZ, vec3(0.17, 0.86, -0.44), 0.15),
    ("snare", 38, "Snare X", KeyCode::KeyX, vec3(-0.17, 0.86, -0.44), 0.15),
    ("tom-high", 50, "Tom V", KeyCode::KeyV, vec3(-0.14, 0.99, -0.74), 0.12),
    ("tom-low", 45, "Tom B", KeyCode::KeyB, vec3(0.14, 0.99, -0.74), 0.12),
];
const CYMBALS: [Piece; 3] = [
    ("hat-closed", 42, "Hat C", KeyCode::KeyC, vec3(-0.41, 1.0, -0.68), 0.12),
    ("crash", 49, "Crash N", KeyCode::KeyN, vec3(-0.36, 1.15, -0.96), 0.14),
    ("ride", 51, "Ride M", KeyCode::KeyM, vec3(0.41, 1.08, -0.84), 0.15),
];

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn);
}

fn spawn(
    mut commands: Commands,
    mut presets: ResMut<Assets<PresetAsset>>,
    mut painter: Painter,
) -> Result {
    let instrument = Instrument::new("kit", presets.add(Preset::builtin("kit")?));
    let kit = commands.spawn((Kit, instrument, Emitter, Transform::from_translation(CENTRE))).id();

    let drums = DRUMS.map(|piece| (piece, drum(piece.5)));
    let cymbals = CYMBALS.map(|piece| (piece, cymbal(piece.5)));
    let mut stands = Model::default();
    for ((sound, key, caption, shortcut, place, radius), model) in drums.into_iter().chain(cymbals)
    {
        stands.add_pole(place - Vec3::Y * 0.03, 0.012, WOOD);
        let tilt = Quat::from_rotation_x(0.3 + (place.y - 0.86));
        let caption = label(caption, 0.028, INK, Vec3::ZERO);
        commands.spawn((
            Name::new(sound),
            Pad::new(kit, sound, Face::disc(radius)),
            (Surface::default(), LitBy { instrument: kit, key }, Shortcut(shortcut)),
            Transform::from_translation(place).with_rotation(tilt),
            children![(cap(painter.draw(model, matte())), children![caption])],
        ));
    }
    commands.spawn(painter.draw(stands, matte()));
    Ok(())
}

fn drum(radius: f32) -> Model {
    let (rim, bottom) = (radius + 0.008, -radius * 0.9);
    Model::revolved(&[
        (0.0, 0.0, SKIN),
        (radius - 0.006, 0.0, SKIN.darker(0.1)),
        (radius - 0.005, 0.006, BRASS),
        (rim, 0.006, BRASS),
        (rim, -0.018, BRASS),
        (radius, -0.018, SHELL),
        (radius, bottom + 0.015, SHELL),
        (rim, bottom + 0.015, BRASS),
        (rim, bottom, BRASS),
        (0.0, bottom, SKIN),
    ])
}

fn cymbal(radius: f32) -> Model {
    Model::revolved(&[
        (0.0, 0.0, BRASS.lighter(0.15)),
        (radius * 0.4, -0.002, BRASS),
        (radius * 0.7, -0.005, BRASS.lighter(0.1)),
        (radius, -0.012, BRASS.darker(0.15)),
        (0.0, -0.014, BRASS),
    ])
}
