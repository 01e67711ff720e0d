//! Tokens, and a cursor over them that can move anywhere in the text.

use crate::error::{Error, Place, Result};
use crate::ir::Loc;
use logos::Logos;
use std::borrow::Cow;
use std::fmt;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x00\x0B\x0C\x1A\u{A0}\u{FEFF}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Token {
    /// A keyword or a number.
    #[regex(r"[-+^a-zA-Z$._0-9]+")]
    Word,
    #[regex(r#"([-a-zA-Z$._0-9]+|"[^"\r\n]*"):"#)]
    Label,
    #[regex(r#""[^"\r\n]*""#)]
    String,
    #[regex(r#"%([-a-zA-Z$._0-9]+|"[^"\r\n]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z$._0-9]+|"[^"\r\n]*")"#)]
    Global,
    #[regex(r"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MetaName,
    #[regex(r"![0-9]+")]
    MetaNumber,
    #[regex(r"#[0-9]+")]
    AttributeGroup,
    #[regex(r"#dbg_[a-z_]+")]
    DebugRecord,
    #[regex(r"[!=,*|:()\[\]{}<>]")]
    Punctuation,
    /// A character that starts no token.
    Stray,
    End,
}

/// The name of a value, block, type or global, without its sigil and quotes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name<'t> {
    Number(u32),
    Text(Cow<'t, str>),
}

impl<'t> Name<'t> {
    fn new(spelled: &'t str) -> Self {
        match spelled.as_bytes()[0] {
            b'"' => Self::Text(unquote(spelled)),
            _ => spelled.parse().map_or(Self::Text(spelled.into()), Self::Number),
        }
    }

    /// The name of a global or function in the module, where a numbered one has none.
    pub fn symbol(&self) -> String {
        match self {
            Self::Number(_) => String::new(),
            Self::Text(text) => text.to_string(),
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The bytes that text with `\\` and `\XX` escapes stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    while let [first, ..] = *rest {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => {
                digit(high).zip(digit(low)).map_or((first, 1), |(high, low)| (high << 4 | low, 3))
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

/// The text between quotes.
pub fn unquote(quoted: &str) -> Cow<'_, str> {
    let inner = &quoted[1..quoted.len() - 1];
    if !inner.contains('\\') {
        return inner.into();
    }
    String::from_utf8_lossy(&unescape(inner)).into_owned().into()
}

#[derive(Clone)]
pub struct Cursor<'t> {
    lexer: logos::Lexer<'t, Token>,
    /// The current token, its text and its offset.
    pub token: Token,
    pub text: &'t str,
    pub start: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(source: &'t str) -> Self {
        let mut cursor =
            Self { lexer: Token::lexer(source), token: Token::End, text: "", start: 0 };
        cursor.next();
        cursor
    }

    /// Moves to the next token, and gives the text of the one left behind.
    pub fn next(&mut self) -> &'t str {
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Stray));
        self.start = self.lexer.span().start;
        std::mem::replace(&mut self.text, self.lexer.slice())
    }

    /// Moves to the first token at or after an offset.
    pub fn seek(&mut self, offset: usize) {
        self.lexer = Token::lexer(self.lexer.source());
        self.lexer.bump(offset);
        self.next();
    }

    /// A cursor at the token after this one.
    pub fn ahead(&self) -> Self {
        let mut ahead = self.clone();
        ahead.next();
        ahead
    }

    /// Steps over this keyword or punctuation, if it is next.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.text == text;
        if found {
            self.next();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes a token of one kind, which `what` describes.
    pub fn take(&mut self, token: Token, what: &str) -> Result<&'t str> {
        if self.token == token { Ok(self.next()) } else { Err(self.expected(what)) }
    }

    /// Takes a local, a global or a label.
    pub fn name(&mut self, token: Token, what: &str) -> Result<Name<'t>> {
        let text = self.take(token, what)?;
        Ok(Name::new(if token == Token::Label { &text[..text.len() - 1] } else { &text[1..] }))
    }

    pub fn string(&mut self) -> Result<Cow<'t, str>> {
        self.take(Token::String, "a string").map(unquote)
    }

    /// Takes a token that `parse` accepts.
    pub fn parse<T>(&mut self, what: &str, parse: impl FnOnce(&'t str) -> Option<T>) -> Result<T> {
        let value = parse(self.text).ok_or_else(|| self.expected(what))?;
        self.next();
        Ok(value)
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.parse("a number in range", |text| text.parse().ok())
    }

    /// Steps over a comma, and says whether more than metadata attachments follow it.
    pub fn more(&mut self) -> bool {
        self.eat(",") && self.token != Token::MetaName
    }

    /// Steps from this opening bracket past its partner, reading nothing between them.
    pub fn skip_brackets(&mut self, open: &str) -> Result<()> {
        if self.text != open {
            return Err(self.expected(&format!("`{open}`")));
        }
        let bytes = self.lexer.source().as_bytes();
        let open = bytes[self.start];
        let close = open + if open == b'(' { 1 } else { 2 };
        let until = |from: usize, also: u8| {
            memchr::memchr3(b'\n', b'\r', also, &bytes[from..]).map_or(bytes.len(), |n| from + n)
        };
        let (mut at, mut depth) = (self.start, 0usize);
        let matters =
            |&byte: &u8| matches!(byte, b'"' | b';' | b'/') | (byte == open) | (byte == close);
        while let Some(distance) = bytes.get(at..).and_then(|rest| rest.iter().position(matters)) {
            at += distance;
            match bytes[at] {
                b'"' => {
                    let quote = at;
                    at = until(at + 1, b'"');
                    if bytes.get(at) != Some(&b'"') {
                        return Err(error_at(quote, UNCLOSED_STRING));
                    }
                }
                b';' => at = until(at, b'\n'),
                b'/' if bytes.get(at + 1) == Some(&b'*') => {
                    at = memchr::memmem::find(&bytes[at + 2..], b"*/")
                        .map_or(bytes.len(), |n| at + n + 3);
                }
                b'/' => {}
                byte if byte == open => depth += 1,
                _ if depth > 1 => depth -= 1,
                _ => {
                    self.seek(at + 1);
                    return Ok(());
                }
            }
            at += 1;
        }
        Err(error_at(self.start, format!("this `{}` is never closed", self.text)))
    }

    /// Steps over one token, or over all that it opens if it is a bracket other than `<`.
    pub fn skip(&mut self) -> Result<()> {
        match (self.token, self.text) {
            (_, open @ ("(" | "[" | "{")) => return self.skip_brackets(open),
            (Token::Stray | Token::End, _) => return Err(self.expected("LLVM text")),
            _ => self.next(),
        };
        Ok(())
    }

    pub fn place(&self) -> Place {
        Place::Byte(self.start as u64)
    }

    pub fn loc(&self) -> Loc {
        Loc(self.start.max(1) as u32)
    }

    /// The error for a token that is not `what` the grammar needs here.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let found = match self.token {
            Token::End => "the end of the text".to_owned(),
            Token::Stray if self.text.contains('"') => {
                return error_at(self.start, UNCLOSED_STRING);
            }
            _ => {
                let shown = self.text.chars().take(if self.token == Token::Stray { 1 } else { 60 });
                format!("`{}`", shown.map(super::encoding::printable).collect::<String>())
            }
        };
        error_at(self.start, format!("expected {what}, found {found}"))
    }

    /// The refusal of a feature that the current token asks for.
    pub fn unsupported(&self, feature: impl Into<String>) -> Error {
        Error::unsupported(feature).at(self.place())
    }
}

const UNCLOSED_STRING: &str = "this string does not end on its line";

#[cold]
pub fn error_at(offset: usize, message: impl Into<String>) -> Error {
    Error::malformed(message).at(Place::Byte(offset as u64))
}
