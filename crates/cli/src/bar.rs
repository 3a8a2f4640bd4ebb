//! A progress bar on standard error, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mirate_analysis::{Interrupted, Progress};

/// Ticks to a unit of work, since the bar counts in whole numbers.
const TICKS: f64 = 1e6;

/// The bar clears itself when it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}%")
            .expect("the template is valid");
        let bar = ProgressBar::new(1).with_style(style);
        Self(bar.with_finish(ProgressFinish::AndClear))
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, total: f64) {
        self.0.reset();
        self.0.set_length((total * TICKS) as u64);
        self.0.set_message(stage.to_owned());
    }

    fn advance(&self, units: f64) -> Result<(), Interrupted> {
        self.0.inc((units * TICKS) as u64);
        Ok(())
    }
}
