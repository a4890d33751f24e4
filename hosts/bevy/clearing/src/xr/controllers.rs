//! The OpenXR actions: a pose and a vibration for each hand.

use bevy::prelude::*;
use bevy_mod_openxr::{
    action_binding::{OxrSendActionBindings, OxrSuggestActionBinding},
    action_set_attaching::OxrAttachActionSet,
    action_set_syncing::{OxrActionSetSyncSet, OxrSyncActionSet},
    openxr_session_running,
    resources::OxrInstance,
};
use bevy_mod_xr::session::{XrSessionCreated, session_available};
use openxr::{Action, ActionSet, Haptic, Posef};

const PROFILES: [&str; 5] = [
    "khr/simple_controller",
    "oculus/touch_controller",
    "valve/index_controller",
    "htc/vive_controller",
    "microsoft/motion_controller",
];

#[derive(Resource)]
pub struct Controllers {
    set: ActionSet,
    pub hands: [Hand; 2],
}

pub struct Hand {
    pub side: &'static str,
    pub aim: Action<Posef>,
    pub vibration: Action<Haptic>,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, create.run_if(session_available))
        .add_systems(OxrSendActionBindings, bind)
        .add_systems(XrSessionCreated, attach)
        .add_systems(PreUpdate, sync.before(OxrActionSetSyncSet).run_if(openxr_session_running));
}

fn create(instance: Res<OxrInstance>, mut commands: Commands) -> Result {
    let set = instance.create_action_set("sticks", "Sticks", 0)?;
    let hand = |side| -> Result<Hand> {
        let aim = set.create_action(&format!("{side}_aim"), &format!("{side} stick"), &[])?;
        let vibration = set.create_action(&format!("{side}_hit"), &format!("{side} hit"), &[])?;
        Ok(Hand { side, aim, vibration })
    };
    let hands = [hand("left")?, hand("right")?];
    commands.insert_resource(Controllers { set, hands });
    Ok(())
}

fn bind(controllers: Res<Controllers>, mut bindings: MessageWriter<OxrSuggestActionBinding>) {
    for Hand { side, aim, vibration } in &controllers.hands {
        let paths = [(aim.as_raw(), "input/aim/pose"), (vibration.as_raw(), "output/haptic")];
        for profile in PROFILES {
            bindings.write_batch(paths.map(|(action, path)| OxrSuggestActionBinding {
                action,
                interaction_profile: format!("/interaction_profiles/{profile}").into(),
                bindings: vec![format!("/user/hand/{side}/{path}").into()],
            }));
        }
    }
}

fn attach(controllers: Res<Controllers>, mut attach: MessageWriter<OxrAttachActionSet>) {
    attach.write(OxrAttachActionSet(controllers.set.clone()));
}

fn sync(controllers: Res<Controllers>, mut sync: MessageWriter<OxrSyncActionSet>) {
    sync.write(OxrSyncActionSet(controllers.set.clone()));
}
