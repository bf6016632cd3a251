//! Starts a hook's programs, and collects what they say.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::line::CommandLine;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::platform::ProcessGroup;
use crate::base::{files, redact, text};
use crate::model::config::Settings;
use crate::model::hook::Context;
use crate::model::manifest::Manifest;
use crate::scripts::handler::consent::Consent;
use crate::scripts::handler::exchange::{self, MAX_ANSWER_BYTES};
use crate::scripts::handler::launch::{GRACE, Launch, MEMORY_CHECK_INTERVAL};
use crate::scripts::handler::log::{self, Log};

/// After a program has exited, how long a child of its own may take to finish the output.
const LATE_OUTPUT: Duration = Duration::from_millis(250);
const MAX_STDERR_BYTES: usize = 16 << 10;

pub struct Runner {
    manifest: Manifest,
    consent: Option<Consent>,
    launch: Launch,
    /// Each call has a group to itself. They are reused, because making one costs a process.
    idle_groups: Mutex<Vec<ProcessGroup>>,
}

pub struct Job {
    pub words: Vec<OsString>,
    pub dir: PathBuf,
    pub env: Vec<(&'static str, OsString)>,
    pub input: Vec<u8>,
}

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    /// Its end, with secrets masked.
    pub stderr: String,
    pub log_problem: Option<String>,
}

#[derive(Default)]
struct Logged {
    ending: Vec<u8>,
    problem: Option<String>,
}

impl Finished {
    /// Exit code 2 means "stop this".
    pub fn objects(&self) -> bool {
        self.status.code() == Some(2)
    }

    pub fn failure(&self) -> Diagnostic {
        let mut message = format!("it ended with {}", self.status);
        if !self.stderr.is_empty() {
            message += &format!("; it last printed: {}", text::ending(&self.stderr, 500));
        }
        Diagnostic::new(message)
    }
}

impl Runner {
    pub fn new(manifest: &Manifest, consent: Option<Consent>, settings: &mut Settings) -> Self {
        let launch = Launch::new(manifest, settings);
        Self {
            manifest: manifest.clone(),
            consent,
            launch,
            idle_groups: Mutex::default(),
        }
    }

    /// Fails if this is a workspace hook whose code is not what the operator enabled.
    pub async fn check_consent(&self) -> Result<()> {
        let Some(consent) = self.consent.clone() else {
            return Ok(());
        };
        spawn_blocking(move || consent.verify())
            .await
            .map_err(Diagnostic::new)?
    }

    /// The runtime makes a hook anew when its settings change, unless it is a workspace hook.
    pub fn launch(&self, cx: &Context) -> Launch {
        match self.consent {
            Some(_) => Launch::new(
                &self.manifest,
                &mut Settings::of_entry(cx.config(), self.manifest.key()),
            ),
            None => self.launch.clone(),
        }
    }

    /// Dropping the future kills the program and all that it started.
    pub async fn run(&self, job: Job, cx: &Context) -> Result<Finished> {
        let launch = self.launch(cx);
        let group = self.take_group()?;
        let mut child = self.start(&job, &launch, &group, cx)?;
        let pid = child.id();
        let (Some(mut stdin), Some(mut stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        // A program need not read its input.
        tokio::spawn(async move { stdin.write_all(&job.input).await });
        let logged = Arc::new(Mutex::new(Logged::default()));
        let log = Log::new(log::file(cx.config().places(), &launch.name), str::to_owned);
        let logging = tokio::spawn(copy_to_log(stderr, log, logged.clone()));

        let mut printed = Vec::new();
        let mut is_open = true;
        let mut memory_check = std::pin::pin!(sleep(MEMORY_CHECK_INTERVAL));
        let status = loop {
            tokio::select! {
                read = read_all(&mut stdout, &mut printed), if is_open => {
                    read?;
                    is_open = false;
                }
                status = child.wait() => break status?,
                () = &mut memory_check => {
                    launch.check_memory("it", pid)?;
                    memory_check.set(sleep(MEMORY_CHECK_INTERVAL));
                }
            }
        };
        match timeout(LATE_OUTPUT, read_all(&mut stdout, &mut printed)).await {
            Ok(read) => read?,
            // Closing the pipe would end the work that it left running.
            Err(_) => drop(tokio::spawn(async move {
                tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await
            })),
        }
        let _ = timeout(LATE_OUTPUT, logging).await;
        self.idle_groups.lock().push(group);

        let Logged { ending, problem } = std::mem::take(&mut *logged.lock());
        let stderr = redact::mask(String::from_utf8_lossy(&ending).trim()).into_owned();
        Ok(Finished {
            status,
            stdout: files::decode(&printed),
            stderr,
            log_problem: problem,
        })
    }

    fn take_group(&self) -> Result<ProcessGroup> {
        let idle = self.idle_groups.lock().pop();
        Ok(idle
            .filter(ProcessGroup::is_tethered)
            .map_or_else(ProcessGroup::new, Ok)?)
    }

    fn start(
        &self,
        job: &Job,
        launch: &Launch,
        group: &ProcessGroup,
        cx: &Context,
    ) -> Result<Child> {
        if !job.dir.is_dir() {
            files::create_dir(&job.dir)?;
        }
        let mut command = Command::new(&job.words[0]);
        command
            .args(&job.words[1..])
            .current_dir(&job.dir)
            .env("PWD", &job.dir);
        command
            .env("PYTHONUTF8", "1")
            .envs(job.env.iter().cloned())
            .envs(&launch.env);
        if self.consent.is_some() {
            // A cache in the hook's folder is code that the agent could write.
            command.env("PYTHONPYCACHEPREFIX", cx.config().places().own("pycache"));
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        group
            .spawn(&mut command)
            .map_err(|error| CommandLine::cannot_start(&job.words[0], error))
    }

    /// Gives the work that was left running a moment, and then ends it.
    pub async fn shutdown(&self) {
        let groups = std::mem::take(&mut *self.idle_groups.lock());
        futures_util::future::join_all(groups.into_iter().map(|group| group.wind_down(GRACE)))
            .await;
    }
}

/// It may be dropped and called again: what was read stays in `printed`.
async fn read_all(stdout: &mut ChildStdout, printed: &mut Vec<u8>) -> Result<()> {
    printed.reserve(4096);
    while stdout.read_buf(printed).await? > 0 {
        if printed.len() > MAX_ANSWER_BYTES {
            return Err(exchange::oversized());
        }
    }
    Ok(())
}

async fn copy_to_log(mut stderr: ChildStderr, mut log: Log, logged: Arc<Mutex<Logged>>) {
    let mut chunk = vec![0; MAX_STDERR_BYTES];
    loop {
        let length = stderr.read(&mut chunk).await.unwrap_or(0);
        keep_ending(&mut logged.lock().ending, &chunk[..length]);
        log.take(&chunk[..length]);
        if length == 0 {
            log.close();
        }
        if let Err(problem) = log.write().await {
            logged.lock().problem = Some(problem.to_string());
        }
        if length == 0 {
            return;
        }
    }
}

/// Cuts at a space, because half a secret would not be masked.
fn keep_ending(ending: &mut Vec<u8>, more: &[u8]) {
    ending.extend(more);
    let surplus = ending.len().saturating_sub(MAX_STDERR_BYTES);
    if surplus > 0 {
        let to_space = ending[surplus..]
            .iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(0);
        ending.drain(..surplus + to_space);
    }
}
