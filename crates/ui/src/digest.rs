//! A hash that is the same on every platform and compiler, which `std::hash` does not promise.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A stable 64-bit hash, built part by part. The order and the borders of the parts count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub u64);

impl Digest {
    pub fn of(text: &str) -> Self {
        Self::default().text(text)
    }

    #[must_use]
    pub fn bytes(self, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, self.0))
    }

    #[must_use]
    pub fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes())
    }

    #[must_use]
    pub fn number(self, number: u64) -> Self {
        self.bytes(&number.to_le_bytes())
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        self.number(other.0)
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
