//! Node's own modules.

const BUILTINS: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode \
    querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib";

/// Whether a specifier names one of Node's own modules.
pub fn is_builtin(specifier: &str) -> bool {
    specifier.starts_with("node:")
        || BUILTINS
            .split(' ')
            .any(|name| specifier.split('/').next() == Some(name))
}
