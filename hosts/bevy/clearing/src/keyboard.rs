//! The keyboard, at the player's right, and the buttons that choose its preset.

use bevy::prelude::*;
use loopwood_bevy::{
    Button, Emitter, Instrument, Key, Loopwood, PresetAsset, Touched,
    loop_audio::{
        Preset,
        hands::{Face, TouchKind},
        note_library::Origin,
    },
};

use crate::{
    flat::Shortcut,
    label::{CREAM, INK, label},
    panel::{LIT, PLAIN, slab},
    shapes::{Model, Painter, WOOD, bright, matte, tint},
    surface::{LitBy, Surface, cap},
};

/// The name by which songs refer to the keyboard.
const NAME: &str = "keyboard";
const PLACE: Vec3 = vec3(0.85, 0.98, -0.36);
/// The distance from one white key to the next, which is wide enough for a stick.
const KEY_SPACING: f32 = 0.064;
const MIDDLE_C: u8 = 60;

const PRESETS: [(&str, &str, KeyCode); 5] = [
    ("triangle", "Soft", KeyCode::Digit5),
    ("pulse-50", "Reed", KeyCode::Digit6),
    ("pulse-25", "Horn", KeyCode::Digit7),
    ("pulse-12", "Thin", KeyCode::Digit8),
    ("noise", "Wind", KeyCode::Digit9),
];
const KEYS: [(&str, &str, KeyCode); 17] = [
    ("C4", "A", KeyCode::KeyA),
    ("C#4", "W", KeyCode::KeyW),
    ("D4", "S", KeyCode::KeyS),
    ("D#4", "E", KeyCode::KeyE),
    ("E4", "D", KeyCode::KeyD),
    ("F4", "F", KeyCode::KeyF),
    ("F#4", "T", KeyCode::KeyT),
    ("G4", "G", KeyCode::KeyG),
    ("G#4", "Y", KeyCode::KeyY),
    ("A4", "H", KeyCode::KeyH),
    ("A#4", "U", KeyCode::KeyU),
    ("B4", "J", KeyCode::KeyJ),
    ("C5", "K", KeyCode::KeyK),
    ("C#5", "O", KeyCode::KeyO),
    ("D5", "L", KeyCode::KeyL),
    ("D#5", "P", KeyCode::KeyP),
    ("E5", ";", KeyCode::Semicolon),
];

/// Marks the entity of the keyboard's instrument.
#[derive(Component)]
pub struct Keyboard;

/// The preset that a button gives to the keyboard.
#[derive(Component)]
struct Chooses(Handle<PresetAsset>);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, show_choice).add_observer(choose);
}

fn spawn(
    mut commands: Commands,
    mut assets: ResMut<Assets<PresetAsset>>,
    mut painter: Painter,
    engine: Res<Loopwood>,
) -> Result {
    let mut presets = Vec::new();
    for (name, ..) in PRESETS {
        presets.push(assets.add(Preset::builtin(name)?));
    }
    let pose = Transform::from_translation(PLACE)
        .with_rotation(Quat::from_rotation_y(-0.75) * Quat::from_rotation_x(0.55));
    let instrument = Instrument::new(NAME, first_preset(&engine, &presets, &mut assets));
    let keyboard =
        commands.spawn((Keyboard, instrument, Emitter, pose, Visibility::default())).id();
    commands.spawn(painter.draw(table(pose), matte()));
    spawn_keys(&mut commands, &mut painter, keyboard);

    for (place, ((name, caption, shortcut), preset)) in PRESETS.into_iter().zip(presets).enumerate()
    {
        let size = vec2(KEY_SPACING * 2.0 - 0.01, 0.06);
        let drawn = painter.draw(slab(size, Color::WHITE), bright(PLAIN));
        commands.spawn((
            Name::new(name),
            Button::new(Face::rectangle(size.x, size.y)),
            (Surface::default(), Chooses(preset), Shortcut(shortcut), ChildOf(keyboard)),
            Transform::from_xyz((place as f32 - 2.0) * KEY_SPACING * 2.0, 0.0, -0.16),
            children![(cap(drawn), children![label(caption, 0.022, CREAM, Vec3::ZERO)])],
        ));
    }
    Ok(())
}

/// Returns the keyboard's first preset. The song's own preset is used if it has one, even if no
/// button selects it.
fn first_preset(
    engine: &Loopwood,
    buttons: &[Handle<PresetAsset>],
    assets: &mut Assets<PresetAsset>,
) -> Handle<PresetAsset> {
    let Ok(saved) = engine.instrument(NAME).map(|keyboard| keyboard.preset()) else {
        return buttons[0].clone();
    };
    let button = PRESETS.iter().position(|(name, ..)| *saved.origin() == Origin::Builtin(name));
    button.map_or_else(|| assets.add(saved), |button| buttons[button].clone())
}

/// Spawns the keys. The black keys are in a separate row, so that a stick never goes through two
/// keys.
fn spawn_keys(commands: &mut Commands, painter: &mut Painter, keyboard: Entity) {
    let mut last_white = -5.5;
    for (key, (note, caption, shortcut)) in (MIDDLE_C..).zip(KEYS) {
        let (place, size, color, ink) = if note.contains('#') {
            (vec3((last_white + 0.5) * KEY_SPACING, 0.012, -0.06), vec2(0.05, 0.1), INK, CREAM)
        } else {
            last_white += 1.0;
            (
                vec3(last_white * KEY_SPACING, 0.0, 0.065),
                vec2(KEY_SPACING - 0.006, 0.14),
                CREAM,
                INK,
            )
        };
        let caption = label(caption, 0.022, ink, Vec3::Z * size.y * 0.25);
        commands.spawn((
            Name::new(note),
            Key::new(keyboard, note, Face::rectangle(size.x, size.y)),
            (Surface::default(), LitBy { instrument: keyboard, key }, Shortcut(shortcut)),
            (Transform::from_translation(place), ChildOf(keyboard)),
            children![(cap(painter.draw(slab(size, color), matte())), children![caption])],
        ));
    }
}

fn table(pose: Transform) -> Model {
    let mut table = Model::default();
    let top = Cuboid::new(KEY_SPACING * 11.0, 0.04, 0.38);
    table.add(top, WOOD, pose * Transform::from_xyz(0.0, -0.035, -0.03));
    for x in [-0.28, 0.28] {
        table.add_pole(pose * vec3(x, -0.05, -0.03), 0.022, WOOD);
    }
    table
}

fn choose(
    touch: On<Touched>,
    buttons: Query<&Chooses>,
    mut keyboard: Single<&mut Instrument, With<Keyboard>>,
) {
    if let (TouchKind::Press { .. }, Ok(Chooses(preset))) = (touch.kind, buttons.get(touch.entity))
    {
        keyboard.preset = preset.clone();
    }
}

fn show_choice(
    keyboard: Single<&Instrument, With<Keyboard>>,
    buttons: Query<(&Chooses, &Children)>,
    caps: Query<&MeshMaterial3d<StandardMaterial>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (Chooses(preset), children) in &buttons {
        for cap in caps.iter_many(children) {
            tint(&mut materials, cap, if *preset == keyboard.preset { LIT } else { PLAIN });
        }
    }
}
