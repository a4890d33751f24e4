use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    path::PathBuf,
};

/// A file that is open only during each call. A song may have thousands of stems, and a process
/// may be allowed as few as 256 open files.
pub struct ReopeningFile {
    path: PathBuf,
    position: u64,
}

impl ReopeningFile {
    pub fn create(path: PathBuf) -> io::Result<Self> {
        File::create(&path)?;
        Ok(Self { path, position: 0 })
    }

    fn while_open<T>(&mut self, work: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = File::options().write(true).open(&self.path)?;
        file.seek(SeekFrom::Start(self.position))?;
        let outcome = work(&mut file)?;
        self.position = file.stream_position()?;
        Ok(outcome)
    }
}

impl Write for ReopeningFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.while_open(|file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for ReopeningFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.while_open(|file| file.seek(to))
    }
}
