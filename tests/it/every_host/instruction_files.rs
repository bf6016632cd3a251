//! The rules of the instruction files that a host really loads hold, each where its file does.

use super::chat::*;

/// Writes these files, each with a rule against a program of its own, and gives those whose rule holds.
fn holding<'f>(chat: &Chat, files: &[&'f str], prefix: &str) -> Vec<&'f str> {
    for (index, name) in files.iter().enumerate() {
        let known = std::fs::read_to_string(chat.folder.join(name)).unwrap_or_default();
        if !known.contains("Never run") {
            chat.write(name, &format!("{known}\n\nNever run `tool{index}`.\n"));
        }
    }
    let holds = |index: &usize| {
        chat.before_command(&format!("{prefix}tool{index}"))
            .is_stopped
    };
    (0..files.len())
        .filter(holds)
        .map(|index| files[index])
        .collect()
}

#[test]
fn the_last_of_many_folders_keeps_its_rules() {
    let state = recommended();
    let chat = Chat::in_workspace(&state, Host::Claude);
    for number in 100..400 {
        chat.write(&format!("packages/{number}/version.txt"), "1");
    }
    chat.write("packages/399/CLAUDE.md", "Never edit `version.txt`.\n");
    let answer = chat.before_command("sed -i s/1/2/ packages/*/version.txt");
    assert!(answer.model.contains("399/CLAUDE.md:1"), "{}", answer.model);
}

#[test]
fn claude_loads_its_own_files_and_their_imports() {
    let state = recommended();
    let chat = Chat::in_workspace(&state, Host::Claude);
    chat.write(
        "CLAUDE.md",
        "See @a.txt. **@b.md#top** and `@code.md` <!-- @comment.md -->",
    );
    chat.write(
        ".claude/settings.json",
        r#"{"claudeMdExcludes": ["**/skipped.md"]}"#,
    );
    let loaded = [
        "CLAUDE.md",
        "a.txt",
        "b.md",
        "CLAUDE.local.md",
        ".claude/CLAUDE.md",
        ".claude/rules/x/y/z.md",
        "../CLAUDE.local.md",
        "../.claude/CLAUDE.md",
    ];
    let files = [
        &loaded[..],
        &[
            "code.md",
            "comment.md",
            "AGENTS.md",
            ".claude/rules/skipped.md",
            "web/CLAUDE.md",
        ],
    ]
    .concat();
    assert_eq!(holding(&chat, &files, ""), loaded);
    assert_eq!(
        holding(&chat, &files, "cd web && ").last(),
        Some(&"web/CLAUDE.md")
    );
    assert!(
        String::from_utf8(chat.command(&["rules"]).stdout)
            .unwrap()
            .contains("only for web/**")
    );

    chat.write(
        ".claude/rules/api.md",
        "---\npaths:\n  - **/api/**\n---\nNever delete any files.\n",
    );
    assert!(
        chat.before_command("rm src/api/a.ts")
            .model
            .contains("api.md:5")
    );
    assert!(
        !chat
            .before_command("rm src/ui/a.ts")
            .model
            .contains("api.md")
    );
}

#[test]
fn codex_loads_one_file_for_each_folder_and_follows_no_import() {
    let state = recommended();
    let chat = Chat::in_workspace(&state, Host::Codex);
    chat.write("AGENTS.override.md", "");
    chat.write("AGENTS.md", "@a.md");
    let files = [
        "AGENTS.md",
        "../.codex/AGENTS.md",
        "a.md",
        "CLAUDE.md",
        "web/AGENTS.md",
        "TEAM.md",
    ];
    assert_eq!(holding(&chat, &files, "cd web && "), files[..2]);
    std::fs::remove_file(chat.folder.join("AGENTS.md")).unwrap();
    chat.write(
        "../.codex/config.toml",
        "project_doc_fallback_filenames = [\n  \"TEAM.md\",\n]\n",
    );
    assert!(chat.before_command("tool5").is_stopped);
}

#[test]
fn openclaw_loads_what_is_in_its_prompt() {
    let state = recommended();
    let chat = Chat::in_workspace(&state, Host::OpenClaw);
    let files = [
        "AGENTS.md",
        "SOUL.md",
        "IDENTITY.md",
        "USER.md",
        "MEMORY.md",
        "TOOLS.md",
        "CLAUDE.md",
    ];
    assert_eq!(holding(&chat, &files, ""), files[..5]);
}

#[test]
fn a_line_counts_only_whole_and_under_no_condition() {
    let state = recommended();
    let chat = Chat::in_workspace(&state, Host::Codex);
    chat.write("AGENTS.md", "That this is slow does not mean that you\ndo not push.\n\n## When you review\n\n- Never commit.\n\n## Git\n\n- Never\n  force push.\n");
    assert!(
        !chat
            .before_command("git commit -m x && git push")
            .is_stopped
    );
    assert!(
        chat.before_command("git push -f")
            .model
            .contains("AGENTS.md:10")
    );
}

#[test]
fn a_file_that_is_not_text_is_named() {
    let state = recommended();
    let mut chat = Chat::in_workspace(&state, Host::Claude);
    std::fs::write(
        chat.folder.join("CLAUDE.md"),
        b"Never deploy.\n\xb2\xbb\xd2\xaa\n",
    )
    .unwrap();
    assert!(
        chat.say("Carry on")
            .person
            .contains("CLAUDE.md:2:1: some characters are unreadable")
    );
    assert!(chat.before_command("vercel --prod").is_stopped);
}

#[test]
fn another_repository_has_its_own_rules_and_not_ours() {
    for host in CODING_HOSTS {
        let state = recommended();
        let mut chat = Chat::in_workspace(&state, host);
        chat.turn("Never push to main.");
        chat.write("../other/.git/HEAD", "ref: refs/heads/main\n");
        chat.write(
            "../other/.clawhooks/rules.yaml",
            "- {says: Use yarn, run: npm}",
        );
        assert!(
            !chat
                .before_command("npm i && cd ../other && git push")
                .is_stopped,
            "{host:?}"
        );
        assert!(
            chat.before_command("cd ../other && npm i").is_stopped,
            "{host:?}"
        );
    }
}
