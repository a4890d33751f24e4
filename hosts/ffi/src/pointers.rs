//! All reading and writing through the host's pointers.

use std::{
    ffi::{CStr, c_char},
    ptr::NonNull,
    slice,
};

use crate::status::{Failure, LwStatus, Outcome};

pub fn non_null<T>(pointer: *const T) -> Outcome<NonNull<T>> {
    let null = || Failure(LwStatus::NullPointer, "a pointer that is needed is null".into());
    NonNull::new(pointer.cast_mut()).ok_or_else(null)
}

/// An out-pointer for one result. Create it before doing the work, so that a call with a null
/// pointer fails before it changes anything.
pub struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    pub unsafe fn new(pointer: *mut T) -> Outcome<Self> {
        non_null(pointer).map(Self)
    }

    pub fn set(self, value: T) -> Outcome {
        // SAFETY: the caller of `new` guaranteed room for one value.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }
}

/// The out-pointers for a list of results and for its length.
pub struct OutList<T> {
    items: NonNull<T>,
    capacity: usize,
    count: Out<u32>,
}

impl<T> OutList<T> {
    /// Wraps the host's array. `items` may be null if `capacity` is 0.
    pub unsafe fn new(items: *mut T, capacity: u32, count: *mut u32) -> Outcome<Self> {
        let items = if capacity == 0 { NonNull::dangling() } else { non_null(items)? };
        Ok(Self { items, capacity: capacity as usize, count: Out::new(count)? })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Writes the items that fit, and sets the count to the total number of items.
    pub fn set(self, items: impl IntoIterator<Item = Outcome<T>>) -> Outcome {
        let mut count = 0;
        for item in items {
            if count < self.capacity {
                // SAFETY: the caller of `new` guaranteed room for `capacity` values.
                unsafe { self.items.add(count).write_unaligned(item?) };
            }
            count += 1;
        }
        self.count.set(count as u32)
    }
}

impl OutList<c_char> {
    /// Writes as much of `text` as fits, in whole characters and with a final zero. Sets the count
    /// to the number of bytes that all of it needs.
    pub fn set_text(self, text: &str) -> Outcome {
        let fits = text.floor_char_boundary(self.capacity.saturating_sub(1));
        let byte = |index| Ok(if index < fits { text.as_bytes()[index] as c_char } else { 0 });
        self.set((0..=text.len()).map(byte))
    }
}

pub unsafe fn read<T: Copy>(pointer: *const T) -> Outcome<T> {
    // SAFETY: the caller guarantees that the pointer is valid for one value.
    Ok(unsafe { non_null(pointer)?.read_unaligned() })
}

pub unsafe fn bytes<'a>(pointer: *const u8, count: u32) -> Outcome<&'a [u8]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller guarantees that the pointer is valid for `count` bytes.
    Ok(unsafe { slice::from_raw_parts(non_null(pointer)?.as_ptr(), count as usize) })
}

pub unsafe fn samples<'a>(pointer: *const f32, count: u32) -> Outcome<&'a [f32]> {
    if count > 1 << 28 || !pointer.is_aligned() {
        return Err(Failure::refused("audio may have at most 2^28 aligned samples"));
    }
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller guarantees that the pointer is valid for `count` values, and it is aligned.
    Ok(unsafe { slice::from_raw_parts(non_null(pointer)?.as_ptr(), count as usize) })
}

pub unsafe fn text<'a>(pointer: *const c_char) -> Outcome<&'a str> {
    // SAFETY: the caller guarantees that the text ends in a zero.
    let text = unsafe { CStr::from_ptr(non_null(pointer)?.as_ptr()) };
    let refusal = |_| Failure(LwStatus::BadText, format!("{text:?} is not UTF-8").into());
    text.to_str().map_err(refusal)
}

pub unsafe fn optional_text<'a>(pointer: *const c_char) -> Outcome<Option<&'a str>> {
    (!pointer.is_null()).then(|| text(pointer)).transpose()
}

/// Fills the host's audio buffer with silence, and returns it as a slice.
pub unsafe fn silence<'a>(pointer: *mut f32, frames: u32, channels: u32) -> Outcome<&'a mut [f32]> {
    let samples = u64::from(frames) * u64::from(channels);
    if channels == 0 || samples > 1 << 28 || !pointer.is_aligned() {
        return Err(Failure::refused("audio needs a channel, and at most 2^28 aligned samples"));
    }
    let start = non_null(pointer)?;
    // SAFETY: the caller guarantees room for `samples` values. The pointer is aligned, and the
    // memory is initialised before the slice is made.
    unsafe {
        start.write_bytes(0, samples as usize);
        Ok(slice::from_raw_parts_mut(start.as_ptr(), samples as usize))
    }
}
