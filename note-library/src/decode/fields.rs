//! Reads the numbers in a binary header.

use super::Result;

/// The byte order of a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Little,
    Big,
}

impl Order {
    /// Reads up to eight bytes as an unsigned number.
    #[inline(always)]
    pub fn unsigned(self, bytes: &[u8]) -> u64 {
        let append = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }
}

/// Reads a header's fields one after another.
pub(super) struct Fields<'a> {
    rest: &'a [u8],
    order: Order,
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8], order: Order) -> Self {
        Self { rest: bytes, order }
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        Ok(self.rest.split_off(..count).ok_or("damaged: its header is cut short")?)
    }

    /// Reads an unsigned number that is `count` bytes long.
    pub fn number(&mut self, count: usize) -> Result<u64> {
        Ok(self.order.unsigned(self.bytes(count)?))
    }

    /// Reads several unsigned numbers, whose lengths in bytes are `counts`.
    pub fn numbers<const N: usize>(&mut self, counts: [usize; N]) -> Result<[u64; N]> {
        let mut numbers = [0; N];
        for (number, count) in numbers.iter_mut().zip(counts) {
            *number = self.number(count)?;
        }
        Ok(numbers)
    }
}
