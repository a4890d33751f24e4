//! The effect "Loopwood" for Unity's audio mixer. It adds the sound of the engines that are
//! connected to its output number.

mod interface;

use std::{
    ffi::{c_char, c_int},
    ptr, slice,
    sync::atomic::{AtomicU32, Ordering},
};

use self::interface::{
    API_VERSION, EffectDefinition, EffectState, IS_PAUSED, OK, ParameterDefinition, UNSUPPORTED,
    padded,
};
use crate::{
    status::{LwStatus, guard},
    unity::{Block, OUTPUTS, add_engines},
    version::LW_VERSION,
};

/// One instance of the effect. Unity sets its parameter on another thread than the mixer's.
#[derive(Default)]
struct Effect {
    output: AtomicU32,
}

static DEFINITIONS: [&EffectDefinition; 1] = [&EffectDefinition {
    struct_size: size_of::<EffectDefinition>() as u32,
    parameter_struct_size: size_of::<ParameterDefinition>() as u32,
    api_version: API_VERSION,
    plugin_version: LW_VERSION,
    channels: 0,
    parameter_count: 1,
    flags: 0,
    name: padded("Loopwood"),
    create,
    release,
    reset: None,
    process,
    set_position: None,
    parameters: &ParameterDefinition {
        name: padded("Output"),
        unit: padded(""),
        description: c"Plays each Loopwood Audio component that has this Effect Output.".as_ptr(),
        min: 0.0,
        max: (OUTPUTS - 1) as f32,
        default: 0.0,
        display_scale: 1.0,
        display_exponent: 1.0,
    },
    set_parameter,
    get_parameter,
    get_buffer,
}];

/// Unity calls this as it loads the library, and gets the list of effects and its length.
#[unsafe(no_mangle)]
unsafe extern "C" fn UnityGetAudioEffectDefinitions(
    list: *mut *const &'static EffectDefinition,
) -> c_int {
    *list = DEFINITIONS.as_ptr();
    DEFINITIONS.len() as c_int
}

unsafe fn effect<'a>(state: *mut EffectState) -> &'a Effect {
    &*(*state).data.cast()
}

unsafe extern "system" fn create(state: *mut EffectState) -> c_int {
    (*state).data = Box::into_raw(Box::<Effect>::default()).cast();
    OK
}

unsafe extern "system" fn release(state: *mut EffectState) -> c_int {
    drop(Box::<Effect>::from_raw((*state).data.cast()));
    OK
}

unsafe extern "system" fn process(
    state: *mut EffectState,
    input: *const f32,
    output: *mut f32,
    frames: u32,
    input_channels: c_int,
    channels: c_int,
) -> c_int {
    let (samples, channels) = (frames as usize * channels as usize, channels as usize);
    if input_channels as usize == channels {
        // The two may be the same buffer.
        ptr::copy(input, output, samples);
    } else {
        output.write_bytes(0, samples);
    }
    if (*state).flags & IS_PAUSED != 0 || samples == 0 {
        return OK;
    }
    let block = Block { effect: (*state).data.addr(), tick: (*state).tick };
    let number = effect(state).output.load(Ordering::Relaxed);
    let status = guard(|| {
        add_engines(number, block, slice::from_raw_parts_mut(output, samples), channels);
        Ok(())
    });
    if status == LwStatus::Ok { OK } else { UNSUPPORTED }
}

unsafe extern "system" fn set_parameter(
    state: *mut EffectState,
    index: c_int,
    value: f32,
) -> c_int {
    if index != 0 {
        return UNSUPPORTED;
    }
    effect(state).output.store(value.round() as u32, Ordering::Relaxed);
    OK
}

unsafe extern "system" fn get_parameter(
    state: *mut EffectState,
    index: c_int,
    value: *mut f32,
    text: *mut c_char,
) -> c_int {
    if index != 0 {
        return UNSUPPORTED;
    }
    if let Some(value) = value.as_mut() {
        *value = effect(state).output.load(Ordering::Relaxed) as f32;
    }
    if let Some(text) = text.as_mut() {
        *text = 0;
    }
    OK
}

unsafe extern "system" fn get_buffer(
    _: *mut EffectState,
    _: *const c_char,
    _: *mut f32,
    _: c_int,
) -> c_int {
    UNSUPPORTED
}
