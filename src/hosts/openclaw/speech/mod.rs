//! Separates what a person said from all that the host and its channels wrap around it.

mod channels;
pub mod markup;
mod origin;
#[cfg(test)]
mod tests;

pub use channels::without_leading_mention;
pub use origin::Origin;

/// A turn in the user's role, taken apart.
#[derive(Debug, PartialEq)]
pub struct Unwrapped {
    pub origin: Origin,
    pub words: String,
    pub quoted: Option<String>,
}

/// Takes the stored text of a turn apart. `sender` is the name or id that OpenClaw stored with it.
pub fn unwrap(stored: &str, sender: Option<&str>) -> Unwrapped {
    let text = markup::strip(stored);
    let mut quoted = Vec::new();
    let words = match channels::queued(&text) {
        None => own_words(&text, sender, &mut quoted),
        Some(messages) => {
            let has_one_sender = messages.iter().all(|(label, _)| *label == messages[0].0);
            let mut own = Vec::new();
            for (label, message) in messages {
                if has_one_sender || (label.is_some() && label == sender) {
                    own.push(own_words(&markup::strip(message), sender, &mut quoted));
                } else {
                    quoted.push(format!(
                        "{}: {}",
                        label.unwrap_or("unknown"),
                        message.trim()
                    ));
                }
            }
            own.join("\n\n")
        }
    };
    // These commands only say when to give the agent the words that follow.
    let words = ["/steer ", "/tell "]
        .iter()
        .find_map(|command| words.strip_prefix(command))
        .map_or(words.clone(), Into::into);
    Unwrapped {
        origin: Origin::of_text(&words),
        words,
        quoted: (!quoted.is_empty()).then(|| quoted.join("\n\n")),
    }
}

fn own_words(text: &str, sender: Option<&str>, quoted: &mut Vec<String>) -> String {
    let words = channels::separate(text, sender, quoted);
    // What was taken out may have stood before the channel's metadata.
    if words.len() < text.len() {
        markup::strip(&words)
    } else {
        words
    }
}
