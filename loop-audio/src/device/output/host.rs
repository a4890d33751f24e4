//! Connects to cpal's hosts. All access goes through [`with_host`], which works around their
//! faults.

use std::{sync::OnceLock, thread};

use cpal::{Host, HostId, traits::HostTrait};
use parking_lot::Mutex;

use crate::device::system::{on_permanent_thread, quieten_alsa};

/// The connections to PulseAudio that are not in use. cpal leaves a connection open when it is
/// dropped, so a search for a device would soon reach the server's limit. Connections are reused to
/// avoid that.
static IDLE: Mutex<Vec<Host>> = Mutex::new(vec![]);

/// Does `work` on a host. Connecting can hang, so callers give this a thread of its own.
pub(in crate::device) fn with_host<T>(
    id: HostId,
    work: impl FnOnce(&Host) -> T,
) -> Result<T, String> {
    quieten_alsa();
    if cfg!(windows) {
        keep_com_alive()?;
    }
    let is_reused = id.name() == "PulseAudio";
    let idle = if is_reused { IDLE.lock().pop() } else { None };
    // A connection never works again once its server has stopped.
    let host = match idle.filter(|host| host.devices().is_ok()) {
        Some(host) => host,
        None => cpal::host_from_id(id).map_err(|error| error.to_string())?,
    };
    let outcome = work(&host);
    if is_reused {
        IDLE.lock().push(host);
    }
    Ok(outcome)
}

/// Keeps cpal's COM device enumerator alive on Windows.
///
/// cpal makes one enumerator for the whole process, on the first thread that needs it. It also
/// shuts COM down on each thread that ends, which can free the enumerator. So the enumerator must
/// be made on a thread that never ends.
fn keep_com_alive() -> Result<(), String> {
    static STARTED: OnceLock<Result<(), String>> = OnceLock::new();
    let make_enumerator = || _ = cpal::default_host().default_output_device();
    let start = || on_permanent_thread(make_enumerator, thread::park);
    STARTED.get_or_init(|| start().map_err(|error| error.to_string())).clone()
}
