//! Finds secrets by their own form, or by their place in an address or a command.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::cues::{self, Cued};
use super::values;

/// The cues for a pattern, which [`Cued`] describes, and the pattern. Text that matches is a secret, or the pattern's group is if it has one.
type Shape = (&'static str, &'static str);

const KEYS: &[Shape] = &[
    (
        "-----begin",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?su:.*?)(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
    ),
    (
        "sk-",
        r"\bsk-(?:(?:ant|proj|or|svcacct|admin|live|test)-[\w-]{16,}|[\w-]*[A-Za-z0-9]{16}[\w-]*)",
    ),
    (
        "k_live|k_test|whsec_|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|npm_|hf_|gsk_|r8_|dop_v1_|shp|ntn_|lin_api_|sbp_|secret_|glsa_|figd_|pcsk_|lsv2_|dckr_pat_",
        r"\b(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|npm|hf|gsk|r8|dop_v1|shpat|ntn|lin_api|sbp|sb_secret|shpss|shpca|glsa|figd|pcsk|lsv2|dckr_pat|secret)_\w*[A-Za-z0-9]{16}\w*",
    ),
    (
        "glpat-|xox|xapp-|pypi-|gocspx-|ya29.|aiza|glrt-|gldt-|hvs.|hvb.|atatt3|pmak-|tskey-|dp.|sq0",
        r"\b(?:glpat-|xox[abeprs]-|xapp-\d|pypi-AgE|GOCSPX-|ya29\.|AIza|glrt-|gldt-|hv[sb]\.|ATATT3|PMAK-|tskey-|dp\.(?:st|pt)\.|sq0(?:atp|csp)-)[\w.-]{9,}[\w-]",
    ),
    (
        "xai-|pplx-|tvly-|nvapi-|xkeysib-|altak-",
        r"\b(?:xai|pplx|tvly|nvapi|xkeysib|bce-v3/ALTAK)-[\w-]*[A-Za-z0-9]{20}[\w-]*",
    ),
    (
        "akia|asia|ltai|akid",
        r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|LTAI[A-Za-z0-9]{12,24}|AKID[A-Za-z0-9]{32})\b",
    ),
    (
        "re_|sntry",
        r"\b(?:re_[A-Za-z0-9]{6,12}_[A-Za-z0-9]{16,}|re_[A-Za-z]*\d[A-Za-z0-9]{20,}|sntry[su]_[\w+/=]{30,})",
    ),
    ("sg.", r"\bSG\.[\w-]{16,}\.[\w-]{16,}"),
    ("eyj", r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    (":aa", r"\b(?:bot)?(\d{6,12}:AA[\w-]{30,})"),
    ("*", r"\b[MN][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}"),
    (
        "hooks.slack|/api/webhooks|/bot/v2/hook",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/([\w/-]{16,})",
    ),
    ("*", r"\b[0-9a-f]{32}\.[A-Za-z0-9]{16}\b"),
    (
        "private-lines",
        r"Private-Lines: \d+\s+((?:[\w+/=]+\r?\n)*[\w+/=]{16,})",
    ),
    (
        "ls0t",
        r"\bLS0tLS1CRUdJTi[\w+/]*(?:UFJJVkFURSBL|BSSVZBVEUgS0|QUklWQVRFIEtF)[\w+/=]*",
    ),
    (
        "*|aklt|1//0",
        r"\b(?:SEC[0-9a-f]{40,}|dapi[0-9a-f]{32,}|AKLT[\w-]{20,}|EAA[A-Z][A-Za-z0-9]{60,}|1//0[\w-]{40,})",
    ),
    (
        "*",
        r"\b(?:AGE-SECRET-KEY-1|nsec1|suiprivkey1|[xyz]prv)[A-Za-z0-9]{50,}",
    ),
    (
        "*",
        r"\b(?:5[HJK]|[KL][1-5w-z])[1-9A-HJ-NP-Za-km-z]{49,50}\b",
    ),
    (
        "*|q~",
        r"\b(?:key-[0-9a-f]{32}|[0-9a-f]{32}-us\d\d?|[\w~.]{3}\dQ~[\w~.-]{31,34})\b",
    ),
    (
        "$2|$1$|$5$|$6$|$y$|$apr1|$argon2",
        r"\$(?:2[aby]|[156y]|apr1|argon2id?)\$[\w./$=,+]{22,}",
    ),
];

const IN_REQUESTS: &[Shape] = &[
    (
        "authorization",
        r"(?i:authorization)[\x22']?\s*[:=]\s*[\x22']?(?i:basic|bearer|token|bot) +([\w.~+/=-]{4,})",
    ),
    (
        "authorization",
        r"(?i:authorization)[\x22']?\s*[:=]\s*[\x22']?([\w.~+/=-]*\d[\w.~+/=-]{10,})",
    ),
    (
        "cookie",
        r"\b(?i:cookie)[\x22']?: *[\x22']?([\w.-]+=[\w.%~+/=:|-]+(?:; ?[\w.-]+=[\w.%~+/=:|-]*)*)",
    ),
    (
        "的",
        r"(?u:的) ?(?i:key) ?(?u:是：?|[:：]) ?([0-9a-f]{32}(?:\.\w{16})?)\b",
    ),
    (
        "bearer",
        r"\b(?i:bearer) +([\w.~+/-]*\d[\w.~+/-]{6,}=*|[\w.~+/-]{20,}=*)",
    ),
    (
        "key=|sig=|signature=",
        r"[?&](?:key|sig|signature|X-Amz-Signature)=([\w%.~+/=-]{16,})",
    ),
    // A key in place of a user's name, as in a Sentry DSN.
    ("@", r"https?://([0-9a-f]{16,}|[A-Za-z0-9_-]{32,})@\w"),
    ("@tcp|@unix", r"\b[\w.-]+:([!-~]+)@(?:tcp|unix)\("),
    (
        "jdbc:|sqlplus",
        r"(?:jdbc:oracle:\w+:|sqlplus +)\w+/([!-?A-~]+)@",
    ),
    (
        ":5432:|:6432:|:*:",
        r"(?m:^)[\w.*-]+:(?:5432|6432|\*):[\w*-]+:[\w.*-]+:([!-~]+)",
    ),
    (
        "auth",
        r"(?:\b_auth ?= ?|\x22auth\x22: ?\x22)([\w+/]{12,}=*)",
    ),
    (
        "auth|.login",
        r"(?:\bauth ?= ?|BasicAuth|\.login)\([\x22'][!-~]+[\x22'], ?[\x22']([ !#-&(-~]+)[\x22']\)",
    ),
];

const IN_COMMANDS: &[Shape] = &[
    (
        "curl",
        r"\bcurl\b(?u:(?:\\\n|[^\n|;])*?) (?:-u|--user) *[\x22']?[\w.@-]+:",
    ),
    (
        "mysql|mariadb|7z|unrar",
        r"\b(?:mysql\w*|mariadb|7z|unrar)\b(?u:[^\n|;&]*?) -p",
    ),
    (
        "login|mongo",
        r"\b(?:login|mongo(?:sh|dump|restore)?)\b(?u:[^\n|;&]*?) -p +",
    ),
    (
        "sqlcmd|mosquitto|ipmitool",
        r"\b(?:sqlcmd|mosquitto_[ps]ub|ipmitool)\b(?u:[^\n|;&]*?) -P +",
    ),
    ("zip", r"\b(?:un)?zip\b(?u:[^\n|;&]*?) -[a-z]*P *"),
    ("openssl", r"\bopenssl\b(?u:[^\n|;&]*?) -[kK] +"),
    (
        "smb|rpcclient",
        r"\b(?:smb\w+|rpcclient)\b(?u:[^\n|;&]*?) (?:-U *|--user[ =])[\x22']?[\w.@\\/-]+%",
    ),
    (
        "mc ",
        r"\bmc (?:alias set|config host add) +[!-~]+ +[!-~]+ +[!-~]+ +",
    ),
    ("security ", r"\bsecurity [a-z-]+\b(?u:[^\n|;&]*?) -[pPw] +"),
    ("redis-cli", r"\bredis-cli\b(?u:[^\n|;&]*?) -a +"),
    ("ldap", r"\bldap\w+(?u:[^\n|;&]*?) -w +"),
    ("htpasswd", r"\bhtpasswd -\w*b\w* [!-~]+ [!-~]+ "),
    ("sshpass", r"\bsshpass -p *"),
    ("pass:", r"-pass(?:in|out)? pass:"),
    (
        "pass|masterauth|convertto-",
        r"(?:\brequirepass|\bmasterauth| -(?:src|dest)?(?:store|key)pass|\bConvertTo-SecureString(?: -String)?) +",
    ),
    (
        "gh secret",
        r"\bgh secret set\b(?u:[^\n|;&]*?) (?:-b|--body)[ =]",
    ),
    (
        " login",
        r"\b(?:cargo|vault) login +(?:--registry [\w-]+ +)?\b",
    ),
    (
        "keyvault|put-parameter|secretsmanager",
        r"\b(?:az keyvault secret set|aws (?:ssm put-parameter|secretsmanager \w+-secret[\w-]*))\b(?u:[^\n|;&]*?) --(?:value|secret-string)[ =]",
    ),
    (
        "create secret",
        r"\bkubectl create secret\b(?u:[^\n|;&]*?) --from-literal[ =][\w.-]+=",
    ),
    (
        "<<<",
        r"(?:--password-stdin|--with-token|\bgh secret set)\b(?u:[^\n|;&<]*?)<<< *",
    ),
];
/// What follows one of [`IN_COMMANDS`].
const ARGUMENT: &str = r"(?:'((?u:[^'\n]+))'|\x22((?u:[^\x22\n]+))\x22|((?u:[^\x00-\x20\x22']+)))";

const IN_SENTENCES: &[Shape] = &[(
    "identified",
    r"(?i:identified (?:with \w+ )?by) [\x22']((?u:[^\x22'\n]+))",
)];

/// Text that is piped into one of [`READS_SECRET`].
const PIPED: &str = r"\b(?:echo(?: -n)?|printf(?: [\x22']?%s(?:\\n)?[\x22']?)?) +[\x22']?(?:\w+:)?([!#-&(-{}~][ !#-&(-{}~]*?)[\x22']? *\| *";
const READS_SECRET: &str = r"sudo -S|(?:sudo )?chpasswd|passwd --stdin|(?u:[^\n|;&]*?)(?:--(?:password|token)-stdin|--with-(?:api-)?(?:token|key)|\bsecrets? (?:set|put|create)\b|\b(?:cargo|vault) login)";

/// A password may hold `/` and `@`, so the last `@` before the host ends it.
const URL_PASSWORD: &str = r"://[\w.%+@-]*:((?u:[^\x00-\x20\x22'`]+))@[\w\[]";

static SHAPES: LazyLock<Vec<Cued>> = LazyLock::new(|| {
    let plain = [KEYS, IN_REQUESTS, IN_SENTENCES]
        .concat()
        .into_iter()
        .map(|(cues, source)| Cued::new(cues, source.into()));
    let commands = IN_COMMANDS
        .iter()
        .map(|(cues, source)| Cued::new(cues, format!("(?:{source}){ARGUMENT}")));
    let piped = Cued::new(
        "sudo -s|passwd|-stdin|--with-|secret| login",
        format!("{PIPED}(?:{READS_SECRET})"),
    );
    plain.chain(commands).chain([piped]).collect()
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    ascii_regex!(
        ALL = SHAPES
            .iter()
            .map(|shape| shape.source.as_str())
            .collect::<Vec<_>>()
            .join("|")
    );
    let patterns: Vec<&Regex> = if cues::is_busy(text) && !ALL.is_match(text) {
        Vec::new()
    } else {
        let lower = text.to_ascii_lowercase();
        SHAPES
            .iter()
            .filter_map(|shape| shape.for_text(&lower))
            .collect()
    };
    let mut secrets = if text.contains("://") && text.contains('@') {
        url_passwords(text)
    } else {
        Vec::new()
    };
    for found in patterns
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text))
    {
        if let Some(secret) = found.iter().flatten().last()
            && !values::is_placeholder(secret.as_str())
        {
            secrets.push(secret.range());
        }
    }
    secrets
}

/// Where the keys of a known shape and the private keys are, with no regard to any label.
pub fn keys_in(text: &str) -> Vec<Range<usize>> {
    static PATTERNS: LazyLock<Vec<Cued>> = LazyLock::new(|| {
        KEYS.iter()
            .map(|(cues, source)| Cued::new(cues, (*source).into()))
            .collect()
    });
    // Every key has a long word, and most lines have none. Looking only at the others spares compiling patterns for their cues.
    let is_in_key = |c: char| c.is_ascii_alphanumeric() || "_-./+$:~=,".contains(c);
    let may_be_key = |word: &&str| {
        word.len() >= 16
            && word
                .split(['/', '.'])
                .any(|part| part.len() >= 8 && values::is_mixed(part))
    };
    let mut cues = text
        .split(|c| !is_in_key(c))
        .filter(may_be_key)
        .collect::<Vec<_>>()
        .join(" ");
    if cues.is_empty() {
        return Vec::new();
    }
    cues.extend(
        ["-----BEGIN", "Private-Lines"]
            .into_iter()
            .filter(|cue| text.contains(cue)),
    );
    cues.make_ascii_lowercase();
    let patterns = PATTERNS.iter().filter_map(|shape| shape.for_text(&cues));
    let found = patterns
        .flat_map(|pattern| pattern.captures_iter(text))
        .filter_map(|found| found.iter().flatten().last());
    // Source code and manuals name a private key's first line, and show made-up keys.
    let is_real = |key: &str| match key.strip_prefix("-----") {
        Some(rest) => rest
            .lines()
            .take(6)
            .any(|line| line.split(|c| !is_in_key(c)).any(|word| word.len() >= 40)),
        None => !values::is_placeholder(key) && !key.contains("EXAMPLE") && values::is_mixed(key),
    };
    found
        .filter(|key| is_real(key.as_str()))
        .map(|key| key.range())
        .collect()
}

fn url_passwords(text: &str) -> Vec<Range<usize>> {
    ascii_regex!(URL = URL_PASSWORD);
    let mut secrets = Vec::new();
    for found in URL.captures_iter(text) {
        let (url, password) = (
            found.get_match(),
            found.get(1).expect("the pattern has a group"),
        );
        // As in `http://localhost:8080/@ann`.
        let before_slash = password.as_str().split_once('/').map(|(port, _)| port);
        let is_port =
            before_slash.is_some_and(|port| port.parse::<u16>().is_ok() || port.starts_with('$'));
        let is_web = ["http", "https", "ws", "wss"]
            .iter()
            .any(|scheme| text[..url.start()].ends_with(scheme));
        let is_address = is_port && is_web;
        if !is_address && !values::is_placeholder(password.as_str()) {
            secrets.push(password.range());
        }
    }
    secrets
}

#[cfg(test)]
mod tests {
    use proptest::strategy::{Strategy, ValueTree};
    use proptest::test_runner::TestRunner;

    use super::*;

    #[test]
    fn whatever_a_pattern_matches_has_one_of_its_cues() {
        let mut runner = TestRunner::deterministic();
        for shape in SHAPES.iter() {
            let source = shape
                .source
                .replace(r"\b", "")
                .replace("(?m:^)", "")
                .replace(r"\z", "x");
            let texts = proptest::string::string_regex(&format!("(?-u){source}")).unwrap();
            for _ in 0..50 {
                let text = texts.new_tree(&mut runner).unwrap().current();
                assert!(
                    shape.for_text(&text.to_ascii_lowercase()).is_some(),
                    "{source}: {text}"
                );
            }
        }
    }
}
