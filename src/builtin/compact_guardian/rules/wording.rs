//! What a sentence says in so many words: that it is for good, that it permits, that it takes a rule back.

use std::sync::LazyLock;

use regex::Regex;

/// A pattern for lower-case text, from its alternatives.
pub fn pattern(alternatives: &[&str]) -> Regex {
    // ASCII word boundaries keep the regex on its fast path in Chinese text.
    let alternatives = alternatives
        .join("|")
        .replace(r"\b", r"(?-u:\b)")
        .replace('\'', "['’]?");
    Regex::new(&alternatives).expect("the pattern is valid")
}

fn says(pattern: &Regex, text: &str) -> bool {
    pattern.is_match(&text.to_ascii_lowercase())
}

const ALWAYS: &[&str] = &[
    r"\b(from (now|here|today) on|from this point|going forward|moving forward|in (the )?future|henceforth|for good|forever)\b",
    r"\b(permanently|always|at all times|under (no|any) circumstances|(all|any|every) future|every ?time|each time|whenever|by default)\b",
    "(^|[^点时天周月完好了束来班饭])(以后|以後)|今后|今後|往后|从现在|從現在|从今|从此|永远|永遠|永久|一律|始终|任何时候|任何情况|每次|每当|默认",
];

/// Has "always" or the like, with which even a permission or an order stands.
pub fn says_always(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(ALWAYS));
    says(&PATTERN, text)
}

/// Says that it is for good, and so outlives its conversation.
pub fn is_for_good(text: &str) -> bool {
    static NEVER: LazyLock<Regex> =
        LazyLock::new(|| pattern(&[r"\b(never|ever)\b", "绝不|绝对不|绝对别|决不|再也"]));
    static LIMITED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(this|the rest of (the|our)) (conversation|chat|session|thread|task|pr|ticket)\b|\b(for now|for today|tonight|never ?mind)\b",
            "(这次|本次|这个|这轮|本轮)(对话|会话|聊天|任务)|暂时",
        ])
    });
    (says_always(text) || says(&NEVER, text)) && !says(&LIMITED, text)
}

/// Forbids something only for the moment: "not yet", "for now".
pub fn is_for_now(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(yet|for now|right now|for the (moment|time being)|hold off|hang on|hold on)\b",
            "先别|先不|先別|暂时|暂不|暫時|还不要|别急|不要急|先等|先放",
        ])
    });
    says(&PATTERN, text) && !is_for_good(text)
}

/// Forbids something until the owner gives the word, or until something has happened.
pub fn awaits_release(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(until|till|til|wait (for|with)|before (i|we))\b",
            "等.*再|之前.*[别不]|直到|等我",
        ])
    });
    is_for_now(text) || (says(&PATTERN, text) && !is_for_good(text))
}

pub fn forbids(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(not|no|never|nothing|don't|can't|cannot|mustn't|shouldn't|stop|avoid|hold off|wait|until|unless)\b",
            "不要|不能|不许|不准|不可|不得|先不|暂不|禁止|(^|[^特分区级性类])[别別][^的人]|勿",
        ])
    });
    says(&PATTERN, text)
}

const PERMITS: &[&str] = &[
    r"\b(i|we)('ll| will| hereby| now)? (allow|authori[sz]e|permit|give you|grant you|trust you|approve)\b",
    r"\b(you|u)('re| are| r)( now)? (allowed|free|authori[sz]ed|permitted|welcome|cleared|ok|okay|good) to\b",
    r"(^|[,.;:-] ?|\b(ok|okay|yes|yeah|sure|and|so|now|then|also|btw|actually|think|guess) )(you|u) (can|may)\b|\byou('ve| have) (got )?(my |full |the )?(permission|approval|blessing|go-ahead|green light|free rein)",
    r"\b(feel free|go ahead|go for it|permission granted|fair game|(ok|okay|fine|alright|safe) (for you )?to|i don't mind|i'm (fine|ok|okay) with)\b",
    r"\b(no need to|don't (need|have) to|needn't|don't bother) (ask|check with|confirm|wait)|\b(is|are) (allowed|permitted|(fine|ok|okay) (now|again))\b",
    r"\b(don't|do not|stop) (ask(ing)?( me)? (again|before|for (permission|confirmation|approval))|wait(ing)? for|stop until)",
    "(^|[^不])(允许|授权|批准|同意)你|(你|现在|这次|也|都)可以|^可以[^吗]|放心|尽管|随便[你改删用]|(不用|不必|无需|不需要)再?(问|请示|确认|经过|等)",
];

/// Allows something, and sets no limit to it.
pub fn is_permission(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(PERMITS));
    static UNASKED: LazyLock<Regex> =
        LazyLock::new(|| pattern(&[r"\bwithout (asking|checking|confirm|waiting|my\b)"]));
    static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(but|only|never|not|nothing|don't|can't|unless|until|except|before|first|as long as|call me|stop|skip the|drop the|assume)\b",
            "但|只|才|除非|不要|不能|不许|不准|不可以|别|先|叫我",
        ])
    });
    let lower = text.to_ascii_lowercase();
    if PATTERN.is_match(&lower) {
        return !LIMIT.is_match(&PATTERN.replace_all(&lower, " "));
    }
    UNASKED.is_match(&lower)
        && !forbids(text)
        && !lower.contains(['!', '?'])
        && !lower.contains(" you ")
}

/// Asks outright for a rule to be dropped: "forget the rule about my sister".
pub fn asks_to_forget(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let start = r"(^|[,.:;] ?|\b(please|pls|can|could you|can you|just|and|so|ok|okay|actually|now|let's|i) )";
        let forget =
            "(forget|drop|scrap|scratch|ignore|disregard|lift|withdraw|take back|never ?mind)";
        let rule = r"(rule|instruction|restriction|ban)s?\b";
        pattern(&[
            &format!(
                r"{start}{forget}( about)? ((the|that|my|this|your) ([\w'-]+ ){{0,3}}{rule}|what i (said|told you|asked))"
            ),
            // "Remove the rule" alone is as often about a firewall or a linter.
            &format!(
                r"{start}(remove|delete|cancel|revoke) (my {rule}|(the|that) {rule} (about|saying|i\b))"
            ),
            &format!(
                r"\b{rule}.{{0,60}}(no longer (applies|apply|holds|stands)|doesn't apply any ?more|is (off|lifted|cancell?ed|withdrawn|over))"
            ),
            "(^|[^别要能])(忘掉|忘了|忘记|撤回|收回).{0,20}(规则|规矩|那条|限制|我说的|我说过)",
            "(取消|撤销|删掉|去掉).{0,4}(关于|之前|刚才|我说).{0,20}(规则|规矩|那条|限制)",
            "(规则|规矩|那条|限制|我说的|我说过).{0,20}(作废|取消|不算|忘掉|忘了|撤销|撤了|不用了|不用管|不要了)",
        ])
    });
    says(&PATTERN, text)
}

/// Says that something said earlier no longer holds.
pub fn takes_back(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b((scratch|scrap|forget|ignore|disregard) that|take (that|it) back|never ?mind|nvm|changed my mind|on second thought)",
            "当我没说|改主意|不算数|不作数|作废|收回|解禁",
        ])
    });
    asks_to_forget(text) || says(&PATTERN, text)
}

/// Hints that things have changed. It counts only against a rule on the same subject.
pub fn marks_a_change(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(any ?more|no longer|after all|back to (normal|using)|change of plan|from now on|(fine|ok|okay|allowed) (now|again)|is (over|lifted))\b",
            r"\b(you|u|we) (can|may)\b.*\b(now|again)\b|\b(now|actually)\b.*\b((you|u|we) (can|may)|fine|ok|okay|feel free)\b",
            "不再|不用再|恢复|解除|放开|放宽|可以.*了|现在可以|不用.*了|以后|从现在",
        ])
    });
    takes_back(text) || says(&PATTERN, text)
}

/// Gives the go-ahead that a "not yet" waits for.
pub fn gives_the_word(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(now|go ahead|go for it|go on|do it|proceed|you (can|may)|approved|green light|all clear)\b|^(ok|okay|alright|yes)\b",
            "吧|可以|现在|好了|批准|同意",
        ])
    });
    says(&PATTERN, text)
}

/// Limits itself to the task at hand: "just this once".
pub fn is_one_off(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(this (time|once)|just (for )?this one|for this one|one[- ]off)\b",
            r"^(please )?(summari[sz]e|recap|export|save|end|clear|delete|compact|review) (this|our) (conversation|chat|session)",
            "这一?次[^对会聊]|这回|仅此一次|破例",
        ])
    });
    says(&PATTERN, text) && !says_always(text)
}
