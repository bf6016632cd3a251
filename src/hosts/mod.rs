//! The agent hosts that clawhooks knows. Each folder holds all that is known of one host's formats.

pub mod openclaw;
