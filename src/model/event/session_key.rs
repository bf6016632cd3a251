//! Reads a session key such as `agent:main:telegram:direct:1001`.

/// A session key. Any text is one, and the parts that it lacks read as absent.
#[derive(Clone, Copy)]
pub struct SessionKey<'a>(pub &'a str);

impl<'a> SessionKey<'a> {
    /// The agent in a key that starts with `agent:<id>:`.
    pub fn agent(self) -> Option<&'a str> {
        Some(self.0.strip_prefix("agent:")?.split_once(':')?.0)
    }

    /// The parts after the agent.
    pub fn parts(self) -> impl Iterator<Item = &'a str> {
        self.0
            .split(':')
            .skip(if self.agent().is_some() { 2 } else { 0 })
    }

    /// Whether one of the parts is one of these words.
    pub fn has(self, kinds: &[&str]) -> bool {
        self.parts().any(|part| is_one_of(part, kinds))
    }

    /// The person whom the session belongs to, where each person has their own.
    pub fn partner(self) -> Option<&'a str> {
        self.parts()
            .skip_while(|part| !is_one_of(part, &["direct", "dm"]))
            .nth(1)
    }
}

fn is_one_of(part: &str, kinds: &[&str]) -> bool {
    kinds.iter().any(|kind| part.eq_ignore_ascii_case(kind))
}
