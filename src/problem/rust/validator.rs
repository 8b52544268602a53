//! Rust functions as a problem's validator.

use gradebench_checkers::{self as checkers, Impossible};

use super::{View, catch_panic};
use crate::problem::{Instance, ProblemError, Validator};

pub(super) type Test<I> = Box<dyn Fn(&I) -> Result<(), ProblemError> + Send + Sync>;
pub(super) type Size<I> = Box<dyn Fn(&I) -> usize + Send + Sync>;
type StrictTest<I> = fn(&I, &[u8]) -> Result<(), String>;

pub(super) struct FunctionValidator<I: ?Sized> {
    pub(super) problem: String,
    pub(super) view: View<I>,
    /// What `--strict` adds. It is given the input's text too.
    pub(super) strict: Option<StrictTest<I>>,
    /// What `--max` bounds, and its name.
    pub(super) size: Option<(&'static str, Size<I>)>,
    pub(super) tests: Vec<Test<I>>,
    pub(super) follows_from_acceptance: bool,
}

/// What a group's `validator_args` ask for.
#[derive(Default)]
struct Bounds {
    strict: bool,
    max: Option<usize>,
}

impl<I: ?Sized> FunctionValidator<I> {
    pub(super) fn is_empty(&self) -> bool {
        self.strict.is_none() && self.size.is_none() && self.tests.is_empty()
    }

    fn bounds(&self, args: &[String]) -> Result<Bounds, ProblemError> {
        let refusal = || {
            ProblemError::Unsupported(format!(
                "the validator of {} takes `--strict` and `--max N`",
                self.problem
            ))
        };
        let mut bounds = Bounds::default();
        let mut args = args.iter().flat_map(|arg| arg.splitn(2, '='));
        while let Some(arg) = args.next() {
            match arg {
                "--strict" => bounds.strict = true,
                "--max" => {
                    let max = args.next().and_then(|max| max.parse().ok());
                    bounds.max = Some(max.ok_or_else(refusal)?);
                }
                _ => return Err(refusal()),
            }
        }
        Ok(bounds)
    }
}

impl<I: ?Sized> Validator for FunctionValidator<I> {
    fn validate(&self, instance: &Instance<'_>) -> Result<(), ProblemError> {
        let input = (self.view)(instance)?;
        let bounds = self.bounds(&instance.settings.validator_args)?;
        catch_panic("validator", || {
            if let Some(strict) = self.strict.filter(|_| instance.strict || bounds.strict) {
                strict(input, instance.text()).map_err(ProblemError::Malformed)?;
            }
            if let Some((max, (name, size))) = bounds.max.zip(self.size.as_ref())
                && let size = size(input)
                && size > max
            {
                let message = format!("{name} is {size}, and its group allows {max}");
                return Err(ProblemError::Malformed(message));
            }
            self.tests.iter().try_for_each(|test| test(input))
        })?
    }

    fn check_args(&self, args: &[String]) -> Result<(), ProblemError> {
        if self.bounds(args)?.max.is_some() && self.size.is_none() {
            let message = format!("a {} has no size for `--max` to bound", self.problem);
            return Err(ProblemError::Unsupported(message));
        }
        Ok(())
    }

    fn follows_from_acceptance(&self) -> bool {
        self.follows_from_acceptance
    }
}

/// Requires the contest's bounds and exact layout, and names the first line that departs from it.
pub(super) fn check_strictly(input: &impl checkers::Instance, found: &[u8]) -> Result<(), String> {
    input.within_contest_bounds().map_err(|error| error.0)?;
    let exact = input.to_text().into_bytes();
    if found == exact {
        return Ok(());
    }
    let same = found.iter().zip(&exact).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b'\n', &found[..same]).map_or(0, |end| end + 1);
    let line_of = |text: &[u8]| match text[start..].split_inclusive(|&byte| byte == b'\n').next() {
        Some(line) => format!("`{}`", line[..line.len().min(60)].escape_ascii()),
        None => "the end of the text".to_owned(),
    };
    let number = memchr::memchr_iter(b'\n', &found[..start]).count() + 1;
    let (expected, found) = (line_of(&exact), line_of(found));
    Err(format!(
        "line {number}: expected the contest's exact layout, {expected}, found {found}"
    ))
}

impl From<Impossible> for ProblemError {
    fn from(reason: Impossible) -> Self {
        Self::Impossible(reason.0)
    }
}
