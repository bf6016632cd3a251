//! A warm Node process with one hook loaded, as its callers see it.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use tokio::io::{AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinHandle;

use super::log::{self, Log};
use super::program::Program;
use super::protocol::{self, Call, LOADING, MAX_ANSWER_BYTES, Said};
use super::supervisor::{Shared, Supervisor};
use super::{Launch, exchange, inspect, node, trace};
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::files;
use crate::hook::{Context, Services};
use crate::platform::{self, ProcessGroup, Socket};

/// Dropping it lets the process finish what it is doing, for a short while.
pub struct Worker {
    group: Arc<ProcessGroup>,
    shared: Arc<Shared>,
    program: Arc<Program>,
    input: Mutex<Input>,
    next_id: AtomicU64,
    supervisor: JoinHandle<()>,
    _retire: oneshot::Sender<()>,
}

struct Input {
    socket: Socket,
    /// Whose config the worker has.
    configured_by: Weak<Services>,
}

/// Kills the worker if a call is given up, which is what happens at its deadline.
struct Deadline<'w>(Option<&'w Worker>);

impl Drop for Deadline<'_> {
    fn drop(&mut self) {
        if let Some(worker) = self.0 {
            let reason = "its worker was killed, because another event passed its deadline there";
            worker.shared.lock().ended.get_or_insert_with(|| Diagnostic::new(reason));
            worker.group.kill();
        }
    }
}

impl Worker {
    /// Starts Node in the workspace and waits until the hook has loaded.
    pub async fn start(launch: &Launch, program: &Arc<Program>, workspace: &Path, cx: &Context) -> Result<Self> {
        let (places, checked, dir) = (cx.config().places().clone(), program.clone(), workspace.to_owned());
        let prepared = tokio::task::spawn_blocking(move || {
            checked.verify_packages(&dir)?;
            files::create_dir(&dir)?;
            node::worker_command(&places)
        });
        let command = prepared.await.map_err(Diagnostic::new)??;
        let process = platform::spawn_tethered(&command, workspace, &launch.env)?;

        let (shared, group) = (Arc::new(Shared::default()), Arc::new(process.group));
        let (retire, retired) = oneshot::channel();
        let loaded = expect(&shared, LOADING);
        let supervisor = Supervisor {
            group: group.clone(),
            talk: BufReader::new(process.talk),
            output: process.output,
            log: Log::new(log::file(cx.config().places(), &launch.name), program.clone()),
            shared: shared.clone(),
            program: program.clone(),
            export: launch.export.clone(),
            max_memory_mb: launch.max_memory_mb,
        };
        let worker = Self {
            group,
            shared,
            program: program.clone(),
            input: Mutex::new(Input { socket: process.input, configured_by: Weak::new() }),
            next_id: AtomicU64::new(LOADING + 1),
            supervisor: tokio::spawn(supervisor.run(process.child, retired)),
            _retire: retire,
        };
        let failure = match worker.wait(loaded, async {}).await {
            Ok(Said { unusable: None, .. }) => return Ok(worker),
            Ok(Said { unusable: Some(exported), .. }) => {
                protocol::unusable_export(&program.handler, launch.export.as_deref(), &exported)
            }
            // Node does not say which line asked for a package.
            Err(failure) if failure.message.contains("ERR_MODULE_NOT_FOUND") => {
                program.files()?.iter().flat_map(|file| inspect::missing_packages(file)).next().unwrap_or(failure)
            }
            Err(failure) => failure,
        };
        worker.group.kill();
        Err(failure)
    }

    /// Gives the hook an event. Calls may overlap.
    pub async fn call(&self, event: &Event, cx: &Context) -> Result<Said> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let send = async {
            let mut input = self.input.lock().await;
            let has_config = input.configured_by.as_ptr() == Arc::as_ptr(&cx.0);
            input.configured_by = Arc::downgrade(&cx.0);
            let cfg = (!has_config).then(|| cx.config().get(&[]));
            let call =
                Call { id, event, cfg, lists_cfg: exchange::has_config(event), wants_result: event.stage().is_some() };
            let line = protocol::line(&call).expect("an event serializes");
            // A write fails only if the worker is gone, and then the supervisor says why.
            let _ = input.socket.write_all(&line).await;
        };
        self.wait(expect(&self.shared, id), send).await
    }

    async fn wait(&self, answer: oneshot::Receiver<Said>, send: impl Future<Output = ()>) -> Result<Said> {
        let mut deadline = Deadline(Some(self));
        send.await;
        let answer = answer.await;
        deadline.0 = None;
        match answer {
            Err(_) => Err(self.shared.lock().ended.clone().unwrap_or_default()),
            Ok(Said { error: Some(error), .. }) => Err(trace::summarize(&self.program, &error)),
            Ok(Said { oversized: true, .. }) => {
                let problem = format!("its result is too large: over the limit of {} MiB", MAX_ANSWER_BYTES >> 20);
                Err(Diagnostic::new(problem).in_file(&self.program.handler).fix("write large data to a file"))
            }
            Ok(said) => Ok(said),
        }
    }

    pub fn is_alive(&self) -> bool {
        self.shared.lock().ended.is_none()
    }

    /// Passes on the problems that belong to no call.
    pub fn tell_warnings(&self, event: &mut Event) {
        self.shared.lock().warnings.drain(..).for_each(|warning| event.warn(warning));
    }

    /// Closes the worker's input. The result ends when its process has.
    pub fn retire(self) -> JoinHandle<()> {
        self.supervisor
    }
}

/// Where the answer with this id will come. A worker that is gone gives none.
fn expect(shared: &Shared, id: u64) -> oneshot::Receiver<Said> {
    let ((sender, receiver), mut calls) = (oneshot::channel(), shared.lock());
    if calls.ended.is_none() {
        calls.waiting.insert(id, sender);
        shared.called.notify_one();
    }
    receiver
}
