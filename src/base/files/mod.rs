//! Reading, replacing and locking files safely.

mod backward;
pub mod deadline;
pub mod lock;
mod paths;
mod read;
mod stamp;
mod write;

pub use backward::lines_back;
pub use lock::lock_dir;
pub use paths::{
    file_name, find_named, has_wildcard, is_sweep_due, list_dir, path_in, real_path, user_path,
};
pub use read::{decode, garbled, holds, is_absent, read_bytes, read_opened, read_text};
pub use stamp::Stamp;
pub use write::{create_dir, remove, rewrite, write_private, write_unsynced};
