//! Standard output that never makes a hook wait for the client to read.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::base::platform;

/// No more requests are read while this much is unread by the client.
const MAX_UNREAD_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub struct Output(Arc<Shared>);

struct Shared {
    file: File,
    backlog: Mutex<Backlog>,
    changed: Condvar,
}

#[derive(Default)]
struct Backlog {
    lines: VecDeque<Vec<u8>>,
    /// Counts the line that is being written too.
    bytes: usize,
    closed: bool,
    client_gone: bool,
}

impl Output {
    /// Also gives the thread that writes what could not be written at once. It ends after `close`.
    pub fn start() -> io::Result<(Self, JoinHandle<()>)> {
        let file = platform::unbuffered_stdout()?;
        let output = Self(Arc::new(Shared {
            file,
            backlog: Mutex::default(),
            changed: Condvar::new(),
        }));
        let writer = output.clone();
        Ok((output, std::thread::spawn(move || writer.write_backlog())))
    }

    pub fn send(&self, line: Vec<u8>) {
        let mut backlog = self.lock();
        if backlog.bytes == 0 && platform::can_write_now(&self.0.file, line.len()) {
            backlog.client_gone |= (&self.0.file).write_all(&line).is_err();
        } else {
            backlog.bytes += line.len();
            backlog.lines.push_back(line);
            self.0.changed.notify_all();
        }
    }

    /// Waits until the client has caught up. `false` means that it has closed its end.
    pub fn wait_for_room(&self) -> bool {
        !self
            .wait_while(|backlog| backlog.bytes > MAX_UNREAD_BYTES)
            .client_gone
    }

    pub fn close(&self) {
        self.lock().closed = true;
        self.0.changed.notify_all();
    }

    fn write_backlog(&self) {
        loop {
            let Some(line) = self
                .wait_while(|backlog| backlog.lines.is_empty() && !backlog.closed)
                .lines
                .pop_front()
            else {
                return;
            };
            let failed = (&self.0.file).write_all(&line).is_err();
            let mut backlog = self.lock();
            backlog.bytes -= line.len();
            backlog.client_gone |= failed;
            self.0.changed.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Backlog> {
        self.0.backlog.lock()
    }

    fn wait_while(&self, condition: impl FnMut(&mut Backlog) -> bool) -> MutexGuard<'_, Backlog> {
        let mut backlog = self.lock();
        self.0.changed.wait_while(&mut backlog, condition);
        backlog
    }
}
