//! Reading users' TOML files, with errors that name the line.

use std::fmt::Display;
use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::files;

/// Parsing takes many times a file's size in memory.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{file}: line {line}: {message}")]
pub(crate) struct TomlError {
    file: String,
    line: usize,
    message: String,
}

/// A file's text, kept so that later mistakes can be placed too.
pub(crate) struct TomlFile {
    /// What errors call it.
    pub(crate) name: String,
    pub(crate) text: String,
}

impl TomlFile {
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        if fs_err::metadata(path)?.len() > MAX_BYTES {
            let path = path.display();
            return Err(io::Error::other(format!(
                "{path} is over the limit of 16 MiB for a TOML file"
            )));
        }
        Ok(Self {
            name: path.display().to_string(),
            text: files::read_text(path)?,
        })
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T, TomlError> {
        toml::from_str(&self.text)
            .map_err(|error| self.error(error.span().unwrap_or_default().start, error.message()))
    }

    /// A mistake at byte `offset`, as [`toml::Spanned`] gives it.
    pub(crate) fn error(&self, offset: usize, message: impl Display) -> TomlError {
        let line = self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        TomlError {
            file: self.name.clone(),
            line,
            message: message.to_string(),
        }
    }
}

/// A parameter's value as generators take it; a list or a table has none.
pub(crate) fn scalar(value: &toml::Value) -> Option<String> {
    match value {
        toml::Value::String(text) => Some(text.clone()),
        toml::Value::Integer(number) => Some(number.to_string()),
        toml::Value::Float(number) => Some(format!("{number:?}")),
        toml::Value::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}
