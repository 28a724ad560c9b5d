//! What LLVM is given to read.

/// A module's text, in pieces, so that a large one need not be copied.
pub trait Input {
    fn size(&self) -> usize;
    fn pieces(&self) -> Box<dyn Iterator<Item = &str> + '_>;
}

impl Input for String {
    fn size(&self) -> usize {
        self.len()
    }

    fn pieces(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(std::iter::once(self.as_str()))
    }
}

/// What a job works on.
#[derive(Clone, Copy)]
pub enum Payload<'a> {
    Text(&'a dyn Input),
    /// Bitcode.
    Bytes(&'a [u8]),
}

impl<'a> Payload<'a> {
    pub(crate) const NONE: Payload<'static> = Payload::Bytes(&[]);

    pub(crate) fn size(self) -> usize {
        match self {
            Payload::Text(text) => text.size(),
            Payload::Bytes(bytes) => bytes.len(),
        }
    }

    pub(crate) fn pieces(self) -> Box<dyn Iterator<Item = &'a [u8]> + 'a> {
        match self {
            Payload::Text(text) => Box::new(text.pieces().map(str::as_bytes)),
            Payload::Bytes(bytes) => Box::new(std::iter::once(bytes)),
        }
    }

    pub(crate) fn to_vec(self) -> Vec<u8> {
        self.pieces().collect::<Vec<_>>().concat()
    }
}
