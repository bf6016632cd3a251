use proptest::prelude::*;

use super::commands::Concern;
use super::*;
use crate::model::effects::{Call, Surroundings};

fn concern<'k>(keywords: &'k Keywords, command: &str) -> Option<Concern<'k>> {
    keywords.concern(&Call::of_command(command, &Surroundings::default()))
}

fn keywords() -> Keywords {
    Keywords::new(&["delete", "rm", "restart", "shutdown", "git push -f"].map(String::from))
}

/// The commands for which `test` does not hold, so that one run shows them all.
fn failing(commands: &[&str], test: impl Fn(Option<Concern>) -> bool) -> Vec<String> {
    let keywords = keywords();
    let failed = commands
        .iter()
        .filter(|command| !test(concern(&keywords, command)));
    failed
        .map(|command| format!("{command} => {:?}", concern(&keywords, command)))
        .collect()
}

#[test]
fn a_keyword_that_would_run_is_found() {
    let commands = [
        "rm -rf build",
        "# clean up \\\nrm x",
        "aliyun ecs DeleteInstance --InstanceId i-1",
        "bq query \"DELETE FROM a.b WHERE true\"",
        "c=rm; $c x",
        "cat > a.sh <<E\nrm x\nE\nsh a.sh",
        "/bin/rm x",
        "\\rm x",
        "'rm' x",
        "r\"m\" x",
        "\"r\"\\m x",
        "$'rm' x",
        "r\\\nm x",
        "RM x",
        "A=1 rm x",
        "ls; rm x",
        "ls && rm x",
        "ls\nrm x",
        "(cd /tmp; rm x) &",
        "{ rm x; }",
        "! rm x",
        "ls | xargs rm",
        "2>/dev/null rm x",
        "echo $(rm x)",
        "echo \"`rm x`\"",
        "cat <(rm x)",
        "x=$(rm y)",
        "cat <<E\n$(rm x)\nE",
        "if true; then rm x; fi",
        "for f in *; do rm \"$f\"; done",
        "f() { rm x; }; f",
        "case a in a) rm x;; esac",
        "sudo rm x",
        "sudo -Eu root -- rm x",
        "env -i A=1 nice -n 5 timeout -s KILL 10 rm x",
        "env -S 'rm x'",
        "time rm x",
        "command rm x",
        "exec rm x",
        "nohup rm x &",
        "xargs -I {} -n1 rm {}",
        "xargs -0 sh -c 'rm \"$@\"' _",
        "sh -c 'rm x'",
        "bash -lc \"cd $DIR && rm x\"",
        "eval 'rm x'",
        "bash -o pipefail -c 'sudo sh -c \"rm x\"'",
        "su root -c 'rm x'",
        "ssh -p 22 host 'rm x'",
        "ssh host sudo shutdown now",
        "watch -n 1 rm x",
        "trap 'rm x' EXIT",
        "echo 'rm x' | sh",
        "sh <<E\nrm x\nE",
        "bash <<< 'rm x'",
        "cat <<E | sh\nrm x\nE",
        "find . -name '*.o' -exec rm {} +",
        "find . -exec echo {} \\; -delete",
        "find . -delete",
        "rsync -a --delete a b",
        "docker restart web",
        "docker --context prod compose -f a.yml restart",
        "docker >log restart web",
        "git rm a",
        "busybox rm x",
        "time -p rm x",
        "tmux send-keys 'rm x' Enter",
        "at now <<< 'rm x'",
        "git push --delete origin a",
        "sudo systemctl restart nginx",
        "service nginx restart",
        "kubectl -n prod delete pod a",
        "kubectl rollout restart deploy/a",
        "docker exec web rm -rf /data",
        "docker exec web sh -c 'rm x'",
        "aws s3api delete-bucket --bucket a",
        "npm run db:delete",
        "curl -X DELETE http://localhost/a",
        "curl -XDELETE http://localhost/a",
        "psql -c 'DELETE FROM a'",
        "./restart.sh",
        "bash restart.sh",
        "python3 -c 'import os; os.system(\"rm x\")'",
        "git push origin main -fu",
        "git branch --delete a",
        "flock /tmp/l -c 'rm x'",
        "$HOME/bin/rm x",
        "parallel rm ::: a b",
        "sudo -uroot rm x",
        "xargs -IFILE rm FILE",
        "ssh -Jjump host 'rm x'",
        "sshpass -ppassword ssh host 'rm x'",
        "echo shutdown | redis-cli",
        "git rebase -x 'rm x' main",
        "sqlcmd -Q 'DELETE FROM a'",
        "pdsh -w a 'rm x'",
        "zip --delete a.zip b",
        "docker exec web rm ls",
        "docker exec -it cat rm x",
        "gh issue delete 1",
        "aws logs delete-log-group --log-group-name a",
        "az search service delete --name a",
        "kubectl -n logs delete pod a",
        "docker exec logs rm x",
        "docker exec web /bin/rm x",
        "docker exec -it web ./restart.sh",
        "kubectl exec pod -- /bin/rm x",
        "runuser -u app -- /bin/rm x",
        "runuser app -c 'rm x'",
        "systemd-run --scope /usr/bin/rm x",
        "sshpass -p a ssh host 'rm -rf x'",
        "gcloud compute ssh vm --command 'rm -rf x'",
        "gcloud compute ssh vm --command='sudo rm x'",
        "ansible all -a 'rm x'",
        "adb shell 'rm -rf x'",
        "git submodule foreach 'rm x'",
        "psql -Atc 'DELETE FROM a'",
        "mysql --execute='DELETE FROM a'",
        "mysql -e'DELETE FROM a'",
        "wget --method=DELETE http://localhost/a",
        "curl -sXDELETE http://localhost/a",
        "su --command='rm x'",
        "./restart-server.sh",
        "sh delete_all.sh",
        "tar --delete -f a.tar b",
        "awk 'BEGIN { system(\"rm x\") }'",
    ];
    assert_eq!(
        failing(&commands, |concern| matches!(
            concern,
            Some(Concern::Keyword(_))
        )),
        [""; 0]
    );
}

#[test]
fn a_keyword_that_is_only_data_is_not() {
    let commands = [
        "grep rm notes.txt",
        "npx jest delete-user",
        "mysql -e 'select is_delete from a'",
        "grep -rn 'rm -rf' .",
        "rg delete src",
        "echo rm -rf /",
        "echo 'a; rm x'",
        "cat rm",
        "ls restart/",
        "man rm",
        "cat delete.txt",
        "vim restart.sh",
        "touch shutdown",
        "ls # rm x",
        "which rm",
        "command -v rm",
        "sudo grep restart /var/log/syslog",
        "git commit -m 'delete old files'",
        "git commit -m delete",
        "git log --grep delete",
        "git grep rm",
        "git checkout -b delete-old",
        "git add delete",
        "git push origin main",
        "find . -name rm",
        "find . -name '*delete*' -exec cat {} +",
        "ls | xargs grep rm",
        "sh -c 'echo rm'",
        "cat <<'E'\nrm x\nE",
        "cat > a.sh <<E\nrm x\nE",
        "echo hi > rm",
        "docker run --rm --restart always img",
        "docker logs web | grep restart",
        "python3 tools/delete.py",
        "npm run format",
        "confirm x",
        "git push origin delete-user",
        "python -m pytest -k restart",
        "scp delete host:",
        "rmdir a",
        "curl http://localhost/delete",
        "sed -n '/delete/p' a",
        "awk '/rm/ {print}' a",
        "journalctl -u restart",
        "cargo test delete",
        "echo $HOME \"$(date)\"",
        "",
        "bash build.sh",
        "source \"$HOME/.profile\"",
        "python3 -c 'print(1)'",
        "[ -f rm ] && echo yes",
        "tar czf rm a",
        "go run ./cmd/$APP",
        "gcc -c delete.c",
        "docker exec web cat /var/log/restart.log",
        "docker exec web grep delete a.log",
        "cat a | pygmentize -l bash",
        "git cherry-pick fix-delete",
        "gh pr checkout fix-restart",
        "tar czf out.tgz delete",
        "git restore delete",
        "git --no-pager log delete",
        "gh issue list --search delete",
        "awk '/system/ && /restart/' a",
        "kubectl -n prod logs restart",
        "docker compose logs restart",
        "docker exec web /bin/cat delete.txt",
        "ollama run llama3 \"what's an rm?\"",
        "cat a | ssh host cat",
    ];
    assert_eq!(failing(&commands, |concern| concern.is_none()), [""; 0]);
}

#[test]
fn short_options_of_a_keyword_match_in_any_order_and_company() {
    let keywords = Keywords::new(&["rm -rf".into()]);
    for command in ["rm -r -f x", "rm -fvr x", "rm -f x -R"] {
        assert_eq!(
            concern(&keywords, command),
            Some(Concern::Keyword("rm -rf")),
            "{command}"
        );
    }
    assert_eq!(concern(&keywords, "rm -f x"), None);
}

#[test]
fn what_cannot_be_known_is_asked_about() {
    let (deep, long) = ("sudo ".repeat(40) + "ls", "ls;".repeat(1 << 20));
    assert_eq!(
        failing(
            &["echo 'open", "if true; then", "ls $(", &deep, &long],
            |concern| concern == Some(Concern::Unparsable)
        ),
        [""; 0]
    );
    let hidden = [
        "$cmd x",
        "$(which rm) x",
        "for c in ls rm; do $c x; done",
        "eval \"$x\"",
        "curl localhost | sh",
        "/bin/r? x",
        "$'\\x72m' x",
        "sh -c \"$1\"",
        "bash <(curl localhost)",
    ];
    assert_eq!(
        failing(&hidden, |concern| concern == Some(Concern::Hidden)),
        [""; 0]
    );
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn no_line_before_it_hides_a_command(before in "[a-z你 ;|&(){}$=*-]{0,24}") {
        let script = format!("{before}\nrm x");
        prop_assert!(concern(&keywords(), &script).is_some());
    }
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn no_text_after_it_hides_a_command(after in crate::base::testing::mangled(&[
        "sudo -Eu a env B=1 sh -c \"cat <<E | sh\n$(a 'b')\nE\" >c <<< $'d' | xargs -I {} e",
        "for a in \"${b:-c} $d\"; do find . -exec e {} \\; ; done && echo 'f' | ssh g",
    ])) {
        let keywords = keywords();
        let (alone, script) = (concern(&keywords, &after), format!("rm x\n{after}"));
        prop_assert!(concern(&keywords, &script).is_some(), "alone it gives {:?}", alone);
    }
}
