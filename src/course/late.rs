//! `--late-penalty`: a share of the points that late work loses.

use std::collections::HashSet;
use std::str::FromStr;

use crate::score::Overall;
use crate::submission::roster::{Roster, RosterError};

/// From 0 to 100.
#[derive(Clone, Copy)]
pub(crate) struct Percent(pub(crate) f64);

impl FromStr for Percent {
    type Err = &'static str;

    /// The sign is required, since a bare 5 might as well be meant as points.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim().strip_suffix('%');
        let number = number.and_then(|number| number.trim().replace(',', ".").parse().ok());
        (number
            .filter(|number| (0.0..=100.0).contains(number))
            .map(Self))
        .ok_or("expected a percentage from 0% to 100%, such as 20%")
    }
}

/// Who was late, and what that costs them.
pub(crate) struct Lateness<'a> {
    pub(crate) penalty: Option<Percent>,
    /// The names of the contestants.
    pub(crate) late: HashSet<&'a str>,
}

impl<'a> Lateness<'a> {
    /// Where the `gradebook` says who was late, it overrules the run: it may know of an extension.
    pub(crate) fn new(
        penalty: Option<Percent>,
        overall: &Overall<'a>,
        gradebook: Option<&Roster>,
    ) -> Result<Self, RosterError> {
        let mut stated = vec![None; overall.contestants.len()];
        if let Some(roster) = gradebook {
            let owners = roster.assign(&super::gradebook::authors(overall))?.owners;
            stated = owners.iter().map(|owner| roster.is_late(owner)).collect();
        }
        let late = (overall.contestants.iter().zip(stated))
            .filter(|(it, stated)| it.has_program() && stated.unwrap_or(it.late));
        Ok(Self {
            penalty,
            late: late.map(|(contestant, _)| contestant.name).collect(),
        })
    }

    /// What is taken off a contestant's `points`.
    pub(super) fn deduction(&self, contestant: &str, points: f64) -> f64 {
        let penalty = self.penalty.filter(|_| self.late.contains(contestant));
        penalty.map_or(0.0, |Percent(percent)| points.max(0.0) * percent / 100.0)
    }
}
