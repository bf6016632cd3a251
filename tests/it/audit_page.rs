//! `clawhooks audit --format html`

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::audit_log::{LOG, log_commands, logging};
use crate::audit_review::{call, eventful, state_with};
use crate::support::*;

const HOSTILE: &str = r#"</td></script>"><img src=x onerror="document.title='run'"><!--"#;

fn hostile_page() -> (State, String) {
    let fields = [
        "action",
        "sessionKey",
        "senderId",
        "source",
        "tool",
        "error",
        HOSTILE,
    ];
    let hostile = call(
        20 * 24 * 60 + 12 * 60,
        fields.into_iter().map(|field| (field, HOSTILE)).collect(),
    );
    let state = state_with(&[eventful(), vec![hostile]].concat());
    let page = state.ok(&["audit", "--format", "html", "--since", "2026-03-15"]);
    (state, page)
}

#[test]
fn the_page_escapes_logged_text_and_needs_no_other_file() {
    let (_, page) = hostile_page();
    assert!(page.contains("&lt;img src=x") && !page.contains("<img"));
    assert!(!page.contains("<link") && !page.contains("<script src") && !page.contains("url("));
}

#[test]
fn the_page_tells_the_state_of_the_chain() {
    let state = logging(json!({}));
    assert!(
        state
            .ok(&["audit", "--format", "html"])
            .contains("no chained records")
    );
    log_commands(&state, 3);
    assert!(
        state
            .ok(&["audit", "--format", "html"])
            .contains("The chain is intact: 3 records.")
    );
    state.write(LOG, state.read(LOG).replacen("new", "stop", 1));
    assert!(
        state
            .ok(&["audit", "--format", "html"])
            .contains("record 1 was changed")
    );
}

/// Uses the controls as a reader would, and leaves what it saw in the page.
const READER: &str = r##"<script type="module">
  const find = (selector) => document.querySelector(selector);
  const visible = () => [...document.querySelectorAll("#records li")].filter((row) => row.offsetHeight);
  const using = (selector, property, value) => {
    const control = find(selector), before = control[property];
    const set = (to) => { control[property] = to; control.dispatchEvent(new Event("input")); };
    set(value);
    const count = visible().length;
    set(before);
    return count;
  };
  const seen = {
    title: document.title, images: document.images.length, hostile: [...document.querySelectorAll(".who")].find((who) => who.textContent.includes("img")).textContent,
    findings: document.querySelectorAll("article").length,
    words: using("#words", "value", "陌生人 READ"), action: using("#action", "value", "block"),
    trouble: using("#trouble", "checked", true),
  };
  find('[data-start="2026-03-21 03:00"]').click();
  seen.bar = visible().length;
  find("#findings [data-finding]").click();
  seen.behindFinding = visible().length;
  seen.deadLinks = [...document.links].filter((link) => !find(link.hash)).length;
  document.body.style.width = "340px";
  seen.overflows = document.body.scrollWidth > document.body.clientWidth;
  document.body.textContent = "seen:" + [...new TextEncoder().encode(JSON.stringify(seen))].join();
</script>"##;

#[test]
#[ignore = "needs chromium on the PATH"]
fn chromium_filters_the_table_and_shows_logged_text_as_text() {
    let (state, page) = hostile_page();
    let path = state.write("page.html", page + READER);
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--dump-dom",
    ]);
    chromium.arg("--window-size=500,800");
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    // It refuses to start as root with its sandbox on.
    chromium.args((path.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    let output = chromium
        .arg(format!(
            "--user-data-dir={}",
            state.path("profile").display()
        ))
        .arg(path)
        .output();
    let dom = String::from_utf8(output.expect("chromium starts").stdout).unwrap();
    let bytes = dom
        .split_once(">seen:")
        .expect("the reader ran")
        .1
        .split('<')
        .next()
        .unwrap()
        .trim()
        .split(',');
    let seen: Value =
        serde_json::from_slice(&bytes.map(|byte| byte.parse().unwrap()).collect::<Vec<u8>>())
            .unwrap();

    let stats = state.json(&["audit", "stats", "--since", "2026-03-15"]);
    let trouble = stats["failures"].as_u64().unwrap() + stats["denials"].as_u64().unwrap();
    let expected = json!({"title": "Audit review", "images": 0, "hostile": format!("{HOSTILE} on {HOSTILE}"), "findings": 8, "words": 2,
        "action": 6, "trouble": trouble, "bar": 1, "behindFinding": 1, "deadLinks": 0, "overflows": false});
    assert_eq!(seen, expected);
}
