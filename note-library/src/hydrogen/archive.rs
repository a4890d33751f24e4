//! Reads the files of a tar archive, which may be gzipped. Nothing here writes to the disk.

use std::{
    io::{self, BufRead, BufReader, Read},
    ops::ControlFlow,
    path::Path,
};

use flate2::bufread::MultiGzDecoder;

use crate::{Problem, open_file};

/// The limit on an archive's size once it is decompressed.
const MAX_BYTES: u64 = 1 << 30;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Gives `visit` the path and the contents of each ordinary file, until it breaks. Links, folders
/// and devices are skipped.
pub(super) fn visit_files<T>(
    archive: &Path,
    mut visit: impl FnMut(&str, &mut dyn Read) -> io::Result<ControlFlow<T>>,
) -> Result<Option<T>, Problem> {
    let file = open_file(archive).map_err(|error| Problem::in_file(archive, error))?;
    let mut input = BufReader::new(file);
    let is_gzipped = input.fill_buf().is_ok_and(|start| start.starts_with(&GZIP_MAGIC));
    let input: Box<dyn Read> =
        if is_gzipped { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };

    // The reason is left out, because the tar reader's errors quote the archive's raw bytes.
    let damaged = |_| Problem::in_file(archive, "not a tar archive, or a damaged one");
    let mut tar = tar::Archive::new(input.take(MAX_BYTES));
    for entry in tar.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        if entry.raw_file_position().saturating_add(entry.size()) > MAX_BYTES {
            return Err(Problem::in_file(archive, "over the limit of 1 GB when unpacked"));
        }
        if entry.header().entry_type().is_file() {
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if let ControlFlow::Break(found) = visit(&path, &mut entry).map_err(damaged)? {
                return Ok(Some(found));
            }
        }
    }
    // Gzip's checksum comes after the archive's end, and is checked only when it is read.
    io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(damaged)?;
    Ok(None)
}
