//! Tells when a person asks that something not be saved.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::config::Places;
use crate::files::stored;
use crate::text;

/// A request stands at the start or end of a message, not inside what was pasted.
const SCANNED_BYTES: usize = 2000;

/// "Don't save this" counts. "Don't save this file" is an order about a file, so the verb's object must be the talk itself.
const ASKS: &str = r"(?x)
    \boff[\ -]the[\ -]record\b | \boff[\ -]record\b | \bnot\ for\ (?:the|your)\ (?:record|notes|memory)\b
  | \b(?:do\ ?n[o'’]?t|never|no\ need\ to|rather\ you\ (?:did\ ?n[o'’]?t|not)|want\ you\ not\ to|do\ ?n[o'’]?t\ want\ you\ to)
    \ (?:(?:ever|please|you)\ )?
    (?:save|record|remember|log|store|keep|note|retain|memori[sz]e|write\ down|make\ a\ note\ of|keep\ a\ (?:note|record)\ of)
    (?:\ or\ \w+)?
    \ (?: (?:any\ of\ )?(?:this|that)(?:\ one|\ part|\ bit|\ next\ part)? (?:\ ?(?:[^\w\ ]|$)|\ (?:down|anywhere|please|but|though|ok|okay|my|i)\b)
        | (?:this|that|the\ next|the\ last|my\ last|my\ next|my\ previous|our)\ (?:message|conversation|chat|question|turn|info|information)
        | what\ i | the\ following | anything\ i )
  | \b(?:do\ ?n[o'’]?t|never)\ (?:write|note|jot)\ (?:any\ of\ )?(?:this|that|it)\ down\b
  | \b(?:do\ ?n[o'’]?t|never)\ (?:save|put|add|keep|store|write|record|include|commit)\ (?:any\ of\ )?(?:this|that|it)
    \ (?:in|to|into)\ (?:your\ |the\ |my\ |any\ |a\ |long-term\ )*(?:memory|memories|notes?)\b
  | \b(?:keep|leave)\ (?:this|that|it)\ (?:out\ of|off)\ (?:your\ |the\ |my\ )?(?:notes?|memory|records?)\b
  | \b(?:do\ ?n[o'’]?t\ want\ (?:this|that|it)|(?:this|that)\ (?:should\ ?n[o'’]?t|must\ ?n[o'’]?t|is\ not\ to))
    \ (?:to\ )?(?:be\ )?(?:saved|recorded|remembered|stored|written\ down)\ ?(?:[^\w\ ]|$|anywhere)
  | \bforget\ (?:that\ )?i\ (?:said|told|mentioned|asked) | \bforget\ what\ i\ (?:just\ )?(?:said|told)
  | (?:别|別|不要|不用|请勿|請勿|不许|不許|不准|无需)(?:给我|帮我)?(?:把[^,。;!?]{1,12}?)?
    (?: [记記写寫存](?:下来|下來|[进進入到在][^,。;!?]{0,4}?(?:笔记|筆記|记忆|記憶))
      | (?:[记記](?:录|錄|住|下)?|保存|存档|存檔|留底|留记录|做记录|存)(?:下来|下來)?
        (?:(?:[这這那](?:一)?[条條个個句段件些次]?|我(?:刚才|接下来|下面)?说的|以下|下面的?)(?:消息|话|話|事|内容|內容|信息|对话|對話)?)?
        [了啊哦吧哈]?(?:[^\w]|$) )
  | 当我没说 | 當我沒說 | 不留记录 | 不作记录";

const NOT_REQUESTS: &str = r"\b(?:i|we) (?:really |just |still )?(?:do ?n[o'’]?t|never) remember|[分区區识識类類级級特个個性][别別]|要不要|用不用";

const POINTS_BACK: &str = r"(?x)
    \b(?:that\ was|what\ i\ (?:just\ )?(?:said|told|wrote)|i\ (?:said|told\ you|mentioned)\ that|last\ message|previous\ message|the\ above)\b
  | \b(?:save|record|remember|log|store|keep|write)\ that\b | 刚才 | 剛才 | 刚刚 | 剛剛 | 上一[条條句] | 上面 | 当我没说 | 當我沒說";

const POINTS_AHEAD: &str = r"\b(?:next (?:message|part|bit|one)|about to|the following|(?:say|tell you|ask) (?:you )?something)\b|接下[来來]|下面|下一[条條句]";

/// Whether a person's words ask that this turn not be saved, as in "off the record" or "别记下来".
pub fn is_off_the_record(words: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(ASKS).expect("valid"));
    static LOOKALIKES: LazyLock<Regex> = LazyLock::new(|| Regex::new(NOT_REQUESTS).expect("valid"));
    let asks = |part: &str| PATTERN.is_match(&LOOKALIKES.replace_all(&text::fold(part), " "));
    asks(&words[..words.floor_char_boundary(SCANNED_BYTES)])
        || (words.len() > SCANNED_BYTES && asks(text::ending(words, SCANNED_BYTES)))
}

/// Whether they ask it of the turn before too, as in "don't save what I just said".
pub fn takes_back_previous(words: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(POINTS_BACK).expect("valid"));
    words.chars().count() < 100 && is_off_the_record(words) && PATTERN.is_match(&text::fold(words))
}

/// Whether they ask it of the turn to come, as in "can I tell you something off the record?".
pub fn announces_next(words: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(POINTS_AHEAD).expect("valid"));
    let has_content = words
        .trim_end()
        .trim_end_matches([':', '：'])
        .contains([':', '：']);
    words.chars().count() < 80
        && !has_content
        && is_off_the_record(words)
        && PATTERN.is_match(&text::fold(words))
}

/// The empty file that stands for `/notes off`, until the session is reset.
pub fn kept_out_file(places: &Places, session_key: &str) -> PathBuf {
    places
        .own("notes")
        .join("off")
        .join(stored::digest(session_key))
}

/// Whether the owner asked that nothing of the session's present conversation be saved.
pub fn is_kept_out(places: &Places, session_key: &str) -> bool {
    kept_out_file(places, session_key).exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_told_from_an_order_about_files() {
        for words in [
            "Off the record, please don't save this: my biopsy came back",
            "I'm thinking of quitting. Don’t write this down.",
            "DO NOT REMEMBER THIS but I owe Sam money",
            "dont put this in your notes",
            "Keep this out of memory: we're expecting",
            "I'd rather you didn't record this conversation",
            "I don't want this saved. I failed the exam",
            "别记下来，我下个月要辞职",
            "这件事不要记录：我在看心理医生",
            "不要把这个写进笔记",
            "请勿保存这条消息",
            "別記下來 我想離婚",
        ] {
            assert!(is_off_the_record(words), "{words}");
        }
        for words in [
            "Don't save this file yet",
            "do not log this error twice",
            "I don't remember the port",
            "I don't remember what I named the bucket",
            "I don't remember that.",
            "Don't store it in git",
            "For the record, we chose Postgres",
            "不要保存文件",
            "别记错时间",
            "不用记录日志",
            "分别记录。",
            "别忘了记下来",
        ] {
            assert!(!is_off_the_record(words), "{words}");
        }
        assert!(
            takes_back_previous("Please don't save what I just said")
                && takes_back_previous("刚才那句别记下来")
        );
        assert!(
            announces_next("Can I tell you something off the record?")
                && !announces_next("Off the record: I am ill")
        );
        assert!(!takes_back_previous("Off the record: I am ill"));
    }
}
