//! Turns reports into the host's answer.

use crate::base::text;
use crate::base::text::digest;
use crate::model::claude_protocol::{Output, Permission};
use crate::model::event::Injection;
use crate::model::report::{Outcome, Report};

/// Claude Code passes this many UTF-16 units. Our entries raise Codex's limit to match.
const MAX_CONTEXT_UNITS: usize = 10_000;
const CUT_NOTICE: &str = "\n[cut at the host's size limit]";

/// Adds the report's messages, and each problem in it, to what the person is shown.
pub fn tell_person(report: &Report, output: &mut Output) {
    for message in &report.messages {
        output.tell(message);
    }
    for run in &report.hooks {
        let failure = run.reason.iter().filter(|_| run.status.is_failure());
        for problem in failure.chain(&run.warnings) {
            output.tell(&format!(
                "clawhooks: {}: {}",
                run.name,
                text::clip(problem, 500)
            ));
        }
    }
}

/// The report's objection to a tool call or a prompt.
pub fn objection(report: &Report) -> Option<(Permission, String)> {
    let permission = match report.outcome {
        Outcome::Continue => return None,
        Outcome::Confirm => Permission::Ask,
        _ => Permission::Deny,
    };
    Some((permission, report.text.clone().unwrap_or_default()))
}

/// Gives the model these texts, within the host's limit. The hosts keep what they were given, so a
/// lasting text whose digest is in `given` is left out.
pub fn tell_model(mut injections: Vec<Injection>, given: &mut Vec<String>, output: &mut Output) {
    let known = std::mem::take(given);
    let mut context = output.context.take().unwrap_or_default();
    // Standing rules come first, and among those the shortest, which cannot crowd out the others.
    injections.sort_by_key(|injection| {
        if injection.lasting {
            injection.text.len()
        } else {
            usize::MAX
        }
    });
    for Injection {
        hook,
        text,
        lasting,
        ..
    } in injections
    {
        let mark = digest(&text);
        if lasting && known.contains(&mark) {
            given.push(mark);
            continue;
        }
        let is_first = context.is_empty();
        let room = MAX_CONTEXT_UNITS.saturating_sub(units(&context) + 2);
        let fits = units(&text) <= room;
        if !fits && lasting && !is_first {
            // It comes again with the next prompt.
            continue;
        }
        if !fits {
            output.tell(&format!(
                "clawhooks: the text from {hook} was cut to the host's limit of {MAX_CONTEXT_UNITS} characters"
            ));
        }
        let Some(text) = (if fits { Some(text) } else { cut(&text, room) }) else {
            continue;
        };
        if !is_first {
            context += "\n\n";
        }
        context += &text;
        if lasting {
            given.push(mark);
        }
    }
    output.context = Some(context).filter(|context| !context.is_empty());
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

fn cut(text: &str, room: usize) -> Option<String> {
    let kept: Vec<u16> = text
        .encode_utf16()
        .take(room.checked_sub(CUT_NOTICE.len())?)
        .collect();
    Some(String::from_utf16_lossy(&kept) + CUT_NOTICE)
}
