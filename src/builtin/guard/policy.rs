//! What the operator adds to the rules, and exempts from them.

/// The operator's own rules and exemptions. `docs/guard.md` describes the patterns.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Policy {
    /// Commands and tools to ask about as well.
    pub guard_commands: Vec<String>,
    /// Paths whose deletion or change is always asked about.
    pub guard_paths: Vec<String>,
    /// Commands and tools that are never asked about.
    pub allow_commands: Vec<String>,
    /// Paths that may be deleted or overwritten.
    pub allow_paths: Vec<String>,
    /// The names of bundled rules that are off.
    pub allow_rules: Vec<String>,
}
