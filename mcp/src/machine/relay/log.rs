//! The detached relay's log: at most two files of about `MAX_BYTES`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::machine::os;

const MAX_BYTES: u64 = 1 << 20;
const MAX_ENTRY_BYTES: usize = 16 << 10;

pub struct Log {
    file: File,
    path: PathBuf,
}

pub fn open(path: &Path) -> io::Result<File> {
    os::private_file().create(true).append(true).open(path)
}

impl Log {
    pub fn at(path: PathBuf) -> io::Result<Self> {
        Ok(Self { file: open(&path)?, path })
    }
}

impl Write for &Log {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        // Copied rather than renamed: stderr, and relays on other ports, have the same file open.
        if self.file.metadata()?.len() > MAX_BYTES {
            fs::copy(&self.path, self.path.with_extension("old.log"))?;
            File::create(&self.path)?;
        }
        match entry.get(..MAX_ENTRY_BYTES) {
            Some(start) => (&self.file).write_all(&[start, b"\n"].concat())?,
            None => (&self.file).write_all(entry)?,
        }
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_bounded_and_keeps_the_latest() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::at(folder.path().join("relay.log")).unwrap();
        for size in (0..400).map(|n| n * 500) {
            (&log).write_all(&vec![b'x'; size]).unwrap();
        }
        (&log).write_all(b"latest\n").unwrap();
        let sizes: Vec<_> =
            fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).collect();
        assert_eq!(sizes.len(), 2);
        assert!(sizes.iter().all(|size| *size <= MAX_BYTES + MAX_ENTRY_BYTES as u64 + 1), "{sizes:?}");
        assert!(fs::read(&log.path).unwrap().ends_with(b"latest\n"));
    }
}
