use std::{
    fmt, fs,
    io::{self, ErrorKind, Read, Write},
    path::Path,
};

use loop_audio::note_library::open_file;

use crate::Error;

/// A longer file is not read to its end, because it cannot be a key.
const MOST_BYTES: u64 = 1024;

/// The secret that a shared loop's players have in common. Its file holds 64 hexadecimal digits.
#[derive(Clone)]
pub struct Key(pub(crate) [u8; 32]);

/// Does not show the secret.
impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").finish_non_exhaustive()
    }
}

impl Key {
    /// Makes a new key from the system's random numbers.
    pub fn random() -> io::Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self(bytes))
    }

    /// Reads a key from its file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let read = || {
            let (mut bytes, mut key) = (vec![], [0; 32]);
            open_file(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            let wrong = |_| io::Error::other("it is not a key, which is 64 hexadecimal digits");
            hex::decode_to_slice(text.trim(), &mut key).map_err(wrong).map(|()| Self(key))
        };
        read().map_err(|error| Error::KeyFile(path.into(), error))
    }

    /// Writes the key to a new file that only its owner can read. Returns false if there is a file
    /// already, and leaves that as it is.
    pub fn save_new(&self, path: &Path) -> Result<bool, Error> {
        let write = || {
            let folder = Path::new(".").join(path.parent().unwrap_or(path));
            fs::create_dir_all(&folder)?;
            // A temporary file is private, and a guest who is waiting never reads half of it.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(file, "{}", hex::encode(self.0))?;
            io::Result::Ok(file.persist_noclobber(path)?)
        };
        match (!path.exists()).then(write) {
            Some(Err(error)) if error.kind() != ErrorKind::AlreadyExists => {
                Err(Error::KeyFile(path.into(), error))
            }
            outcome => Ok(matches!(outcome, Some(Ok(_)))),
        }
    }
}
