//! Checks that an attachment is still whole.

use super::attachment::Attachment;
use super::edits::{is_barred_by_allowlist, refuse_if_barred, switches};
use super::{plugin, shims};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files;
use crate::model::config::{Config, stage_keys};
use crate::runtime;

/// What stands between an attached gateway and working hooks.
pub fn problems(config: &Config, attachment: &Attachment) -> Result<Vec<Diagnostic>> {
    let (places, again) = (
        config.places(),
        "run `clawhooks attach`, then restart the gateway",
    );
    let mut problems = Vec::from_iter(refuse_if_barred(config).err());
    let binary = attachment.binary.display();
    let mut found = |message: String| problems.push(Diagnostic::new(message).fix(again));
    if !attachment.binary.is_file() {
        found(format!(
            "the binary has moved: the plugin starts {binary}, which is gone"
        ));
    } else if files::real_path(&attachment.binary) != files::real_path(&std::env::current_exe()?) {
        found(format!(
            "the plugin starts {binary}, which is not this binary"
        ));
    }
    if !plugin::is_current(places, &attachment.binary) {
        found(format!(
            "the plugin in {} is from an older build, or was changed",
            plugin::dir(places).display()
        ));
    }
    for path in switches()
        .into_iter()
        .filter(|path| config.get(path) != true)
    {
        found(format!("`{}` is not true", path.join(".")));
    }
    if is_barred_by_allowlist(config) {
        found("`plugins.allow` does not list clawhooks".into());
    }
    for key in stage_keys().filter(|key| !config.get(key).is_null()) {
        found(format!(
            "`{}` stops the gateway from starting",
            key.join(".")
        ));
    }
    for change in
        shims::Update::to_match(config, &runtime::inventory(config, &config.default_agent()))?
            .changes()
    {
        found(format!("the shims are out of date: attach would {change}"));
    }
    Ok(problems)
}
