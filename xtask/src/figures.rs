//! `reproduce-figure`: the files in `configs/`, run and drawn.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mirate_analysis::{Inputs, Silent};
use mirate_experiment::{Config, Run};
use mirate_report::publish;

use crate::{table, workspace};

pub fn reproduce(figure: &str, data: Option<&Path>, out: &Path, quick: bool) -> Result<()> {
    let task = Reproduction { data, out, quick };
    let figures = match figure {
        "all" => vec!["1", "2", "3", "4", "5", "6", "7", "table"],
        _ => vec![figure],
    };
    for figure in figures {
        let files = match figure {
            "table" => task.table()?,
            _ => task.figure(figure)?,
        };
        for file in files {
            println!("{}", file.display());
        }
    }
    Ok(())
}

pub fn load_config(name: &str) -> Result<Config> {
    let path = workspace("configs").join(format!("{name}.toml"));
    Ok(Config::load(&path)?)
}

struct Reproduction<'a> {
    data: Option<&'a Path>,
    out: &'a Path,
    quick: bool,
}

impl Reproduction<'_> {
    fn figure(&self, figure: &str) -> Result<Vec<PathBuf>> {
        let config = self.config(&format!("figure-{figure}"))?;
        if !config.diagrams.is_empty() {
            return Ok(publish(&config, None, self.out, &Inputs::default())?);
        }
        let run = self.run(&config)?;
        let inputs = Inputs::new(&run.sources, &[]);
        Ok(publish(&config, run.results.as_ref(), self.out, &inputs)?)
    }

    fn table(&self) -> Result<Vec<PathBuf>> {
        let mut results = Vec::new();
        for name in table::CONFIGS {
            let run = self.run(&self.config(name)?)?;
            results.extend(run.results);
        }
        table::write(&results, self.out)
    }

    fn config(&self, name: &str) -> Result<Config> {
        let paths = Vec::from_iter(self.data.map(PathBuf::from));
        let config = load_config(name)?.with_data(paths);
        Ok(if self.quick { config.quick() } else { config })
    }

    fn run(&self, config: &Config) -> Result<Run> {
        eprintln!("{}: {} jobs", config.name, config.jobs().len());
        let run = mirate_experiment::run(config, &self.out.join("jobs"), None, &Silent)?;
        for warning in &run.warnings {
            eprintln!("Note: {warning}");
        }
        Ok(run)
    }
}
