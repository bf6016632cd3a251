//! Tests of the real binary, as operators and hosts use it.

mod support;

mod audit_log;
mod guardian;
mod serve;
