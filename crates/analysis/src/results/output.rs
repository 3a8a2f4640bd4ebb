//! Files that appear whole or not at all, and never in place of an input.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use mirate_formats::Source;
use tempfile::{Builder, NamedTempFile};

use crate::Error;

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
        let files = sources.iter().filter_map(|source| match source {
            Source::File(path) => Some(path.as_path()),
            _ => None,
        });
        Self(
            files
                .chain(others.iter().copied())
                .filter_map(|path| path.canonicalize().ok())
                .collect(),
        )
    }
}

impl Output {
    /// Checks, before any long work, that `path` can be written and is none of the `inputs`.
    pub fn new(path: &Path, inputs: &Inputs) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::Invalid(format!("{}: {cause}", path.display()));
        // Following links now means that the file behind one is replaced, not the link.
        let existing = path.canonicalize().ok();
        if existing.as_ref().is_some_and(|path| !path.is_file())
            || path.to_string_lossy().ends_with(std::path::is_separator)
        {
            return Err(refuse("an output must be a plain file"));
        }
        if existing
            .as_ref()
            .is_some_and(|path| inputs.0.contains(path))
        {
            return Err(refuse(
                "this is one of the inputs; choose another name for the output",
            ));
        }
        let output = Self {
            path: existing.unwrap_or(path.to_owned()),
        };
        let _writing = WRITES.read();
        match output.temporary() {
            Ok(_) => Ok(output),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(refuse("its folder does not exist"))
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
        let _writing = WRITES.read();
        let write = || {
            let mut file = self.temporary()?;
            file.write_all(content.as_ref())?;
            file.as_file().sync_data()?;
            file.persist(&self.path)
                .map(drop)
                .map_err(|failure| failure.error)
        };
        write().map_err(|cause| Error::Io {
            path: self.path.clone(),
            cause,
        })
    }

    /// Ends the process as soon as no write is in progress.
    pub fn exit(status: i32) -> ! {
        let _no_more = WRITES.write().unwrap_or_else(PoisonError::into_inner);
        std::process::exit(status)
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
