//! Reading, replacing and locking files safely.

mod backward;
pub(crate) mod deadline;
mod paths;
mod read;
mod sessions;
mod stamp;
pub mod stored;
mod write;

pub use backward::lines_back;
pub use paths::{file_name, find_named, list_dir, real_path, user_path};
pub use read::{decode, garbled, holds, is_absent, read_bytes, read_opened, read_text};
pub(crate) use sessions::MemoryFiles;
pub use sessions::SessionFiles;
pub use stamp::Stamp;
pub(crate) use write::write_unsynced;
pub use write::{create_dir, lock_dir, remove, rewrite, write_private};
