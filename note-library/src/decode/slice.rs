//! A range of a file's bytes, read as if it were a whole file.

use std::{
    io::{self, ErrorKind, Read, Seek, SeekFrom},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use super::{Input, Result, size};

/// A range of a file. Slices share the open file, and each slice has its own position.
#[derive(Clone)]
pub(super) struct Slice {
    file: Arc<Mutex<Input>>,
    start: u64,
    length: u64,
    position: u64,
}

impl Slice {
    pub fn whole(mut file: Input) -> Result<Self> {
        let length = size(&mut file)?;
        Ok(Self { file: Arc::new(file.into()), start: 0, length, position: 0 })
    }

    /// Returns the part of `range` that is within this slice.
    pub fn slice(&self, range: Range<u64>) -> Self {
        let end = range.end.min(self.length);
        let start = range.start.min(end);
        let file = self.file.clone();
        Self { file, start: self.start + start, length: end - start, position: 0 }
    }

    pub fn len(&self) -> u64 {
        self.length
    }
}

impl Read for Slice {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let Some(left @ 1..) = self.length.checked_sub(self.position) else { return Ok(0) };
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start + self.position))?;
        let count = file.as_mut().take(left).read(bytes)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Slice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
