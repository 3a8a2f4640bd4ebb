//! Running the Python programs in `xtask/peers`.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace;

/// A Python that has the packages that a benchmark needs.
pub struct Peers(PathBuf);

impl Peers {
    /// The given interpreter, or a virtual environment that is made on first use and gets `packages`.
    pub fn new(python: Option<PathBuf>, packages: &[impl AsRef<OsStr>]) -> Result<Self> {
        if let Some(python) = python {
            return Ok(Self(python));
        }
        let folder = workspace("target").join("bench-python");
        let python = folder.join(if cfg!(windows) {
            "Scripts/python.exe"
        } else {
            "bin/python"
        });
        if !python.exists() {
            output(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        }
        let install = ["-m", "pip", "install", "--quiet"];
        output(Command::new(&python).args(install).args(packages))?;
        Ok(Self(python))
    }

    /// The seconds that a program reports.
    pub fn seconds(&self, program: &str, arguments: &[usize]) -> Result<f64> {
        let printed = self.run(program, arguments.iter().map(usize::to_string))?;
        Ok(printed.trim().parse()?)
    }

    /// What a program prints.
    pub fn run(
        &self,
        program: &str,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<String> {
        let mut command = Command::new(&self.0);
        command
            .arg(workspace("xtask").join("peers").join(program))
            .args(arguments);
        // These two would hold OpenBLAS to an older kernel.
        command
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE")
            .env("JAX_PLATFORMS", "cpu");
        output(&mut command)
    }
}

/// The standard output of a command that must succeed.
fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy_owned(output.stdout))
}
