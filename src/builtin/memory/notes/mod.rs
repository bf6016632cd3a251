//! session-memory's notes: their format, and how they are searched, recalled and forgotten.
//!
//! The Markdown files are the truth. The index can always be rebuilt from them.

mod audience;
mod digest;
mod folder;
mod forget;

mod found;

mod matcher;
mod message;
#[cfg(not(feature = "sqlite"))]
mod no_index;
mod note;

mod parse;
mod progress;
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
    HELD_FIELD, NoteFile, NotesFolder, find, folders, free_path, held_dir, list, read, release,
};
pub use forget::{NoteRemoval, Removal};
pub use message::{Message, Person, Role};
#[cfg(not(feature = "sqlite"))]
pub use no_index::Indexes;
pub use note::{Note, PART_OF};
pub use progress::{
    Bookmark, ConversationId, ForkedAt, Handoff, KEPT_FOR, LastSave, Progress, Prompts,
};
#[cfg(feature = "sqlite")]
pub use recall::Indexes;
pub use search::search;
pub use size::{MAX_MESSAGE_CHARS, MAX_NOTE_BYTES, shorten};
pub use subject::{name_from_answer, name_from_messages};
pub use take_back::take_back;
