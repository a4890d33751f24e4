//! How pads, keys and buttons look as they are played.
//!
//! A surface's entity must stay still, because the face that sticks hit follows its transform. Only
//! its cap, a child entity, moves.

use bevy::prelude::*;
use loopwood_bevy::{Depth, NoteHeard, Touched, loop_audio::hands::TouchKind};

use crate::shapes::{Drawn, tint};

const TRAVEL: f32 = 0.01;
const FLASH_SECONDS: f32 = 0.25;
const FLASH: LinearRgba = LinearRgba::rgb(3.0, 2.0, 0.7);

/// A pad, key or button.
#[derive(Component, Default)]
#[require(Transform, Visibility)]
pub struct Surface {
    /// The brightness of the flash, which is 1 when the surface is played and then fades to 0.
    flash: f32,
    held: bool,
}

/// The note that lights a surface, whether the player or a recording plays it.
#[derive(Component, PartialEq)]
pub struct LitBy {
    pub instrument: Entity,
    pub key: u8,
}

/// The visible part of a surface, which the mouse can click.
#[derive(Component)]
pub struct Cap;

pub fn plugin(app: &mut App) {
    app.add_observer(light_by_note).add_observer(light_by_touch);
    app.add_systems(Update, (fade, sink, flash).chain());
}

/// Creates a cap, whose top is at the local y = 0.
pub fn cap(drawn: Drawn) -> impl Bundle {
    (Cap, drawn, Pickable::default())
}

fn light_by_note(heard: On<NoteHeard>, mut surfaces: Query<(&mut Surface, &LitBy)>) {
    let note = LitBy { instrument: heard.entity, key: heard.note.key.get() };
    for (mut surface, _) in surfaces.iter_mut().filter(|(_, lit_by)| **lit_by == note) {
        surface.held = heard.note.is_start() && heard.note.sustained;
        if heard.note.is_start() {
            surface.flash = 1.0;
        }
    }
}

fn light_by_touch(touch: On<Touched>, mut buttons: Query<&mut Surface, Without<LitBy>>) {
    if touch.kind != TouchKind::Release
        && let Ok(mut button) = buttons.get_mut(touch.entity)
    {
        button.flash = 1.0;
    }
}

fn fade(mut surfaces: Query<&mut Surface>, time: Res<Time>) {
    for mut surface in surfaces.iter_mut().filter(|surface| !surface.held) {
        surface.flash = (surface.flash - time.delta_secs() / FLASH_SECONDS).max(0.0);
    }
}

fn sink(
    mut caps: Query<(&ChildOf, &mut Transform), With<Cap>>,
    surfaces: Query<(&Surface, Option<&Depth>)>,
) {
    for (parent, mut pose) in &mut caps {
        if let Ok((surface, depth)) = surfaces.get(parent.parent()) {
            let down = depth.map_or(0.0, |depth| depth.0).max(surface.flash * TRAVEL);
            pose.set_if_neq(Transform::from_xyz(0.0, -down, 0.0));
        }
    }
}

fn flash(
    caps: Query<(&ChildOf, &MeshMaterial3d<StandardMaterial>), With<Cap>>,
    surfaces: Query<&Surface, With<LitBy>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (parent, material) in &caps {
        if let Ok(surface) = surfaces.get(parent.parent()) {
            tint(&mut materials, material, LinearRgba::WHITE.mix(&FLASH, surface.flash).into());
        }
    }
}
