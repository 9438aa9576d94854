//! `owed mcp`: a server on standard input and output. Only this module and `tool` know the SDK.
//!
//! A feature keeps its tools in a file of its own, like `items`, and adds a line to [`TOOLS`].

mod call;
mod items;
mod plan;
mod tool;
mod vet;

use std::process::ExitCode;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::call::Call;
use self::tool::Tool;
use crate::context::Context;
use crate::failure::{Failure, Outcome};

const TOOLS: &[fn() -> Vec<Tool>] = &[items::tools, vet::tools, plan::tools];

struct Server {
    context: Context,
    tools: Vec<Tool>,
}

pub(crate) fn run(context: &Context) -> Outcome {
    let server = Server { context: context.clone(), tools: TOOLS.iter().flat_map(|tools| tools()).collect() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(broken)?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(broken),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(broken(error)),
        }
    });
    // A read of standard input cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    served.map(|()| ExitCode::SUCCESS)
}

fn broken(error: impl std::error::Error) -> Failure {
    Failure::new(format!("the MCP server stopped: {error}"), "an agent's host starts this command; see `owed setup`")
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("owed", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(|tool| tool.definition.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        sender: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.definition.name == request.name).cloned();
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("no tool is called {}", request.name), None))?;
        let clues = call::clues(sender.client_info().as_ref().map(|client| client.name.as_str()), &sender.meta);
        let context = self.context.clone();
        let answer = move || tool.run(&Call::open(&context, &clues)?, request.arguments.unwrap_or_default());
        let result = match tokio::task::spawn_blocking(answer).await {
            Ok(Ok(text)) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Ok(Err(Failure { message, hint })) => {
                CallToolResult::error(vec![ContentBlock::text(tool::bounded(&format!("{message}\nhint: {hint}")))])
            }
            Err(panic) => return Err(ErrorData::internal_error(panic.to_string(), None)),
        };
        Ok(result.into())
    }
}
