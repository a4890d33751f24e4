//! A stick in each hand, which pulses when it hits.

use bevy::prelude::*;
use bevy_mod_openxr::{action_set_syncing::OxrActionSetSyncSet, session::OxrSession};
use bevy_mod_xr::{
    session::{XrPreDestroySession, XrSessionCreated, XrState},
    spaces::{XrSpaceLocationFlags, XrSpaceSyncSet},
};
use loopwood_bevy::{DrawnTip, Stick, Touched, loop_audio::hands::TouchKind};
use openxr::{HapticVibration, Path};

use super::controllers::Controllers;
use crate::{
    shapes::{Painter, matte},
    stick::{self, REACH},
};

const PULSE_NANOS: i64 = 25_000_000;

/// A tracked controller, with its two children.
#[derive(Component)]
struct Holder {
    hand: usize,
    tip: Entity,
    model: Entity,
}

pub fn plugin(app: &mut App) {
    app.configure_sets(PreUpdate, XrSpaceSyncSet.after(OxrActionSetSyncSet))
        .add_systems(XrSessionCreated, spawn)
        .add_systems(XrPreDestroySession, despawn)
        .add_systems(Update, (follow_tracking, rest_on_surfaces))
        .add_observer(pulse);
}

fn spawn(
    controllers: Res<Controllers>,
    session: Res<OxrSession>,
    mut painter: Painter,
    mut commands: Commands,
) -> Result {
    for (index, hand) in controllers.hands.iter().enumerate() {
        let space = session.create_action_space(&hand.aim, Path::NULL, Isometry3d::IDENTITY)?;
        let tip =
            commands.spawn((Name::new(hand.side), Transform::from_xyz(0.0, 0.0, -REACH))).id();
        let model = commands.spawn(painter.draw(stick::model(stick::MAPLE), matte())).id();
        commands.spawn((space, Holder { hand: index, tip, model })).add_children(&[tip, model]);
    }
    Ok(())
}

fn despawn(holders: Query<Entity, With<Holder>>, mut commands: Commands) {
    for holder in &holders {
        commands.entity(holder).despawn();
    }
}

/// Hides and disables the stick of a controller that is not tracked. Such a controller keeps its
/// last pose, which must not hold a key down. The session is checked too, because the tracking
/// flags go stale when it stops, as when the headset is taken off.
fn follow_tracking(
    mut holders: Query<(&Holder, &XrSpaceLocationFlags, &mut Visibility)>,
    sticks: Query<(), With<Stick>>,
    session: If<Res<XrState>>,
    mut commands: Commands,
) {
    for (holder, flags, mut visibility) in &mut holders {
        let tracked = flags.position_tracked && **session == XrState::Running;
        visibility.set_if_neq(if tracked { Visibility::Inherited } else { Visibility::Hidden });
        if tracked && !sticks.contains(holder.tip) {
            commands.entity(holder.tip).insert(Stick);
        } else if !tracked && sticks.contains(holder.tip) {
            commands.entity(holder.tip).remove::<Stick>();
        }
    }
}

/// Tilts each stick in its hand, so that it rests on a drum instead of going through it.
fn rest_on_surfaces(
    holders: Query<(&Holder, &GlobalTransform)>,
    tips: Query<&DrawnTip, With<Stick>>,
    mut models: Query<&mut Transform>,
) -> Result {
    for (holder, hand) in &holders {
        // The tip and the hand's pose are both from the last frame, so a free stick points straight
        // ahead however fast it moves.
        let tip = tips.get(holder.tip).map(|tip| hand.affine().inverse().transform_point3(tip.0));
        let direction = tip.unwrap_or_default().normalize_or(Vec3::NEG_Z);
        models.get_mut(holder.model)?.rotation = Quat::from_rotation_arc(Vec3::Y, direction);
    }
    Ok(())
}

fn pulse(
    touch: On<Touched>,
    holders: Query<&Holder>,
    controllers: If<Res<Controllers>>,
    session: If<Res<OxrSession>>,
) {
    let (TouchKind::Strike { velocity, .. } | TouchKind::Press { velocity }) = touch.kind else {
        return;
    };
    for holder in holders.iter().filter(|holder| Some(holder.tip) == touch.stick) {
        let pulse = HapticVibration::new()
            .amplitude(0.3 + 0.7 * velocity.get())
            .duration(openxr::Duration::from_nanos(PULSE_NANOS));
        let hand = &controllers.hands[holder.hand];
        match hand.vibration.apply_feedback(&session, Path::NULL, &pulse) {
            Ok(()) => debug!("pulsed the {} controller", hand.side),
            Err(error) => warn!("the {} controller cannot pulse: {error}", hand.side),
        }
    }
}
