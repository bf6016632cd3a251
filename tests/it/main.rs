//! Tests of the real binary, as operators and hosts use it.

mod support;

mod attach;
mod audit_log;
mod audit_page;
mod audit_review;
mod audit_verify;
mod boot;
mod bootstrap;
mod check;
mod demo;
mod faults;
mod guardian;
mod memory;
mod project;
mod script_edits;
mod script_events;
mod script_faults;
mod script_forms;
mod selection;
mod serve;
mod stages;
mod transcripts;
