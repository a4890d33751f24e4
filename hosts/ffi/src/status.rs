//! Converts errors and panics to a status code, and stores a message for the calling thread.

use std::{
    borrow::Cow,
    cell::Cell,
    ffi::c_char,
    panic::{AssertUnwindSafe, catch_unwind},
};

use loop_audio::Error;

/// The result of a call. After any failure, `lw_last_error` has the details.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LwStatus {
    /// The call succeeded.
    Ok = 0,
    /// The handle's object has been freed, is of another kind, or never existed.
    StaleHandle = 1,
    /// A required pointer is null.
    NullPointer = 2,
    /// Text is not UTF-8.
    BadText = 3,
    /// A value is out of range, a name is unknown, or the song does not allow the edit.
    Refused = 4,
    /// A file cannot be read or written.
    File = 5,
    /// The command queue is full. Try again once the audio thread has run.
    QueueFull = 6,
    /// Another thread, or the device, is using the renderer.
    Busy = 7,
    /// The library hit an internal fault. Destroy the engine.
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
    /// The last error message. Its size is fixed, so that an audio thread can fail without
    /// allocating.
    static MESSAGE: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

/// Runs the body of an exported function, and turns an error or a panic into a status.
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

/// Returns the error message of this thread's last failed call. The pointer is never null. The next
/// failure overwrites the text, and the pointer is valid until the thread ends.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn lw_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}
