//! Comparisons as text.

use std::fmt::{self, Display, Formatter};

use super::{notes, or_dash, range};
use crate::{Comparison, Difference, Estimate, ModelKind, Quantity, SetComparison};

impl Difference {
    /// Whether the data support a difference in a quantity, in one sentence.
    pub fn sentence(&self, quantity: Quantity) -> String {
        let Self {
            a,
            b,
            difference,
            interval: [low, high],
            ..
        } = self;
        let words = quantity.words();
        let figures = format!(
            "{a} − {b} = {difference:+.3} bits per pixel, 95% interval {low:+.3} to {high:+.3}"
        );
        if !self.has_verdict {
            return format!(
                "One image says nothing of its source, so there is no verdict. The {words} of these \
                 images alone: {figures}."
            );
        }
        if !self.significant {
            return format!("The data do not support a difference in {words} ({figures}).");
        }
        let (higher, lower) = if difference.0 > 0.0 { (a, b) } else { (b, a) };
        format!(
            "The data support a difference: {higher} has a higher {words} than {lower} ({figures})."
        )
    }
}

impl Comparison {
    /// Whether the data support a difference, in one sentence.
    pub fn sentence(&self) -> String {
        self.test().sentence(self.quantity)
    }

    /// What was compared, in words.
    pub fn basis(&self) -> String {
        basis(self.quantity, self.crop, self.paired, self.a.model)
    }
}

impl SetComparison {
    /// What the data support, in one sentence.
    pub fn sentence(&self) -> String {
        if let [only] = &self.differences[..] {
            return only.sentence(self.quantity);
        }
        let differing = self.differences.iter().filter(|test| test.significant);
        let names: Vec<&str> = differing.map(|test| test.b.as_str()).collect();
        let words = self.quantity.words();
        let first = &self.sets[0].name;
        if !self.differences.iter().any(|test| test.has_verdict) {
            "One image says nothing of its source, so there is no verdict.".into()
        } else if names.is_empty() {
            format!(
                "The data do not support a difference in {words} between {first} and any other set."
            )
        } else {
            format!(
                "The data support a difference in {words} between {first} and {}.",
                names.join(", ")
            )
        }
    }

    /// What was compared, in words.
    pub fn basis(&self) -> String {
        let paired = self.differences.iter().any(|test| test.paired);
        let mut words = basis(
            self.quantity,
            self.crop,
            paired,
            self.sets[0].estimate.model,
        );
        if let tests @ 2.. = self.differences.len() {
            words += &format!(", with intervals widened for {tests} tests");
        }
        words
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(
            out,
            "{}\n\n     images   within images   pooled",
            self.sentence()
        )?;
        for (
            name,
            Estimate {
                images,
                redundancy,
                within_image_redundancy,
                ..
            },
        ) in [("A", &self.a), ("B", &self.b)]
        {
            let within = or_dash(*within_image_redundancy);
            writeln!(
                out,
                "  {name}  {images:6}   {within:>13}   {redundancy:6.3}"
            )?;
        }
        write!(out, "\nCompared: {}.", self.basis())?;
        notes(out, "Note on A", &self.a.warnings)?;
        notes(out, "Note on B", &self.b.warnings)
    }
}

impl Display for SetComparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let names = self.sets.iter().map(|set| set.name.chars().count());
        let width = names.max().unwrap_or(0).max("set".len());
        writeln!(out, "{}\n", self.sentence())?;
        writeln!(
            out,
            "  {:width$}   images    value   the first less this",
            "set"
        )?;
        for (number, set) in self.sets.iter().enumerate() {
            write!(
                out,
                "  {:width$}   {:6}   {:6.3}",
                set.name, set.estimate.images, set.value
            )?;
            if let Some(test) = number.checked_sub(1).map(|test| &self.differences[test]) {
                let verdict = if test.significant { "   differs" } else { "" };
                write!(
                    out,
                    "   {:+.3} ({}){verdict}",
                    test.difference,
                    range(test.interval)
                )?;
            }
            writeln!(out)?;
        }
        write!(out, "\nCompared: {}.", self.basis())?;
        for set in &self.sets {
            notes(
                out,
                &format!("Note on {}", set.name),
                &set.estimate.warnings,
            )?;
        }
        Ok(())
    }
}

fn basis(quantity: Quantity, crop: Option<[usize; 2]>, paired: bool, model: ModelKind) -> String {
    let mut words = quantity.words().to_owned();
    if quantity == Quantity::Redundancy {
        words += " at equal numbers of images";
    }
    if let Some([height, width]) = crop {
        words += &format!(" in crops of {width}×{height} pixels");
    }
    if paired {
        words += ", paired by name";
    }
    format!("{words}, model {model}")
}
