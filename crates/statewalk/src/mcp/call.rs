//! Runs one call of a tool: it waits for its turn, reports progress, and ends when the client cancels it or goes away.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{CallToolResult, JsonObject, ProgressNotificationParam};
use rmcp::service::RequestContext;
use statewalk::{Cancel, Context, Frontend, Progress};
use tokio_util::sync::CancellationToken;

use super::answer::Answer;
use super::tools::{ListedTool, ToolCall};
use super::workspace::Workspace;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub struct Calls {
    workspace: Arc<Workspace>,
    /// Two calls that used the app at once would share its server, and the first to end would stop it.
    app_in_use: Arc<tokio::sync::Mutex<()>>,
    closing: CancellationToken,
}

impl Calls {
    pub fn new(workspace: Workspace, closing: CancellationToken) -> Self {
        Self { workspace: Arc::new(workspace), app_in_use: Arc::default(), closing }
    }

    /// Waits until no call uses the app.
    pub async fn finish(&self) {
        drop(self.app_in_use.lock().await);
    }

    pub async fn run(
        &self,
        tool: ListedTool,
        arguments: JsonObject,
        client: RequestContext<RoleServer>,
    ) -> CallToolResult {
        let call = match tool.parse(arguments) {
            Ok(call) => call,
            Err(message) => return Answer::refusal(&message),
        };
        let status = Arc::new(CallStatus::default());
        let context = self.workspace.context(status.clone());
        let cancel = context.cancel.clone();
        tokio::select! {
            result = self.work(call, context, &status) => result,
            never = report_progress(&status, &client) => never,
            never = self.abort_when_unwanted(&cancel, &client) => never,
        }
    }

    async fn work(&self, call: ToolCall, context: Context, status: &CallStatus) -> CallToolResult {
        let turn = if call.uses_app { Some(self.app_in_use.clone().lock_owned().await) } else { None };
        if call.uses_app && (context.cancel.is_set() || self.closing.is_cancelled()) {
            return Answer::refusal("the call was cancelled before it began");
        }
        let (workspace, max_tokens) = (self.workspace.clone(), call.max_tokens);
        let worker = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            call.run(&workspace, &context)
        });
        match worker.await {
            Ok(answer) => {
                let warnings = std::mem::take(&mut *lock(&status.warnings));
                answer.unwrap_or_else(Answer::of_error).data(warnings).into_result(max_tokens)
            }
            Err(_) => Answer::refusal("statewalk has failed, and its standard error says where"),
        }
    }

    async fn abort_when_unwanted<T>(&self, cancel: &Cancel, client: &RequestContext<RoleServer>) -> T {
        self.closing.run_until_cancelled(client.ct.cancelled()).await;
        cancel.abort();
        std::future::pending().await
    }
}

/// The progress is the seconds gone by, so it grows even while a server starts, and the client knows to wait on.
async fn report_progress<T>(status: &CallStatus, client: &RequestContext<RoleServer>) -> T {
    if let Some(token) = client.meta.get_progress_token() {
        for seconds in 1_u32.. {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
            let words = lock(&status.progress).unwrap_or(Progress::Starting).to_string();
            let report = ProgressNotificationParam::new(token.clone(), seconds.into()).with_message(words);
            if client.ct.is_cancelled() || client.peer.notify_progress(report).await.is_err() {
                break;
            }
        }
    }
    std::future::pending().await
}

/// What an operation has said on its way.
#[derive(Default)]
struct CallStatus {
    progress: Mutex<Option<Progress>>,
    warnings: Mutex<Vec<String>>,
}

impl Frontend for CallStatus {
    fn progress(&self, progress: Progress) {
        *lock(&self.progress) = Some(progress);
    }

    fn notify(&self, message: &str) {
        if message.starts_with("warning") {
            lock(&self.warnings).push(message.to_owned());
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
