//! Limits, and how users write them in flags and in files.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) const MIB: u64 = 1 << 20;

/// The output limit where nothing sets another.
pub(crate) const DEFAULT_OUTPUT: u64 = 64 * MIB;

/// What a program and all its descendants may use together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// CPU time. The wall-clock backstop follows from it.
    pub time: Duration,
    /// Resident memory, in bytes.
    pub memory: u64,
    /// Standard output, in bytes.
    pub output: u64,
}

impl Limits {
    /// A solver's limits where its problem sets none.
    pub(crate) const DEFAULT: Self = Self {
        time: Duration::from_secs(2),
        memory: 1024 * MIB,
        output: DEFAULT_OUTPUT,
    };
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum UnitError {
    #[error("`{0}` is not a time between 1us and 30days; write it with a unit, as in 2s or 500ms")]
    Time(String),
    #[error("`{0}` is not a size between 1B and 1024TiB; write it with a unit, as in 256MiB")]
    Size(String),
}

/// A span of time, written as `2s` or `500ms`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(into = "String")]
pub(crate) struct Time(pub(crate) Duration);

impl FromStr for Time {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        let sensible = Duration::from_micros(1)..=Duration::from_hours(30 * 24);
        let time = humantime::parse_duration(text.trim())
            .ok()
            .filter(|t| sensible.contains(t));
        time.map(Self)
            .ok_or_else(|| UnitError::Time(text.to_owned()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

/// A number of bytes, written as `256MiB`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(into = "String")]
pub(crate) struct Size(pub(crate) u64);

impl FromStr for Size {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        // Other judges read a bare 256 as megabytes, so it is refused rather than guessed at.
        let has_unit = text.contains(char::is_alphabetic);
        match text.trim().parse() {
            Ok(bytesize::ByteSize(bytes @ 1..=0x4_0000_0000_0000)) if has_unit => Ok(Self(bytes)),
            _ => Err(UnitError::Size(text.to_owned())),
        }
    }
}

impl fmt::Display for Size {
    /// Exact, so that it reads back as the same size.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [
            ("GiB", 1 << 30),
            ("MiB", MIB),
            ("MB", 1_000_000),
            ("KiB", 1 << 10),
        ];
        let exact = units
            .into_iter()
            .find(|&(_, size)| self.0.is_multiple_of(size));
        let (unit, size) = exact.unwrap_or(("B", 1));
        write!(f, "{}{unit}", self.0 / size)
    }
}

macro_rules! stored_as_text {
    ($($unit:ty: $example:literal),*) => {$(
        impl<'de> Deserialize<'de> for $unit {
            fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                let text = String::deserialize(source).map_err(|_| {
                    D::Error::custom(concat!("write it in quotes and with a unit, as in ", $example))
                })?;
                text.parse().map_err(D::Error::custom)
            }
        }

        impl From<$unit> for String {
            fn from(value: $unit) -> Self {
                value.to_string()
            }
        }
    )*};
}
stored_as_text!(Time: "\"2s\"", Size: "\"256MiB\"");

/// The limits that one source sets: the flags, or a spec's group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LimitChoices {
    pub(crate) time: Option<Time>,
    pub(crate) memory: Option<Size>,
    pub(crate) output: Option<Size>,
}

impl LimitChoices {
    /// `limits`, with these choices in place of its own.
    pub(crate) fn over(self, limits: Limits) -> Limits {
        Limits {
            time: self.time.map_or(limits.time, |time| time.0),
            memory: self.memory.map_or(limits.memory, |size| size.0),
            output: self.output.map_or(limits.output, |size| size.0),
        }
    }

    /// Time, memory and output, each with the flag that sets it.
    pub(crate) fn by_flag(self) -> [(&'static str, Option<String>); 3] {
        [
            ("--time-limit", self.time.map(String::from)),
            ("--memory-limit", self.memory.map(String::from)),
            ("--output-limit", self.output.map(String::from)),
        ]
    }
}

impl From<Limits> for LimitChoices {
    fn from(limits: Limits) -> Self {
        Self {
            time: Some(Time(limits.time)),
            memory: Some(Size(limits.memory)),
            output: Some(Size(limits.output)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_read_as_written_and_print_exactly() {
        assert_eq!(
            "1.5s".parse::<Time>().unwrap().0,
            Duration::from_millis(1500)
        );
        assert_eq!("256 mib".parse::<Size>().unwrap().0, 256 * MIB);
        for text in ["2GiB", "32MiB", "300MB", "1025B"] {
            assert_eq!(text.parse::<Size>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn bare_zero_and_huge_values_are_refused() {
        for text in ["2", "0s", "-1s", "99999999years", ""] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
        for text in ["256", "0MiB", "-1MiB", "99999999EiB", ""] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
