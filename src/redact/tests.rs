use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::testing::seeded;

const RANDOM: &str = "q7Zk2LmP9xTb4VnR8sWc1YdF6gHj3KaE5uNo";

#[test]
fn known_shapes_are_masked_even_between_chinese_words() {
    for prefix in ["sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_11_", "xoxb-", "AIza", "hf_", "123456789:AA"]
    {
        assert_eq!(mask(&format!("用{prefix}{RANDOM}试试")), format!("用{MARKER}试试"), "{prefix}");
    }
    let key = format!("a\n-----BEGIN RSA {0} KEY-----\n{RANDOM}\n-----END RSA {0} KEY-----\nb", "PRIVATE");
    assert_eq!(mask(&key), format!("a\n{MARKER}\nb"));
}

#[test]
fn labelled_values_are_masked_and_the_label_stays() {
    for (template, secret) in [
        ("password=@@ next", "hunter"),
        ("DB_PASSWORD: @@", "swordfish"),
        ("my password is @@, thanks", "hunter2"),
        (r#"{"apiKey": "@@"}"#, "abcdefghij"),
        (r#"{\"password\":\"@@\"}"#, "two words"),
        ("AWS_SECRET_ACCESS_KEY=@@", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzz"),
        ("数据库密码是@@，别外传", "Abc12345"),
        ("密钥：@@", RANDOM),
        ("my password for the db is @@", "hunter2"),
        ("The API key for staging: @@", RANDOM),
        ("password:\n@@", "hunter2"),
        ("here's the key: @@.", RANDOM),
        ("AccountKey=@@;Suffix=x", RANDOM),
        ("Cookie: @@", RANDOM),
        ("MAPS_KEY=@@", "0123456789abcdef0123456789abcdef"),
        ("the api key is @@.", RANDOM),
        ("deploy --token @@ --yes", "a1b2c3d4e5"),
        ("curl -H 'Authorization: Bearer @@' x", "abc.def"),
        ("curl -s -u admin:@@ x", "letmein"),
        ("mysql -uroot -p@@ db", "letmein"),
        ("postgres://app:@@@db.example/x", "p@ss"),
        ("https://x.example/?access_token=@@&page=2", RANDOM),
    ] {
        assert_eq!(mask(&template.replacen("@@", secret, 1)), template.replacen("@@", MARKER, 1));
    }
}

#[test]
fn hashes_paths_and_ordinary_names_are_untouched() {
    for text in [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 and 55f5963a-8404-4472-a5e1-06b35f061b3f",
        "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "/etc/passwd: permission denied; PWD=/home/user/app; token: ~/.config/app/token.json",
        "pip install sk-learn-extensions-for-everyone, see task-management-system-overview",
        "the token is expired and the password is wrong, the secret to success is sleep",
        "max_tokens=4096, tokenizer=bert-base-uncased, token: 128000",
        "password = input(\"Password\") and API_KEY=${OPENAI_API_KEY} and token = process.env.TOKEN",
        "the bearer of bad news; http://localhost:8080/a@b; git@github.com:me/repo.git",
        "cache key: 9fceb02d0ae598e95dc970b74767f19372d61af8, session: 55f5963a-8404-4472-a5e1-06b35f061b3f",
        "key = AbstractSingletonProxyFactoryBean2; SSH_KEY=/home/user/.ssh/id_ed25519_work",
        "DB_PASSWORD=\nS3_PORT=9000\npassword:\n  type: string\nthe password for this account is wrong",
        "我忘记密码了，密码是什么？",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn json_is_masked_by_name_and_by_content() {
    let mut value = json!({"env": {"DB_PASSWORD": "x"}, "maxTokens": 5, "args": [format!("sk-{RANDOM}")]});
    mask_json(&mut value);
    assert_eq!(value, json!({"env": {"DB_PASSWORD": MARKER}, "maxTokens": 5, "args": [MARKER]}));
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_key_survives_no_surroundings(before in "\\PC{0,30}", after in "\\PC{0,30}", body in "[A-Za-z0-9]{32}") {
        let masked = mask(&format!("{before} sk-{body} {after}")).into_owned();
        prop_assert!(!masked.contains(&body));
        prop_assert_eq!(mask(&masked), masked.as_str());
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn masking_only_ever_replaces_spans(text in crate::testing::mangled(&[
        "密码是“Abc12345” --token a1b2c3d4e5 {\"apiKey\": \"abcdefghij\"} https://a:b@c/?secret=12345678&d",
        "curl -u a:b; Bearer abc123456 sk-q7Zk2LmP9xTb4VnR8sWc password is 12345",
    ])) {
        let (masked, mut rest) = (mask(&text), text.as_str());
        for kept in masked.split(MARKER) {
            rest = rest.split_once(kept).expect("kept text is from the input, in order").1;
        }
    }
}
