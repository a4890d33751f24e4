//! Text in the world, as a mesh of an 8 by 8 font's pixels, so it stays sharp from any distance.

use bevy::prelude::*;
use font8x8::{BASIC_FONTS, UnicodeFonts};

use crate::shapes::{Model, Painter, bright};

pub const CREAM: Color = Color::srgb(1.0, 0.96, 0.86);
pub const INK: Color = Color::srgb(0.12, 0.08, 0.1);

/// One centred line, lying on the local XZ plane with its top towards -Z.
#[derive(Component, PartialEq)]
#[require(Transform, Visibility)]
pub struct Label {
    pub text: String,
    /// A letter's width in metres.
    pub size: f32,
    pub color: Color,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, draw);
}

/// Creates a label that floats just above a surface at `position`.
pub fn label(text: &str, size: f32, color: Color, position: Vec3) -> impl Bundle + use<> {
    let pose = Transform::from_translation(position + Vec3::Y * 0.001);
    (Label { text: text.into(), size, color }, pose)
}

fn draw(
    labels: Query<(Entity, &Label), Changed<Label>>,
    mut painter: Painter,
    mut commands: Commands,
) {
    for (entity, label) in &labels {
        if label.text.is_empty() {
            commands.entity(entity).remove::<Mesh3d>();
        } else {
            commands.entity(entity).insert(painter.draw(label.model(), bright(Color::WHITE)));
        }
    }
}

impl Label {
    fn model(&self) -> Model {
        let pixel = vec3(1.0, 0.0, 1.3) * self.size / 8.0;
        let centre = vec3(self.text.chars().count() as f32 * 4.0 - 0.5, 0.0, 3.5);
        let mut model = Model::default();
        for (place, letter) in self.text.chars().enumerate() {
            for (row, bits) in BASIC_FONTS.get(letter).unwrap_or_default().into_iter().enumerate() {
                for column in (0..8).filter(|column| (bits >> column) & 1 == 1) {
                    let corner = vec3((place * 8 + column) as f32, 0.0, row as f32) - centre;
                    let square = [Vec3::ZERO, Vec3::Z, Vec3::X + Vec3::Z, Vec3::X];
                    model.add_quad(square.map(|step| ((corner + step) * pixel, self.color)));
                }
            }
        }
        model
    }
}
