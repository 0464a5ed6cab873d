//! `mcp`: serves the library's operations to a coding agent, by the Model Context Protocol over standard input and output.
//!
//! Standard output belongs to the protocol, so nothing here prints. The SDK is asynchronous and the library is not, so
//! each call runs on a thread of its own.

mod answer;
mod call;
mod tools;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use statewalk::settings::AppOptions;
use statewalk::{Error, OUTPUT_FOLDER, Result};
use tokio_util::sync::CancellationToken;

use call::Calls;
use workspace::Workspace;

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const INPUT_BUFFER: usize = 64 * 1024;

#[derive(clap::Args)]
pub struct ServerSettings {
    /// The folder for runs, suites and reports; no tool writes anywhere else
    #[arg(long, value_name = "FOLDER", default_value = OUTPUT_FOLDER)]
    out: PathBuf,
    #[command(flatten)]
    app: AppOptions,
}

/// Serves until the client closes standard input, or a signal comes. `settings_file` is the one that the user has named.
pub fn serve(settings: ServerSettings, settings_file: Option<PathBuf>) -> Result<()> {
    let workspace = Workspace { out: settings.out, app: settings.app, settings_file };
    let (closing, signalled) = (CancellationToken::new(), CancellationToken::new());
    let on_signal = signalled.clone();
    // Without a handler the process just ends. Its children then end too, and its runs still open.
    let _ = ctrlc::set_handler(move || on_signal.cancel());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(crate::STACK_SIZE)
        .build()
        .map_err(failed)?;
    let calls = Arc::new(Calls::new(workspace, closing.clone()));
    let served = runtime.block_on(async {
        let served = signalled.run_until_cancelled(talk(Server(calls.clone()), closing.clone())).await;
        closing.cancel();
        calls.finish().await;
        served.unwrap_or(Ok(()))
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    served
}

async fn talk(server: Server, closing: CancellationToken) -> Result<()> {
    // The SDK lets calls run on for seconds after the input has ended, so that end is watched for here.
    let ((mut to_server, input), has_left) = (tokio::io::duplex(INPUT_BUFFER), closing.clone());
    tokio::spawn(async move {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut to_server).await;
        closing.cancel();
    });
    match server.serve((input, tokio::io::stdout())).await {
        Ok(service) => service.waiting().await.map(drop).map_err(failed),
        Err(_) if has_left.is_cancelled() => Ok(()),
        Err(error) => Err(failed(error)),
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::environment(format!("cannot serve the Model Context Protocol: {error}"))
}

struct Server(Arc<Calls>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("statewalk", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS.trim_end())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all().into_iter().map(|tool| tool.definition).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        client: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::named(&request.name).map_err(|message| ErrorData::invalid_params(message, None))?;
        Ok(self.0.run(tool, request.arguments.unwrap_or_default(), client).await.into())
    }
}
