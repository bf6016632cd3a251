//! The client, in its role as [`Host`].

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::oneshot;

use super::output::Output;
use super::protocol::{self, METHOD_NOT_FOUND, RpcError};
use crate::model::hook::{HookError, Host, HostRequest, NoHost};

#[derive(Clone)]
pub struct RemoteHost {
    output: Output,
    requests: Arc<Mutex<Requests>>,
}

#[derive(Default)]
struct Requests {
    last_id: u64,
    open: HashMap<u64, oneshot::Sender<Result<Value, RpcError>>>,
    hung_up: bool,
}

impl RemoteHost {
    pub fn new(output: Output) -> Self {
        Self {
            output,
            requests: Arc::default(),
        }
    }

    /// An answer that comes after its request's deadline is dropped.
    pub fn answer(&self, id: u64, result: Result<Value, RpcError>) {
        let waiting = self.requests.lock().open.remove(&id);
        if let Some(waiting) = waiting {
            let _ = waiting.send(result);
        }
    }

    /// No answer can come any more.
    pub fn hang_up(&self) {
        let mut requests = self.requests.lock();
        requests.hung_up = true;
        requests.open.clear();
    }

    async fn ask(&self, method: &str, request: HostRequest) -> Result<String, HookError> {
        let (sender, answer) = oneshot::channel();
        {
            let mut requests = self.requests.lock();
            if requests.hung_up {
                return Err(NoHost.into());
            }
            requests.open.retain(|_, waiting| !waiting.is_closed());
            requests.last_id += 1;
            let id = requests.last_id;
            requests.open.insert(id, sender);
            self.output.send(protocol::request(id, method, &request));
        }
        match answer
            .await
            .map_err(|_| "the host closed the connection before it answered")?
        {
            Ok(result) => Ok(result
                .as_str()
                .or(result["text"].as_str())
                .unwrap_or_default()
                .into()),
            Err(error) if error.code == METHOD_NOT_FOUND => Err(NoHost.into()),
            Err(error) => Err(error.message.into()),
        }
    }
}

impl Host for RemoteHost {
    async fn run_agent(&self, request: HostRequest) -> Result<String, HookError> {
        self.ask("host/runAgent", request).await
    }

    async fn complete(&self, request: HostRequest) -> Result<String, HookError> {
        self.ask("host/complete", request).await
    }

    async fn notify(&self, request: HostRequest) -> Result<(), HookError> {
        self.ask("host/notify", request).await.map(drop)
    }
}
