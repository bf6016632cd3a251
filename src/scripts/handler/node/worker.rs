//! A warm Node process with one hook loaded, as its callers see it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinHandle, spawn_blocking};

use super::calls::{Failure, Outcome, Terms};
use super::program::Program;
use super::protocol::{self, Call, LOADING, WorkerAnswer};
use super::shared::Shared;
use super::supervisor::{Streams, Supervisor};
use super::{executable, inspect, trace};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, platform};
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, Services};
use crate::scripts::handler::exchange;
use crate::scripts::handler::launch::{Launch, MIN_PATIENCE};
use crate::scripts::handler::log::{self, Log};

/// Dropping it lets the process finish what it is doing, for a short while.
pub struct Worker {
    shared: Arc<Shared>,
    program: Arc<Program>,
    patience: Duration,
    workspace: PathBuf,
    workspace_id: Option<(u64, u64)>,
    input: Mutex<Input>,
    supervisor: JoinHandle<()>,
    _retire: oneshot::Sender<()>,
}

struct Input {
    lines: mpsc::UnboundedSender<Vec<u8>>,
    last_id: u64,
    /// Whose config the worker has.
    configured_by: Weak<Services>,
}

/// A call's future is dropped at its deadline, and this with it.
struct AbandonOnDrop<'w> {
    worker: &'w Worker,
    id: u64,
}

impl Drop for AbandonOnDrop<'_> {
    fn drop(&mut self) {
        self.worker.shared.calls().abandon(self.id);
        self.worker.shared.kill_if_needed(self.worker.patience);
    }
}

impl Worker {
    /// Starts Node in the workspace and waits until the hook has loaded.
    pub async fn start(
        launch: &Launch,
        program: &Arc<Program>,
        workspace: &Path,
        cx: &Context,
    ) -> Result<Self> {
        let spawn = {
            let places = cx.config().places().clone();
            let (program, workspace, env) =
                (program.clone(), workspace.to_owned(), launch.env.clone());
            move || -> Result<_> {
                program.verify()?;
                let command = executable::worker_command(&places)?;
                files::create_dir(&workspace)?;
                Ok((
                    folder_id(&workspace),
                    platform::spawn_tethered(&command, &workspace, &env)?,
                ))
            }
        };
        let (workspace_id, process) = spawn_blocking(spawn).await.map_err(Diagnostic::new)??;

        let shared = Arc::new(Shared::new(process.group));
        let loaded = shared.expect(
            LOADING,
            Terms {
                may_repeat: false,
                patience: launch.patience,
            },
        );
        let (lines, queued) = mpsc::unbounded_channel();
        let (retire, retired) = oneshot::channel();
        let traced = program.clone();
        let log = Log::new(log::file(cx.config().places(), &launch.name), move |text| {
            trace::correct(&traced, text)
        });
        let supervisor = Supervisor {
            shared: shared.clone(),
            program: program.clone(),
            launch: launch.clone(),
            pid: process.child.id(),
        };
        let streams = Streams {
            input: process.input,
            talk: process.talk,
            output: process.output,
            queued,
            pings: lines.downgrade(),
            retired,
        };
        let worker = Self {
            shared,
            program: program.clone(),
            patience: launch.patience,
            workspace: workspace.into(),
            workspace_id,
            input: Mutex::new(Input {
                lines,
                last_id: LOADING,
                configured_by: Weak::new(),
            }),
            supervisor: tokio::spawn(supervisor.run(process.child, streams, log)),
            _retire: retire,
        };
        let problem = match worker.wait(LOADING, loaded).await {
            Ok(WorkerAnswer { unusable: None, .. }) => return Ok(worker),
            Ok(WorkerAnswer {
                unusable: Some(exported),
                ..
            }) => protocol::unusable_export(&program.handler, launch.export.as_deref(), &exported),
            Err(Failure::Final(problem) | Failure::Interrupted(problem)) => problem,
        };
        worker.shared.kill(problem.clone());
        if !problem.message.contains("ERR_MODULE_NOT_FOUND") {
            return Err(problem);
        }
        // Node does not say which line asked for a package.
        let files = program.loaded();
        let missing = spawn_blocking(move || {
            files
                .iter()
                .flat_map(|file| inspect::missing_packages(file))
                .next()
        });
        Err(missing.await.ok().flatten().unwrap_or(problem))
    }

    /// Gives the hook an event. Calls may overlap.
    pub async fn call(&self, event: &Event, is_repeat: bool, cx: &Context) -> Outcome {
        let terms = Terms {
            may_repeat: event
                .stage()
                .is_some_and(|stage| stage.is_guard() || stage == Stage::PostProcess),
            // A repeated call has already lost part of its time.
            patience: if is_repeat {
                MIN_PATIENCE.max(self.patience / 4)
            } else {
                self.patience
            },
        };
        let (id, outcome) = self.send(event, terms, cx);
        self.wait(id, outcome).await
    }

    fn send(
        &self,
        event: &Event,
        terms: Terms,
        cx: &Context,
    ) -> (u64, Result<oneshot::Receiver<Outcome>, Failure>) {
        let mut input = self.input.lock();
        input.last_id += 1;
        let id = input.last_id;
        let outcome = self.shared.expect(id, terms);
        if outcome.is_ok() {
            let has_config = input.configured_by.as_ptr() == Arc::as_ptr(&cx.0);
            input.configured_by = Arc::downgrade(&cx.0);
            let call = Call {
                id,
                event,
                cfg: if has_config {
                    None
                } else {
                    Some(cx.config().get(&[]))
                },
                lists_cfg: exchange::has_config(event),
                wants_result: event.stage().is_some(),
            };
            // This fails only if the worker is gone, and then the supervisor says why.
            let _ = input.lines.send(protocol::line(&call));
        }
        (id, outcome)
    }

    async fn wait(&self, id: u64, outcome: Result<oneshot::Receiver<Outcome>, Failure>) -> Outcome {
        let _abandon = AbandonOnDrop { worker: self, id };
        let answer = outcome?
            .await
            .map_err(|_| Failure::Final(Diagnostic::new("its worker was stopped")))??;
        if let Some(error) = &answer.error {
            return Err(Failure::Final(trace::summarize(&self.program, error)));
        }
        if answer.oversized {
            return Err(Failure::Final(
                exchange::oversized().in_file(&self.program.handler),
            ));
        }
        Ok(answer)
    }

    /// A worker whose workspace was deleted or replaced still stands in the old folder, so it takes none.
    pub fn takes_calls(&self) -> bool {
        folder_id(&self.workspace) == self.workspace_id && self.shared.calls().takes_calls()
    }

    /// Passes on the problems that belong to no call.
    pub fn tell_warnings(&self, event: &mut Event) {
        for warning in self.shared.take_warnings() {
            event.warn(warning);
        }
    }

    /// Closes the worker's input. The result ends when its process has.
    pub fn retire(self) -> JoinHandle<()> {
        self.supervisor
    }
}

fn folder_id(dir: &Path) -> Option<(u64, u64)> {
    Some(platform::file_id(&dir.metadata().ok()?))
}
