//! Playback on an audio device that the library opens.

use std::ffi::{c_char, c_void};

pub use backend::Output;

use crate::{
    engine::hosted,
    handles::{LwEngine, LwName},
    pointers::{Out, non_null, optional_text},
    status::{Failure, LwStatus, guard},
};

#[cfg(feature = "device")]
mod backend {
    pub use loop_audio::Output;
    use loop_audio::{OutputConfig, OutputState};

    use crate::{
        handles::LwEngine,
        renderer_slot,
        status::{Failure, Outcome},
    };

    pub fn open(engine: LwEngine, device: Option<&str>) -> Outcome<Output> {
        super::check_context()?;
        let config = OutputConfig { device: device.map(Into::into), ..OutputConfig::default() };
        let output = Output::open_with(renderer_slot::take(engine)?, &config);
        output.map_err(|error| Failure::refused(error.to_string()))
    }

    pub fn close(engine: LwEngine, output: Output) -> Outcome {
        renderer_slot::put(engine, output.close().ok_or(Failure::refused("the device has hung"))?)
    }

    pub fn problem(output: &Output) -> Option<String> {
        match output.state() {
            OutputState::Playing(_) => None,
            OutputState::Silent(why) | OutputState::Lost(why) => Some(why.to_string()),
        }
    }
}

/// Without the `device` feature the output functions are still exported, so that one header fits
/// every build.
#[cfg(not(feature = "device"))]
mod backend {
    use crate::{
        handles::LwEngine,
        status::{Failure, Outcome},
    };

    pub enum Output {}

    pub fn open(_: LwEngine, _: Option<&str>) -> Outcome<Output> {
        Err(Failure::refused("the library was built without the feature `device`"))
    }

    pub fn close(_: LwEngine, output: Output) -> Outcome {
        match output {}
    }

    pub fn problem(output: &Output) -> Option<String> {
        match *output {}
    }
}

/// Fails if the system cannot open a device yet.
#[cfg(feature = "device")]
pub fn check_context() -> crate::status::Outcome {
    #[cfg(target_os = "android")]
    if !crate::android::has_context() {
        return Err(Failure::refused("Android's context is not set: call lw_android_init"));
    }
    Ok(())
}

fn not_open() -> Failure {
    Failure::refused("no output is open")
}

/// Gives the library Android's `JavaVM*` and a `Context` object, which opening a device needs.
/// `context` may be null, for the application's own. A library that Java or Unity loads finds both
/// by itself, so call this only after `dlopen` or static linking. The library keeps `vm`. On other
/// systems this does nothing.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_android_init(vm: *mut c_void, context: *mut c_void) -> LwStatus {
    guard(|| {
        let _pointers = (non_null(vm)?, context);
        #[cfg(all(target_os = "android", feature = "device"))]
        crate::android::set_context(vm.cast(), context.cast())
            .map_err(|error| Failure::refused(format!("Android gave no context: {error}")))?;
        Ok(())
    })
}

/// Starts playing on the named device, or on the default device if `device` is null. If there is no
/// such device, the engine runs silently on a timer, and `lw_output_problem` says why. `lw_render`
/// is refused while the output is open.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_output_open(engine: LwEngine, device: *const c_char) -> LwStatus {
    guard(|| {
        let hosted = hosted(engine)?;
        let mut output = hosted.output.lock();
        *output = Some(backend::open(engine, optional_text(device)?)?);
        Ok(())
    })
}

/// Gets the reason that the open output is silent, as a name. `problem` receives 0 while the device
/// plays.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_output_problem(engine: LwEngine, problem: *mut LwName) -> LwStatus {
    guard(|| {
        let hosted = hosted(engine)?;
        let why = backend::problem(hosted.output.lock().as_ref().ok_or_else(not_open)?);
        Out::new(problem)?.set(why.map_or(Ok(0), |why| hosted.name(&why.into()))?)
    })
}

/// Closes the device. The host can then call `lw_render`, or open another device.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_output_close(engine: LwEngine) -> LwStatus {
    guard(|| backend::close(engine, hosted(engine)?.output.lock().take().ok_or_else(not_open)?))
}
