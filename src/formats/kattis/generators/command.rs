//! A generator's command, and the seed that BAPCtools derives from its text.

use std::sync::LazyLock;

use regex::Regex;

/// What a generator is told to call its files.
pub(super) const STEM: &str = "testcase";
const SEED_BOUND: u32 = 1 << 31;

pub(super) static SEED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{seed(:[0-9]+)?\}").expect("the pattern is sound"));

pub(super) struct Command {
    /// With its `{count}` filled in.
    pub(super) text: String,
    /// A path from `generators`, or a key of the map `generators`.
    pub(super) program: String,
    args: Vec<String>,
    seed: u32,
}

impl Command {
    pub(super) fn new(text: &str, salt: &str, count: Option<i64>) -> Result<Self, String> {
        let text = count.map_or(text.to_owned(), |count| {
            text.replace("{count}", &count.to_string())
        });
        // Python's shlex, unlike ours, takes `#` for text. No command can hold a NUL.
        let words =
            shlex::split(&text.replace('#', "\0")).ok_or("a quotation mark is not closed")?;
        let mut words = words.into_iter().map(|word| word.replace('\0', "#"));
        let program = words.next().ok_or("the command is empty")?;
        if program.starts_with('/') {
            return Err(format!(
                "{program} must be a path from the folder `generators`"
            ));
        }
        if SEED.find_iter(&text).count() > 1 {
            return Err("{seed} may stand only once in a command".to_owned());
        }
        let variant = count
            .filter(|&count| count != 1)
            .map(|count| format!(":{}", i128::from(count) - 1));
        let [.., a, b, c, d] =
            hmac_sha512::Hash::hash([salt, &variant.unwrap_or_default(), text.trim()].concat());
        Ok(Self {
            program,
            args: words.collect(),
            seed: u32::from_be_bytes([a, b, c, d]) % SEED_BOUND,
            text,
        })
    }

    /// Each `retry` takes the next seed.
    pub(super) fn args(&self, retry: u32) -> Vec<String> {
        let seed = ((self.seed + retry) % SEED_BOUND).to_string();
        let fill = |arg: &String| {
            SEED.replace(&arg.replace("{name}", STEM), &seed)
                .into_owned()
        };
        self.args.iter().map(fill).collect()
    }
}
