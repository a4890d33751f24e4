//! The choice of the audio device. No runtime on Linux names one, so these tests answer in a
//! runtime's place. The devices are the ALSA ones that `scripts/test-scene` declares.

#![expect(unsafe_code, reason = "a runtime is a table of C functions")]

use std::{cell::Cell, ffi::c_char, mem::transmute};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_mod_openxr::{graphics::GraphicsBackend, resources::OxrInstance, types::AppInfo};
use loopwood_bevy::{
    LoopwoodOutput, LoopwoodPlugin, Playback,
    loop_audio::{OutputConfig, OutputState},
};
use openxr::{
    Entry, ExtensionSet, Instance, InstanceExtensions,
    sys::{self, Handle, pfn},
};

use crate::logged;

thread_local! {
    /// The id that the runtime gives, or `None` if it fails.
    static ANSWER: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// The type of `Unit` is the platform's `wchar_t`.
unsafe extern "system" fn get_id<Unit: From<u8>>(
    _: sys::Instance,
    buffer: *mut Unit,
) -> sys::Result {
    // A failed call leaves a usable id behind, which the plugin must not trust.
    let id = ANSWER.get().unwrap_or("headset");
    for (index, byte) in id.bytes().chain([0, b'x']).enumerate() {
        // SAFETY: The caller's buffer has 128 units, and every id here is shorter.
        unsafe { buffer.add(index).write(byte.into()) };
    }
    ANSWER.get().map_or(sys::Result::ERROR_RUNTIME_FAILURE, |_| sys::Result::SUCCESS)
}

unsafe extern "system" fn destroy(_: sys::Instance) -> sys::Result {
    sys::Result::SUCCESS
}

unsafe extern "system" fn look_up(
    _: sys::Instance,
    _: *const c_char,
    function: *mut Option<pfn::VoidFunction>,
) -> sys::Result {
    // SAFETY: Of the functions that are looked up, only `xrDestroyInstance` is ever called.
    unsafe { *function = Some(transmute::<pfn::DestroyInstance, pfn::VoidFunction>(destroy)) };
    sys::Result::SUCCESS
}

fn runtime(has_extension: bool) -> OxrInstance {
    let mut wanted = ExtensionSet::default();
    wanted.oculus_audio_device_guid = has_extension;
    let handle = sys::Instance::from_raw(1);
    // SAFETY: The functions above accept any handle.
    unsafe {
        let entry = Entry::from_get_instance_proc_addr(look_up).unwrap();
        let mut extensions = InstanceExtensions::load(&entry, handle, &wanted).unwrap();
        if let Some(audio) = &mut extensions.oculus_audio_device_guid {
            audio.get_audio_output_device_guid = get_id;
        }
        let instance = Instance::from_raw(entry, handle, extensions).unwrap();
        let backend = GraphicsBackend::Vulkan(());
        OxrInstance::from_inner(instance, backend, AppInfo::default())
    }
}

/// Starts the plugin, and returns the name of the device that plays.
fn playing_on(runtime: Option<OxrInstance>, device: Option<&str>) -> String {
    logged::start();
    let mut app = App::new();
    runtime.into_iter().for_each(|it| _ = app.insert_resource(it));
    let (host, device) = (Some("ALSA".into()), device.map(Into::into));
    let playback = Playback::Device(OutputConfig { host, device, ..Default::default() });
    let loopwood = LoopwoodPlugin { playback, ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), loopwood));
    match app.world().resource::<LoopwoodOutput>().0.state() {
        OutputState::Playing(info) => info.device,
        state => panic!("{state}"),
    }
}

#[test]
#[ignore = "needs its own sound cards: run scripts/test-scene"]
fn the_headsets_device_plays_unless_the_game_names_another_or_it_cannot_be_had() {
    let default = playing_on(None, None);
    assert_ne!(default, "Headset");
    ANSWER.set(Some("headset"));
    assert_eq!(playing_on(Some(runtime(true)), None), "Headset");
    assert_eq!(playing_on(Some(runtime(true)), Some("chosen")), "Chosen");
    assert_eq!(playing_on(Some(runtime(false)), None), default);

    for answer in [Some("{0.0.0.00000000}.{unplugged}"), Some(""), None] {
        ANSWER.set(answer);
        assert_eq!(playing_on(Some(runtime(true)), None), default, "{answer:?}");
    }
    assert_eq!(logged::count(&["cannot play on the headset's"]), 1);
    assert_eq!(logged::count(&["cannot play on the headset's", "{unplugged}"]), 1);
    assert_eq!(logged::count(&["did not name the headset's"]), 1);
}
