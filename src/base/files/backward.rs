//! Reads a file's lines from its end.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

const BLOCK: usize = 32 << 10;

/// Shows `visit` each non-empty line, last first, until it breaks. A line longer than `limit` is
/// shown as `None`. Memory grows with the longest line, never with the file.
pub fn lines_back(
    mut file: impl Read + Seek,
    limit: usize,
    mut visit: impl FnMut(Option<&[u8]>) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut position = file.seek(SeekFrom::End(0))?;
    // The end of a line whose start has not been read yet.
    let mut tail = Vec::new();
    let mut too_long = false;
    while position > 0 {
        // Doubling keeps a long line from being copied once per block.
        let length = position.min(BLOCK.max(tail.len()) as u64) as usize;
        position -= length as u64;
        let mut block = vec![0; length + tail.len()];
        file.seek(SeekFrom::Start(position))?;
        file.read_exact(&mut block[..length])?;
        block[length..].copy_from_slice(&tail);

        let mut end = block.len();
        let starts = memchr::memrchr_iter(b'\n', &block[..length]).map(|newline| newline + 1);
        for start in starts.chain((position == 0).then_some(0)) {
            let line =
                Some(&block[start..end.max(start)]).filter(|line| !too_long && line.len() <= limit);
            if line != Some(&[]) && visit(line).is_break() {
                return Ok(());
            }
            (end, too_long) = (start.saturating_sub(1), false);
        }
        too_long |= end > limit;
        block.truncate(if too_long { 0 } else { end });
        tail = block;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(64))]

        #[test]
        fn gives_the_lines_in_reverse(lengths in prop::collection::vec(prop_oneof![0..4usize, BLOCK - 2..BLOCK + 2, 0..5 * BLOCK], 0..8)) {
            let lines: Vec<_> = lengths.iter().zip(b'a'..).map(|(length, letter)| vec![letter; *length]).collect();
            let mut seen = Vec::new();
            lines_back(io::Cursor::new(lines.join(&b'\n')), 3 * BLOCK, |line| {
                seen.push(line.map(<[u8]>::to_vec));
                ControlFlow::Continue(())
            })?;
            let expected = lines.into_iter().rev().filter(|line| !line.is_empty());
            prop_assert!(seen.into_iter().eq(expected.map(|line| (line.len() <= 3 * BLOCK).then_some(line))));
        }
    }
}
