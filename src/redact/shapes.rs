//! Finds secrets by their own form, or by their place in an address or a command.

use std::ops::Range;

use super::values;

// In each list, text that matches is a secret, or the pattern's group is if it has one.

const KEYS: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?su:.*?)(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
    r"\bsk-(?:(?:ant|proj|or|svcacct|admin|live|test)-[\w-]{16,}|[\w-]*[A-Za-z0-9]{16}[\w-]*)",
    r"\b(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|npm|hf|gsk|r8|dop_v1|shpat|ntn|lin_api|sbp|sb_secret|shpss|shpca|glsa|figd|pcsk|lsv2|dckr_pat|secret)_\w*[A-Za-z0-9]{16}\w*",
    r"\b(?:glpat-|xox[abeprs]-|xapp-\d|pypi-AgE|GOCSPX-|ya29\.|AIza|glrt-|gldt-|hv[sb]\.|ATATT3|PMAK-|tskey-|dp\.(?:st|pt)\.|sq0(?:atp|csp)-)[\w.-]{9,}[\w-]",
    r"\b(?:xai|pplx|tvly|nvapi|xkeysib|bce-v3/ALTAK)-[\w-]*[A-Za-z0-9]{20}[\w-]*",
    r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|LTAI[A-Za-z0-9]{12,24}|AKID[A-Za-z0-9]{32})\b",
    r"\bSG\.[\w-]{16,}\.[\w-]{16,}",
    r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"\b(?:bot)?(\d{6,12}:AA[\w-]{30,})",
    r"\b[MN][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/([\w/-]{16,})",
    r"\b[0-9a-f]{32}\.[A-Za-z0-9]{16}\b",
    r"Private-Lines: \d+\s+((?:[\w+/=]+\r?\n)*[\w+/=]{16,})",
    r"\bLS0tLS1CRUdJTi[\w+/]*(?:UFJJVkFURSBL|BSSVZBVEUgS0|QUklWQVRFIEtF)[\w+/=]*",
    r"\b(?:SEC[0-9a-f]{40,}|dapi[0-9a-f]{32,}|AKLT[\w-]{20,}|EAA[A-Z][A-Za-z0-9]{60,}|1//0[\w-]{40,})",
    r"\b(?:AGE-SECRET-KEY-1|nsec1|suiprivkey1|[xyz]prv)[A-Za-z0-9]{50,}",
    r"\b(?:5[HJK]|[KL][1-5w-z])[1-9A-HJ-NP-Za-km-z]{49,50}\b",
    r"\b(?:key-[0-9a-f]{32}|[0-9a-f]{32}-us\d\d?|[\w~.]{3}\dQ~[\w~.-]{31,34})\b",
    r"\$(?:2[aby]|[156y]|apr1|argon2id?)\$[\w./$=,+]{22,}",
];

const IN_REQUESTS: &[&str] = &[
    r"(?i:authorization)[\x22']?\s*[:=]\s*[\x22']?(?i:basic|bearer|token|bot) +([\w.~+/=-]{4,})",
    r"(?i:authorization)[\x22']?\s*[:=]\s*[\x22']?([\w.~+/=-]*\d[\w.~+/=-]{10,})",
    r"\b(?i:cookie)[\x22']?: *[\x22']?([\w.-]+=[\w.%~+/=:|-]+(?:; ?[\w.-]+=[\w.%~+/=:|-]*)*)",
    r"(?u:的) ?(?i:key) ?(?u:是：?|[:：]) ?([0-9a-f]{32}(?:\.\w{16})?)\b",
    r"\b(?i:bearer) +([\w.~+/-]*\d[\w.~+/-]{6,}=*|[\w.~+/-]{20,}=*)",
    r"[?&](?:key|sig|signature|X-Amz-Signature)=([\w%.~+/=-]{16,})",
    // A key in place of a user's name, as in a Sentry DSN.
    r"https?://([0-9a-f]{16,}|[A-Za-z0-9_-]{32,})@\w",
    r"\b[\w.-]+:([!-~]+)@(?:tcp|unix)\(",
    r"(?:jdbc:oracle:\w+:|sqlplus +)\w+/([!-?A-~]+)@",
    r"(?m:^)[\w.*-]+:(?:5432|6432|\*):[\w*-]+:[\w.*-]+:([!-~]+)",
    r"(?:\b_auth ?= ?|\x22auth\x22: ?\x22)([\w+/]{12,}=*)",
    r"(?:\bauth ?= ?|BasicAuth|\.login)\([\x22'][!-~]+[\x22'], ?[\x22']([ !#-&(-~]+)[\x22']\)",
];

const IN_COMMANDS: &[&str] = &[
    r"\bcurl\b(?u:(?:\\\n|[^\n|;])*?) (?:-u|--user) *[\x22']?[\w.@-]+:",
    r"\b(?:mysql\w*|mariadb|7z|unrar)\b(?u:[^\n|;&]*?) -p",
    r"\b(?:login|mongo(?:sh|dump|restore)?)\b(?u:[^\n|;&]*?) -p +",
    r"\b(?:sqlcmd|zip|unzip|mosquitto_[ps]ub|ipmitool)\b(?u:[^\n|;&]*?) -P +",
    r"\bredis-cli\b(?u:[^\n|;&]*?) -a +",
    r"\bldap\w+(?u:[^\n|;&]*?) -w +",
    r"\bhtpasswd -\w*b\w* [!-~]+ [!-~]+ ",
    r"\bsshpass -p *",
    r"-pass(?:in|out)? pass:",
    r"(?:\brequirepass|\bmasterauth| -(?:src|dest)?(?:store|key)pass|\bConvertTo-SecureString(?: -String)?) +",
    r"\bgh secret set\b(?u:[^\n|;&]*?) (?:-b|--body)[ =]",
    r"\b(?:cargo|vault) login +(?:--registry [\w-]+ +)?\b",
    r"\b(?:az keyvault secret set|aws (?:ssm put-parameter|secretsmanager \w+-secret[\w-]*))\b(?u:[^\n|;&]*?) --(?:value|secret-string)[ =]",
    r"\bkubectl create secret\b(?u:[^\n|;&]*?) --from-literal[ =][\w.-]+=",
    r"(?:--password-stdin|--with-token|\bgh secret set)\b(?u:[^\n|;&<]*?)<<< *",
];
/// What follows one of [`IN_COMMANDS`].
const ARGUMENT: &str = r"(?:'((?u:[^'\n]+))'|\x22((?u:[^\x22\n]+))\x22|((?u:[^\x00-\x20\x22']+)))";

const IN_SENTENCES: &[&str] = &[r"(?i:identified (?:with \w+ )?by) [\x22']((?u:[^\x22'\n]+))"];

/// Text that is piped into one of [`READS_SECRET`].
const PIPED: &str = r"\b(?:echo(?: -n)?|printf(?: [\x22']?%s(?:\\n)?[\x22']?)?) +[\x22']?(?:\w+:)?([!#-&(-{}~][ !#-&(-{}~]*?)[\x22']? *\| *";
const READS_SECRET: &str = r"sudo -S|(?:sudo )?chpasswd|passwd --stdin|(?u:[^\n|;&]*?)(?:--(?:password|token)-stdin|--with-(?:api-)?(?:token|key)|\bsecrets? (?:set|put|create)\b|\b(?:cargo|vault) login)";

/// A password may hold `/` and `@`, so the last `@` before the host ends it.
const URL_PASSWORD: &str = r"://[\w.%+@-]*:((?u:[^\x00-\x20\x22'`]+))@[\w\[]";

pub fn find(text: &str) -> Vec<Range<usize>> {
    ascii_regex!(
        SHAPE = {
            let commands = format!("(?:{}){ARGUMENT}", IN_COMMANDS.join("|"));
            [
                KEYS,
                IN_REQUESTS,
                IN_SENTENCES,
                &[&commands, &format!("{PIPED}(?:{READS_SECRET})")],
            ]
            .concat()
            .join("|")
        }
    );
    let mut secrets = url_passwords(text);
    for found in SHAPE.captures_iter(text) {
        if let Some(secret) = found.iter().flatten().last()
            && !values::is_placeholder(secret.as_str())
        {
            secrets.push(secret.range());
        }
    }
    secrets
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
