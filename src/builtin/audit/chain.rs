//! The seal that ends each of our lines: `,"v":1,"seq":7,"prev":"…","hash":"…"}`.
//!
//! `hash` is the SHA-256 of the line's bytes before `,"hash"`. So each line can be checked alone, and
//! `prev` ties it to the one before.

use std::fmt;
use std::io::Write;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::record::Record;

/// A longer line is not read. Ours stay far below it.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// `v` is the version of the record format.
const SEQ: &[u8] = br#","v":1,"seq":"#;
const PREV: &[u8] = br#","prev":""#;
const HASH: &[u8] = br#","hash":""#;

/// A SHA-256 hash in lower-case hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Hash([u8; 64]);

impl Hash {
    fn of(bytes: &[u8]) -> Self {
        let mut hex = [0; 64];
        const_hex::encode_to_slice(Sha256::digest(bytes), &mut hex)
            .expect("32 bytes make 64 digits");
        Self(hex)
    }
}

impl FromStr for Hash {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = <[u8; 64]>::try_from(text.trim().to_ascii_lowercase().as_bytes()).ok();
        digits
            .filter(|digits| digits.iter().all(u8::is_ascii_hexdigit))
            .map(Self)
            .ok_or("a head is 64 hex digits")
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(str::from_utf8(&self.0).unwrap_or_default())
    }
}

/// A record's number and hash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Link {
    pub seq: u64,
    pub hash: Hash,
}

impl Link {
    /// What the first record follows.
    pub const START: Self = Self {
        seq: 0,
        hash: Hash([b'0'; 64]),
    };
}

/// Damage that a writer found. Its next record says so, where it cannot be added or removed afterwards.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recovery {
    TornLine,
    LostHead,
}

impl Recovery {
    fn field(self) -> &'static [u8] {
        match self {
            Self::TornLine => br#","recovered":"torn-line""#,
            Self::LostHead => br#","recovered":"lost-head""#,
        }
    }
}

/// Adds to `out` the record's line, as the one that follows `prev`.
pub fn seal(record: &Record, prev: &Link, recovered: Option<Recovery>, out: &mut Vec<u8>) -> Link {
    let (start, seq) = (out.len(), prev.seq.saturating_add(1));
    out.extend_from_slice(record.unclosed());
    out.extend_from_slice(recovered.map_or(&[], Recovery::field));
    out.extend_from_slice(SEQ);
    write!(out, "{seq}").expect("a Vec takes any bytes");
    for part in [PREV, &prev.hash.0, b"\""] {
        out.extend_from_slice(part);
    }
    let hash = Hash::of(&out[start..]);
    for part in [HASH, &hash.0, b"\"}\n"] {
        out.extend_from_slice(part);
    }
    Link { seq, hash }
}

/// A line whose hash is right.
pub struct Sealed {
    pub link: Link,
    pub prev: Hash,
    pub recovered: Option<Recovery>,
}

impl Sealed {
    /// `None` means that the line has no seal, or is not as it was sealed.
    pub fn check(line: &[u8]) -> Option<Self> {
        let Parts {
            body,
            seq,
            prev,
            hash,
            hashed,
        } = Parts::of(line)?;
        let seq = seq.parse().ok()?;
        let recovered = [Recovery::TornLine, Recovery::LostHead]
            .into_iter()
            .find(|it| body.ends_with(it.field()));
        (Hash::of(hashed) == hash).then_some(Self {
            link: Link { seq, hash },
            prev,
            recovered,
        })
    }
}

struct Parts<'a> {
    body: &'a [u8],
    seq: &'a str,
    prev: Hash,
    hash: Hash,
    hashed: &'a [u8],
}

impl<'a> Parts<'a> {
    fn of(line: &'a [u8]) -> Option<Self> {
        let (hashed, hash) = split_hash(line.strip_suffix(b"}")?, HASH)?;
        let (rest, prev) = split_hash(hashed, PREV)?;
        let (rest, digits) =
            rest.split_at(rest.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
        Some(Self {
            body: rest.strip_suffix(SEQ)?,
            seq: str::from_utf8(digits).ok()?,
            prev,
            hash,
            hashed,
        })
    }
}

fn split_hash<'a>(bytes: &'a [u8], field: &[u8]) -> Option<(&'a [u8], Hash)> {
    let (rest, hash) = bytes.strip_suffix(b"\"")?.split_last_chunk()?;
    Some((rest.strip_suffix(field)?, Hash(*hash)))
}

/// A line without what an editor may have put around it: a byte-order mark, spaces, a carriage return.
pub fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(line)
        .trim_ascii()
}
