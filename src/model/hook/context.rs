//! What the runtime lends to a running hook.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

use super::adapter::{Adapter, PlainAdapter};
use super::host::{DynHost, HookError, Host, HostRequest, NoHost};
use crate::base::diagnostic::Result;
use crate::base::files::{deadline, user_path};
use crate::base::language::Language;
use crate::base::text::counted;
use crate::model::config::Config;
use crate::model::conversation::{Privacy, Reading, Reply, Session, ToolCall, Turn, TurnBuilder};
use crate::model::effects::{Call, Surroundings};
use crate::model::event::{Event, Stage};
use crate::model::pending::Notices;
use crate::model::store::{Forgotten, OwnersLanguage, Scope, Store};

const NOTICE_TIMEOUT: Duration = Duration::from_secs(10);

/// The configuration, the host and the conversation. Cloning it is cheap.
///
/// A test can make one and call a hook without a runtime:
///
/// ```
/// use clawhooks::{Config, Context, Event, Flow, Hook, Manifest, Places, hook_fn};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// let hook = hook_fn(Manifest::new("no-shell", ["before_tool_call"]), |event, cx| {
///     let is_shell = cx.tool_call(event).is_some_and(|call| call.commands().next().is_some());
///     Ok(if is_shell { Flow::Block("no shell".into()) } else { Flow::Continue })
/// });
/// let cx = Context::new(Config::new(Places::new("unused")));
/// let mut event = Event::before_tool_call("session", "exec", serde_json::json!({"command": "ls"}));
/// assert_eq!(hook.handle(&mut event, &cx).await.unwrap(), Flow::Block("no shell".into()));
/// # }
/// ```
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Services>);

#[derive(Clone)]
pub(crate) struct Services {
    pub config: Config,
    pub host: Option<Arc<dyn DynHost>>,
    pub adapter: Arc<dyn Adapter>,
    /// Work that goes on after its event has been answered.
    pub tasks: TaskTracker,
    pub store: Store,
}

impl Context {
    /// A context with no host, in which events need no translation.
    pub fn new(config: Config) -> Self {
        let adapter = Arc::new(PlainAdapter);
        Self(Arc::new(Services {
            store: Store::new(config.places()),
            config,
            host: None,
            adapter,
            tasks: TaskTracker::new(),
        }))
    }

    /// Gives it a host.
    pub fn with_host(mut self, host: impl Host) -> Self {
        Arc::make_mut(&mut self.0).host = Some(Arc::new(host));
        self
    }

    /// Gives it a host's adapter.
    pub fn with_adapter(mut self, adapter: impl Adapter) -> Self {
        Arc::make_mut(&mut self.0).adapter = Arc::new(adapter);
        self
    }

    /// The same services under a newer config.
    pub(crate) fn with_config(&self, config: Config) -> Self {
        Self(Arc::new(Services {
            config,
            ..Services::clone(&self.0)
        }))
    }

    /// Who is behind the event, and what kind of session it is in.
    pub fn session(&self, event: &Event) -> Session {
        self.0.adapter.session(event, self.config())
    }

    /// The sender's own words in the event's `content`: no envelope, forward or quotation.
    pub fn words(&self, event: &Event) -> Option<String> {
        self.0.adapter.words(event)
    }

    /// The tool call that the event is about, as the host gave it.
    pub fn tool_call(&self, event: &Event) -> Option<ToolCall> {
        self.0.adapter.tool_call(event)
    }

    /// What that call does. It is read once for all hooks, and again if one of them rewrites it.
    ///
    /// A long script takes some milliseconds, and [`Call::losses`] may ask git. Use those inside [`blocking`](Self::blocking).
    pub fn call(&self, event: &Event) -> Option<Arc<Call>> {
        event.call.get_or_read(&event.kind, &event.context, || {
            Some(Call::read(
                self.tool_call(event)?,
                &self.surroundings(event),
            ))
        })
    }

    /// Where the event's tool call runs. Once it has run, the files no longer show what it found.
    pub fn surroundings(&self, event: &Event) -> Surroundings {
        let config = self.config();
        let project = event.context.str("project").map(PathBuf::from);
        let folder = self.0.adapter.folder(event, config);
        let mut kept = vec![config.places().state().into()];
        // A `cwd` moves with the agent, and may well be a temporary folder.
        if !event.context.contains("cwd") {
            kept.push(folder.clone());
        }
        Surroundings {
            folder: Some(folder),
            home: std::env::home_dir(),
            workspace: Some(project.unwrap_or_else(|| config.workspace_of(event))),
            kept,
            branch: None,
            may_look: event.stage() == Some(Stage::BeforeToolCall),
        }
    }

    /// Shows `visit` each turn of the event's conversation, newest first, until it breaks. On a reset
    /// that is the conversation that ended. `None` means that the event leads to no transcript.
    ///
    /// It reads files, so call it inside [`blocking`](Self::blocking). Damaged entries are passed over
    /// with a warning on the event.
    pub fn read_turns(
        &self,
        event: &mut Event,
        mut visit: impl FnMut(Turn) -> ControlFlow<()>,
    ) -> Result<Option<Reading>> {
        let forgotten = Forgotten::load(&self.0.store, &self.config().agent_of(event))
            .inspect_err(|problem| event.warn(problem))
            .unwrap_or_default();
        let notes_off = self.0.store.notes_off(&event.session_key);
        let mut turns = TurnBuilder::new(|mut turn: Turn| {
            turn.replies
                .retain(|reply| !forgotten.covers(&reply.text, reply.time));
            if forgotten.covers(&turn.words, turn.time) {
                turn.privacy = Privacy::Withheld;
            } else if turn.privacy == Privacy::Open && notes_off.covers(&turn.words, turn.time) {
                turn.privacy = Privacy::NotesOff;
            }
            visit(turn)
        });
        let reading = match &event.conversation {
            Some(entries) => {
                let _ = entries
                    .iter()
                    .rev()
                    .try_for_each(|entry| turns.take(entry.clone(), None));
                Ok(Some(Reading::default()))
            }
            None => self
                .0
                .adapter
                .read_back(event, self.config(), &mut |entry, time| {
                    turns.take(entry, time)
                }),
        };
        turns.finish();
        let Some(reading) = reading? else {
            return Ok(None);
        };
        if reading.damaged > 0 {
            let lines = counted(reading.damaged, "line");
            event.warn(format!(
                "passed over {lines} of the transcript that could not be read"
            ));
        }
        if let Some(warning) = &reading.warning {
            event.warn(warning);
        }
        Ok(Some(Reading {
            reset_at: turns.reset_at,
            ..reading
        }))
    }

    /// The agent's last word in the transcript. The message that answers it may be there already.
    pub(crate) fn last_reply(&self, event: &mut Event) -> Option<Reply> {
        let (mut reply, mut turns) = (None, 0);
        let read = self.read_turns(event, |mut turn| {
            turns += 1;
            reply = turn.replies.pop();
            if reply.is_some() || turns > 2 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        read.inspect_err(|problem| event.warn(problem))
            .ok()
            .and(reply)
    }

    /// The store for the event's session, which keeps that session's records in memory if it is incognito.
    pub fn store(&self, event: &Event) -> Store {
        if self.session(event).incognito {
            self.0.store.incognito()
        } else {
            self.0.store.clone()
        }
    }

    /// The folder that the relative paths of the event's tool call start in.
    pub fn working_dir(&self, event: &Event) -> PathBuf {
        let call = self.tool_call(event).unwrap_or_default();
        user_path(
            call.folder().unwrap_or("."),
            &self.0.adapter.folder(event, self.config()),
        )
    }

    /// A sentence that names the host's own copies of a conversation, which forgetting cannot reach.
    pub fn host_copies(&self, language: Language) -> String {
        self.0.adapter.own_copies(language)
    }

    /// One of our chat commands as it is typed in this host, such as `/rules` or `/clawhooks:rules`.
    pub fn command(&self, name: &str) -> String {
        format!("{}{name}", self.0.adapter.command_prefix())
    }

    /// The language in which to answer: that of the sender's words, or else the one that the owner last wrote in.
    pub fn language(&self, event: &Event) -> Language {
        OwnersLanguage::of(
            &self.0.store,
            &self.config().agent_of(event),
            &self.words(event).unwrap_or_default(),
        )
    }

    /// Tells the person something at their next prompt. It writes a file, so call it inside [`blocking`](Self::blocking).
    pub fn tell_later(&self, event: &Event, text: String) -> Result<()> {
        let agent = self.config().agent_of(event);
        let is_last_event = event.ends_conversation() && self.session(event).in_project;
        let scope = if is_last_event {
            Scope::Agent(&agent)
        } else {
            Scope::Session(&event.session_key)
        };
        Notices::leave(&self.store(event), scope, text)
    }

    /// Tells the person something after their event has been answered: at once where the host can, and otherwise at their next prompt.
    pub async fn tell_now(&self, event: &Event, lines: Vec<String>) {
        let text = lines.join("\n");
        if text.is_empty() || self.notify(event, event.chat_key(), &text).await {
            return;
        }
        if let Err(problem) = self
            .blocking(&mut event.clone(), |event, cx| cx.tell_later(event, text))
            .await
        {
            tracing::warn!("{problem}");
        }
    }

    /// Whether the host has sent this text to that chat.
    pub(crate) async fn notify(&self, event: &Event, chat: &str, text: &str) -> bool {
        let request = HostRequest {
            session_key: Some(chat.into()),
            ..self.request(event, text, NOTICE_TIMEOUT)
        };
        self.send_notice(event, request).await
    }

    /// Whether the host has sent this text to the owner's direct chat.
    pub(crate) async fn notify_owner(&self, event: &Event, text: &str) -> bool {
        let Some((channel, to)) = self.0.adapter.owners_address(self.config()) else {
            return false;
        };
        let request = HostRequest {
            channel: Some(channel),
            to: Some(to),
            ..self.request(event, text, NOTICE_TIMEOUT)
        };
        self.send_notice(event, request).await
    }

    async fn send_notice(&self, event: &Event, request: HostRequest) -> bool {
        let Some(host) = self
            .0
            .host
            .as_ref()
            .filter(|_| event.context.get("canNotify") == Some(&true.into()))
        else {
            return false;
        };
        within(request.timeout_ms, host.dyn_notify(request))
            .await
            .is_ok()
    }

    /// The configuration as of this event.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Whether there is a [`Host`](crate::Host).
    pub fn has_host(&self) -> bool {
        self.0.host.is_some()
    }

    /// A request on behalf of the event's agent.
    pub fn request(
        &self,
        event: &Event,
        prompt: impl Into<String>,
        timeout: Duration,
    ) -> HostRequest {
        HostRequest {
            prompt: prompt.into(),
            agent_id: self.config().agent_of(event),
            workspace_dir: self.config().workspace_of(event),
            timeout_ms: timeout.as_millis() as u64,
            ..HostRequest::default()
        }
    }

    /// Has the host run the agent, within the request's time.
    pub async fn run_agent(&self, request: HostRequest) -> Result<String, HookError> {
        within(
            request.timeout_ms,
            self.0.host.as_ref().ok_or(NoHost)?.dyn_run_agent(request),
        )
        .await
    }

    /// Has the host make one model call, within the request's time.
    pub async fn complete(&self, request: HostRequest) -> Result<String, HookError> {
        within(
            request.timeout_ms,
            self.0.host.as_ref().ok_or(NoHost)?.dyn_complete(request),
        )
        .await
    }

    /// Starts work that outlives the event. [`Runtime::shutdown`](crate::Runtime::shutdown) waits for it.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.0.tasks.spawn(work);
    }

    /// Like [`spawn`](Self::spawn), for work whose result the hook waits for as long as its deadline allows.
    pub fn spawn_awaited<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.0.tasks.spawn(work)
    }

    /// Runs slow synchronous work on another thread, so that other sessions go on meanwhile.
    /// Once the hook's deadline has passed, its writes to the store fail.
    pub async fn blocking<T: Send + 'static>(
        &self,
        event: &mut Event,
        work: impl FnOnce(&mut Event, &Context) -> T + Send + 'static,
    ) -> T {
        let (mut copy, cx) = (event.clone(), self.clone());
        let waiter = deadline::Waiter::default();
        let finished =
            tokio::task::spawn_blocking(waiter.watch(move || (work(&mut copy, &cx), copy))).await;
        let (result, edited) =
            finished.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        *event = edited;
        result
    }
}

async fn within<T>(
    timeout_ms: u64,
    answer: BoxFuture<'_, Result<T, HookError>>,
) -> Result<T, HookError> {
    let answer = tokio::time::timeout(Duration::from_millis(timeout_ms), answer).await;
    answer.map_err(|_| format!("the host did not answer within {timeout_ms} ms"))?
}
