use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::base::testing::seeded;

const RANDOM: &str = "q7Zk2LmP9xTb4VnR8sWc1YdF6gHj3KaE5uNo";

#[test]
fn known_shapes_are_masked_even_between_chinese_words() {
    for prefix in [
        "sk-",
        "sk-ant-api03-",
        "sk-proj-",
        "ghp_",
        "github_pat_11_",
        "xoxb-",
        "AIza",
        "hf_",
        "123456789:AA",
    ] {
        assert_eq!(
            mask(&format!("用{prefix}{RANDOM}试试")),
            format!("用{MARKER}试试"),
            "{prefix}"
        );
    }
    let key = format!(
        "a\n-----BEGIN RSA {0} KEY-----\n{RANDOM}\n-----END RSA {0} KEY-----\nb",
        "PRIVATE"
    );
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
        (
            "AWS_SECRET_ACCESS_KEY=@@",
            "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzz",
        ),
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
        ("SECRET_KEY_BASE=@@", "0123456789abcdef0123456789abcdef"),
        ("export OPENAI_API_KEY_2=@@", "abcd1234efgh"),
        ("DB_PASSWORD_PROD: @@", "swordfish"),
        ("passwordForAdmin = '@@'", "two words"),
        (
            r#"apiKeys: ["@@"], next"#,
            r#"abcd1234efgh", "ijkl5678mnop"#,
        ),
        ("密码为：@@", "hunter2"),
        ("密码＝@@", "swordfish"),
        ("把密码设置为 @@ 吧", "hunter2"),
        ("密码已经改成了@@", "hunter2"),
        ("密码是「@@」", "open sesame"),
        ("密码：【@@】", "hunter2"),
        ("密码：\u{3000}@@", "hunter2"),
        ("账号/密码：@@", "admin/hunter2"),
        ("user/password: @@", "admin/hunter2"),
        (
            "智谱的key：@@",
            "0123456789abcdef0123456789abcdef.AbCdEfGh12345678",
        ),
        ("Authorization: @@", "0123456789abcdef0123456789abcdef"),
        (
            "-H 'Cookie: @@' x",
            "sessionid=0123456789abcdef; theme=dark",
        ),
        ("<db><password>@@</password></db>", "swordfish"),
        ("password=@@", "Summer[2024]"),
        ("password=@@", "Pa(ss1!x"),
        ("| password | @@ |", "hunter2"),
        ("**Password:** @@", "Sup3rS3cret"),
        ("- **API Key:** `@@`", "3f2504e04f8911d39a0c0305e82c3301"),
        ("密码（生产）：@@", "Sup3rS3cret"),
        ("Password (prod): @@", "Sup3rS3cret"),
        ("密码如下：@@", "Sup3rS3cret"),
        ("the password is now @@", "Sup3rS3cret"),
        ("user: ann, pass: @@", "Sup3rS3cret"),
        ("高德的key是@@", "3f2504e04f8911d39a0c0305e82c3301"),
        (
            "Here is the API key:\n```\n@@\n```",
            "3f2504e04f8911d39a0c0305e82c3301",
        ),
        ("config['password'] = '@@'", "swordfish"),
        ("const password: string = \"@@\";", "swordfish"),
        ("define('DB_PASSWORD', '@@');", "Sup3rS3cret"),
        ("CREATE USER ann IDENTIFIED BY '@@';", "swordfish"),
        ("docker login -u ann -p @@", "swordfish"),
        ("redis-cli -a @@ ping", "swordfish"),
        ("curl https://x \\\n  -u ann:@@", "swordfish"),
        ("- name: DB_PASSWORD\n  value: @@", "swordfish"),
        ("https://x.example/?access_token=@@&page=2", RANDOM),
    ] {
        assert_eq!(
            mask(&template.replacen("@@", secret, 1)),
            template.replacen("@@", MARKER, 1)
        );
    }
}

#[test]
fn a_secret_is_known_by_the_command_or_the_list_that_it_is_in() {
    for form in [
        "echo @ | docker login -u ann --password-stdin",
        "printf '%s' \"@\" | helm registry login example.com --password-stdin",
        "echo -n '@' | gh secret set DEPLOY",
        "gh auth login --with-token <<< @",
        "gh secret set DEPLOY --repo a/b --body \"@\"",
        "keytool -list -keystore a.jks -storepass @",
        "cargo login @",
        "kubectl create secret generic db --from-literal=url=@",
        "api_keys:\n  - @\n  - \"@\" # old\nport: 80",
    ] {
        assert_eq!(
            mask(&form.replace('@', "cio4kq7zk2lmp9xt")),
            form.replace('@', MARKER)
        );
    }
    let dsn = "https://0123456789abcdef0123456789abcdef@o1.ingest.sentry.io/42";
    assert_eq!(
        mask(dsn),
        format!("https://{MARKER}@o1.ingest.sentry.io/42")
    );
    for plain in [
        "echo $TOKEN | docker login --password-stdin",
        "cargo login --help",
        "secrets:\n  - name: db\n  - database",
    ] {
        assert_eq!(mask(plain), plain);
    }
}

#[test]
fn a_recovery_phrase_with_a_typo_is_masked() {
    for phrase in [
        "legal winner thank year wave sausage worht useful legal winner thank yellow",
        "legl winner thank year wave sausage worth useful legal winner thank yelow",
    ] {
        for label in [
            "Here is my recovery phrase\n",
            "recovery phrase ",
            "助记词 ",
        ] {
            let text = format!("{label}{phrase}");
            assert!(
                phrase.split(' ').all(|word| !mask(&text).contains(word)),
                "{}",
                mask(&text)
            );
        }
    }
}

#[test]
fn pasted_formats_are_masked_whole() {
    let seed = "legal winner thank year wave sausage worth useful legal winner thank yellow";
    let numbered = seed
        .split(' ')
        .enumerate()
        .map(|(n, word)| format!("{}. {word}", n + 1))
        .collect::<Vec<_>>()
        .join("\n");
    let hex = "4c0883a69102937d6231471b5dbb6204fe5129617082792ae468d01a3f362318";
    for (template, secret) in [
        ("seed phrase: @@", seed),
        ("MNEMONIC=\"@@\"", seed),
        ("助记词：@@，别外传", seed),
        ("助记词：@@", "的 一 是 在 不 了 有 和 人 这 中 大"),
        ("restore it: @@. Thanks", seed),
        ("1. @@", &numbered[3..]),
        (
            "My recovery phrase is @@",
            "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima",
        ),
        ("私钥：@@", &format!("0x{hex}")),
        ("PK=@@", &format!("0x{hex}")),
        ("加签 @@", &format!("SEC{hex}")),
        ("EncodingAESKey: @@", RANDOM),
        ("AK: abc SK: @@", &hex[..32]),
        ("服务器密码我发你：@@", "Xk7dummyQ92"),
        ("密码我改了，现在是 @@", "Xk7dummyQ92"),
        ("密码用 @@ 登录", "Xk7dummyQ92"),
        ("密码是@@", "swordfish"),
        ("密码：@@", "我爱你1314"),
        ("邮箱授权码：@@", "abcdefghijklmnop"),
        ("账号：admin / @@", "Xk7dummyQ92"),
        ("@@ 是密码", "Xk7dummyQ92"),
        ("use @@ as the password", "Xk7dummyQ92"),
        ("here's the password you asked for: @@", "Xk7dummyQ92"),
        ("the password has been changed to @@", "Xk7dummyQ92"),
        ("pw: @@", "Xk7dummyQ92"),
        ("my password is @@.", "swordfish"),
        ("the password is @@", "swordfish"),
        (
            "The database password is @@, so log in and look.",
            "marmalade",
        ),
        ("her password is @@", "open sesame"),
        ("my PIN is @@.", "4821"),
        ("the pin for my card is @@", "4821"),
        ("PIN码：@@", "482193"),
        ("验证码是@@", "482193"),
        ("SSN: @@", "078-05-1120"),
        ("backup codes:\n@@", "1234-5678\n8765-4321"),
        ("card @@ exp 12/29", "4111 1111 1111 1111"),
        ("cvv @@", "123"),
        ("amex @@", "378282246310005"),
        ("我的是@@。", "11010519491231002X"),
        ("pay to @@", "GB82 WEST 1234 5698 7654 32"),
        (
            "AWS Secret Access Key [None]: @@",
            "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzz",
        ),
        (
            "Access key ID,Secret access key\r\nid,@@\r\n",
            "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzz",
        ),
        ("name,password,note\nmail,\"@@\",mine", "sword,fish"),
        ("| 账号 | 密码 |\n|---|---|\n| ann | @@ |", "hunter2"),
        (
            "db:\n  password: |\n    @@\n  port: 5",
            "first line\n    second",
        ),
        (r#"{"name": "DB_PASSWORD", "value": "@@"}"#, "swordfish"),
        (r#"<add key="ApiToken" value="@@"/>"#, "abcdefghij"),
        (r#"{"password": "@@"}"#, r#"ab\"cd"#),
        ("root:@@@tcp(db:3306)/app", "sword@fish"),
        ("postgres://app:@@@db/x", "12/cd+ef"),
        ("smtp://me@x.example:@@@mail.example", "swordfish"),
        ("db:5432:app:ann:@@", "swordfish"),
        ("echo '@@' | sudo -S ls", "swordfish"),
        ("mysql -p'@@' db", "two words"),
        ("get(url, auth=('ann', '@@'))", "swordfish"),
        ("password: @@\nport: 5", "correct horse battery staple"),
        ("DB_PASSWORD=@@", "my dog has fleas"),
        (
            "the passphrase is @@, keep it",
            "correct horse battery staple",
        ),
        ("wifi密码：@@，别外传", "Blue7 horse 99"),
        ("password: @@", "it's4me"),
        ("password: @@ is what I use", "hunter2"),
        ("PGPASSWORD=@@ psql -h db", "swordfish"),
    ] {
        let masked = template.replacen("@@", MARKER, 1);
        assert_eq!(mask(&template.replacen("@@", secret, 1)), masked);
        assert_eq!(mask(&masked), masked);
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
        "the token: src/auth/token2.rs; pwd: C:\\Users\\bob2; 重置密码2024年上线",
        "PASSWORD_FILE=secrets.txt PASSWORD_MIN_LENGTH=12 TOKEN_TYPE=bearer-v2-format total_tokens=123456789",
        "| user | password | notes |\npassword = sys.argv[1]; password: Optional[str]; passwordless=true",
        "以后改密码（包括测试环境的）之前必须先问我；点击忘记密码「重置」；密码长度为8-20位",
        "I forgot my password: could you help? Password: must be long. Fields: [\"password\", \"email\"]",
        "def login(user, password=None):\nconst token = response.data.access_token;",
        "grep -n \"password=\" app.py | head; mysql -e 'select 1' && ssh -p2222 host; pass: 12, fail: 0",
        "Pass `--password` explicitly, or `--token <token>` --another-long-option. | API key | `MISTRAL_API_KEY` |",
        "See [the password guide](https://x.example/v2) and https://x.example/bot<token>/getUpdates",
        "The password is correct. The password is mandatory, the password is hashed, and the password is missing.",
        "我忘记密码了，密码是什么？",
        "token = tokens[i+1]\ntoken = tokens[i + 1]\nsecret = parts[-1]",
        "boarding pass: AC1234. The token is base64-encoded. The password is SHA-256 hashed.",
        "my password is too weak; the password is stored in plain text; 密码是bcrypt加密的，密码用AES256加密",
        "set pin 13 high, LED_PIN = 13, pin to 2024.1; order 4111111111111112 at 1735689600000000; 0.4111111111111111",
        "A seed phrase is the list that you write down and keep safe from other people always",
        "| field | type |\n| password | string |\n| created_at | timestamp |",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn json_is_masked_by_name_and_by_content() {
    let mut value =
        json!({"env": {"DB_PASSWORD": "x"}, "maxTokens": 5, "args": [format!("sk-{RANDOM}")]});
    mask_json(&mut value);
    assert_eq!(
        value,
        json!({"env": {"DB_PASSWORD": MARKER}, "maxTokens": 5, "args": [MARKER]})
    );
}

#[test]
fn json_is_masked_wherever_a_name_stands_beside_its_value() {
    let with = |secret: &str| {
        json!([
            {"argv": ["deploy", "--password", secret, "--yes"], "env": {"DB_PASSWORD_PROD": secret, "TOKEN_URL": "u"}},
            {"argv": ["curl", "-u", format!("admin:{secret}")], "password": [secret], "usage": {"tokens": 12}},
            {"credentials": {"main": secret}, "login": {"user": "ann", "pass": secret}},
            [{"name": "X-Api-Key", "value": secret}, {"name": "Accept", "value": "json"}, ["Cookie", secret]],
            [{"type": "password", "value": secret}, {"selector": "#login-password", "text": secret}],
        ])
    };
    let mut value = with("swordfish");
    mask_json(&mut value);
    assert_eq!(value, with(MARKER));

    let mut value =
        json!({"STRIPE_KEY": RANDOM, "SORT_KEY": "name", "pin": 4821, "mnemonic": ["legal"]});
    mask_json(&mut value);
    assert_eq!(
        value,
        json!({"STRIPE_KEY": MARKER, "SORT_KEY": "name", "pin": MARKER, "mnemonic": [MARKER]})
    );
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
    fn masking_only_ever_replaces_spans(text in crate::base::testing::mangled(&[
        "密码是“Abc12345” --token a1b2c3d4e5 {\"apiKey\": \"abcdefghij\"} https://a:b@c/?secret=12345678&d",
        "curl -u a:b; Bearer abc123456 sk-q7Zk2LmP9xTb4VnR8sWc password is 12345",
    ])) {
        let (masked, mut rest) = (mask(&text), text.as_str());
        for kept in masked.split(MARKER) {
            rest = rest.split_once(kept).expect("kept text is from the input, in order").1;
        }
    }
}

#[test]
fn a_key_is_masked_as_a_members_name_too() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let mut owners = json!({key: "ann", "password_hint": null});
    mask_json(&mut owners);
    assert_eq!(owners, json!({MARKER: "ann", "password_hint": null}));
}
