//! Ctrl-C as an error, so that half-written files are removed.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

use crate::Result;

pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// The first signal from now on is only noted. A second one kills.
    pub fn catch() -> Result<Self> {
        let signalled = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&signalled))?;
            flag::register(signal, Arc::clone(&signalled))?;
        }
        Ok(Self(signalled))
    }

    /// Fails once a signal has come.
    pub fn check(&self) -> Result {
        match self.0.load(Ordering::Relaxed) {
            true => Err("interrupted; nothing was written".into()),
            false => Ok(()),
        }
    }
}
