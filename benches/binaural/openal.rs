//! OpenAL Soft, loaded at run time and driven through `ALC_SOFT_loopback`.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_char, c_void},
    path::Path,
};

use libloading::Library;

use crate::{Result, workload::*};

type Handle = *mut c_void;

const AL_POSITION: i32 = 0x1004;
const AL_VELOCITY: i32 = 0x1006;
const AL_LOOPING: i32 = 0x1007;
const AL_BUFFER: i32 = 0x1009;
const AL_VERSION: i32 = 0xB002;
const AL_FORMAT_MONO_FLOAT32: i32 = 0x10010;
const ALC_FREQUENCY: i32 = 0x1007;
const ALC_FLOAT_SOFT: i32 = 0x1406;
const ALC_STEREO_SOFT: i32 = 0x1501;
const ALC_FORMAT_CHANNELS_SOFT: i32 = 0x1990;
const ALC_FORMAT_TYPE_SOFT: i32 = 0x1991;
const ALC_HRTF_SOFT: i32 = 0x1992;

/// Calls one of the library's functions, by its name and C signature.
macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $type:ty),*) $(-> $result:ty)?) => {{
        let name = stringify!($name).as_bytes();
        $library.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(name)?($($value),*)
    }};
}

pub struct OpenAl {
    pub version: String,
    device: Handle,
    sources: [u32; SOURCES],
    set_vector: unsafe extern "C" fn(u32, i32, *const f32),
    defer_updates: unsafe extern "C" fn(),
    process_updates: unsafe extern "C" fn(),
    render_samples: unsafe extern "C" fn(Handle, *mut f32, i32),
}

impl OpenAl {
    /// The library reads its `hrtf-mode` once, so each mode gets its own copy of it, in `scratch`.
    pub fn new(prefix: &Path, mode: &str, scratch: &Path) -> Result<Self> {
        let (copy, config) = (scratch.join(format!("{mode}.so")), scratch.join(mode));
        std::fs::copy(prefix.join("lib/libopenal.so.1"), &copy)?;
        // The copy finds what it depends on beside itself.
        for entry in prefix.join("lib").read_dir()?.flatten() {
            let link = scratch.join(entry.file_name());
            if !link.is_symlink() {
                std::os::unix::fs::symlink(entry.path(), link)?;
            }
        }
        let hrtfs = prefix.join("share/openal/hrtf");
        let settings = format!("hrtf-mode = {mode}\nhrtf-paths = {}\n", hrtfs.display());
        std::fs::write(&config, format!("[general]\ndrivers = null\n{settings}"))?;
        // SAFETY: the benchmark has one thread. The library is never unloaded, the signatures are
        // those of its headers, and each pointer is to as much as the call is told.
        unsafe {
            std::env::set_var("ALSOFT_CONF", config);
            let al = Box::leak(Box::new(Library::new(copy)?));
            let device =
                call!(al, alcLoopbackOpenDeviceSOFT(std::ptr::null() => *const c_char) -> Handle);
            let attributes = [
                [ALC_FREQUENCY, RATE as i32],
                [ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT],
                [ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT],
                [ALC_HRTF_SOFT, 1],
                [0, 0],
            ];
            let attributes = attributes.as_flattened().as_ptr();
            let context =
                call!(al, alcCreateContext(device => Handle, attributes => *const i32) -> Handle);
            call!(al, alcMakeContextCurrent(context => Handle) -> c_char);
            let mut has_hrtf = 0;
            call!(al, alcGetIntegerv(device => Handle, ALC_HRTF_SOFT => i32, 1 => i32, &mut has_hrtf => *mut i32));
            if context.is_null() || has_hrtf == 0 {
                return Err("OpenAL Soft did not start with an HRTF".into());
            }

            let mut sources = [0; SOURCES];
            for (index, source) in sources.iter_mut().enumerate() {
                let (mut buffer, frames) = (0, noise(index));
                let bytes = size_of_val(&*frames) as i32;
                call!(al, alGenBuffers(1 => i32, &mut buffer => *mut u32));
                call!(al, alBufferData(
                    buffer => u32,
                    AL_FORMAT_MONO_FLOAT32 => i32,
                    frames.as_ptr() => *const f32,
                    bytes => i32,
                    RATE as i32 => i32
                ));
                call!(al, alGenSources(1 => i32, source => *mut u32));
                call!(al, alSourcei(*source => u32, AL_BUFFER => i32, buffer as i32 => i32));
                call!(al, alSourcei(*source => u32, AL_LOOPING => i32, 1 => i32));
                call!(al, alSourcePlay(*source => u32));
            }
            if call!(al, alGetError() -> i32) != 0 {
                return Err("OpenAL Soft refused a source".into());
            }
            let version = call!(al, alGetString(AL_VERSION => i32) -> *const c_char);
            Ok(Self {
                version: CStr::from_ptr(version).to_string_lossy().into(),
                device,
                sources,
                set_vector: *al.get(b"alSourcefv")?,
                defer_updates: *al.get(b"alDeferUpdatesSOFT")?,
                process_updates: *al.get(b"alProcessUpdatesSOFT")?,
                render_samples: *al.get(b"alcRenderSamplesSOFT")?,
            })
        }
    }
}

impl Player for OpenAl {
    fn move_sources(&mut self, poses: &[Pose], _: u32) {
        // SAFETY: the sources exist, and both properties are three floats.
        unsafe {
            (self.defer_updates)();
            for (&source, pose) in self.sources.iter().zip(poses) {
                (self.set_vector)(source, AL_POSITION, pose.position.as_ptr());
                (self.set_vector)(source, AL_VELOCITY, pose.velocity.as_ptr());
            }
            (self.process_updates)();
        }
    }

    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        // SAFETY: the device is open, and gives stereo floats.
        unsafe { (self.render_samples)(self.device, out.as_mut_ptr(), CALLBACK as i32) }
    }
}
