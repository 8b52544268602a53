//! Reading a package's YAML files, and the shapes that their values come in.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::path::Path;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::options::DuplicateKeyPolicy;

use super::mistake;
use crate::files;
use crate::problem::ProblemError;
use crate::submission::with_constants;

/// What `{{name}}` and `{{name.variant}}` stand for.
pub(super) type Constants = BTreeMap<String, String>;

/// A file with nothing but comments has every default.
pub(super) fn read<T: DeserializeOwned + Default>(
    path: &Path,
    constants: &Constants,
) -> Result<T, ProblemError> {
    let text = with_constants(files::read_text(path)?.into_bytes(), constants);
    let text = text.map_err(|message| mistake(path, message))?;
    let options = serde_saphyr::options! {
        // As in PyYAML, which the juries' tools use.
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        // A flag may be `n` or `off`.
        strict_booleans: true,
        with_snippet: false,
    };
    let parsed = serde_saphyr::from_slice_with_options::<Table<T>>(&text, options);
    Ok(parsed.map_err(|error| mistake(path, error))?.0)
}

/// A map that may be left empty. It is asked for as a struct, since the parser drops a repeated
/// key only from those, and serde asks for a map where a field is flattened.
#[derive(Default)]
pub(super) struct Table<T>(pub(super) T);

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source
            .deserialize_option(TableVisitor(PhantomData))
            .map(Self)
    }
}

struct TableVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for TableVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_none<E: Error>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_some<D: Deserializer<'de>>(self, source: D) -> Result<T, D::Error> {
        source.deserialize_struct("Table", &[], self)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries))
    }
}

/// For a field that holds a [`Table`].
pub(super) fn table<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    source: D,
) -> Result<T, D::Error> {
    Table::deserialize(source).map(|table| table.0)
}

/// A value of any shape, with its scalars as text. A map's values are `V`s.
#[derive(Debug, Clone)]
pub(super) enum Value<V> {
    Scalar(String),
    List(Vec<String>),
    Map(BTreeMap<String, V>),
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Value<V> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(ValueVisitor(PhantomData))
    }
}

struct ValueVisitor<V>(PhantomData<V>);

macro_rules! visit_scalars {
    ($($method:ident($type:ty) => $format:literal),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Value<V>, E> {
            Ok(Value::Scalar(format!($format, value)))
        }
    )*};
}

impl<'de, V: Deserialize<'de>> Visitor<'de> for ValueVisitor<V> {
    type Value = Value<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, a number, a list or a map")
    }

    visit_scalars!(
        visit_str(&str) => "{}", visit_bool(bool) => "{}", visit_i64(i64) => "{}",
        visit_u64(u64) => "{}", visit_i128(i128) => "{}", visit_u128(u128) => "{}",
        // A constant `10.0` must stay a float in a source.
        visit_f64(f64) => "{:?}"
    );

    fn visit_unit<E: Error>(self) -> Result<Value<V>, E> {
        Ok(Value::List(Vec::new()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value<V>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Value<V>, A::Error> {
        BTreeMap::deserialize(MapAccessDeserializer::new(entries)).map(Value::Map)
    }
}

/// Arguments in a list, or in one string with spaces between them.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Value<serde::de::IgnoredAny>")]
pub(super) struct Args(pub(super) Vec<String>);

impl<V> TryFrom<Value<V>> for Args {
    type Error = &'static str;

    fn try_from(value: Value<V>) -> Result<Self, Self::Error> {
        match value {
            Value::Scalar(text) => Ok(Self(text.split_whitespace().map(Into::into).collect())),
            Value::List(items) => Ok(Self(items)),
            Value::Map(_) => Err("expected a string or a list of strings"),
        }
    }
}

impl Args {
    pub(super) fn has(&self, arg: &str) -> bool {
        self.0.iter().any(|found| found == arg)
    }

    /// The value as a boolean of YAML 1.1, if it is one.
    pub(super) fn as_bool(&self) -> Option<bool> {
        match self.0.concat().to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }
}
