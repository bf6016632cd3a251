//! Every help page, as a person reads it. `UPDATE_HELP=1` writes the snapshot anew.

use crate::support::State;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/help.txt");

fn add_pages(state: &State, command: &[&str], pages: &mut String) {
    let page = state.ok(&[command, &["--help"]].concat());
    // The global options are the same on every page.
    let own = page
        .split("\nGlobal options:")
        .next()
        .filter(|_| !command.is_empty());
    *pages += &format!(
        "$ clawhooks {}\n{}\n",
        [command, &["--help"]].concat().join(" "),
        own.unwrap_or(&page)
    );
    let listed = page.lines().skip_while(|line| *line != "Commands:").skip(1);
    for name in listed
        .map_while(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
    {
        add_pages(state, &[command, &[name]].concat(), pages);
    }
}

#[test]
fn the_help_pages_are_as_they_were_read() {
    let mut pages = String::new();
    add_pages(&State::new(), &[], &mut pages);
    if std::env::var_os("UPDATE_HELP").is_some() {
        std::fs::write(SNAPSHOT, &pages).unwrap();
    }
    let known = std::fs::read_to_string(SNAPSHOT).unwrap();
    let first_difference = pages
        .lines()
        .zip(known.lines())
        .find(|(new, old)| new != old);
    assert!(pages == known, "{first_difference:?}");
}
