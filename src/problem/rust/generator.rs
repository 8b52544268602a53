//! A Rust function or type as a problem's generator.

use std::collections::BTreeMap;
use std::str::FromStr;

use gradebench_generators::{ParamError, Parameter};

use super::catch_panic;
use crate::model::Params;
use crate::problem::{Audit, DynGenerator, ProblemError, Resolved, growing_params};

/// Takes a seed and the parameters.
pub(super) type Generate =
    Box<dyn Fn(u64, &ParamValues<'_>) -> Result<String, ParamError> + Send + Sync>;
pub(super) type CheckParams = Box<dyn Fn(&Params) -> Result<(), ParamError> + Send + Sync>;

/// The values of a generator's parameters for one case.
#[derive(Debug, Clone, Copy)]
pub struct ParamValues<'a> {
    declared: &'a [Parameter],
    pub(super) given: &'a Params,
}

impl ParamValues<'_> {
    /// The value given for `name`, or else its default.
    ///
    /// # Panics
    /// Unless [`parameter`](crate::ProblemBuilder::parameter) declared `name` with a type that
    /// reads as `T`. The case then gets `JE`.
    pub fn get<T: FromStr>(&self, name: &str) -> T {
        let given = self.given.get(name).filter(|value| !value.is_empty());
        let default = || self.declared.iter().find(|it| it.name == name)?.default;
        let text = given.map(String::as_str).or_else(default);
        text.and_then(|text| text.parse().ok()).unwrap_or_else(|| {
            let kind = std::any::type_name::<T>();
            panic!("there is no parameter `{name}` of type {kind}")
        })
    }
}

pub(super) struct FunctionGenerator {
    pub(super) generate: Generate,
    pub(super) options: GeneratorOptions,
}

#[derive(Default)]
pub(super) struct GeneratorOptions {
    pub(super) audit: Option<Audit>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) checks: Vec<CheckParams>,
    pub(super) planted_answer: Option<fn(u64, &Params) -> Option<String>>,
    pub(super) warning: Option<fn(&Params) -> Option<String>>,
    pub(super) ladder: Option<fn() -> Vec<Params>>,
    pub(super) examples: Vec<(&'static str, &'static [&'static str])>,
}

impl FunctionGenerator {
    fn defaults(&self) -> Params {
        let recorded = self.parameters().iter().filter(|it| it.always_recorded);
        (recorded.map(|it| (it.name.into(), it.default.unwrap_or_default().into()))).collect()
    }
}

impl DynGenerator for FunctionGenerator {
    fn resolve(&self, given: &Params) -> Result<Resolved, ProblemError> {
        let names = Vec::from_iter(self.parameters().iter().map(|it| it.name));
        if let Some(name) = given.keys().find(|name| !names.contains(&name.as_str())) {
            let known = Some(names.join(", ")).filter(|known| !known.is_empty());
            return Err(ProblemError::Params(ParamError::Unknown {
                name: name.clone(),
                known: known.unwrap_or_else(|| "none".to_owned()),
            }));
        }
        catch_panic("generator", || {
            (self.options.checks.iter()).try_for_each(|check| check(given))?;
            Ok(Resolved {
                params: self.defaults().into_iter().chain(given.clone()).collect(),
                warning: self.options.warning.and_then(|warning| warning(given)),
            })
        })?
    }

    fn generate(&self, given: &Params, seed: u64) -> Result<Vec<u8>, ProblemError> {
        let declared = self.parameters();
        let generate = |given: &Params, seed| {
            let generate = || (self.generate)(seed, &ParamValues { declared, given });
            Ok(catch_panic("generator", generate)??.into_bytes())
        };
        match &self.options.audit {
            Some(audit) => audit.run((given, seed), generate, || ()),
            None => generate(given, seed),
        }
    }

    fn planted_answer(&self, params: &Params, seed: u64) -> Option<Vec<u8>> {
        self.options.planted_answer?(seed, params).map(String::into_bytes)
    }

    fn parameters(&self) -> &[Parameter] {
        &self.options.parameters
    }

    fn ladder(&self, fixed: &Params) -> Vec<Params> {
        let Some(ladder) = self.options.ladder else {
            return growing_params(&self.defaults(), fixed);
        };
        let with_fixed = |rung: Params| rung.into_iter().chain(fixed.clone()).collect();
        ladder().into_iter().map(with_fixed).collect()
    }

    fn examples(&self) -> BTreeMap<String, Vec<String>> {
        // The empty value leaves the parameter out.
        let owned = |values: &[&str]| values.iter().chain(&[""]).map(|&it| it.into()).collect();
        let examples = self.options.examples.iter();
        (examples.map(|&(name, values)| (name.to_owned(), owned(values)))).collect()
    }
}
