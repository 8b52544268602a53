//! What a program's runtime says on standard error about why it failed.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};

/// What a JVM prints about the options that we give it, and what the sandbox's mounts put before
/// the real path of a program under `/tmp`.
const OUR_TRACES: &str = r"(?m-u)^Picked up JAVA_TOOL_OPTIONS.*\n?|/sys/dev/root(/tmp/|/dev/shm/)";

/// Runtimes end their programs with these when a request for memory fails.
const OUT_OF_MEMORY: &[&str] = &[
    // C++, with libstdc++ and with libc++.
    r"terminate called after throwing an instance of 'std::bad_alloc'",
    r"libc\+\+abi.*: terminating .* std::bad_alloc",
    // Python, NumPy too.
    r"([\w.]+\._Array)?MemoryError\b",
    // Rust, Go and Node.js.
    r"memory allocation of \d+ bytes failed",
    r"fatal error: (runtime: )?(out of memory|cannot allocate memory)",
    r"FATAL ERROR: .* JavaScript heap out of memory",
    // C#, Ruby, Haskell and Free Pascal.
    r".*Unhandled [Ee]xception.* System\.OutOfMemoryException",
    r".*failed to allocate memory \(NoMemoryError\)",
    r"\S+: out of memory \(requested \d+ bytes\)",
    r"Runtime error 203 at |EOutOfMemory: ",
];
/// A JVM exits with 0 if this ends a thread other than the first. The same error with a message
/// that starts with `unable` is about threads.
const JAVA_OUT_OF_MEMORY: &str =
    r#"(Exception in thread ".*" |Caused by: |Exception: )java\.lang\.OutOfMemoryError(:? [^u]|$)"#;

/// The C library's messages for `ENOSPC`, `EDQUOT` and `EAGAIN`, in the locale that programs get,
/// and what shells and Java say in their place.
const NO_SPACE: &str = "No space left on device|Dis[ck] quota exceeded";
const NO_FORK: &str =
    "Resource temporarily unavailable|Cannot fork|unable to create (new )?native thread";

/// What the text shows.
#[derive(Default)]
pub(super) struct Symptoms {
    /// Holds only if the program failed.
    pub out_of_memory: bool,
    /// Holds whatever its exit code.
    pub java_out_of_memory: bool,
    pub no_space: bool,
    pub no_fork: bool,
}

/// Takes our own traces out of what a program wrote to standard error, and reads the rest.
pub(super) fn examine(text: &mut Vec<u8>) -> Symptoms {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        let out_of_memory = format!("(?m-u)^({})", OUT_OF_MEMORY.join("|"));
        let java = format!("(?m-u)^{JAVA_OUT_OF_MEMORY}");
        RegexSet::new([&out_of_memory, &java, NO_SPACE, NO_FORK, OUR_TRACES])
            .expect("the patterns are fixed")
    });
    static TRACES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(OUR_TRACES).expect("the pattern is fixed"));
    if text.is_empty() {
        return Symptoms::default();
    }
    let found = PATTERNS.matches(text);
    if found.matched(4) {
        *text = TRACES.replace_all(text, b"$1").into_owned();
    }
    Symptoms {
        out_of_memory: found.matched(0),
        java_out_of_memory: found.matched(1),
        no_space: found.matched(2),
        no_fork: found.matched(3),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_out_of_memory(text: &str) -> bool {
        let symptoms = examine(&mut format!("debug\n{text}\n").into_bytes());
        symptoms.out_of_memory || symptoms.java_out_of_memory
    }

    #[test]
    fn a_runtimes_last_message_is_told_from_a_mention() {
        for text in [
            "libc++abi: terminating due to uncaught exception of type std::bad_alloc: std::bad_alloc",
            "numpy._core._exceptions._ArrayMemoryError: Unable to allocate 7.28 TiB",
            "memory allocation of 4398046511104 bytes failed",
            "fatal error: runtime: out of memory",
            "Exception in thread \"\" java.lang.OutOfMemoryError: Java heap space",
            "Exception: java.lang.OutOfMemoryError thrown from the UncaughtExceptionHandler",
        ] {
            assert!(is_out_of_memory(text), "{text}");
        }
        for text in [
            "    except MemoryError:",
            "terminate called after throwing an instance of 'std::length_error'",
            "caught java.lang.OutOfMemoryError: Java heap space",
            "Exception in thread \"main\" java.lang.OutOfMemoryError: unable to create native thread",
        ] {
            assert!(!is_out_of_memory(text), "{text}");
        }
    }

    #[test]
    fn the_notice_of_every_jvm_is_taken_out() {
        let notice = "Picked up JAVA_TOOL_OPTIONS: -Xss1m\n";
        let mut text = format!("{notice}one\n{notice}two\n").into_bytes();
        examine(&mut text);
        assert_eq!(text, b"one\ntwo\n");
    }
}
