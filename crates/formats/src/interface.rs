//! How a message spells an option, which depends on where the user would type it.

/// The way in which a user runs mirate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    /// `--channel 1`
    Command,
    /// `channel=1`
    Python,
    /// `channel = 1`, in a TOML config or in the fields of Rust's options.
    Config,
}

impl Interface {
    /// An option by its field name, such as `skip_unreadable`.
    pub fn option(self, name: &str) -> String {
        match self {
            Self::Command => format!("--{}", name.replace('_', "-")),
            Self::Python => format!("{name}="),
            Self::Config => format!("`{name}`"),
        }
    }

    /// An option that is switched on.
    pub fn switch(self, name: &str) -> String {
        match self {
            Self::Command => self.option(name),
            Self::Python => format!("{name}=True"),
            Self::Config => format!("{name} = true"),
        }
    }

    /// An option with a text as its value.
    pub fn setting(self, name: &str, text: &str) -> String {
        match self {
            Self::Command => format!("{} {text}", self.option(name)),
            Self::Python => format!("{name}={text:?}"),
            Self::Config => format!("{name} = {text:?}"),
        }
    }
}
