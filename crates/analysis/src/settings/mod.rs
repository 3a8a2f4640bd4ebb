//! What a user can choose, and what each choice stands for.

pub(crate) mod budget;
pub(crate) mod design;
pub(crate) mod effort;
pub(crate) mod groups;
pub(crate) mod models;
pub(crate) mod noise;
pub(crate) mod options;
pub(crate) mod threads;
