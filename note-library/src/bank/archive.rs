//! Reads and writes the binary format of a pack.
//!
//! A pack holds, in order: a signature, the version, a checksum of the rest, the length of the
//! index, the index in RON, and the files. Numbers are 32 bits and little-endian.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, ErrorKind},
    ops::Range,
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::{AssetFile, Assets};

pub(super) const SIGNATURE: &[u8; 8] = b"LOOPPACK";
const VERSION: u32 = 1;

type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Index {
    /// The path of the bank's own RON file.
    pub bank: String,
    /// The byte range of each file, counted from the end of the index.
    pub files: BTreeMap<String, Range<usize>>,
}

/// The files in a pack, read in place without copying.
pub(super) struct Archive {
    pub index: Index,
    body: Slice,
}

struct Slice(Bytes, Range<usize>);

pub(super) fn write(index: &Index, body: &[u8]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let index = ron::to_string(index)?;
    let checked = [&u32::try_from(index.len())?.to_le_bytes(), index.as_bytes(), body];
    let mut checksum = crc32fast::Hasher::new();
    checked.iter().for_each(|part| checksum.update(part));
    let header = [&SIGNATURE[..], &VERSION.to_le_bytes(), &checksum.finalize().to_le_bytes()];
    Ok([header, checked].as_flattened().concat())
}

impl Archive {
    pub fn read(bytes: Bytes) -> Result<Self, String> {
        const DAMAGED: &str = "damaged or cut short; pack the bank again";
        let all = (*bytes).as_ref();
        let rest =
            all.strip_prefix(SIGNATURE).ok_or("not a pack; `loopwood bank pack` makes one")?;
        let (version, rest) = number(rest).ok_or(DAMAGED)?;
        if version != VERSION {
            return Err(format!("version {version}, but this Loopwood reads version {VERSION}"));
        }
        let intact = number(rest).filter(|(checksum, rest)| *checksum == crc32fast::hash(rest));
        let parts = intact.and_then(|(_, rest)| {
            let (length, rest) = number(rest)?;
            let (index, body) = rest.split_at_checked(length as usize)?;
            let index: Index = ron::de::from_bytes(index).ok()?;
            let fits = index.files.values().all(|range| body.get(range.clone()).is_some());
            fits.then_some((index, all.len() - body.len()..all.len()))
        });
        let (index, body) = parts.ok_or(DAMAGED)?;
        Ok(Self { index, body: Slice(bytes, body) })
    }
}

impl Assets for Archive {
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>> {
        let file = self.index.files.get(path).ok_or(ErrorKind::NotFound)?;
        let Slice(bytes, body) = &self.body;
        let range = body.start + file.start..body.start + file.end;
        Ok(Box::new(Cursor::new(Slice(bytes.clone(), range))))
    }
}

impl AsRef<[u8]> for Slice {
    fn as_ref(&self) -> &[u8] {
        &(*self.0).as_ref()[self.1.clone()]
    }
}

fn number(bytes: &[u8]) -> Option<(u32, &[u8])> {
    bytes.split_first_chunk().map(|(number, rest)| (u32::from_le_bytes(*number), rest))
}
