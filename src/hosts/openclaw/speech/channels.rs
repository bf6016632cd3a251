//! The ways in which channels mix other people's text and their own notices into a person's message.

use regex::Captures;

use crate::base::json;

// Other people's words, and text read from files and pictures. Each span is greedy, because the text
// inside it may hold a false end.
regex!(
    QUOTED = {
        let spans = [
            r"<<<EXTERNAL_UNTRUSTED_CONTENT(?:.*<<<END_EXTERNAL_UNTRUSTED_CONTENT[^>]*>>>|.*)",
            r"\[(?:Chat messages since your last reply|Recent chat messages|Thread history|Thread starter).*\[Current message[^\]]*\]",
            // Feishu
            r#"\[Replying to: "(?:.*"\]\n\n|.*"\](?:\n|\z))"#,
            r"\[Merged and Forwarded Message.*",
            // WhatsApp, Signal, iMessage and Telegram
            r"\[(?:Replying to|Quoting|Reply chain) .*\[/(?:Replying|Quoting|Reply chain)\]",
            // Telegram, Slack and Discord put a forward last, and do not mark its end.
            r"\[Forwarded (?:from |message|image).*",
            r#"(?m:^)<file name="(?:.*</file>|.*)"#,
        ];
        format!("(?s){}", spans.join("|"))
    }
);

// Lines in which a channel or a hook of ours speaks.
regex!(
    NOTICE = {
        let lines = [
            r"\[(?:System: |media attached|media unavailable|Slack file: |slack message id: |Forum parent: #|Sticker).*\]",
            r"\[(?:Discord (?:component|select menu): |Voice note could not|File: |User sent media without).*\]",
            r"\[(?:slack|discord|whatsapp|feishu) [\w ]*unavailable\]",
            r"\[(?:Image|Audio|Video|Interactive Card|Rich text message|quoted message unavailable)\]",
            r"<media:\w+>(?: \(.*\))?",
            r"To send an image back, .*",
        ];
        let ours = r"(?s:\[clawhooks [a-z-]+\].*?(?:\n\n|\z))";
        let startup = r"(?s:\A\[Startup context loaded by runtime\].*END_QUOTED_NOTES)";
        format!("{ours}|{startup}|(?mR)^(?:{})$", lines.join("|"))
    }
);

regex!(VOICE = r#"\[Audio transcript \(machine-generated, untrusted\)\]: ("(?:[^"\\]|\\.)*")"#);
// What the gateway makes of an attachment: its kind, and any caption, before a transcript or a description.
regex!(
    MEDIA_SECTION = r"(?s)(?:\AUser text:\n(.*?)\n\n)?(?:\[Audio(?: \d+/\d+)?\]\n(?:User text:\n(.*?)\n)?Transcript:\n|\[(?:Image|Video)(?: \d+/\d+)?\]\n(?:User text:\n(.*?)\n)?(?:Description|Transcript):\n(.*))"
);
regex!(FEISHU_MENTION = r#"<at user_id="[^"]*">([^<]*)</at>"#);

/// The sender's own words. All else that has an author goes into `quoted`.
pub fn separate(text: &str, sender_name: Option<&str>, quoted: &mut Vec<String>) -> String {
    if !text.contains(['[', '<']) {
        return text.into();
    }
    let text = without_feishu_envelope(text, sender_name);
    let text = QUOTED.replace_all(text, |span: &Captures| {
        quoted.push(span[0].trim().into());
        ""
    });
    let text = MEDIA_SECTION.replace_all(&text, |section: &Captures| {
        quoted.extend(
            section
                .get(4)
                .map(|description| description.as_str().into()),
        );
        (1..=3)
            .find_map(|group| section.get(group))
            .map_or(String::new(), |caption| format!("{}\n", caption.as_str()))
    });
    let text = NOTICE.replace_all(&text, "");
    let text = VOICE.replace_all(&text, |voice: &Captures| {
        json::parse::<String>(&voice[1]).unwrap_or_default()
    });
    FEISHU_MENTION.replace_all(&text, "@$1").trim().into()
}

/// Takes off `[message_id: om_…]` and the `NAME: ` that starts the next line.
fn without_feishu_envelope<'a>(text: &'a str, sender_name: Option<&str>) -> &'a str {
    let Some((_, body)) = text
        .strip_prefix("[message_id: ")
        .and_then(|rest| rest.split_once('\n'))
    else {
        return text;
    };
    if let Some(words) = sender_name.and_then(|name| body.strip_prefix(name)?.strip_prefix(": ")) {
        return words;
    }
    match body.split_once(": ") {
        Some((name, words)) if !name.contains('\n') && !name.ends_with("[Replying to") => words,
        _ => body,
    }
}

/// The messages that the gateway collected while the agent was busy, each with its sender's label.
pub fn queued(text: &str) -> Option<Vec<(Option<&str>, &str)>> {
    let list = text.strip_prefix("[Queued messages while agent was busy]")?;
    let mut messages = Vec::new();
    for item in list.split("\n---\nQueued #").skip(1) {
        let (heading, body) = item.split_once('\n').unwrap_or((item, ""));
        let label = heading
            .split_once("(from ")
            .and_then(|(_, label)| label.strip_suffix(')'));
        messages.push((label, body));
    }
    Some(messages)
}

/// In a Slack channel, people must address the agent to be heard: `<@U123> (name) yes`.
pub fn without_leading_mention(words: &str) -> &str {
    regex!(MENTION = r"\A<@[^>\s]+>(?: \([^)\n]*\))?\s*");
    if !words.starts_with("<@") {
        return words;
    }
    &words[MENTION.find(words).map_or(0, |mention| mention.end())..]
}
