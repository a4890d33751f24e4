//! Errors and panics become a code, and a message for the calling thread.

use std::{
    borrow::Cow,
    cell::Cell,
    ffi::c_char,
    panic::{AssertUnwindSafe, catch_unwind},
};

use loop_audio::Error;

/// How a call went. After any but the first, `lw_last_error` says more.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LwStatus {
    /// It worked.
    Ok = 0,
    /// A handle's object is gone, or is of another kind, or never was.
    StaleHandle = 1,
    /// A pointer that is needed is null.
    NullPointer = 2,
    /// Text is not UTF-8.
    BadText = 3,
    /// A value out of range, an unknown name, or an edit that the song does not allow.
    Refused = 4,
    /// A file cannot be read or written.
    File = 5,
    /// The audio thread has not taken the earlier commands. Try again once it has run.
    QueueFull = 6,
    /// Another thread, or the device, has the renderer.
    Busy = 7,
    /// A fault in the library. Destroy the engine.
    Panic = 8,
}

pub struct Failure(pub LwStatus, pub Cow<'static, str>);

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn refused(message: impl Into<Cow<'static, str>>) -> Self {
        Self(LwStatus::Refused, message.into())
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let status = match error {
            Error::File(_) => LwStatus::File,
            Error::QueueFull => LwStatus::QueueFull,
            _ => LwStatus::Refused,
        };
        Self(status, error.to_string().into())
    }
}

const MESSAGE_BYTES: usize = 2048;

thread_local! {
    /// Of a fixed size, so that an audio thread can fail without allocating.
    static MESSAGE: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

/// Runs the body of an exported function.
pub fn guard(body: impl FnOnce() -> Outcome) -> LwStatus {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(Failure(LwStatus::Panic, format!("Loopwood panicked: {text}").into()))
    });
    let Err(Failure(status, message)) = outcome else { return LwStatus::Ok };
    let length = message.floor_char_boundary(MESSAGE_BYTES - 1);
    let mut bytes = [0; MESSAGE_BYTES];
    bytes[..length].copy_from_slice(&message.as_bytes()[..length]);
    MESSAGE.set(bytes);
    status
}

/// Why this thread's last failed call failed. Never null; the next failure overwrites it, and it
/// ends with the thread.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn lw_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}
