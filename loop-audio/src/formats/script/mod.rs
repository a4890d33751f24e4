//! Reads and writes scripts as RON.

mod read;
mod write;

pub(super) use self::read::read_script;
