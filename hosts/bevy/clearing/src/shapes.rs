//! Coloured meshes, and the three kinds of material that they are drawn with.
//!
//! Every mesh has the same attributes, so the whole scene needs only two shader pipelines.

use std::f32::consts::TAU;

use bevy::{
    asset::RenderAssetUsages, ecs::system::SystemParam, mesh::PrimitiveTopology, prelude::*,
};

pub const WOOD: Color = Color::srgb(0.42, 0.26, 0.16);

pub type Drawn = (Mesh3d, MeshMaterial3d<StandardMaterial>);

/// Coloured triangles, gathered into one faceted mesh.
#[derive(Default)]
pub struct Model {
    positions: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
}

impl Model {
    /// Creates a level disc, coloured from its centre outwards by pairs of a radius and a colour.
    pub fn disc(rings: &[(f32, Color)]) -> Self {
        let rings: Vec<_> = rings.iter().map(|&(radius, color)| (radius, 0.0, color)).collect();
        Self::revolved(&rings)
    }

    /// Creates a soft round light that faces +Y, to be drawn with [`glow`].
    pub fn halo(radius: f32) -> Self {
        let stops = [(0.0, 1.0), (0.1, 0.9), (0.18, 0.25), (0.45, 0.05), (1.0, 0.0)];
        let profile = stops.map(|(at, alpha)| (at * radius, 0.0, Color::WHITE.with_alpha(alpha)));
        Self::faceted(&profile, 10)
    }

    /// Revolves a profile of radii, heights and colours about the Y axis.
    pub fn revolved(profile: &[(f32, f32, Color)]) -> Self {
        Self::faceted(profile, 32)
    }

    fn faceted(profile: &[(f32, f32, Color)], sides: u8) -> Self {
        let corner = |(radius, height, color): (f32, f32, Color), side: u8| {
            let (sin, cos) = (TAU * f32::from(side) / f32::from(sides)).sin_cos();
            (vec3(radius * sin, height, radius * cos), color)
        };
        let mut model = Self::default();
        for band in profile.windows(2) {
            for side in 0..sides {
                let corners = [(0, side), (1, side), (1, side + 1), (0, side + 1)];
                model.add_quad(corners.map(|(edge, side)| corner(band[edge], side)));
            }
        }
        model
    }

    pub fn add(&mut self, shape: impl Into<Mesh>, color: Color, pose: Transform) {
        let mesh = shape.into();
        for triangle in mesh.triangles().expect("a primitive is made of triangles") {
            self.add_triangle(triangle.vertices.map(|corner| (pose * corner, color)));
        }
    }

    /// Adds a pole from the ground up to `top`.
    pub fn add_pole(&mut self, top: Vec3, radius: f32, color: Color) {
        let pole = Cylinder::new(radius, top.y).mesh().resolution(8);
        self.add(pole, color, Transform::from_translation(top.with_y(top.y / 2.0)));
    }

    /// Adds a quad whose corners go anticlockwise, seen from the front.
    pub fn add_quad(&mut self, [a, b, c, d]: [(Vec3, Color); 4]) {
        self.add_triangle([a, b, c]);
        self.add_triangle([a, c, d]);
    }

    pub fn add_triangle(&mut self, corners: [(Vec3, Color); 3]) {
        for (position, color) in corners {
            self.positions.push(position);
            self.colors.push(color.to_linear().to_f32_array());
        }
    }
}

impl From<Model> for Mesh {
    fn from(model: Model) -> Self {
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, model.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, model.colors)
            .with_computed_flat_normals()
    }
}

/// Returns a material that the scene's lights shade.
pub fn matte() -> StandardMaterial {
    StandardMaterial { perceptual_roughness: 0.9, reflectance: 0.1, ..default() }
}

/// Returns a material that shows exactly its own colour, whatever the light and the fog.
pub fn bright(tint: Color) -> StandardMaterial {
    StandardMaterial { base_color: tint, unlit: true, fog_enabled: false, ..default() }
}

/// Returns a material that adds its light to whatever is behind it.
pub fn glow(tint: Color) -> StandardMaterial {
    StandardMaterial { alpha_mode: AlphaMode::Add, ..bright(tint) }
}

/// Sets a material's colour. An unchanged material is left alone, so that it is not sent to the GPU
/// again.
pub fn tint(
    materials: &mut Assets<StandardMaterial>,
    material: &MeshMaterial3d<StandardMaterial>,
    color: Color,
) {
    if materials.get(material).is_some_and(|material| material.base_color != color)
        && let Some(mut material) = materials.get_mut(material)
    {
        material.base_color = color;
    }
}

/// Turns a model into the components that draw it.
#[derive(SystemParam)]
pub struct Painter<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Painter<'_> {
    pub fn draw(&mut self, model: Model, finish: StandardMaterial) -> Drawn {
        (self.mesh(model), self.finish(finish))
    }

    pub fn mesh(&mut self, model: Model) -> Mesh3d {
        Mesh3d(self.meshes.add(model))
    }

    pub fn finish(&mut self, finish: StandardMaterial) -> MeshMaterial3d<StandardMaterial> {
        MeshMaterial3d(self.materials.add(finish))
    }
}

/// Returns a pose at `position` whose +Y faces the player's head.
pub fn facing_player(position: Vec3) -> Transform {
    let towards = (vec3(0.0, 1.6, 0.3) - position).normalize();
    Transform::from_translation(position).with_rotation(Quat::from_rotation_arc(Vec3::Y, towards))
}
