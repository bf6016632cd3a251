//! Finds numbers that are secret: cards and identity numbers by their checksums, and codes by their labels.

use std::ops::Range;

use super::cues::may_match;

/// An IBAN may have letters for the rest.
const FEWEST_CHECKED_DIGITS: usize = 8;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    if digits == 0 {
        return Vec::new();
    }
    let has_label = may_match(
        text,
        "pin|otp|ssn|security|code|cvv|cvc|passport|national id|id card",
    );
    let mut secrets = if has_label {
        labelled_codes(text)
    } else {
        Vec::new()
    };
    if digits >= FEWEST_CHECKED_DIGITS {
        secrets.extend(checked_numbers(text));
    }
    secrets
}

fn labelled_codes(text: &str) -> Vec<Range<usize>> {
    ascii_regex!(
        CODE = {
            let link = r"[\x22'*]*(?: (?:code|number|no\.)|(?u:码|碼|号码?))?(?: (?:for|of|to) [\w' ]{1,30}?)?(?: is| to|(?u:改成|设为|[是为為]))?(?u:[ :：=]*)[\x22'*]*";
            let code = r"(?:\b|_)(?i:pin|pincode|otp|ssn|social security|(?:verification|security|2fa|mfa|door|gate|alarm|lock|sms|one-time) code)|(?u:验证码|驗證碼|动态码|门禁码|取款码)";
            let card_code = r"\b(?i:cv[vc]2?)|(?u:安全码)";
            let identity =
                r"\b(?i:passport|national id|id card)|(?u:身份证|身份證|身分證字號|护照)";
            let recovery = r"\b(?i:(?:backup|recovery) codes?)|(?u:恢复码|备用码)";
            [
                format!(r"(?:{code}){link}(\d{{3}}[ -]\d\d-\d{{4}}|\d{{3}}[ -]\d{{3}}|\d{{4,9}})\b"),
                format!(r"(?:{card_code}){link}(\d{{3,4}})\b"),
                format!(r"(?:{identity}){link}([A-Z]{{0,2}}\d{{6,18}}[Xx]?)\b"),
                format!(r"(?:{recovery})(?: are)?{link}\s*((?:[a-zA-Z-]*\d[\w-]{{3,}}[\s,]*)*[a-zA-Z-]*\d[\w-]{{3,}})"),
            ]
            .join("|")
        }
    );
    let mut secrets = Vec::new();
    for found in CODE.captures_iter(text) {
        let Some(code) = found.iter().flatten().last() else {
            continue;
        };
        // As in "pin to 2024.1".
        if !continues_number(text[code.end()..].chars()) {
            secrets.push(code.range());
        }
    }
    secrets
}

fn checked_numbers(text: &str) -> Vec<Range<usize>> {
    ascii_regex!(
        NUMBER = {
            let grouped = r"\d{4}[ -]\d{6}[ -]\d{4,5}|\d{4}(?:[ -]\d{4}){3}(?: \d{3}\b)?|\d{6} \d{8} \d{3}[\dXx]";
            let iban = r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?";
            format!(r"\b(?:\d{{17}}[Xx]|\d{{14,19}}|{grouped}|{iban})\b")
        }
    );
    let mut secrets = Vec::new();
    for found in NUMBER.find_iter(text) {
        let before = &text[..found.start()];
        if continues_number(before.chars().rev()) || continues_number(text[found.end()..].chars()) {
            continue;
        }
        let symbols: String = found
            .as_str()
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .collect();
        // Three more digits after a card are its security code.
        let is_card_and_code =
            found.as_str().contains(' ') && symbols.len() == 19 && is_card(&symbols[..16]);
        if is_card(&symbols) || is_card_and_code || is_chinese_id(&symbols) || is_iban(&symbols) {
            secrets.push(found.range());
        }
    }
    secrets
}

/// Whether the digits are part of a fraction, a version or a longer id.
fn continues_number(mut next: impl Iterator<Item = char>) -> bool {
    matches!(next.next(), Some('.' | '-')) && next.next().is_some_and(|c| c.is_ascii_digit())
}

/// One number in ten passes the Luhn check, so the issuer's prefix and length must fit too.
fn is_card(number: &str) -> bool {
    let Ok(prefix) = number[..4].parse::<u16>() else {
        return false;
    };
    let has_issuer = matches!(
        (number.len(), prefix),
        (14, 3000..=3059 | 3600..=3699 | 3800..=3899)
            | (15, 3400..=3499 | 3700..=3799)
            | (16, 2200..=2720 | 3528..=3589 | 4000..=5599 | 6011 | 6200..=6599)
            | (19, 6200..=6299 | 9558..=9559)
    );
    let mut sum = 0;
    for (place, symbol) in number.chars().rev().enumerate() {
        let Some(digit) = symbol.to_digit(10) else {
            return false;
        };
        let weighted = if place % 2 == 1 { digit * 2 } else { digit };
        sum += weighted / 10 + weighted % 10;
    }
    has_issuer && sum % 10 == 0
}

/// A resident identity number: a region, a date of birth, and an ISO 7064 MOD 11-2 check.
fn is_chinese_id(number: &str) -> bool {
    if number.len() != 18 || !matches!(&number[6..8], "19" | "20") {
        return false;
    }
    let has_birthday = chrono::NaiveDate::parse_from_str(&number[6..14], "%Y%m%d").is_ok();
    let remainder = number.chars().fold(0, |sum, symbol| {
        (sum * 2 + symbol.to_digit(10).unwrap_or(10)) % 11
    });
    has_birthday && remainder == 1
}

/// A bank account number with an ISO 7064 MOD 97-10 check.
fn is_iban(number: &str) -> bool {
    let mut remainder = 0;
    for value in number[4..]
        .chars()
        .chain(number[..4].chars())
        .filter_map(|symbol| symbol.to_digit(36))
    {
        remainder = (remainder * if value < 10 { 10 } else { 100 } + value) % 97;
    }
    number.starts_with(char::is_alphabetic) && remainder == 1
}
