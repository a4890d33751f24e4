//! The loop machine's panel, at the player's left. This module lays out and updates the controls.
//! `control` carries out a press, and `look` chooses each caption and colour.

mod control;
mod look;

use bevy::prelude::*;
use loopwood_bevy::{
    Button, Loopwood, Microphone, Touched,
    loop_audio::{
        InputState,
        hands::{Face, TouchKind},
    },
};

use self::control::{Control, Panel, ROWS, RowControl, TABS};
pub use self::{
    control::recordings,
    look::{LIT, PLAIN},
};
use crate::{
    flat::Shortcut,
    label::{CREAM, Label, label},
    shapes::{Model, Painter, WOOD, bright, matte, tint},
    shelter::Shelter,
    song::Autosave,
    surface::{Surface, cap},
};

const PLACE: Vec3 = vec3(-0.88, 1.25, -0.36);
const COLUMNS: f32 = 12.0;
/// A column's width and a line's height.
const CELL: Vec2 = vec2(0.056, 0.07);
const GAP: f32 = 0.01;
const LETTER: f32 = 0.019;

/// The line above the panel that says when the song cannot be written, or the microphone is lost.
#[derive(Component)]
struct Warning;

pub fn plugin(app: &mut App) {
    app.init_resource::<Panel>()
        .add_systems(Startup, spawn)
        .add_observer(operate)
        .add_observer(operate_world);
    app.add_systems(Update, ((receive_take, show).chain(), show_warning));
}

/// Returns the model of a key or a button, with its top at y = 0.
pub fn slab(size: Vec2, color: Color) -> Model {
    let mut model = Model::default();
    model.add(Cuboid::new(size.x, 0.024, size.y), color, Transform::from_xyz(0.0, -0.012, 0.0));
    model
}

/// Returns each line's controls, with their widths in columns.
fn lines() -> Vec<Vec<(Control, f32)>> {
    use {Control::*, RowControl::*};
    let mut lines = vec![
        vec![(Play, 3.0), (Pause, 3.0), (Stop, 3.0), (Record, 3.0)],
        vec![(Metronome, 4.0), (Quantize, 5.5), (Undo, 2.5)],
        vec![(Slower, 1.5), (Tempo, 3.5), (Faster, 1.5), (Page, 3.0), (Redo, 2.5)],
        (0..TABS).map(|tab| (Section(tab), 4.0)).collect(),
    ];
    let row =
        [(Title, 3.5), (Mute, 2.0), (Solo, 2.0), (Softer, 1.25), (Volume, 2.0), (Louder, 1.25)];
    lines.extend((0..ROWS).map(|index| row.map(|(part, width)| (Row(index, part), width)).into()));
    lines.push(vec![(Mic, 6.0), (Control::Shelter, 6.0)]);
    lines
}

fn spawn(mut commands: Commands, mut painter: Painter) {
    let lines = lines();
    let whole = CELL * vec2(COLUMNS, lines.len() as f32);
    let pose = Transform::from_translation(PLACE)
        .with_rotation(Quat::from_rotation_y(0.75) * Quat::from_rotation_x(1.15));
    commands.spawn(painter.draw(board(pose, whole), matte()));
    let above = Vec3::NEG_Z * (whole.y / 2.0 + CELL.y);
    let warning = (Warning, Name::new("Warning"), label("", 2.0 * LETTER, look::RECORDING, above));
    commands.spawn((pose, Visibility::default(), children![warning]));

    for (line, controls) in lines.into_iter().enumerate() {
        let mut column = 0.0;
        for (control, width) in controls {
            let centre = CELL * vec2(column + width / 2.0, line as f32 + 0.5) - whole / 2.0;
            column += width;
            let size = CELL * vec2(width, 1.0) - GAP;
            let drawn = painter.draw(slab(size, Color::WHITE), bright(PLAIN));
            let mut cell = commands.spawn((
                (
                    control,
                    Name::new(format!("{control:?}").replace(' ', "")),
                    Visibility::default(),
                ),
                pose * Transform::from_xyz(centre.x, 0.0, centre.y),
                children![(cap(drawn), children![label("", LETTER, CREAM, Vec3::ZERO)])],
            ));
            if !control.is_display() {
                cell.insert((Surface::default(), Button::new(Face::rectangle(size.x, size.y))));
            }
            if let Some(key) = control.shortcut() {
                cell.insert(Shortcut(key));
            }
        }
    }
}

fn board(pose: Transform, size: Vec2) -> Model {
    let mut board = Model::default();
    let plank = Cuboid::new(size.x + 0.05, 0.03, size.y + 0.05);
    board.add(plank, WOOD, pose * Transform::from_xyz(0.0, -0.028, 0.0));
    for x in [-0.28, 0.28] {
        board.add_pole(pose * vec3(x, -0.05, 0.0), 0.022, WOOD);
    }
    board
}

fn operate(
    touch: On<Touched>,
    controls: Query<&Control>,
    mut panel: ResMut<Panel>,
    engine: Res<Loopwood>,
) {
    if let (TouchKind::Press { .. }, Ok(&control)) = (touch.kind, controls.get(touch.entity))
        && let Err(error) = panel.operate(control, &engine.looper())
    {
        warn!("{control:?}: {error}");
    }
}

fn operate_world(
    touch: On<Touched>,
    controls: Query<&Control>,
    microphone: Option<Res<Microphone>>,
    mut shelter: Single<&mut Shelter>,
    mut commands: Commands,
) {
    let is_press = matches!(touch.kind, TouchKind::Press { .. });
    match controls.get(touch.entity).ok().filter(|_| is_press) {
        Some(Control::Mic) if microphone.is_some() => commands.remove_resource::<Microphone>(),
        Some(Control::Mic) => commands.init_resource::<Microphone>(),
        Some(Control::Shelter) => shelter.is_wanted = !shelter.is_wanted,
        _ => {}
    }
}

fn receive_take(mut panel: ResMut<Panel>, engine: Res<Loopwood>) {
    if let Err(error) = panel.receive_take(&engine.looper()) {
        warn!("the take was not quantised: {error}");
    }
}

fn show_warning(
    (autosave, engine): (Res<Autosave>, Res<Loopwood>),
    mut warning: Single<&mut Label, With<Warning>>,
) {
    let text = match engine.input().state() {
        _ if autosave.is_failing() => "NOT SAVED",
        InputState::Lost(_) => "MIC LOST",
        _ => "",
    };
    if warning.text != text {
        warning.text = text.into();
    }
}

/// Updates each control's caption and colour. They are read from the loop machine every frame, so
/// they stay right after an undo.
fn show(
    (panel, engine, shelter): (Res<Panel>, Res<Loopwood>, Single<&Shelter>),
    controls: Query<(&Control, &Children)>,
    caps: Query<(&MeshMaterial3d<StandardMaterial>, &Children)>,
    mut labels: Query<&mut Label>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let recordings = recordings(&engine.looper());
    for (&control, children) in &controls {
        let (text, color) = look::of(control, (&panel, &shelter), &engine, &recordings);
        for (material, captions) in caps.iter_many(children) {
            tint(&mut materials, material, color);
            if let Ok(mut caption) = labels.get_mut(captions[0])
                && caption.text != text
            {
                caption.text.clone_from(&text);
            }
        }
    }
}
