#![allow(unsafe_code)]

use std::{
    ffi::{CStr, CString, c_char},
    path::Path,
    ptr::null_mut,
};

use libloading::Library;
use loopwood_benches::{Handle, call};

use super::{Contender, Player, sound_font};
use crate::{
    Result,
    workload::{CALLBACK, RATE, ROOT, VOICES, Workload},
};

/// FluidSynth's fastest, default and best interpolations, with their values of `fluid_interp`.
const INTERPOLATIONS: [(&str, i32); 3] = [("nearest", 0), ("4th order", 4), ("7th order", 7)];
const SETTINGS: [(&CStr, i32); 5] = [
    (c"synth.polyphony", VOICES as i32),
    (c"synth.reverb.active", 0),
    (c"synth.chorus.active", 0),
    (c"synth.threadsafe-api", 0),
    (c"synth.lock-memory", 0),
];
const WARNINGS: i32 = 2;
const FAILED: i32 = -1;
const EVERY_CHANNEL: i32 = -1;

/// The signature of `fluid_synth_write_float`. It takes the synthesiser and the number of frames,
/// then a buffer, an offset and a stride for each channel.
type Write = unsafe extern "C" fn(Handle, i32, *mut f32, i32, i32, *mut f32, i32, i32) -> i32;

struct FluidSynth {
    synth: Handle,
    settings: Handle,
    write: Write,
    delete_synth: unsafe extern "C" fn(Handle),
    delete_settings: unsafe extern "C" fn(Handle),
}

pub fn contenders(prefix: &Path, scratch: &Path) -> Result<[Contender; 3]> {
    let library = loopwood_benches::load(prefix.join("lib/libfluidsynth.so.3"))?;
    // Turn off warnings, or FluidSynth would warn at every start that the font has no drum kit.
    // SAFETY: a log level's function may be null.
    unsafe {
        call!(library, fluid_set_log_function(WARNINGS => i32, null_mut() => Handle, null_mut() => Handle) -> Handle)
    };
    // SAFETY: the function returns a static string.
    let version = unsafe { CStr::from_ptr(call!(library, fluid_version_str() -> *const c_char)) };
    Ok(INTERPOLATIONS.map(|(mode, interpolation)| {
        let (name, scratch) =
            (format!("FluidSynth {}, {mode}", version.to_string_lossy()), scratch.to_owned());
        Contender::new(name, move |workload| start(library, interpolation, workload, &scratch))
    }))
}

fn start(
    fluid: &'static Library,
    interpolation: i32,
    workload: &Workload,
    scratch: &Path,
) -> Result<Box<dyn Player>> {
    // FluidSynth shares samples between fonts that have the same path, so each font gets a new
    // path.
    let font = tempfile::NamedTempFile::new_in(scratch)?;
    std::fs::write(&font, sound_font::write(workload))?;
    let path = CString::new(font.path().as_os_str().as_encoded_bytes())?;
    // SAFETY: the signatures match the library's headers, and every string ends with a zero.
    unsafe {
        let settings = call!(fluid, new_fluid_settings() -> Handle);
        let mut results = Vec::new();
        for (name, value) in SETTINGS {
            let name = name.as_ptr();
            results.push(call!(fluid, fluid_settings_setint(settings => Handle, name => *const c_char, value => i32) -> i32));
        }
        let name = c"synth.sample-rate".as_ptr();
        results.push(call!(fluid, fluid_settings_setnum(settings => Handle, name => *const c_char, RATE.into() => f64) -> i32));
        let synth = call!(fluid, new_fluid_synth(settings => Handle) -> Handle);
        results.extend([
            call!(fluid, fluid_synth_sfload(synth => Handle, path.as_ptr() => *const c_char, 1 => i32) -> i32),
            call!(fluid, fluid_synth_set_interp_method(synth => Handle, EVERY_CHANNEL => i32, interpolation => i32) -> i32),
            call!(fluid, fluid_synth_noteon(synth => Handle, 0 => i32, ROOT.into() => i32, 127 => i32) -> i32),
        ]);
        if results.contains(&FAILED) {
            return Err("FluidSynth refused a setting, the font or the note".into());
        }
        Ok(Box::new(FluidSynth {
            synth,
            settings,
            write: *fluid.get(b"fluid_synth_write_float")?,
            delete_synth: *fluid.get(b"delete_fluid_synth")?,
            delete_settings: *fluid.get(b"delete_fluid_settings")?,
        }))
    }
}

impl Player for FluidSynth {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        let out = out.as_mut_ptr();
        // SAFETY: each channel is written to every other float of `out`.
        unsafe { (self.write)(self.synth, CALLBACK as i32, out, 0, 2, out, 1, 2) };
    }
}

impl Drop for FluidSynth {
    fn drop(&mut self) {
        // SAFETY: `self` owns both handles, and the settings outlive the synthesiser.
        unsafe {
            (self.delete_synth)(self.synth);
            (self.delete_settings)(self.settings);
        }
    }
}
