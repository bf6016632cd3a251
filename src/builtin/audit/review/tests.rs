use std::ops::ControlFlow;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::builtin::audit::folder::Folder;
use crate::builtin::audit::{Log, LogSettings, Record};
use crate::model::config::Places;
use crate::model::event::Event;

/// A log that two writers have written in turn.
struct Written {
    _dir: tempfile::TempDir,
    places: Places,
}

impl Written {
    fn new(senders: &[String], max_bytes: usize) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let places = Places::new(&dir);
        let settings = LogSettings {
            max_bytes: max_bytes as u64,
            ..LogSettings::default()
        };
        let logs = [0, 1].map(|_| Log::new(&places, settings.clone()));
        for sender in senders {
            let event = Event::new("command:new", "session").with("senderId", sender.as_str());
            logs[sender.len() % 2]
                .append(&Record::of(&event, "new"))
                .unwrap();
        }
        Self { _dir: dir, places }
    }

    /// Edits the lines of all files as one list. Each stays with the file that it is paired with.
    fn edit(&self, change: impl FnOnce(&mut Vec<(PathBuf, Vec<u8>)>)) {
        let paths: Vec<_> = self
            .snapshot()
            .parts
            .into_iter()
            .map(|part| part.path)
            .collect();
        let mut lines = Vec::new();
        for path in &paths {
            let bytes = std::fs::read(path).unwrap();
            lines.extend(
                bytes
                    .split_inclusive(|byte| *byte == b'\n')
                    .map(|line| (path.clone(), line.to_vec())),
            );
        }
        change(&mut lines);
        for path in &paths {
            let own = lines
                .iter()
                .filter(|line| line.0 == *path)
                .flat_map(|line| line.1.clone());
            std::fs::write(path, own.collect::<Vec<_>>()).unwrap();
        }
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::take(&self.places).unwrap()
    }

    fn verification(&self) -> Verification {
        Verification::of(&self.snapshot(), None, &|_| {}).unwrap()
    }

    fn senders(&self, filter: Filter, limit: usize) -> Vec<String> {
        let (snapshot, mut found) = (self.snapshot(), Vec::new());
        let search = Search::new(&snapshot, filter, &|_| {}).unwrap();
        let add =
            |senders: &mut Vec<String>, entry: &Entry| senders.push(entry.sender_id.text().into());
        let take = |_: &Block, senders| {
            found.extend(senders);
            ControlFlow::Continue(())
        };
        assert_eq!(
            search
                .each(&search.newest(limit).unwrap().0, add, take)
                .unwrap()
                .count,
            0
        );
        found
    }
}

fn senders(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("[ab1\"\\\\\n你\u{1b}\u{202e}/]{1,3}|(?s:.){0,40}", count)
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(150))]

    #[test]
    fn any_one_edit_is_caught_and_its_record_named(
        senders in senders(2..25),
        max_bytes in 500..8000usize,
        kind in prop::sample::select(vec![BreakKind::Changed, BreakKind::Removed, BreakKind::Repeated, BreakKind::Moved]),
        (which, other, flip) in (any::<Index>(), any::<Index>(), 1..=255u8),
    ) {
        let log = Written::new(&senders, max_bytes);
        let before = log.verification();
        prop_assert_eq!((before.ok, before.records), (true, senders.len()));

        let mut index = which.index(senders.len());
        log.edit(|lines| match kind {
            BreakKind::Changed => {
                let position = other.index(lines[index].1.len() - 1);
                lines[index].1[position] ^= flip;
            }
            BreakKind::Removed => drop(lines.remove(index)),
            BreakKind::Repeated => {
                let after = index + other.index(lines.len() - index);
                lines.insert(after + 1, (lines[after].0.clone(), lines[index].1.clone()));
            }
            _ => {
                let partner = (index + 1 + other.index(lines.len() - 1)) % lines.len();
                (lines[index].1, lines[partner].1) = (lines[partner].1.clone(), lines[index].1.clone());
                index = index.min(partner);
            }
        });
        let after = log.verification();
        prop_assert!(!after.ok);
        prop_assert_eq!((after.problems[0].kind, after.problems[0].record), (kind, Some(index as u64 + 1)));
    }

    #[test]
    fn a_damaged_line_is_a_record_only_if_it_is_still_json(senders in senders(1..2), byte in "[\"\\\\0,:{}\t]") {
        let log = Written::new(&senders, 1000);
        let line = std::fs::read(log.snapshot().path()).unwrap();
        for position in 0..line.len() - 1 {
            let damaged = [&line[..position], byte.as_bytes(), &line[position + 1..line.len() - 1]].concat();
            let is_json = serde_json::from_slice::<serde::de::IgnoredAny>(&damaged).is_ok();
            prop_assert!(is_json || Entry::parse(&damaged).is_err(), "{}", String::from_utf8_lossy(&damaged));
        }
    }

    #[test]
    fn a_write_torn_at_any_byte_is_no_tampering_and_spoils_nothing(senders in senders(1..6), cut in any::<Index>()) {
        let log = Written::new(&senders, 700);
        let head = Folder::of(&log.places).head;
        let append = || {
            let record = Record::of(&Event::new("command:new", "会话"), "new");
            Log::new(&log.places, LogSettings::default()).append(&record).unwrap();
        };
        let old_head = std::fs::read(&head).unwrap();
        append();
        std::fs::write(&head, old_head).unwrap();
        log.edit(|lines| lines.last_mut().map_or((), |(_, line)| line.truncate(1 + cut.index(line.len() - 2))));
        for later in 0..2 {
            let verification = log.verification();
            prop_assert_eq!((verification.ok, verification.torn, verification.records), (true, 1, senders.len() + later));
            append();
        }
    }
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(12))]

    #[test]
    fn a_search_across_blocks_and_files_finds_what_a_plain_one_does(
        senders in senders(1..3000),
        max_bytes in 40_000..900_000usize,
        which in any::<Index>(),
        limit in 1..50usize,
    ) {
        let (log, wanted) = (Written::new(&senders, max_bytes), which.get(&senders));
        prop_assert_eq!(&log.senders(Filter::default(), usize::MAX), &senders);
        prop_assert_eq!(log.senders(Filter::default(), limit), &senders[senders.len().saturating_sub(limit)..]);
        let same = senders.iter().filter(|sender| *sender == wanted).count();
        let by_sender = Filter { senders: vec![wanted.clone()], ..Filter::default() };
        prop_assert_eq!(log.senders(by_sender, usize::MAX), vec![wanted.clone(); same]);
        let by_text = log.senders(Filter { grep: Some("\"\\".into()), ..Filter::default() }, usize::MAX);
        prop_assert!(by_text.iter().eq(senders.iter().filter(|sender| sender.contains("\"\\"))));
    }
}
