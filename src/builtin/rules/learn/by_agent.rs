//! Answers the agent's own `clawhooks rules add` and `rules learn --request` from inside the hook.
//!
//! The hook knows the session, and can write where a sandboxed command cannot.

use super::add::add;
use super::answer::items_in;
use super::request::{Request, help};
use crate::base::diagnostic::Result;
use crate::builtin::rules::in_force::InForce;
use crate::model::effects::{Call, Run, UNKNOWN};
use crate::model::event::{Event, OnlyPrints};
use crate::model::hook::{Context, Flow};

/// With the instructions, this stays within what the hosts show of a command's output.
const PAGE_CHARS: usize = 18_000;
/// These may stand beside ours in a call without adding anything to it.
const FEEDERS: [&str; 5] = ["cd", "cat", "echo", "printf", "head"];

/// What the command would print.
pub struct Served {
    output: String,
    has_failed: bool,
}

impl Served {
    /// Makes the call a command that only prints this, and so needs nobody's leave.
    pub fn in_place_of_command(self, event: &mut Event) -> Flow {
        let mut params = event.context.get("params").cloned().unwrap_or_default();
        let quoted = format!("'{}'", self.output.replace('\0', "").replace('\'', r"'\''"));
        params["command"] = format!(
            "printf '%s\\n' {quoted}{}",
            if self.has_failed { "; false" } else { "" }
        )
        .into();
        event.context.set("params", params);
        event.attach(OnlyPrints);
        Flow::Continue
    }
}

/// `None` if the call does something else, or more.
pub fn serve_command(call: &Call, event: &mut Event, cx: &Context) -> Option<Served> {
    let is_ours = |run: &&Run| {
        run.matches("clawhooks rules add") || run.matches("clawhooks rules learn --request")
    };
    let run = call.programs().find(is_ours).filter(|run| {
        !run.is_remote() && call.tool().name == "Bash" && cx.session(event).in_project
    })?;
    let is_feeder = |other: &Run| FEEDERS.contains(&other.program.as_str());
    let others = call.operations().iter().filter(|operation| {
        operation
            .run()
            .is_none_or(|other| !std::ptr::eq(other, run))
    });
    if !others
        .into_iter()
        .all(|operation| operation.effects.is_empty() && operation.run().is_some_and(is_feeder))
    {
        return None;
    }
    let result = if run.only_explains() {
        Ok(Served {
            output: format!(
                "Usage: clawhooks rules add 'JSON', with one check or a list, or `-` to read them from a here-document.\n\n{}",
                help()
            ),
            has_failed: false,
        })
    } else if run.matches("clawhooks rules add") {
        add_from(checks_given_to(run)?, event, cx)
    } else {
        next_page(event, cx)
    };
    Some(result.unwrap_or_else(|problem| Served {
        output: problem.to_string(),
        has_failed: true,
    }))
}

fn checks_given_to(run: &Run) -> Option<&str> {
    let after_add = run
        .arguments
        .iter()
        .skip_while(|word| *word != "add")
        .skip(1);
    let given = after_add
        .map(String::as_str)
        .find(|word| !word.starts_with("--"))?;
    let checks = if given == "-" {
        run.input.as_deref()?
    } else {
        given
    };
    (!checks.contains(UNKNOWN)).then_some(checks)
}

fn add_from(answer: &str, event: &mut Event, cx: &Context) -> Result<Served> {
    let added = add(
        &items_in(answer)?,
        false,
        &InForce::with_subfolders(event, cx),
        event,
        cx,
    )?;
    for notice in added.notices(cx.language(event), &cx.command("rules")) {
        event.tell(notice);
    }
    if added.checks().next().is_some() {
        event.raise(Event::new("audit:pin", ""));
    }
    let kept = added.checks().filter(|check| !check.is_reminder()).count();
    let mut lines = vec![format!(
        "Checks kept: {kept}. Reminders kept: {}. The user has been told.",
        added.checks().count() - kept
    )];
    lines.extend(added.problems.iter().map(ToString::to_string));
    Ok(Served {
        output: lines.join("\n"),
        has_failed: !added.problems.is_empty(),
    })
}

fn next_page(event: &Event, cx: &Context) -> Result<Served> {
    let all = InForce::with_subfolders(event, cx);
    let Some(request) = Request::of(&all, PAGE_CHARS, true) else {
        return Ok(Served {
            output: "Every line of the instruction files has been read.".into(),
            has_failed: false,
        });
    };
    request.note_as_asked(&all)?;
    let more = if request.left_over > 0 {
        " Then run this command again, for the next part."
    } else {
        ""
    };
    let output = format!(
        "{}\nGive your answer, also an empty one, to `clawhooks rules add - <<'EOF'` as a here-document.{more}",
        request.text
    );
    Ok(Served {
        output,
        has_failed: false,
    })
}
