use super::*;

/// Each command that would run, after its folder. `?` is unknown text.
fn outline(script: &str) -> String {
    let lines = steps(script, &Site::default())
        .into_iter()
        .map(|step| match step {
            Step::Run(run) => format!(
                "{}> {} {}",
                run.site.folder,
                run.program,
                run.arguments.join(",")
            ),
            Step::Overwrite { path, text, .. } => format!("{path} = {}", text.trim()),
            Step::Append { path, .. } => format!("{path} +"),
            Step::Input { path, .. } => format!("< {path}"),
            Step::Hidden => "hidden".into(),
            Step::Unparsable => "unparsable".into(),
        });
    lines
        .map(|line| line.trim().replace(step::UNKNOWN, "?"))
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn a_script_is_read_as_bash_reads_it() {
    for (script, expected) in [
        ("echo {\u{f02a2}}", "> echo {\u{f02a2}}"),
        ("# clean up \\\nrm x", "> rm x"),
        ("a#b 'c'\"d\"\\ e $'f\\tg'", "> a#b cd e,f\tg"),
        ("a \"$(cat <<'E'\ndon't )\nE\n)\"", "> cat; > a don't )"),
        (
            "cat <<A <<-B >f; b\n1\nA\n\t$(c)\n\tB\nd",
            "> c; > cat; f = ?; > b; > d",
        ),
        (
            "d='x y'; a $d \"$d\" $e ${d%y} $((1 + $(b)))",
            "> b; > a x,y,x y,?,?,?",
        ),
        (
            "for f in a b; do rm $f.o; done; rm $f",
            "> rm a.o,b.o; > rm ?",
        ),
        ("d=x; if a; then d=y; fi; rm $d", "> a; > rm ?"),
        ("cd a; (cd /b; c); d", "> cd a; a> cd /b; /b> c; a> d"),
        ("((a) ); ((b = 1)); [[ $(c) =~ ^(d|e)$ ]]", "> a; > c"),
        ("case $(a) in b|c) d;; (*) e;& esac", "> a; > d; > e"),
        ("a=(1 $(b)) c; time { d; } 2>&1", "> b; > c; > d"),
        (
            "echo 'rm x' >s; sh s",
            "> echo rm x; s = rm x; > sh s; > sh; > rm x; > s",
        ),
        ("a\n'b", "> a; unparsable"),
    ] {
        assert_eq!(outline(script), expected, "{script}");
    }
}

#[test]
fn a_megabyte_of_any_one_construct_is_read_or_refused() {
    let nesting = [
        "(", "( ", "$(", "${a:-", "{ ", "\"$(", "<(", "if ", "f() ", "sudo ", "eval ", "@(", "$((",
    ];
    for piece in nesting {
        assert!(
            outline(&piece.repeat(20_000)).ends_with("unparsable"),
            "{piece}"
        );
    }
    for piece in [
        "a|", "{", "! ", "<<E ", "((a) );", "a=$a$a;", "cd a;", "$(a)",
    ] {
        let script = piece.repeat((1 << 20) / piece.len() - 8) + "\nrm x";
        let steps = steps(&script, &Site::default());
        let is_noticed = |step: &Step| {
            matches!(step, Step::Unparsable)
                || matches!(step, Step::Run(run) if run.program == "rm")
        };
        assert!(steps.iter().any(is_noticed), "{piece}");
    }
    assert!(outline(&("cat|".repeat(8192) + "rm x")).ends_with("> rm x"));
}
