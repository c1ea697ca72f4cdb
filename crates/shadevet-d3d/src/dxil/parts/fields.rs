//! Bytes that a part should have, with a name for each field.

use std::fmt;

pub(crate) struct Fields {
    pub(crate) bytes: Vec<u8>,
    /// Where each starts.
    names: Vec<(usize, &'static str)>,
}

impl Default for Fields {
    /// With room for any one record, since a shader has many.
    fn default() -> Self {
        Fields { bytes: Vec::with_capacity(64), names: Vec::with_capacity(32) }
    }
}

/// The first field in which a part is not what it should be.
pub(super) struct Difference {
    pub(super) offset: usize,
    name: &'static str,
    /// What it is and what it should be, if it is a number.
    values: Option<[u64; 2]>,
}

impl Fields {
    pub(super) fn add(&mut self, name: &'static str, bytes: &[u8]) -> &mut Self {
        self.names.push((self.bytes.len(), name));
        self.bytes.extend(bytes);
        self
    }

    pub(super) fn word(&mut self, name: &'static str, word: u32) -> &mut Self {
        self.add(name, &word.to_le_bytes())
    }

    /// Keeps the low half, as the writer of the part does.
    pub(super) fn half(&mut self, name: &'static str, half: u32) -> &mut Self {
        self.add(name, &(half as u16).to_le_bytes())
    }

    pub(super) fn byte(&mut self, name: &'static str, byte: u32) -> &mut Self {
        self.add(name, &[byte as u8])
    }

    /// Adds zeros up to a multiple of some bytes.
    pub(super) fn pad(&mut self, multiple: usize) -> &mut Self {
        self.names.push((self.bytes.len(), "padding"));
        self.bytes.resize(self.bytes.len().next_multiple_of(multiple), 0);
        self
    }

    pub(super) fn append(&mut self, other: &Fields) {
        self.names
            .extend(other.names.iter().map(|&(start, name)| (self.bytes.len() + start, name)));
        self.bytes.extend(&other.bytes);
    }

    pub(super) fn difference(&self, found: &[u8]) -> Option<Difference> {
        let Some(at) = self.bytes.iter().zip(found).position(|(ours, theirs)| ours != theirs)
        else {
            let sizes = [found.len(), self.bytes.len()].map(|size| size as u64);
            return (sizes[0] != sizes[1]).then_some(Difference {
                offset: 0,
                name: "size",
                values: Some(sizes),
            });
        };

        let next = self.names.partition_point(|&(start, _)| start <= at);
        let (offset, name) = self.names[next - 1];
        let field = offset..self.names.get(next).map_or(self.bytes.len(), |&(start, _)| start);
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));

        let is_number = field.len() <= size_of::<u32>() && name != TEXT;
        let values = found
            .get(field.clone())
            .filter(|_| is_number)
            .map(|found| [found, &self.bytes[field]].map(number));
        Some(Difference { offset, name, values })
    }
}

/// The name of a field that holds a string.
pub(super) const TEXT: &str = "text of a name";

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.values {
            Some([found, expected]) => {
                write!(f, "the {} is {found}, but the module makes it {expected}", self.name)
            }
            None => write!(f, "the {} is not the module's", self.name),
        }
    }
}
