//! compaction-notifier: tells the person that a compaction is under way, and when it is done.

use serde::Deserialize;

use crate::config::Settings;
use crate::event::Event;
use crate::hook::{Flow, Hook, hook_fn};
use crate::manifest::Manifest;
use crate::text::counted;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Language {
    En,
    Zh,
}

pub fn new(manifest: Manifest, settings: &mut Settings) -> impl Hook + use<> {
    let language = settings.get("language", r#""en" or "zh""#).unwrap_or(Language::En);
    hook_fn(manifest, move |event, _| {
        event.messages.push(notice(event, language));
        Ok(Flow::Continue)
    })
}

fn notice(event: &Event, language: Language) -> String {
    let count = |field| event.context.get(field)?.as_f64().filter(|count| *count >= 0.0).map(|count| count as usize);
    let tokens = count("tokensBefore").zip(count("tokensAfter")).map(|(before, after)| format!("{before} → {after}"));
    let (text, counts) = match (event.is("session:compact:before"), language) {
        (true, Language::En) => {
            ("🧹 Compacting this conversation", count("messageCount").map(|n| counted(n, "message")))
        }
        (true, Language::Zh) => ("🧹 正在压缩对话", count("messageCount").map(|n| format!("{n} 条消息"))),
        (false, Language::En) => {
            let summarized = || count("compactedCount").map(|n| counted(n, "message") + " summarized");
            ("✅ Compaction finished", tokens.map(|tokens| tokens + " tokens").or_else(summarized))
        }
        (false, Language::Zh) => {
            let summarized = || count("compactedCount").map(|n| format!("已概括 {n} 条消息"));
            ("✅ 压缩完成", tokens.map(|tokens| tokens + " 个 token").or_else(summarized))
        }
    };
    counts.map_or(text.into(), |counts| format!("{text} ({counts})"))
}
