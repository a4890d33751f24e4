//! Reads long samples from their files while they play.
//!
//! A [`Stream`] keeps its first chunks in memory, so a note starts at once. Meanwhile the
//! [`Streamer`]'s worker makes the next chunks, and passes them to the voice through a [`Feed`].
//! A chunk depends only on the file and on its number, so timing cannot change what is heard.

mod chunk_reader;
mod residency;
mod streamer;
mod worker;

use note_library::{Problem, SampleReader};

use self::chunk_reader::ChunkReader;
pub(super) use self::residency::Extent;
pub(crate) use self::streamer::Streamer;
use crate::prepared::{Stream, StreamFile};

/// The seconds of audio that are prepared ahead of a voice. A read may take this long before it is
/// late.
const SECONDS_AHEAD: f64 = 0.65;

/// Makes a stream, and reads its first `head` chunks into memory.
pub(super) fn open_stream(
    file: StreamFile,
    reader: SampleReader,
    head: usize,
) -> Result<Stream, Problem> {
    let mut reader = ChunkReader::new(reader);
    let head = (0..head).map(|number| reader.chunk(&file, number)).collect::<Result<_, _>>()?;
    Ok(Stream { head, file })
}
