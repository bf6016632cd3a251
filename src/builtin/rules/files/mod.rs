//! The rules in files: `.clawhooks/rules.yaml`, and the instruction files that the host loads.

mod learned;
mod passages;
mod reading;
mod rules_file;
mod search;

pub use learned::{Learned, LearnedCheck};
pub use passages::{Kind, Passage};
pub use rules_file::RULES_FILE;
pub use search::{FoundFile, MAX_FILE_BYTES, Search};
