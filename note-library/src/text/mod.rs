//! The code that every file format shares. It reads RON with errors that give a line and a column,
//! resolves the paths that files contain, and writes files safely.

mod atomic;
mod backup;
mod cause;
mod encoding;
mod entries;
mod locate;
mod path;
mod position;
mod ron_file;
mod version;

pub use atomic::{StagedFile, rename_patiently, write_atomically};
pub use backup::{back_up, holds};
pub(crate) use cause::unknown;
pub(crate) use encoding::{decode_mostly_utf8, decode_text};
pub use entries::Entries;
pub use locate::is_path;
pub(crate) use locate::suggest_file;
pub(crate) use path::{file_stem, folder_of, match_name, real_dir, resolve_checked};
pub use path::{relative_path, resolve_path};
pub use ron_file::RonFile;
