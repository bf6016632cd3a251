//! The newest record's link, kept apart from the log so that a cut end shows.

use std::fs::File;
use std::io::{self, Write};

use serde::Deserialize;

use super::chain::Link;
use crate::base::platform::AtOffset;

/// Always this long, so that it is rewritten in place in one call, even on a full disk.
const BYTES: usize = 128;

/// `None` means that the file is empty or damaged.
pub fn read(file: &File) -> io::Result<Option<Link>> {
    #[derive(Deserialize)]
    struct Head<'a> {
        seq: u64,
        hash: &'a str,
    }
    let mut bytes = [0; BYTES];
    let length = file.read_at(&mut bytes, 0)?;
    let head = serde_json::from_slice::<Head>(&bytes[..length]).ok();
    Ok(head.and_then(|head| {
        Some(Link {
            seq: head.seq,
            hash: head.hash.parse().ok()?,
        })
    }))
}

pub fn write(file: &File, Link { seq, hash }: &Link) -> io::Result<()> {
    let mut bytes = [b' '; BYTES];
    write!(
        &mut bytes[..],
        r#"{{"version":1,"seq":{seq},"hash":"{hash}"}}"#
    )?;
    bytes[BYTES - 1] = b'\n';
    file.write_all_at(&bytes, 0)
}
