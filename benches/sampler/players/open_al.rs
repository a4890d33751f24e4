#![allow(unsafe_code)]

use std::{
    env::consts::ARCH,
    ffi::{CStr, c_char},
    path::{Path, PathBuf},
};

use libloading::Library;
use loopwood_benches::{
    call,
    open_al::{self, AL_POSITION, OpenAl},
};

use super::{Contender, Player};
use crate::{
    Result,
    workload::{CALLBACK, RATE, Workload},
};

const AL_PITCH: i32 = 0x1003;
const AL_GAIN: i32 = 0x100A;
const AL_NUM_RESAMPLERS_SOFT: i32 = 0x1210;
const AL_SOURCE_RESAMPLER_SOFT: i32 = 0x1212;
const AL_RESAMPLER_NAME_SOFT: i32 = 0x1213;

/// OpenAL Soft's two fastest resamplers, then its two best.
const RESAMPLERS: [&str; 4] = ["Nearest", "Linear", "47th order Sinc (fast)", "47th order Sinc"];

/// Returns a contender for each resampler. Debian's own copy of the library is included if it is
/// installed, because its version, 1.19, is faster than later ones.
pub fn contenders(prefix: &Path, scratch: &Path) -> Result<Vec<Contender>> {
    // SAFETY: no other thread of the benchmark reads the environment.
    unsafe { open_al::configure(&scratch.join("alsoft.conf"), "")? };
    let mut copies = vec![(prefix.join("lib/libopenal.so.1"), &RESAMPLERS[..])];
    let debian = PathBuf::from(format!("/usr/lib/{ARCH}-linux-gnu/libopenal.so.1"));
    copies.extend(debian.exists().then_some((debian, &RESAMPLERS[..2])));

    let mut contenders = Vec::new();
    for (path, resamplers) in copies {
        let library = loopwood_benches::load(path)?;
        let version = OpenAl::open(library, RATE, false)?.version()?;
        contenders.extend(resamplers.iter().map(|&resampler| {
            let name = format!("OpenAL Soft {version}, {}", resampler.to_lowercase());
            Contender::new(name, move |workload| start(library, resampler, workload))
        }));
    }
    Ok(contenders)
}

fn start(
    library: &'static Library,
    resampler: &str,
    workload: &Workload,
) -> Result<Box<dyn Player>> {
    let al = OpenAl::open(library, RATE, false)?;
    let resampler = find_resampler(library, resampler)?;
    let buffers = workload.samples.iter().map(|frames| al.add_buffer(frames));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    for voice in &workload.voices {
        let source = al.play(buffers[voice.sample])?;
        // A full pan is at the speaker, 30° from straight ahead.
        let (right, ahead) = (voice.pan * 30f32.to_radians()).sin_cos();
        let position = [right, 0.0, -ahead];
        // SAFETY: the signatures match the library's headers, and a position is three floats.
        unsafe {
            call!(library, alSourcefv(source => u32, AL_POSITION => i32, position.as_ptr() => *const f32));
            call!(library, alSourcef(source => u32, AL_GAIN => i32, voice.gain => f32));
            call!(library, alSourcef(source => u32, AL_PITCH => i32, voice.speed() as f32 => f32));
            call!(library, alSourcei(source => u32, AL_SOURCE_RESAMPLER_SOFT => i32, resampler => i32));
        }
    }
    al.check()?;
    Ok(Box::new(al))
}

fn find_resampler(al: &Library, wanted: &str) -> Result<i32> {
    // SAFETY: a context is current, so every index below the count of resamplers has a name.
    unsafe {
        for index in 0..call!(al, alGetInteger(AL_NUM_RESAMPLERS_SOFT => i32) -> i32) {
            let name = call!(al, alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT => i32, index => i32) -> *const c_char);
            if CStr::from_ptr(name).to_str()? == wanted {
                return Ok(index);
            }
        }
    }
    Err(format!("OpenAL Soft has no resampler called {wanted}").into())
}

impl Player for OpenAl {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        OpenAl::render(self, out);
    }
}
