//! compaction-notifier: tells the person that a compaction is under way, and when it is done.

use std::sync::Arc;

use super::declaration::Builtin;
use crate::base::language::Language;
use crate::base::text::counted;
use crate::model::event::Event;
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::Manifest;

pub(crate) static BUILTIN: Builtin = Builtin::new(
    "compaction-notifier",
    include_str!("../../bundled/compaction-notifier/HOOK.md"),
    |settings| {
        Arc::new(CompactionNotifier::new(
            settings.get::<Language>("language", r#""en" or "zh""#),
        ))
    },
);

/// Says in the chat when a compaction starts and ends.
pub struct CompactionNotifier {
    manifest: Manifest,
    language: Option<Language>,
}

impl CompactionNotifier {
    /// The hook, speaking this language, or with `None` the owner's.
    pub fn new(language: impl Into<Option<Language>>) -> Self {
        Self {
            manifest: BUILTIN.manifest(),
            language: language.into(),
        }
    }
}

impl Hook for CompactionNotifier {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        event.messages.push(notice(
            event,
            self.language.unwrap_or_else(|| cx.language(event)),
        ));
        Ok(Flow::Continue)
    }
}

fn notice(event: &Event, language: Language) -> String {
    let count = |field| {
        event
            .context
            .get(field)?
            .as_f64()
            .filter(|count| *count >= 0.0)
            .map(|count| count as usize)
    };
    let tokens = count("tokensBefore")
        .zip(count("tokensAfter"))
        .map(|(before, after)| format!("{before} → {after}"));
    let (text, counts) = match (event.is("session:compact:before"), language) {
        (true, Language::En) => (
            "🧹 Compacting this conversation",
            count("messageCount").map(|n| counted(n, "message")),
        ),
        (true, Language::Zh) => (
            "🧹 正在压缩对话",
            count("messageCount").map(|n| format!("{n} 条消息")),
        ),
        (false, Language::En) => {
            let summarized =
                || count("compactedCount").map(|n| counted(n, "message") + " summarized");
            (
                "✅ Compaction finished",
                tokens.map(|tokens| tokens + " tokens").or_else(summarized),
            )
        }
        (false, Language::Zh) => {
            let summarized = || count("compactedCount").map(|n| format!("已概括 {n} 条消息"));
            (
                "✅ 压缩完成",
                tokens
                    .map(|tokens| tokens + " 个 token")
                    .or_else(summarized),
            )
        }
    };
    counts.map_or(text.into(), |counts| format!("{text} ({counts})"))
}
