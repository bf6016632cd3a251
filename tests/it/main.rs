//! Tests of the real binary, as operators and hosts use it.

mod support;

mod audit_log;
mod audit_page;
mod audit_review;
mod audit_verify;
mod guardian;
mod serve;
