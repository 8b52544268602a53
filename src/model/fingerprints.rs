//! What a row rests on. Resuming, regrading, merging, comparing and history all ask this.

use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};

/// A short hash by which a change is noticed. The default stands for nothing to hash.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Encode, Decode,
)]
#[serde(into = "String", try_from = "String")]
#[cbor(transparent)]
pub(crate) struct Digest(#[n(0)] pub(crate) u64);

impl Digest {
    /// The digest of any plain value. Rows store it, so the value's shape cannot change.
    pub(crate) fn of(value: &impl Serialize) -> Self {
        let mut hasher = blake3::Hasher::new();
        postcard::to_io(value, &mut hasher).expect("plain values always encode");
        hasher.finalize().into()
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(u64::from_le_bytes(std::array::from_fn(|at| {
            hash.as_bytes()[at]
        })))
    }
}

/// Hexadecimal, as many readers of JSON round a large number.
impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:016x}", digest.0)
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

/// A row stands for as long as these stay the same.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Fingerprints {
    /// The input's file as it is stored. A generated input has its seed instead.
    #[n(0)]
    pub(crate) input: Digest,
    /// The reference answer's file.
    #[n(1)]
    pub(crate) answer: Digest,
    /// Its command, files, headers and language; or the output that it handed in.
    #[n(2)]
    pub(crate) solver: Digest,
    /// The problem's programs, its reference solver, and the case's own settings.
    #[n(3)]
    pub(crate) judge: Digest,
    /// The solver's limits, and whether it was sandboxed.
    #[n(4)]
    pub(crate) limits: Digest,
}

impl Fingerprints {
    /// The name of the first part in which the two differ.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let parts = [
            ("input", self.input == other.input),
            ("answer", self.answer == other.answer),
            ("solver", self.solver == other.solver),
            ("checker", self.judge == other.judge),
            ("limits", self.limits == other.limits),
        ];
        parts
            .into_iter()
            .find_map(|(name, same)| (!same).then_some(name))
    }
}
