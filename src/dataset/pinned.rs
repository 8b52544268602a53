//! One generated case as a spec's table, and adding such tables to a spec.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use toml::Value;

use super::{DatasetError, Series};
use crate::model::{LimitChoices, Params};
use crate::{files, plain};

#[derive(Clone, PartialEq)]
pub(crate) struct PinnedCase {
    group: String,
    problem: String,
    /// The problem's folder, unless it is built in.
    folder: Option<PathBuf>,
    params: Params,
    seed: u64,
    limits: LimitChoices,
    validator_args: Vec<String>,
}

impl PinnedCase {
    /// With the problem, the limits and the validator's arguments of `series`.
    pub(crate) fn beside(series: &Series, group: &str, mut params: Params, seed: u64) -> Self {
        params.retain(|_, value| !value.is_empty());
        Self {
            group: group.to_owned(),
            problem: series.problem.name().to_owned(),
            folder: series.problem.info.path.clone(),
            params,
            seed,
            limits: series.limits,
            validator_args: series.settings.validator_args.clone(),
        }
    }

    /// What `gen` takes after the problem, to print its input.
    pub(crate) fn gen_args(&self) -> String {
        let params = self.params.iter();
        let params = params.map(|(name, value)| format!("{name}={value}"));
        plain::shell_command(params) + &format!(" --seed {}", self.seed)
    }

    /// Its `[[group]]` table, for the spec at `spec`.
    pub(crate) fn table(&self, spec: &Path) -> String {
        let base = spec.canonicalize().ok();
        let base = base.as_deref().and_then(Path::parent);
        let problem = match &self.folder {
            Some(folder) => {
                let relative = base.map(|base| files::relative(folder, base));
                let path = Path::new(".").join(relative.as_ref().unwrap_or(folder));
                path.components().as_path().display().to_string()
            }
            None => self.problem.clone(),
        };
        let params = self.params.iter().map(|(name, value)| {
            let number = value
                .parse()
                .ok()
                .filter(|it: &i64| it.to_string() == *value);
            (
                name.clone(),
                number.map_or(value.as_str().into(), Value::Integer),
            )
        });
        let args = plain::shell_command(&self.validator_args);
        let keys = [
            ("name", Some(self.group.as_str().into())),
            ("problem", Some(problem.into())),
            ("seeds", Some(vec![self.seed as i64].into())),
            (
                "params",
                (!self.params.is_empty()).then(|| Value::Table(params.collect())),
            ),
            (
                "time_limit",
                self.limits.time.map(|it| it.to_string().into()),
            ),
            (
                "memory_limit",
                self.limits.memory.map(|it| it.to_string().into()),
            ),
            (
                "output_limit",
                self.limits.output.map(|it| it.to_string().into()),
            ),
            ("validator_args", (!args.is_empty()).then(|| args.into())),
        ];
        let mut text = "[[group]]\n".to_owned();
        for (key, value) in keys
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
        {
            let _ = writeln!(text, "{key} = {value}");
        }
        text
    }

    /// Adds `tables` to the end of a spec, with its line ends. All else stays byte for byte.
    pub(crate) fn append(spec: &Path, tables: &str) -> Result<(), DatasetError> {
        let refusal = |cause| DatasetError::CannotAppend {
            path: spec.to_owned(),
            cause,
        };
        let text = String::from_utf8(files::read(spec)?);
        let text = text.map_err(|_| refusal("it is not saved as UTF-8"))?;
        let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let added = format!("{gap}{tables}").replace('\n', line_end);
        if (text + &added).parse::<toml::Table>().is_err() {
            return Err(refusal("its groups are not written as [[group]] tables"));
        }
        let mut file = fs_err::OpenOptions::new().append(true).open(spec)?;
        Ok(std::io::Write::write_all(&mut file, added.as_bytes())?)
    }
}
