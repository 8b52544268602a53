//! Parameters as users write them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Values by parameter name, as text. An empty value is one not given.
pub type Params = BTreeMap<String, String>;

/// One parameter of a generator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Parameter {
    /// The name in specs and on the command line.
    pub name: &'static str,
    /// The value when none is given; without one, the generator draws it or does without.
    pub default: Option<&'static str>,
    /// Whether a case records it even when it is not given. False for any that is added to a
    /// released generator, so that existing datasets keep their parameters and columns.
    pub always_recorded: bool,
    /// What it means, in a line.
    pub meaning: &'static str,
}

/// Why parameters were refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParamError {
    /// The generator has no such parameter.
    #[error("unknown parameter `{name}`; the parameters are {known}")]
    Unknown {
        /// The name given.
        name: String,
        /// The names that exist.
        known: String,
    },
    /// The value is not one that the parameter takes.
    #[error("parameter `{name}` must be {expected}, not `{found}`")]
    Value {
        /// The parameter.
        name: &'static str,
        /// What it takes.
        expected: String,
        /// The value given.
        found: String,
    },
    /// The values do not fit together.
    #[error("{0}")]
    Conflict(String),
}

/// Reads the values given for a generator's parameters.
pub(crate) struct Reader<'a> {
    parameters: &'static [Parameter],
    given: &'a Params,
}

impl<'a> Reader<'a> {
    /// Refuses any name that is not among `parameters`.
    pub(crate) fn new(
        parameters: &'static [Parameter],
        given: &'a Params,
    ) -> Result<Self, ParamError> {
        let names = || parameters.iter().map(|parameter| parameter.name);
        match given
            .keys()
            .find(|name| names().all(|known| known != *name))
        {
            Some(name) => Err(ParamError::Unknown {
                name: name.clone(),
                known: Vec::from_iter(names()).join(", "),
            }),
            None => Ok(Self { parameters, given }),
        }
    }

    /// The value given for `name`, or else its default.
    pub(crate) fn text(&self, name: &str) -> Option<&'a str> {
        let default = || {
            self.parameters
                .iter()
                .find(|parameter| parameter.name == name)?
                .default
        };
        // Few are given and most differ in length, so a scan beats the map's comparisons.
        (self.given.iter())
            .find_map(|(given, value)| (given == name).then_some(value.as_str()))
            .filter(|value| !value.is_empty())
            .or_else(default)
    }

    /// A whole number within `range`.
    pub(crate) fn number(
        &self,
        name: &'static str,
        range: RangeInclusive<u32>,
    ) -> Result<u32, ParamError> {
        let text = self.text(name).unwrap_or_default();
        text.parse()
            .ok()
            .filter(|n| range.contains(n))
            .ok_or_else(|| ParamError::Value {
                name,
                expected: format!("a whole number from {} to {}", range.start(), range.end()),
                found: text.to_owned(),
            })
    }

    /// What `choices` gives for the value, if there is one.
    pub(crate) fn choice<T: Copy>(
        &self,
        name: &'static str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, ParamError> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        if let Some(&(_, choice)) = choices.iter().find(|(known, _)| *known == text) {
            return Ok(Some(choice));
        }
        let names: Vec<&str> = choices.iter().map(|&(known, _)| known).collect();
        let (last, others) = names.split_last().expect("there are choices");
        Err(ParamError::Value {
            name,
            expected: format!("{} or {last}", others.join(", ")),
            found: text.to_owned(),
        })
    }

    /// As [`Self::number`], for a parameter with no default.
    pub(crate) fn optional_number(
        &self,
        name: &'static str,
        range: RangeInclusive<u32>,
    ) -> Result<Option<u32>, ParamError> {
        self.text(name)
            .map(|_| self.number(name, range))
            .transpose()
    }
}
