//! Everything that depends on the operating system.

mod process;
#[cfg(feature = "sqlite")]
mod watch;

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use atomic_write_file::unix::OpenOptionsExt as _;
pub use process::{
    Output, ProcessGroup, Socket, command_line, memory_of, read_waiting, spawn_tethered, user_of,
};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
#[cfg(feature = "sqlite")]
pub use watch::FolderWatch;

/// This system's name as Node spells it, which is how `HOOK.md` spells it.
pub fn node_name() -> &'static str {
    match std::env::consts::OS {
        "macos" => "darwin",
        other => other,
    }
}

/// Creates a folder and its missing parents, for the owner alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options under which a newly created file is for the owner alone.
pub fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Starts an atomic replacement. The result is owner-only, unless `keep_mode` finds a mode to keep.
pub fn replace_file(path: &Path, keep_mode: bool) -> io::Result<AtomicWriteFile> {
    AtomicWriteFile::options()
        .mode(0o600)
        .preserve_mode(keep_mode)
        .open(path)
}

/// Hands what was written to the drive. On a Mac, `File::sync_data` also empties the drive's cache, which is far slower.
pub fn flush(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fsync(file)?)
}

/// How long ago the file was last written. After the clock has been set back, that may be no time at all.
pub fn age(path: &Path) -> Option<std::time::Duration> {
    Some(
        path.metadata()
            .ok()?
            .modified()
            .ok()?
            .elapsed()
            .unwrap_or_default(),
    )
}

/// With this flag, opening a named pipe returns at once instead of waiting for a writer.
const NO_WAIT: i32 = rustix::fs::OFlags::NONBLOCK.bits() as i32;

/// Opens a path for reading without ever waiting.
pub fn open_for_reading(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .read(true)
        .custom_flags(NO_WAIT)
        .open(path)
}

/// Like [`open_for_reading`], for a path that must not lead out of `dir`.
pub fn open_beneath(dir: &cap_std::fs::Dir, path: &Path) -> io::Result<File> {
    use cap_std::fs::OpenOptionsExt as _;
    let mut options = cap_std::fs::OpenOptions::new();
    dir.open_with(path, options.read(true).custom_flags(NO_WAIT))
        .map(cap_std::fs::File::into_std)
}

/// Names a file whatever path leads to it.
pub fn file_id(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// When a file or its metadata last changed. Unlike the modification time, no tool can set it back.
pub fn change_time(metadata: &Metadata) -> (i64, i64) {
    (metadata.ctime(), metadata.ctime_nsec())
}

/// Whether a file or its metadata has changed since `time`.
pub fn changed_since(metadata: &Metadata, time: std::time::SystemTime) -> bool {
    let (seconds, nanoseconds) = change_time(metadata);
    std::time::UNIX_EPOCH + std::time::Duration::new(seconds.max(0) as u64, nanoseconds as u32)
        >= time
}

/// Whether `length` bytes can be written to a pipe or socket without waiting for its reader.
pub fn can_write_now(output: impl AsFd, length: usize) -> bool {
    let mut watched = [PollFd::new(&output, PollFlags::OUT)];
    // A Mac cannot poll a terminal, and counts that refusal as an event.
    length <= rustix::pipe::PIPE_BUF
        && poll(&mut watched, Some(&Timespec::default())).is_ok()
        && watched[0].revents() == PollFlags::OUT
}

/// Takes away every other user's access to an open file.
pub fn make_private(file: &File) -> io::Result<()> {
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.mode() & 0o077 != 0 {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    Ok(())
}

/// Reads and writes at an offset in one system call, so that threads can share a file.
pub use std::os::unix::fs::FileExt as AtOffset;

/// A file's [`file_id`] and length. On Linux, asking for its times too would make the next write slower.
pub fn id_and_length(path: &Path) -> io::Result<((u64, u64), u64)> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};
        if let Ok(found) = statx(
            CWD,
            path,
            AtFlags::empty(),
            StatxFlags::INO | StatxFlags::SIZE,
        ) {
            return Ok((
                (
                    makedev(found.stx_dev_major, found.stx_dev_minor),
                    found.stx_ino,
                ),
                found.stx_size,
            ));
        }
    }
    path.metadata()
        .map(|metadata| (file_id(&metadata), metadata.len()))
}

/// Lets a pipe carry a large message in fewer hand-overs. Where that is not possible, it stays as it is.
pub fn widen_pipe(pipe: impl AsFd) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&pipe, 1 << 20);
    drop(pipe);
}

/// Standard output without the standard library's line buffer.
pub fn unbuffered_stdout() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}
/// Whether the path is a file that is marked as a program.
pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.mode() & 0o111 != 0)
}

/// Makes a symbolic link at `path`.
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}
