//! What holds for the bootstrap files, whichever hook has added them.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use crate::base::files::real_path;
use crate::builtin::bootstrap_extra_files::is_kept_from;
use crate::model::event::{Event, Fields};
use crate::model::hook::Context;

const FIELD: &str = "bootstrapFiles";

/// Each file is listed once, and no hook brings the owner's memory to others. `received` is the context as the host sent it.
pub fn tidy(event: &mut Event, received: &Fields, cx: &Context) {
    let (Some(Value::Array(list)), given) = (event.context.get(FIELD), received.get(FIELD)) else {
        return;
    };
    if given.and_then(Value::as_array) == Some(list) {
        return;
    }
    let (session, workspace) = (cx.session(event), cx.config().workspace_of(event));
    let path_of =
        |entry: &Value| real_path(&workspace.join(entry["path"].as_str().unwrap_or_default()));
    let own: HashSet<_> = given
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .map(path_of)
        .collect();
    let (mut list, mut seen, mut refused) = (list.clone(), HashSet::new(), false);
    list.retain(|entry| {
        let (path, written) = (
            path_of(entry),
            Path::new(entry["path"].as_str().unwrap_or_default()),
        );
        let is_private = !own.contains(&path)
            && (is_kept_from(&session, &path) || is_kept_from(&session, written));
        refused |= is_private;
        !is_private && seen.insert(path)
    });
    if refused {
        event.warn(
            "a hook added MEMORY.md, which is for private conversations only, so it is left out",
        );
    }
    event.context.set(FIELD, list);
}
