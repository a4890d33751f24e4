//! OpenAL Soft, driven through `ALC_SOFT_loopback`.

use std::{
    ffi::{CStr, c_char},
    path::Path,
};

use libloading::Library;

use crate::{Handle, Result, call};

/// The property that holds a source's position, as three floats.
pub const AL_POSITION: i32 = 0x1004;

const AL_LOOPING: i32 = 0x1007;
const AL_BUFFER: i32 = 0x1009;
const AL_DIRECT_FILTER: i32 = 0x20005;
const AL_FILTER_TYPE: i32 = 0x8001;
const AL_FILTER_LOWPASS: i32 = 1;
const AL_LOWPASS_GAINHF: i32 = 2;
const AL_AUXILIARY_SEND_FILTER: i32 = 0x20006;
const AL_EFFECT_TYPE: i32 = 0x8001;
const AL_EFFECT_EAXREVERB: i32 = 0x8000;
const AL_EFFECTSLOT_EFFECT: i32 = 1;
const AL_EAXREVERB_DECAY_TIME: i32 = 6;
const AL_VERSION: i32 = 0xB002;
const AL_FORMAT_MONO_FLOAT32: i32 = 0x10010;
const ALC_FREQUENCY: i32 = 0x1007;
const ALC_FLOAT_SOFT: i32 = 0x1406;
const ALC_STEREO_SOFT: i32 = 0x1501;
const ALC_FORMAT_CHANNELS_SOFT: i32 = 0x1990;
const ALC_FORMAT_TYPE_SOFT: i32 = 0x1991;
const ALC_HRTF_SOFT: i32 = 0x1992;

/// A loopback device that renders stereo floats. New sources belong to whichever device their
/// library opened last.
pub struct OpenAl {
    /// The library itself, for the calls that are not wrapped here.
    pub library: &'static Library,
    rate: i32,
    device: Handle,
    context: Handle,
    render_samples: unsafe extern "C" fn(Handle, *mut f32, i32),
    destroy_context: unsafe extern "C" fn(Handle),
    close_device: unsafe extern "C" fn(Handle) -> c_char,
}

/// Writes the `[general]` settings that a library reads when it opens its first device.
///
/// # Safety
///
/// No other thread may be reading the environment.
pub unsafe fn configure(file: &Path, settings: &str) -> Result<()> {
    std::fs::write(file, format!("[general]\ndrivers = null\n{settings}"))?;
    // SAFETY: the caller guarantees that no other thread is reading the environment.
    unsafe { std::env::set_var("ALSOFT_CONF", file) };
    Ok(())
}

impl OpenAl {
    /// Opens a device, and makes its context the current one.
    pub fn open(library: &'static Library, rate: u32, hrtf: bool) -> Result<Self> {
        let attributes = [
            [ALC_FREQUENCY, rate as i32],
            [ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT],
            [ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT],
            [ALC_HRTF_SOFT, hrtf.into()],
            [0, 0],
        ];
        let (al, attributes, mut has_hrtf) = (library, attributes.as_flattened().as_ptr(), 0);
        // SAFETY: the signatures match the library's headers, and the attributes end with a zero.
        unsafe {
            let device =
                call!(al, alcLoopbackOpenDeviceSOFT(std::ptr::null() => *const c_char) -> Handle);
            let context =
                call!(al, alcCreateContext(device => Handle, attributes => *const i32) -> Handle);
            call!(al, alcMakeContextCurrent(context => Handle) -> c_char);
            call!(al, alcGetIntegerv(device => Handle, ALC_HRTF_SOFT => i32, 1 => i32, &mut has_hrtf => *mut i32));
            if context.is_null() || has_hrtf != i32::from(hrtf) {
                return Err("OpenAL Soft did not start with the settings asked for".into());
            }
            Ok(Self {
                library,
                rate: rate as i32,
                device,
                context,
                render_samples: *al.get(b"alcRenderSamplesSOFT")?,
                destroy_context: *al.get(b"alcDestroyContext")?,
                close_device: *al.get(b"alcCloseDevice")?,
            })
        }
    }

    /// Returns the library's version, such as `1.25.2`.
    pub fn version(&self) -> Result<String> {
        // SAFETY: a context is current, so the call returns a valid string.
        let version = unsafe {
            CStr::from_ptr(call!(self.library, alGetString(AL_VERSION => i32) -> *const c_char))
        };
        Ok(version.to_str()?.rsplit(' ').next().unwrap_or_default().into())
    }

    /// Copies mono frames at the device's rate into a new buffer.
    pub fn add_buffer(&self, frames: &[f32]) -> Result<u32> {
        let mut buffer = 0;
        // SAFETY: each pointer is valid for the size that is passed with it.
        unsafe {
            call!(self.library, alGenBuffers(1 => i32, &mut buffer => *mut u32));
            call!(self.library, alBufferData(
                buffer => u32,
                AL_FORMAT_MONO_FLOAT32 => i32,
                frames.as_ptr() => *const f32,
                size_of_val(frames) as i32 => i32,
                self.rate => i32
            ));
        }
        Ok(buffer)
    }

    /// Loops a buffer on a new source.
    pub fn play(&self, buffer: u32) -> Result<u32> {
        let (al, mut source) = (self.library, 0);
        // SAFETY: the pointer is to one source, and the library checks the rest.
        unsafe {
            call!(al, alGenSources(1 => i32, &mut source => *mut u32));
            call!(al, alSourcei(source => u32, AL_BUFFER => i32, buffer as i32 => i32));
            call!(al, alSourcei(source => u32, AL_LOOPING => i32, 1 => i32));
            call!(al, alSourcePlay(source => u32));
        }
        self.check().map(|()| source)
    }

    /// Sends sources to one new EAX reverb, which has the default settings except for its decay time.
    pub fn add_reverb(&self, sources: &[u32], decay_seconds: f32) -> Result<()> {
        let (al, mut effect, mut slot) = (self.library, 0, 0);
        // SAFETY: each pointer is to one name, and the library checks the rest.
        unsafe {
            call!(al, alGenEffects(1 => i32, &mut effect => *mut u32));
            call!(al, alEffecti(effect => u32, AL_EFFECT_TYPE => i32, AL_EFFECT_EAXREVERB => i32));
            call!(al, alEffectf(effect => u32, AL_EAXREVERB_DECAY_TIME => i32, decay_seconds => f32));
            call!(al, alGenAuxiliaryEffectSlots(1 => i32, &mut slot => *mut u32));
            call!(al, alAuxiliaryEffectSloti(slot => u32, AL_EFFECTSLOT_EFFECT => i32, effect as i32 => i32));
            for &source in sources {
                call!(al, alSource3i(source => u32, AL_AUXILIARY_SEND_FILTER => i32, slot as i32 => i32, 0 => i32, 0 => i32));
            }
        }
        self.check()
    }

    /// Gives the direct sound of each source a low-pass filter, which leaves this gain to the treble.
    pub fn add_low_pass(&self, sources: &[u32], treble: f32) -> Result<()> {
        let (al, mut filter) = (self.library, 0);
        // SAFETY: the pointer is to one name, and the library checks the rest.
        unsafe {
            call!(al, alGenFilters(1 => i32, &mut filter => *mut u32));
            call!(al, alFilteri(filter => u32, AL_FILTER_TYPE => i32, AL_FILTER_LOWPASS => i32));
            call!(al, alFilterf(filter => u32, AL_LOWPASS_GAINHF => i32, treble => f32));
            for &source in sources {
                call!(al, alSourcei(source => u32, AL_DIRECT_FILTER => i32, filter as i32 => i32));
            }
        }
        self.check()
    }

    /// Returns an error if any call has failed since the last check.
    pub fn check(&self) -> Result<()> {
        // SAFETY: the function takes no arguments.
        match unsafe { call!(self.library, alGetError() -> i32) } {
            0 => Ok(()),
            error => Err(format!("OpenAL Soft refused a call with error {error:#x}").into()),
        }
    }

    /// Overwrites `out` with the next frames, as interleaved stereo.
    pub fn render(&mut self, out: &mut [f32]) {
        // SAFETY: the device is open, and renders stereo floats.
        unsafe { (self.render_samples)(self.device, out.as_mut_ptr(), out.len() as i32 / 2) }
    }
}

impl Drop for OpenAl {
    fn drop(&mut self) {
        // SAFETY: `self` owns both handles, and they are not used again.
        unsafe {
            (self.destroy_context)(self.context);
            (self.close_device)(self.device);
        }
    }
}
