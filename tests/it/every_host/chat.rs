//! Plays a host: it sends the events of a session, and keeps its transcript.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{State, event, injected, spawn_with_input, stored_text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    OpenClaw,
    Claude,
    Codex,
}

pub const HOSTS: [Host; 3] = [Host::OpenClaw, Host::Claude, Host::Codex];
pub const CODING_HOSTS: [Host; 2] = [Host::Claude, Host::Codex];

pub fn recommended() -> State {
    State::with_hooks(
        json!({"session-memory": {}, "compact-guardian": {}, "require-confirmation": {"enabled": true}, "command-logger": {}}),
    )
}

/// All that we have written, but not the hosts' transcripts.
pub fn on_disk(state: &State) -> String {
    let names = state.ok(&["memory", "list"]);
    stored_text(state, &["clawhooks", "workspace", "logs"]) + &names
}

#[derive(Debug, Default)]
pub struct Told {
    pub model: String,
    pub person: String,
    pub is_stopped: bool,
}

pub struct Chat<'a> {
    state: &'a State,
    pub host: Host,
    pub id: String,
    pub folder: PathBuf,
    project: String,
    lines: usize,
    turns: usize,
}

impl<'a> Chat<'a> {
    /// In OpenClaw the project is an agent, which has one chat.
    pub fn start(state: &'a State, host: Host, project: &str, id: &str) -> Self {
        let folder = state.home().join(project);
        std::fs::create_dir_all(&folder).unwrap();
        let chat = Self {
            state,
            host,
            id: id.into(),
            folder,
            project: project.into(),
            lines: 0,
            turns: 0,
        };
        chat.hook("SessionStart", json!({"source": "startup"}));
        chat
    }

    /// In OpenClaw the chat works in its agent's workspace, and elsewhere in a repository.
    pub fn in_workspace(state: &'a State, host: Host) -> Self {
        let mut chat = Self::start(state, host, "main", "s");
        if host == Host::OpenClaw {
            chat.folder = state.path("workspace");
        }
        chat.write(".git/HEAD", "ref: refs/heads/work\n");
        chat
    }

    pub fn transcript(&self) -> PathBuf {
        self.state.path(&format!(
            "agents/{}/sessions/{}.jsonl",
            self.project, self.id
        ))
    }

    pub fn append(&mut self, mut line: Value) {
        let (id, parent) = (
            format!("l{}", self.lines),
            self.lines.checked_sub(1).map(|before| format!("l{before}")),
        );
        self.lines += 1;
        line["timestamp"] = json!(chrono::Utc::now());
        if self.host == Host::OpenClaw && line["message"].is_object() {
            line["message"]["timestamp"] = chrono::Utc::now().timestamp_millis().into();
        }
        let [id_field, parent_field] = if self.host == Host::Claude {
            ["uuid", "parentUuid"]
        } else {
            ["id", "parentId"]
        };
        line[id_field] = id.into();
        if line.get(parent_field).is_none() {
            line[parent_field] = parent.into();
        }
        std::fs::create_dir_all(self.transcript().parent().unwrap()).unwrap();
        let mut file = std::fs::File::options()
            .create(true)
            .append(true)
            .open(self.transcript())
            .unwrap();
        writeln!(file, "{line}").unwrap();
    }

    pub fn write_message(&mut self, role: &str, text: &str) {
        let content = json!([{"type": "text", "text": text}]);
        let kind = if role == "user" {
            "UserMessage"
        } else {
            "AgentMessage"
        };
        self.append(match self.host {
            Host::OpenClaw => json!({"type": "message", "message": {"role": role, "content": content}}),
            Host::Claude => json!({"type": role, "message": {"role": role, "content": content}}),
            Host::Codex => json!({"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": kind, "content": content}}}),
        });
    }

    pub fn write_call(&mut self, name: &str, arguments: Value) {
        self.append(match self.host {
            Host::OpenClaw => json!({"type": "message", "message": {"role": "assistant", "content": [{"type": "toolCall", "id": "call1", "name": name, "arguments": arguments}]}}),
            Host::Claude => json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "call1", "name": name, "input": arguments}]}}),
            Host::Codex => json!({"type": "response_item", "payload": {"type": "function_call", "call_id": "call1", "name": name, "arguments": arguments.to_string()}}),
        });
    }

    /// An event of a coding host. In OpenClaw it is nothing.
    pub fn hook(&self, name: &str, fields: Value) -> Told {
        if self.host == Host::OpenClaw {
            return Told::default();
        }
        let mut input = json!({"session_id": self.id, "cwd": self.folder, "transcript_path": self.transcript(), "hook_event_name": name,
            "permission_mode": "bypassPermissions", "turn_id": format!("turn{}", self.turns)});
        input
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        let host = format!("{:?}", self.host).to_lowercase();
        let output = spawn_with_input(
            &mut self.state.command(&["hook", &host]),
            &input.to_string(),
        )
        .wait_with_output()
        .unwrap();
        let Ok(answer) = serde_json::from_slice::<Value>(&output.stdout) else {
            return Told {
                model: String::from_utf8(output.stdout).unwrap(),
                ..Told::default()
            };
        };
        let (specific, text) = (&answer["hookSpecificOutput"], |value: &Value| {
            value.as_str().unwrap_or_default().to_owned()
        });
        Told {
            model: text(&specific["additionalContext"])
                + &text(&specific["permissionDecisionReason"]),
            person: text(&answer["systemMessage"]) + &text(&answer["reason"]),
            is_stopped: answer["decision"] == "block" || specific["permissionDecision"].is_string(),
        }
    }

    /// An event of OpenClaw's. In a coding host it is nothing.
    pub fn dispatch(&self, key: &str, fields: Value) -> Told {
        if self.host != Host::OpenClaw {
            return Told::default();
        }
        let mut context = json!({"sessionId": self.id, "cwd": self.folder, "canAsk": false, "runId": format!("turn{}", self.turns)});
        context
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        let mut server = self.state.serve();
        let report = server.call(event(key, &format!("agent:{}:main", self.project), context));
        server.finish();
        let text = report["text"].as_str().unwrap_or_default();
        let messages: String = report["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_str)
            .collect();
        Told {
            model: injected(&report) + text,
            person: messages + text,
            is_stopped: report["outcome"] != "continue",
        }
    }

    fn either(&self, (key, context): (&str, Value), (name, fields): (&str, Value)) -> Told {
        if self.host == Host::OpenClaw {
            self.dispatch(key, context)
        } else {
            self.hook(name, fields)
        }
    }

    pub fn say(&mut self, text: &str) -> Told {
        self.turns += 1;
        let key = if text.starts_with('/') {
            "before_agent_reply"
        } else {
            "before_prompt_build"
        };
        let told = self.either(
            (key, json!({"content": text})),
            ("UserPromptSubmit", json!({"prompt": text})),
        );
        if !told.is_stopped {
            self.write_message("user", text);
        }
        told
    }

    /// OpenClaw shows a reply only in its transcript.
    pub fn reply(&mut self, text: &str) {
        self.write_message("assistant", text);
        self.hook("Stop", json!({"last_assistant_message": text}));
    }

    /// The owner's message, and a short reply.
    pub fn turn(&mut self, text: &str) -> Told {
        let told = self.say(text);
        self.reply("Noted.");
        told
    }

    pub fn before_call(&self, tool: &str, arguments: Value) -> Told {
        let call = json!({"toolName": tool, "params": arguments});
        self.either(
            ("before_tool_call", call),
            (
                "PreToolUse",
                json!({"tool_name": tool, "tool_input": arguments}),
            ),
        )
    }

    pub fn after_call(&self, tool: &str, arguments: Value) {
        let call = json!({"toolName": tool, "params": arguments});
        self.either(
            ("after_tool_call", call),
            (
                "PostToolUse",
                json!({"tool_name": tool, "tool_input": arguments}),
            ),
        );
    }

    /// Tells of a command's end. It is never run.
    pub fn after_command(&mut self, command: &str, exit_code: i64) -> Told {
        let id = format!("call{}", self.lines);
        let item = json!({"type": "CommandExecution", "id": id, "exit_code": exit_code});
        self.append(
            json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}),
        );
        let call = json!({"toolName": "exec", "params": {"command": command}, "exitCode": exit_code, "takesInjections": true});
        let mut input =
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id});
        if self.host == Host::Claude && exit_code != 0 {
            input["error"] = format!("Exit code {exit_code}").into();
            return self.hook("PostToolUseFailure", input);
        }
        self.either(("after_tool_call", call), ("PostToolUse", input))
    }

    /// The agent is about to end its turn. Gives what it is sent back with.
    pub fn finish(&self, is_repeat: bool) -> Option<String> {
        let context = json!({"content": "Done.", "isRepeat": is_repeat});
        let told = self.either(
            ("before_agent_finalize", context),
            ("Stop", json!({"stop_hook_active": is_repeat})),
        );
        told.is_stopped.then_some(told.person)
    }

    /// Writes a file in the project, or in OpenClaw in the agent's workspace, and gives its path.
    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    }

    /// Runs `clawhooks` in the project.
    pub fn command(&self, arguments: &[&str]) -> std::process::Output {
        self.state
            .command(arguments)
            .current_dir(&self.folder)
            .output()
            .unwrap()
    }

    /// Asks about a command, which is never run.
    pub fn before_command(&self, command: &str) -> Told {
        self.before_call(self.shell_tool(), json!({"command": command}))
    }

    pub fn shell_tool(&self) -> &'static str {
        if self.host == Host::OpenClaw {
            "exec"
        } else {
            "Bash"
        }
    }

    /// Gives what the model is told afterwards.
    pub fn compact(&self) -> Told {
        self.either(
            ("session:compact:before", json!({})),
            ("PreCompact", json!({"trigger": "auto"})),
        );
        self.dispatch("session:compact:after", json!({}));
        self.either(
            ("before_prompt_build", json!({})),
            ("SessionStart", json!({"source": "compact"})),
        )
    }

    pub fn end(&self) -> Told {
        self.either(
            ("command:new", json!({})),
            ("SessionEnd", json!({"reason": "other"})),
        )
    }
}
