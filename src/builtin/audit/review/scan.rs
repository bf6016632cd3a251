//! Reads blocks on several threads and hands back the results in order.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use super::snapshot::{Block, Place, Snapshot};
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::platform::AtOffset;
use crate::builtin::audit::chain::{self, MAX_LINE_BYTES};

/// These two bound the memory in use.
const MAX_THREADS: usize = 4;
const BLOCKS_AHEAD: usize = 4;
/// Read past a block's end, where its last line most likely ends.
const SLACK_BYTES: usize = 2048;

/// The lines of one block.
pub struct Lines<'a> {
    pub bytes: &'a [u8],
    start: Place,
}

/// A line that is not blank.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub bytes: &'a [u8],
    pub place: Place,
    /// Where it ends in the block's bytes.
    pub end: usize,
}

impl<'a> Lines<'a> {
    pub fn iter(&self) -> impl Iterator<Item = Line<'a>> {
        let (bytes, first, mut next) = (self.bytes, self.start, 0);
        memchr::memchr_iter(b'\n', bytes)
            .chain([bytes.len()])
            .filter_map(move |end| {
                let start = std::mem::replace(&mut next, end + 1);
                let place = Place {
                    offset: first.offset + start as u64,
                    ..first
                };
                Some(Line {
                    bytes: chain::trim(&bytes[start..end]),
                    place,
                    end,
                })
                .filter(|line| !line.bytes.is_empty())
            })
    }
}

/// Gives `take` what `work` makes of each block, until it breaks.
pub fn scan<T: Send>(
    snapshot: &Snapshot,
    blocks: &[Block],
    work: impl Fn(&Lines) -> T + Sync,
    mut take: impl FnMut(&Block, T) -> ControlFlow<()>,
) -> Result<()> {
    // Often the first block is enough, and then no thread is started.
    let Some((first, rest)) = blocks.split_first() else {
        return Ok(());
    };
    if take(first, work(&BlockReader::new(snapshot).read(first)?)).is_break() || rest.is_empty() {
        return Ok(());
    }
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MAX_THREADS)
        .min(rest.len());
    std::thread::scope(|scope| {
        let start = |index| {
            let (sender, results) = sync_channel(BLOCKS_AHEAD);
            let work = &work;
            scope.spawn(move || {
                let mut reader = BlockReader::new(snapshot);
                for block in rest.iter().skip(index).step_by(threads) {
                    if sender
                        .send(reader.read(block).map(|lines| work(&lines)))
                        .is_err()
                    {
                        break;
                    }
                }
            });
            results
        };
        let results: Vec<_> = (0..threads).map(start).collect();
        for (block, results) in rest.iter().zip(results.iter().cycle()) {
            if take(block, results.recv().map_err(Diagnostic::new)??).is_break() {
                break;
            }
        }
        Ok(())
    })
}

struct BlockReader<'a> {
    snapshot: &'a Snapshot,
    open: Option<(usize, Arc<File>)>,
    buffer: Vec<u8>,
}

impl<'a> BlockReader<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            open: None,
            buffer: Vec::new(),
        }
    }

    /// A line over the limit is cut somewhere past it.
    fn read(&mut self, block: &Block) -> Result<Lines<'_>> {
        let part = &self.snapshot.parts[block.start.part];
        let (_, file) = match &mut self.open {
            Some(open) if open.0 == block.start.part => open,
            other => other.insert((block.start.part, part.open()?)),
        };
        // The byte before the block tells whether a line starts right at it.
        let from = block.start.offset.saturating_sub(1);
        let (own, available) = ((block.end - from) as usize, (part.length - from) as usize);
        let (mut filled, mut wanted) = (0, own + SLACK_BYTES);
        let end = loop {
            wanted = wanted.min(available);
            self.buffer.resize(wanted.max(self.buffer.len()), 0);
            file.read_exact_at(&mut self.buffer[filled..wanted], from + filled as u64)
                .map_err(explain)
                .in_file(&part.path)?;
            filled = wanted;
            match memchr::memchr(b'\n', &self.buffer[own - 1..filled]) {
                Some(newline) => break own + newline,
                None if filled == available || filled > own + MAX_LINE_BYTES => break filled,
                None => wanted += filled,
            }
        };
        let start = match block.start.offset {
            0 => 0,
            _ => memchr::memchr(b'\n', &self.buffer[..own - 1]).map_or(end, |newline| newline + 1),
        };
        Ok(Lines {
            bytes: &self.buffer[start..end],
            start: Place {
                offset: from + start as u64,
                ..block.start
            },
        })
    }
}

fn explain(error: io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Diagnostic::new("the file was cut while it was being read").fix("try again")
        }
        _ => error.into(),
    }
}
