//! Reads a MIDI file's bytes, with errors that give the byte offset.

/// The unread part of a file or of a chunk.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub bytes: &'a [u8],
    /// The offset of `bytes` in the file.
    pub offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    /// Returns a second reader of the next `count` bytes, or of all that remain if there are fewer.
    pub fn at_most(&self, count: usize) -> Self {
        Self { bytes: &self.bytes[..count.min(self.bytes.len())], ..*self }
    }

    /// Moves past `count` bytes, and returns a reader of them.
    pub fn split_off(&mut self, count: usize) -> Result<Self, String> {
        let offset = self.offset;
        Ok(Self { bytes: self.take(count)?, offset })
    }

    /// Reads a length, and then that many bytes.
    pub fn counted_bytes(&mut self) -> Result<&'a [u8], String> {
        let length = self.number()?;
        self.take(length as usize)
    }

    /// Reads a variable-length number, which has seven bits in each byte. The top bit is set in
    /// every byte but the last.
    pub fn number(&mut self) -> Result<u32, String> {
        let mut number = 0;
        for _ in 0..4 {
            let [byte] = self.array()?;
            number = number << 7 | u32::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(self.fault("a number is longer than four bytes"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], String> {
        self.take(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], String> {
        let left = self.bytes.len();
        let taken = self.bytes.split_off(..count).ok_or_else(|| {
            self.fault(format!("the data is cut short: {left} bytes are left of {count}"))
        })?;
        self.offset += count;
        Ok(taken)
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> String {
        format!("at byte {}: {cause}", self.offset)
    }
}
