//! Masks secrets by their known shapes and by the words next to them.
//!
//! Randomness alone is never a reason to mask: commit hashes, ids and paths look just as random.

mod json;
mod labels;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub use json::mask_json;

/// What stands in a secret's place.
pub const MARKER: &str = "[secret redacted]";

/// Text that matches is a secret, or the pattern's group is if it has one.
const SHAPES: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?su:.*?)(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
    r"\bsk-(?:(?:ant|proj|or|svcacct|admin|live|test)-[\w-]{16,}|[\w-]*[A-Za-z0-9]{16}[\w-]*)",
    r"\b(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|npm|hf|gsk|r8|dop_v1|shpat|ntn|lin_api|sbp)_\w*[A-Za-z0-9]{16}\w*",
    r"\b(?:glpat-|xox[abeprs]-|xapp-\d|pypi-AgE|GOCSPX-|ya29\.|AIza)[\w.-]{9,}[\w-]",
    r"\b(?:xai|pplx|tvly|nvapi)-[\w-]*[A-Za-z0-9]{20}[\w-]*",
    r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|LTAI[A-Za-z0-9]{12,24}|AKID[A-Za-z0-9]{32})\b",
    r"\bSG\.[\w-]{16,}\.[\w-]{16,}",
    r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"\b(?:bot)?(\d{6,12}:AA[\w-]{30,})",
    r"\b[MN][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/([\w/-]{16,})",
    r"://[\w.%+-]*:((?u:[^\x00-\x20/\x22'`]+))@",
    r"(?i:authorization)[\x22']?\s*[:=]\s*[\x22']?(?i:basic|bearer|token|bot) +([\w.~+/=-]{4,})",
    r"(?i:authorization)[\x22']?\s*[:=]\s*[\x22']?([\w.~+/=-]*\d[\w.~+/=-]{10,})",
    r"\b(?i:cookie)[\x22']?: *[\x22']?([\w.-]+=[\w.%~+/=:|-]+(?:; ?[\w.-]+=[\w.%~+/=:|-]*)*)",
    r"(?u:的) ?(?i:key) ?(?u:是：?|[:：]) ?([0-9a-f]{32}(?:\.\w{16})?)\b",
    r"(?:^|[ ,\n])(?i:pass) ?[:=] ?([A-Za-z][!-~]*\d[!-~]*[A-Za-z0-9!])",
    r"\b[0-9a-f]{32}\.[A-Za-z0-9]{16}\b",
    r"\b(?i:bearer) +([\w.~+/-]*\d[\w.~+/-]{6,}=*|[\w.~+/-]{20,}=*)",
    r"[?&](?:key|sig|signature|X-Amz-Signature)=([\w%.~+/=-]{16,})",
    r"\b(?:curl\b(?u:(?:\\\n|[^\n|;])*?) (?:-u|--user) *[\x22']?[\w.@-]+:|(?:mysql\w*|mariadb)\b(?u:[^\n|;&]*?) -p[\x22']?|(?:login\b(?u:[^\n|;&]{0,200}?) -p|redis-cli\b(?u:[^\n|;&]{0,200}?) -a) +[\x22']?|(?i:identified by) [\x22']|sshpass -p *[\x22']?)((?u:[^\x00-\x20\x22']+))",
];

static SHAPE: LazyLock<Regex> = LazyLock::new(|| compile(&SHAPES.join("|")));

fn compile(pattern: &str) -> Regex {
    // ASCII word boundaries keep the search fast in Chinese text, and find a key that touches a Chinese word.
    Regex::new(&format!("(?-u){pattern}")).expect("the masking patterns are valid")
}

/// The text with every secret replaced by [`MARKER`].
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, secrets_in(text))
}

/// Where the secrets are, by their starts. They may overlap.
fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let shaped = SHAPE.captures_iter(text).filter_map(|found| {
        let secret = found.iter().flatten().last()?;
        (!values::is_placeholder(secret.as_str())).then(|| secret.range())
    });
    let mut secrets: Vec<_> = shaped.chain(labels::labelled(text)).chain(labels::weakly_labelled(text)).collect();
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

fn replace(text: &str, secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text.into();
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        if secret.start >= done {
            masked.push_str(&text[done..secret.start]);
            masked.push_str(MARKER);
        }
        done = done.max(secret.end);
    }
    (masked + &text[done..]).into()
}
