//! Phrases that show what a sentence does: decide, propose, leave something open, or pass the time.

use std::sync::LazyLock;

use regex::Regex;

use super::sentences::is_question;

pub const TICKET: &str = r"(?-i:\b[A-Z][A-Z0-9]+-[0-9]+\b)|\#[0-9]{2,}";

/// A pattern that ignores case and layout. Its `\b` knows only ASCII, which is faster and also holds next to Chinese.
pub fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?xi){}", source.replace(r"\b", r"(?-u:\b)"))).expect("valid")
}

pub fn is_decision(sentence: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:decided|decision|agreed|settled?\ on|settled|chose|chosen|picked|approved|confirmed|final\ answer|lock(?:ed)?\ (?:it\ )?in
              | (?:go|going|went|stick|sticking|stay|staying)\ with | (?:go|going)\ for | switch(?:ing|ed)?\ to | instead\ of
              | (?:let['’]?s|we['’]ll|we\ will|i['’]ll|we['’]re\ going\ to)\ (?:use|do|keep|take|make|move|drop|ship|book|set|pick|call|schedule|target)
              | ^(?:ok(?:ay)?,?\ |then\ )?use | we(?:['’]re|\ are)\ (?:using|moving|keeping) | (?:is|are)\ (?:set|scheduled|fixed)\ (?:for|to|at) | (?:moved?|changed?)\ (?:it\ )?to)\b
            | \w\ it\ is(?:,?\ then)?[.!]?\s*$ | 决定|決定|敲定|确定[用了为在]|定[在为為了下]|就[用选選按这這]|[采採]用|[选選][用定了]|最[后後终終][选選用]|改[用成为為到]|[换換]成|同意|说好",
        )
    });
    PATTERN.is_match(sentence) && !is_question(sentence) && !is_open(sentence)
}

pub fn is_open(sentence: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:still\ (?:need|have\ to|open|to|waiting|missing|unclear|un\w+)\w* | to-?do | tbd | open\ (?:question|item|point|issue)s?
              | left\ (?:open|to\ do) | remains?\ (?:open|to) | undecided | unresolved | pending | waiting\ (?:for|on) | blocked\ (?:on|by)
              | (?:not|\w+n['’]t)\ [\w\ ]{0,30}yet | ha(?:ve|s)(?:n['’]t|\ not)\ (?:decided|chosen|picked) | need\ to\ (?:decide|figure|find\ out)
              | next\ step | follow\ up | come\ back\ to | remind\ me\ to | for\ (?:later|tomorrow))\b
            | [还還][没沒未需差]|尚未|待[定办辦确確]|未[定决決完]|没定|下一步|回头再|以后再|之后再|明天再|提醒我",
        )
    });
    PATTERN.is_match(sentence)
}

pub fn is_proposal(sentence: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:recommend|suggest|propose|i['’]d|i\ would|shall\ (?:we|i)|how\ about)\b|建[议議]|推[荐薦]",
        )
    });
    PATTERN.is_match(sentence)
}

/// Whether a whole message only says yes.
pub fn is_assent(message: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^\W*(?:(?:yes|yep|yeah|ok|okay|sure|agreed|sounds\ good|do\ (?:it|that)|go\ ahead|let['’]?s\ do)\b|好|行|可以|同意|就[这這][样樣么])",
        )
    });
    message.chars().count() <= 40 && PATTERN.is_match(message)
}

pub fn is_small_talk(sentence: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:good\ ?(?:night|morning|evening|bye)|bye|see\ you|sleep\ well|how\ are\ you|thanks|thank\ you|you['’]re\ welcome|weather|joke|haha|lol|weekend)\b
            | 晚安|早安|早上好|再[见見]|拜拜|[谢謝][谢謝]|不客[气氣]|天[气氣]|哈哈|笑[话話]|辛苦了",
        )
    });
    sentence.chars().count() <= 60 && PATTERN.is_match(sentence) && !is_decision(sentence)
}

/// How exact the numbers and names in a sentence are. 0 means that it has none.
pub fn exactness(sentence: &str) -> f32 {
    static KINDS: LazyLock<[(Regex, f32); 5]> = LazyLock::new(|| {
        let date = r"[0-9]{4}-[0-9]{2}-[0-9]{2} | [0-9]:[0-9]{2} | [0-9一二三四五六七八九十]\ ?[月号號点點] | [周週][一二三四五六日]
            | \b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\ [0-9] | [0-9]+(?:st|nd|rd|th)?\ (?:of\ )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)
            | (?:mon|tues|wednes|thurs|fri|satur|sun)day\b)";
        let amount = r"[$€£¥]\ ?[0-9] | [0-9]\ ?(?:%|[kmgt]b\b|k\b|ms\b|euros?|dollars?|pounds?|days?|weeks?|hours?|minutes?) | [0-9十百千万两]\ ?[元块天]
            | [0-9]\.[0-9] | [a-z]-[0-9] | https?:// | \w@\w | \bport\ [0-9]";
        let name =
            r"(?-i:[^.!?\s]\ [A-Z][A-Za-z]{2,}) | \bcalled\b | \bnamed\b | [负負][责責]|名叫|叫做";
        [
            (TICKET, 3.0),
            (date, 2.0),
            (amount, 1.5),
            ("[0-9]", 0.8),
            (name, 0.8),
        ]
        .map(|(source, weight)| (pattern(source), weight))
    });
    static NUMBERING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\W*[0-9]{1,2}[.)、]\s|\[Image\ \#[0-9]+\]"));
    let sentence = &*NUMBERING.replace_all(sentence, "");
    KINDS
        .iter()
        .filter(|(kind, _)| kind.is_match(sentence))
        .map(|(_, weight)| weight)
        .sum()
}
