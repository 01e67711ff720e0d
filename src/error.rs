//! The one error type of the library.

use std::fmt;
use std::sync::Arc;

/// The result of anything that can refuse its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not a well-formed shader or library.
    Malformed,
    /// The shader needs a feature that this compiler or the target lacks.
    Unsupported,
    /// The input is past one of the stated limits.
    Limit,
    /// The request does not fit the shader: an unknown entry point, a missing buffer.
    Usage,
    /// The host ended the work through a [`Cancel`](crate::Cancel).
    Cancelled,
    /// The validator rejected our output. This is a bug in the compiler.
    Invalid,
    /// Any other bug in the compiler.
    Internal,
}

/// Where in the input an [`Error`] arose.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A byte offset from the start of the input, or of its [member](Error::member).
    Byte(u64),
    /// A position in LLVM text.
    #[non_exhaustive]
    Text {
        /// The line, counted from 1.
        line: u32,
        /// The column in characters, counted from 1.
        column: u32,
        /// The text of that line.
        source: String,
    },
}

/// A refusal or a failure, with its cause and place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
    member: Option<Arc<str>>,
}

impl Error {
    /// Whose fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in the input the cause lies, if it lies in one place.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// If the input is an archive or a folder, the path in it of the file that this is about.
    pub fn member(&self) -> Option<&str> {
        self.0.member.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), place: None, member: None }))
    }

    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    /// Gives the error a place, unless it has a closer one already.
    pub(crate) fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.0.place = self.0.place.take().or(place.into());
        self
    }

    /// Says which member of an archive or a folder the error is about, or that it is about none.
    pub(crate) fn in_member(mut self, member: Option<Arc<str>>) -> Self {
        self.0.member = member;
        self
    }

    /// Adds to the end of the message.
    #[cfg(feature = "archives")]
    pub(crate) fn with_suffix(mut self, suffix: &str) -> Self {
        self.0.message += suffix;
        self
    }

    /// Replaces the place, as when a byte offset becomes a line and column.
    pub(crate) fn map_place(mut self, map: impl FnOnce(Place) -> Place) -> Self {
        self.0.place = self.0.place.take().map(map);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.member().iter().try_for_each(|member| write!(f, "{member}: "))?;
        match self.place() {
            Some(Place::Byte(offset)) => write!(f, "at byte {offset}: ")?,
            Some(Place::Text { line, column, .. }) => write!(f, "line {line}, column {column}: ")?,
            None => {}
        }
        f.write_str(self.message())
    }
}
