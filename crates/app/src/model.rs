//! The configured model, made ready to be asked.

use owed_models::{Backend, Model};

use crate::{Environment, Result};

pub(crate) fn open(backend: &Backend, environment: &Environment) -> Result<Model> {
    Ok(Model::new(backend.clone(), &environment.data, |name| std::env::var(name).ok())?)
}
