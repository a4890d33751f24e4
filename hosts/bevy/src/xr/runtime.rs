//! What the plugin asks of the OpenXR runtime. Each answer comes from an extension, which a runtime
//! may lack.

use openxr::{ExtensionSet, Instance};

pub(super) fn enable_extensions(extensions: &mut ExtensionSet) {
    #[cfg(windows)]
    {
        extensions.khr_win32_convert_performance_counter_time = true;
        extensions.oculus_audio_device_guid = true;
    }
    #[cfg(not(windows))]
    {
        extensions.khr_convert_timespec_time = true;
    }
}

/// Returns the runtime's current time in nanoseconds, if its clock can be read.
pub(super) fn read_clock(instance: &Instance) -> Option<i64> {
    #[cfg(windows)]
    let extension = instance.exts().khr_win32_convert_performance_counter_time;
    #[cfg(not(windows))]
    let extension = instance.exts().khr_convert_timespec_time;
    // `now` panics without the extension.
    extension.and_then(|_| instance.now().ok()).map(|now| now.as_nanos())
}

/// Returns the WASAPI endpoint id of the headset's audio output, if the runtime names one.
#[cfg(feature = "device")]
#[expect(unsafe_code, reason = "the openxr crate has no safe wrapper for this extension")]
pub(super) fn audio_output_id(instance: &Instance) -> Option<String> {
    let get_id = instance.exts().oculus_audio_device_guid?.get_audio_output_device_guid;
    let mut buffer = [0; openxr::sys::MAX_AUDIO_DEVICE_STR_SIZE_OCULUS];
    // SAFETY: The function was loaded for this instance, which is alive, and the buffer has the
    // length that the extension requires.
    let result = unsafe { get_id(instance.as_raw(), buffer.as_mut_ptr()) };
    if result.into_raw() < 0 {
        log::warn!("OpenXR did not name the headset's audio device: {result}");
        return None;
    }
    // An endpoint id is ASCII, so each `wchar_t` is a whole character.
    let units = buffer.into_iter().take_while(|&unit| unit != 0);
    let id: Option<String> = units.map(|unit| u8::try_from(unit).ok().map(char::from)).collect();
    id.filter(|id| !id.is_empty())
}
