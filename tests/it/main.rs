//! Tests of the real binary and the library, as operators and hosts use them.

mod support;

mod attach;
mod audit_log;
mod audit_page;
mod audit_records;
mod audit_review;
mod audit_verify;
mod boot;
mod bootstrap;
mod check;
mod coding_hosts;
mod demo;
mod faults;
mod guard;
mod guardian;
mod guards;
mod holds;
mod library;
mod memory;
mod openclaw_install;
mod openclaw_speech;
mod openclaw_tools;
mod plugin;
mod project;
mod script_claude;
mod script_commands;
mod script_edits;
mod script_events;
mod script_faults;
mod script_forms;
mod selection;
mod serve;
mod stages;
mod stored;
mod transcripts;
