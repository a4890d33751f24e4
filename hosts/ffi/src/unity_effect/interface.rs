//! The types of Unity's native audio plug-in interface, version 1.4.2. Their layout is that of
//! `AudioPluginInterface.h` in Unity's Native Audio Plug-in SDK.

use std::ffi::{c_char, c_int, c_void};

pub const API_VERSION: u32 = 0x01_04_02;

pub const OK: c_int = 0;
pub const UNSUPPORTED: c_int = 1;

/// The flag of [`EffectState`] that is set while the editor is paused.
pub const IS_PAUSED: u32 = 1 << 1;

/// The start of Unity's state for one instance of an effect. Later versions add fields after these.
#[repr(C)]
pub struct EffectState {
    pub struct_size: u32,
    pub sample_rate: u32,
    /// The number of frames that the mixer has processed before this block.
    pub tick: u64,
    pub previous_tick: u64,
    pub side_chain: *mut f32,
    /// The plug-in's own data.
    pub data: *mut c_void,
    pub flags: u32,
    pub internal: *mut c_void,
}

#[repr(C)]
pub struct ParameterDefinition {
    pub name: [u8; 16],
    pub unit: [u8; 16],
    pub description: *const c_char,
    pub min: f32,
    pub max: f32,
    pub default: f32,
    pub display_scale: f32,
    pub display_exponent: f32,
}

type State = *mut EffectState;

#[repr(C)]
pub struct EffectDefinition {
    pub struct_size: u32,
    pub parameter_struct_size: u32,
    pub api_version: u32,
    pub plugin_version: u32,
    /// 0 for an effect that takes as many channels as it is given.
    pub channels: u32,
    pub parameter_count: u32,
    pub flags: u64,
    pub name: [u8; 32],
    pub create: unsafe extern "system" fn(State) -> c_int,
    pub release: unsafe extern "system" fn(State) -> c_int,
    pub reset: Option<unsafe extern "system" fn(State) -> c_int>,
    pub process: unsafe extern "system" fn(State, *const f32, *mut f32, u32, c_int, c_int) -> c_int,
    pub set_position: Option<unsafe extern "system" fn(State, u32) -> c_int>,
    pub parameters: &'static ParameterDefinition,
    pub set_parameter: unsafe extern "system" fn(State, c_int, f32) -> c_int,
    pub get_parameter: unsafe extern "system" fn(State, c_int, *mut f32, *mut c_char) -> c_int,
    pub get_buffer: unsafe extern "system" fn(State, *const c_char, *mut f32, c_int) -> c_int,
}

// SAFETY: the only pointer is to text that is static and never changes.
unsafe impl Sync for ParameterDefinition {}

/// Returns `text` followed by zeros, for a name of fixed size.
pub const fn padded<const SIZE: usize>(text: &str) -> [u8; SIZE] {
    let mut bytes = [0; SIZE];
    bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
    bytes
}
