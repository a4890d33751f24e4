//! Playing surfaces with no stick, as from a mouse or a keyboard.

use bevy_ecs::prelude::*;
use loop_audio::{Error, Velocity, hands::TouchKind};

use crate::{
    InstrumentHandle, Loopwood, Touched, logged,
    surface::{AnySurface, Placed},
};

/// Trigger this to strike a pad, or to push a key or a button down until its [`Release`].
#[derive(Clone, Debug, PartialEq, EntityEvent)]
pub struct Press {
    /// The pad, key or button.
    pub entity: Entity,
    /// The strength of the press, from 0 to 1.
    pub velocity: f32,
}

/// Trigger this to release a key or a button after a [`Press`].
#[derive(Clone, Debug, PartialEq, EntityEvent)]
pub struct Release {
    /// The key or button.
    pub entity: Entity,
}

pub(crate) fn press(
    press: On<Press>,
    mut commands: Commands,
    mut surfaces: Query<(AnySurface, &mut Placed)>,
    instruments: Query<&InstrumentHandle>,
    engine: Res<Loopwood>,
) {
    let Press { entity, velocity: force } = *press;
    let Ok((surface, mut placed)) = surfaces.get_mut(entity) else { return };
    if placed.pressed.is_some() {
        return;
    }
    let mut play = || -> Result<Option<TouchKind>, Error> {
        let velocity = Velocity::new(force)?;
        placed.pressed = match &surface {
            (Some(pad), ..) => {
                let Ok(instrument) = instruments.get(pad.instrument) else { return Ok(None) };
                instrument.strike(&pad.note, force)?;
                return Ok(Some(TouchKind::Strike { velocity, place: [0.0; 2], bounce: 0 }));
            }
            (_, Some(key), ..) => {
                let Ok(instrument) = instruments.get(key.instrument) else { return Ok(None) };
                Some(Some(instrument.press(&key.note, force)?))
            }
            (.., Some(button), _) => {
                button.action.clone().map(|action| engine.perform(action)).transpose()?;
                Some(None)
            }
            _ => return Ok(None),
        };
        Ok(Some(TouchKind::Press { velocity }))
    };
    if let Some(kind) = logged(entity, play()).flatten() {
        placed.touched(&mut commands, Touched { entity, stick: None, kind });
    }
}

pub(crate) fn release(release: On<Release>, mut commands: Commands, mut all: Query<&mut Placed>) {
    let entity = release.entity;
    if let Ok(mut placed) = all.get_mut(entity)
        && placed.pressed.take().is_some()
    {
        placed.touched(&mut commands, Touched { entity, stick: None, kind: TouchKind::Release });
    }
}
