//! Files that appear whole or not at all, and never in place of an input.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};
use std::sync::{PoisonError, RwLock};

use mirate_formats::Source;
use tempfile::{Builder, NamedTempFile};

use crate::{Error, OutputFault};

/// Held for reading by each write in progress.
static WRITES: RwLock<()> = RwLock::new(());

/// A path that was found to be writable.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
}

/// Files that no output may replace.
#[derive(Clone, Debug, Default)]
pub struct Inputs(HashSet<PathBuf>);

impl Inputs {
    /// The files among `sources`, and some `others`.
    pub fn new(sources: &[Source], others: &[&Path]) -> Self {
        let files = sources.iter().filter_map(Source::path);
        let paths = files.chain(others.iter().copied());
        Self(paths.filter_map(|path| path.canonicalize().ok()).collect())
    }
}

impl Output {
    /// Checks, before any long work, that `path` can be written and is none of the `inputs`.
    pub fn new(path: &Path, inputs: &Inputs) -> Result<Self, Error> {
        let refuse = |fault| Error::Output {
            path: path.into(),
            fault,
        };
        // Following links now means that the file behind one is replaced, not the link.
        let existing = path.canonicalize().ok();
        let exists_as_other = existing.as_ref().is_some_and(|path| !path.is_file());
        let names_a_folder = path.to_string_lossy().ends_with(is_separator);
        if exists_as_other || names_a_folder {
            return Err(refuse(OutputFault::NotAFile));
        }
        let is_input = existing
            .as_ref()
            .is_some_and(|path| inputs.0.contains(path));
        if is_input {
            return Err(refuse(OutputFault::IsInput));
        }
        let output = Self {
            path: existing.unwrap_or(path.to_owned()),
        };
        let _writing = WRITES.read();
        match output.temporary() {
            Ok(_) => Ok(output),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(refuse(OutputFault::NoFolder))
            }
            Err(cause) => Err(Error::Io {
                path: path.into(),
                cause: cause.kind().into(),
            }),
        }
    }

    /// Makes a folder for outputs, and checks that it can be written.
    pub fn folder(path: &Path) -> Result<(), Error> {
        std::fs::create_dir_all(path).map_err(|cause| Error::Io {
            path: path.into(),
            cause,
        })?;
        Self::new(&path.join(".mirate"), &Inputs::default()).map(drop)
    }

    /// Replaces the file by `content` in one step.
    pub fn write(&self, content: impl AsRef<[u8]>) -> Result<(), Error> {
        self.replace(content.as_ref()).map_err(|cause| Error::Io {
            path: self.path.clone(),
            cause,
        })
    }

    /// Waits for the writes in progress, and holds back new ones until the guard is dropped.
    /// A program that ends while it holds the guard leaves no temporary file behind.
    #[must_use = "writes go on once the guard is dropped"]
    pub fn pause_writes() -> impl Sized {
        WRITES.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn replace(&self, content: &[u8]) -> io::Result<()> {
        let _writing = WRITES.read();
        let mut file = self.temporary()?;
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(&self.path)?;
        Ok(())
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder = self
            .path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        // Created like any other file, since a temporary one is for its owner alone.
        Builder::new()
            .prefix(".mirate-")
            .make_in(folder, |path| std::fs::File::create_new(path))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;
    use std::{fs, thread};

    use super::*;

    #[test]
    fn nothing_is_written_during_a_pause() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        let output = Output::new(&path, &Inputs::default()).unwrap();
        let pause = Output::pause_writes();
        let writer = thread::spawn(move || output.write("text"));
        thread::sleep(Duration::from_millis(100));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
        drop(pause);
        writer.join().unwrap().unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "text");
    }
}
