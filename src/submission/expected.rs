//! The submissions that a run is about to build, so that the first build can share work with them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use super::languages::Language;
use super::{Kind, Submission};

/// By the command that builds them, in the order in which they were announced.
static EXPECTED: Mutex<BTreeMap<String, Vec<Weak<Submission>>>> = Mutex::new(BTreeMap::new());

impl Submission {
    /// Announces that it will be built. This reads nothing, so it costs a cached build nothing.
    pub fn expect_build(self) -> Arc<Self> {
        let submission = Arc::new(self);
        if let Kind::Code(code) = &submission.kind
            && let Some(build) = &code.preferred.as_ref().unwrap_or(&code.language).build
            && build.compiler.is_some()
        {
            let mut expected = crate::lock(&EXPECTED);
            let list = expected.entry(build.text.clone()).or_default();
            if list.len() == list.capacity() {
                list.retain(|other| other.strong_count() > 0);
            }
            list.push(Arc::downgrade(&submission));
        }
        submission
    }
}

/// Takes `first` and others of its language out of those expected, `most` in all. Takes none if
/// `first` was not announced: a trusted program's build must not touch students' files.
pub(super) fn take(first: &Submission, language: &Language, most: usize) -> Vec<Arc<Submission>> {
    let mut expected = crate::lock(&EXPECTED);
    let list = (language.build.as_ref()).and_then(|build| expected.get_mut(&build.text));
    let Some(list) = list else {
        return Vec::new();
    };
    let Some(at) = list.iter().position(|it| std::ptr::eq(it.as_ptr(), first)) else {
        return Vec::new();
    };
    list[..=at].rotate_right(1);
    let taken = list.drain(..most.min(list.len()));
    taken.filter_map(|it| it.upgrade()).collect()
}
