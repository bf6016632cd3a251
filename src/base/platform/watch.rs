//! Tells at once, and cheaply, that nothing in a folder has changed.

use std::path::Path;

/// Only Linux can tell. Elsewhere, and if the system has no watch to spare, everything may have changed.
pub struct FolderWatch(Option<std::os::fd::OwnedFd>);

impl FolderWatch {
    #[cfg(target_os = "linux")]
    pub fn new(dir: &Path) -> Self {
        use rustix::fs::inotify::{CreateFlags, WatchFlags, add_watch, init};
        let entries = WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE
            | WatchFlags::MODIFY
            | WatchFlags::ATTRIB;
        let watch = init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
        Self(watch.filter(|watch| add_watch(watch, dir, entries | WatchFlags::DELETE_SELF).is_ok()))
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new(_: &Path) -> Self {
        Self(None)
    }

    /// Whether anything may have happened since the last call. The watch is made anew then, since
    /// a folder that was deleted and made again can have the old one's id.
    pub fn may_have_changed(&mut self, dir: &Path) -> bool {
        let is_quiet = self
            .0
            .as_ref()
            .is_some_and(|watch| rustix::io::ioctl_fionread(watch) == Ok(0));
        if !is_quiet {
            *self = Self::new(dir);
        }
        !is_quiet
    }
}
