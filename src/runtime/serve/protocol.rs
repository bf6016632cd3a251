//! The lines that `serve` reads and writes.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::event::{AllowedAlways, Event};
use crate::model::hook::Decision;

pub const METHOD_NOT_FOUND: i64 = -32601;

/// An id goes back exactly as it came.
type Id = Box<RawValue>;

pub enum Incoming {
    /// Without an id it is a notification, which gets no answer.
    Call {
        id: Option<Id>,
        call: Call,
    },
    /// The host's answer to one of our requests.
    Answer {
        id: u64,
        result: Result<Value, RpcError>,
    },
    Bad {
        id: Option<Id>,
        error: RpcError,
    },
}

pub enum Call {
    Dispatch(Box<Event>),
    Listeners,
    Approval(Box<Event>),
}

#[derive(Serialize)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
}

impl RpcError {
    pub fn invalid(message: String) -> Self {
        Self {
            code: -32600,
            message,
        }
    }

    pub fn internal(problem: impl ToString) -> Self {
        Self {
            code: -32603,
            message: problem.to_string(),
        }
    }
}

#[derive(Deserialize)]
struct WireLine<Params> {
    id: Option<Id>,
    #[serde(default)]
    method: Value,
    params: Option<Params>,
    #[serde(default)]
    result: Value,
    #[serde(default)]
    error: Value,
}

pub fn parse(line: &[u8]) -> Incoming {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let unparsable = |error: &dyn std::fmt::Display| Incoming::Bad {
        id: None,
        error: RpcError {
            code: -32700,
            message: format!("not valid JSON: {error}"),
        },
    };
    let line = match simdutf8::compat::from_utf8(line) {
        Ok(line) => line.trim_start(),
        Err(error) => return unparsable(&error),
    };
    // One pass reads a good event. Only a line that fails it is looked at again.
    let why_no_event = match serde_json::from_str::<WireLine<Event>>(line) {
        Ok(WireLine {
            id,
            method,
            params: Some(event),
            ..
        }) if method == "dispatch" => {
            return Incoming::Call {
                id,
                call: Call::Dispatch(Box::new(event)),
            };
        }
        Ok(WireLine {
            id,
            method,
            params: Some(mut event),
            ..
        }) if method == "approval" => {
            if event.context.str("decision") == Some("allow-always") {
                event.attach(AllowedAlways);
            }
            return Incoming::Call {
                id,
                call: Call::Approval(Box::new(event)),
            };
        }
        Ok(_) => "there are none".into(),
        Err(error) => error.to_string(),
    };
    let WireLine {
        id,
        method,
        result,
        error,
        ..
    } = match serde_json::from_str::<WireLine<IgnoredAny>>(line) {
        Ok(parsed) if line.starts_with('{') => parsed,
        _ => {
            let not_an_object = |_| Incoming::Bad {
                id: None,
                error: RpcError::invalid("each line must be one JSON-RPC object".into()),
            };
            return serde_json::from_str::<IgnoredAny>(line)
                .map_or_else(|error| unparsable(&error), not_an_object);
        }
    };
    let bad = |id, code, message| Incoming::Bad {
        id,
        error: RpcError { code, message },
    };
    let answered = id.as_ref().and_then(|id| {
        serde_json::from_str::<&str>(id.get())
            .ok()?
            .strip_prefix("host-")?
            .parse()
            .ok()
    });
    match (method.as_str(), answered) {
        (Some("listeners"), _) => Incoming::Call {
            id,
            call: Call::Listeners,
        },
        (Some("dispatch" | "approval"), _) => bad(
            id,
            -32602,
            format!(
                "`params` must be an event, {{type, action, sessionKey, context}}: {why_no_event}"
            ),
        ),
        (Some(other), _) => bad(
            id,
            METHOD_NOT_FOUND,
            format!(
                "no method {}; use `dispatch`",
                crate::base::text::quoted(&crate::base::text::clip(other, 80))
            ),
        ),
        (None, Some(id)) if error.is_null() => Incoming::Answer {
            id,
            result: Ok(result),
        },
        (None, Some(id)) => {
            let message = error["message"]
                .as_str()
                .map_or_else(|| error.to_string(), Into::into);
            Incoming::Answer {
                id,
                result: Err(RpcError {
                    code: error["code"].as_i64().unwrap_or_default(),
                    message,
                }),
            }
        }
        (None, None) => Incoming::Bad {
            id,
            error: RpcError::invalid("the request has no `method`".into()),
        },
    }
}

/// The `decision` in the context of an `approval`.
pub fn decision(approval: &Event) -> Decision {
    match approval.context.str("decision") {
        Some("allow-once" | "allow-always") => Decision::Confirmed,
        Some("timeout") => Decision::Expired,
        Some("cancelled") => Decision::Unasked,
        _ => Decision::Cancelled,
    }
}

pub fn success(id: &RawValue, result: &impl Serialize) -> Vec<u8> {
    line(id.get(), "result", result)
}

pub fn failure(id: Option<&RawValue>, error: &RpcError) -> Vec<u8> {
    line(id.map_or("null", RawValue::get), "error", error)
}

/// A request to the host. The prefix keeps our ids apart from its own.
pub fn request(id: u64, method: &str, params: &impl Serialize) -> Vec<u8> {
    line(
        &format!(r#""host-{id}","method":"{method}""#),
        "params",
        params,
    )
}

fn line(head: &str, field: &str, body: &impl Serialize) -> Vec<u8> {
    let mut line = Vec::with_capacity(512);
    [r#"{"jsonrpc":"2.0","id":"#, head, ",\"", field, "\":"]
        .iter()
        .for_each(|part| line.extend_from_slice(part.as_bytes()));
    serde_json::to_writer(&mut line, body).expect("our answers serialize");
    line.extend_from_slice(b"}\n");
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn whatever_comes_in_the_answer_is_one_line_of_json(text in crate::base::testing::mangled(&[
            r#"{"id": "a", "method": "dispatch", "params": {"type": "a:b", "timestamp": 1e9, "context": {"c": ["\\ud83d"]}}}"#,
            r#"{"id": "host-1", "error": {"code": 1}}"#,
        ])) {
            let answer = match parse(text.replace('\n', "").as_bytes()) {
                Incoming::Bad { id, error } => failure(id.as_deref(), &error),
                Incoming::Call { id: Some(id), call: Call::Dispatch(event) } => success(&id, &event),
                _ => return Ok(()),
            };
            proptest::prop_assert!(serde_json::from_slice::<IgnoredAny>(&answer).is_ok());
            proptest::prop_assert_eq!(answer.iter().filter(|byte| **byte == b'\n').count(), 1);
        }
    }

    #[test]
    fn each_kind_of_bad_line_gets_its_code_and_keeps_its_id() {
        for (line, code, expected_id) in [
            (&b"{nope"[..], -32700, None),
            (b"\xff\xfe", -32700, None),
            (b"[1, 2]", -32600, None),
            (b"42", -32600, None),
            (br#"{"id": 1}"#, -32600, Some("1")),
            (
                br#"{"id": "a", "method": "nope", "params": []}"#,
                -32601,
                Some("\"a\""),
            ),
            (br#"{"id": 2, "method": "dispatch"}"#, -32602, Some("2")),
            (
                br#"{"id": 3, "method": "dispatch", "params": {"type": "command", "context": 5}}"#,
                -32602,
                Some("3"),
            ),
        ] {
            let Incoming::Bad { id, error } = parse(line) else {
                panic!("{line:?} was accepted")
            };
            assert_eq!(
                (error.code, id.as_deref().map(RawValue::get)),
                (code, expected_id)
            );
        }
    }
}
