//! What a user can choose, and what each choice stands for.

pub(crate) mod effort;
pub(crate) mod models;
pub(crate) mod options;
pub(crate) mod threads;
