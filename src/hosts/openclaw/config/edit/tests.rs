use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::base::json5;
use crate::base::testing::seeded;

const PATH: [&str; 3] = ["hooks", "a", "enabled"];

/// Sets [`PATH`] in a config made of these files, and gives their texts afterwards.
fn enabled(texts: &[(&str, &str)]) -> Result<Vec<String>> {
    let dir = tempfile::tempdir().unwrap();
    texts
        .iter()
        .for_each(|(name, text)| std::fs::write(dir.path().join(name), text).unwrap());
    let mut editor = Editor::open(&Places::new(dir.path()))?;
    editor.set(&PATH, true)?;
    editor.commit()?;
    Ok(texts
        .iter()
        .map(|(name, _)| std::fs::read_to_string(dir.path().join(name)).unwrap())
        .collect())
}

#[test]
fn an_edit_waits_until_openclaw_has_finished_its_own() {
    let dir = tempfile::tempdir().unwrap();
    let places = Places::new(dir.path());
    let (config, lock) = (places.config_file(), dir.path().join("openclaw.json.lock"));
    let written = "{hooks: {a: {enabled: false}}}";
    std::fs::write(&lock, "").unwrap();
    std::fs::write(config, written).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut editor = Editor::open(&places).unwrap();
            editor.set(&PATH, true).unwrap();
            editor.commit().unwrap();
        });
        std::thread::sleep(Duration::from_millis(200));
        assert_eq!(std::fs::read_to_string(config).unwrap(), written);
        std::fs::remove_file(&lock).unwrap();
    });
    assert_eq!(
        std::fs::read_to_string(config).unwrap(),
        written.replace("false", "true")
    );
}

#[test]
fn a_lock_that_a_crash_left_stops_no_edit() {
    let dir = tempfile::tempdir().unwrap();
    let lock = File::create(dir.path().join("openclaw.json.lock")).unwrap();
    lock.set_modified(std::time::SystemTime::now() - HOST_LOCK_LIFE)
        .unwrap();
    let places = Places::new(dir.path());
    let mut editor = Editor::open(&places).unwrap();
    editor.set(&PATH, true).unwrap();
    editor.commit().unwrap();
    assert!(places.config_file().exists());
}

#[test]
fn only_the_value_changes() {
    let text = "\u{feff}// 注释\r\n{\r\n\tmeta: {v: 0x10}, token: '${HOME}',\r\n\thooks: {a: {enabled: /* why */ false,},},\r\n}";
    assert_eq!(
        enabled(&[("openclaw.json", text)]).unwrap(),
        [text.replace("false", "true")]
    );
}

#[test]
fn of_duplicate_keys_the_one_that_is_read_changes() {
    let after = enabled(&[(
        "openclaw.json",
        "{hooks: {a: {enabled: 1}}, hooks: {a: {enabled: 2}}}",
    )])
    .unwrap();
    assert_eq!(
        after,
        ["{hooks: {a: {enabled: 1}}, hooks: {a: {enabled: true}}}"]
    );
}

#[test]
fn the_edit_lands_in_the_include_that_holds_the_value() {
    let main = "{hooks: {$include: ['./one.json5', './two.json5'], a: {other: 1}}}";
    let after = enabled(&[
        ("openclaw.json", main),
        ("one.json5", "{a: {enabled: false}}"),
        ("two.json5", "{b: 1}"),
    ]);
    assert_eq!(after.unwrap(), [main, "{a: {enabled: true}}", "{b: 1}"]);
}

#[test]
fn a_new_value_goes_into_the_section_s_include() {
    let main = "{hooks: {$include: './one.json5'}}";
    let after = enabled(&[("openclaw.json", main), ("one.json5", "{}")]).unwrap();
    assert_eq!(after[0], main);
    assert_eq!(
        json5::parse(&after[1]).unwrap(),
        json!({"a": {"enabled": true}})
    );
}

#[test]
fn a_value_in_the_way_is_not_overwritten() {
    let error = enabled(&[("openclaw.json", "{hooks: ['mine']}")]).unwrap_err();
    assert_eq!(error.message, "`hooks` is not an object");
}

#[test]
fn a_circle_of_includes_is_named() {
    let error = enabled(&[
        ("openclaw.json", "{$include: 'a.json'}"),
        ("a.json", "{$include: 'openclaw.json'}"),
    ])
    .unwrap_err();
    assert!(error.message.ends_with("is circular"), "{error}");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn an_edit_keeps_every_other_value_and_comment(
        members in prop::collection::btree_map("[b-g]{1,4}", "[a-z你好 ]{0,8}", 0..5),
        hooks in prop::sample::select(&["", "hooks: {}", "hooks: null", "hooks: {a: {}, b: 1}", "\"hooks\": {a: {enabled: false}}"][..]),
        newline in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        let lines: Vec<_> = members.iter().map(|(key, text)| format!("  {key}: '{text}', // {text}.")).collect();
        let before = ["{", &lines.join(newline), hooks, "}"].join(newline);
        let after = enabled(&[("openclaw.json", &before)]).unwrap().remove(0);

        let mut expected = json5::parse(&before).unwrap();
        expected["hooks"]["a"]["enabled"] = true.into();
        prop_assert_eq!(json5::parse(&after).unwrap(), expected);
        prop_assert!(lines.iter().all(|line| after.contains(line)));
        prop_assert_eq!(after.matches('\n').count(), after.matches(newline).count());
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_mangled_config_is_edited_rightly_or_refused(before in crate::base::testing::mangled(&[
        "{ /* a */ hooks: { a: { enabled: false, b: [1, 'c'] }, }, // d\n e: \"f\" }",
        "{hooks: {b: null} // c\r\n}",
    ])) {
        if let Ok(after) = enabled(&[("openclaw.json", &before)]) {
            let mut expected = json5::parse(&before).unwrap();
            expected["hooks"]["a"]["enabled"] = true.into();
            prop_assert_eq!(json5::parse(&after[0]).unwrap(), expected);
        }
    }
}
