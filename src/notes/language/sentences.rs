//! Cuts text into sentences.

/// The sentences and lines of a text, each with the space that follows it, so that together they are the text.
pub fn split(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    let mut has_ended = false;
    let mut previous = ' ';
    for (offset, c) in text.char_indices() {
        if has_ended && !c.is_whitespace() && !matches!(c, '！' | '？' | '”' | '」' | '）') {
            sentences.push(&text[start..offset]);
            start = offset;
            has_ended = false;
        }
        has_ended |= matches!(c, '。' | '！' | '？' | '\n');
        has_ended |= c == ' '
            && matches!(previous, '.' | '!' | '?')
            && !ends_in_abbreviation(&text[start..offset]);
        previous = c;
    }
    if start < text.len() {
        sentences.push(&text[start..]);
    }
    sentences
}

fn ends_in_abbreviation(text: &str) -> bool {
    let is_list_number = text.len() <= 3 && text.starts_with(|c: char| c.is_ascii_digit());
    is_list_number
        || ["Mr.", "Mrs.", "Ms.", "Dr.", "St.", "e.g.", "i.e.", " vs."]
            .iter()
            .any(|end| text.ends_with(end))
}

pub fn is_question(sentence: &str) -> bool {
    sentence.trim_end().ends_with(['?', '？', '吗', '嗎', '呢'])
}
