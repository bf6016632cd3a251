//! compact-guardian, `/rules` and `clawhooks guardian`.

mod chat;
mod lasting;
mod review;
mod snapshots;
mod support;
mod task;
