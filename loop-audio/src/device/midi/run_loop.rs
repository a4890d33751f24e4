//! Keeps Core MIDI's list of ports up to date.
//!
//! Core MIDI tells a process of new and removed ports through the run loop of the thread that made
//! the process's first client. Unless that loop runs, the list stays as it was at the start.

use std::{sync::Once, thread};

use core_foundation::runloop::CFRunLoop;
use coremidi::{Client, Notification};

use super::{SCAN_INTERVAL, ports::CLIENT_NAME};
use crate::device::system::on_permanent_thread;

/// Makes a client on a thread that runs its run loop until the process ends. Call this before any
/// other client is made.
pub(super) fn start() {
    static STARTED: Once = Once::new();
    // midir's clients ask for no notifications, so this one does. Dropping it does not close it.
    let make_client = || _ = Client::new_with_notifications(CLIENT_NAME, |_: &Notification| {});
    // A run loop returns at once if it has nothing to wait for.
    let run = || {
        CFRunLoop::run_current();
        thread::sleep(SCAN_INTERVAL);
    };
    // Without the thread, the ports that are already plugged in still work.
    STARTED.call_once(|| drop(on_permanent_thread(make_client, run)));
}
