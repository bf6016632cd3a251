//! session-memory's notes: their format, and how they are searched, recalled and forgotten.
//!
//! The Markdown files are the truth. The index can always be rebuilt from them.

mod audience;
mod digest;
mod folder;
mod forget;
mod forgotten;
mod found;
mod language;
mod message;
#[cfg(not(feature = "sqlite"))]
mod no_index;
mod note;
mod off_record;
mod parse;
#[cfg(feature = "sqlite")]
mod ranked_search;
#[cfg(feature = "sqlite")]
mod recall;
mod search;
mod size;
mod subject;
mod take_back;

pub use audience::{Audience, Reader};
pub use digest::{digest, last_request};
pub use folder::{
    HELD_FIELD, NoteFile, find, held_dir, list, list_in, read, release, workspace_dir, write_new,
};
pub use forget::{NoteRemoval, Removal};
pub use forgotten::Forgotten;
pub use message::{Message, Person, Role};
#[cfg(not(feature = "sqlite"))]
pub use no_index::Indexes;
pub use note::{Note, PART_OF};
pub use off_record::{
    announces_next, is_kept_out, is_off_the_record, kept_out_file, takes_back_previous,
};
#[cfg(feature = "sqlite")]
pub use recall::Indexes;
pub use search::search;
pub use size::{MAX_MESSAGE_CHARS, MAX_NOTE_BYTES, shorten};
pub use subject::{name_from_answer, name_from_messages};
pub use take_back::take_back;
