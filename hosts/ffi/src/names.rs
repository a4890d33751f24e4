//! Interned names. The host gets names as handles, so that events and lists hold no pointers.

use std::{ffi::c_char, sync::Arc};

use crate::{
    engine::HostedEngine,
    handles::{self, LwName},
    pointers::OutList,
    status::{LwStatus, Outcome, guard},
};

impl HostedEngine {
    pub fn name(&self, name: &Arc<str>) -> Outcome<LwName> {
        let mut names = self.names.lock();
        if let Some(&handle) = names.get(name) {
            return Ok(handle);
        }
        let handle = handles::add(self.handle, name.clone())?;
        names.insert(name.clone(), handle);
        Ok(handle)
    }
}

/// Copies a name into `text`. `size` receives the number of bytes needed, including the final zero.
/// If that exceeds `capacity`, the copy is truncated, and still ends in a zero.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_name_text(
    name: LwName,
    text: *mut c_char,
    capacity: u32,
    size: *mut u32,
) -> LwStatus {
    guard(|| OutList::new(text, capacity, size)?.set_text(&handles::get::<Arc<str>>(name)?))
}
