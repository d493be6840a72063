//! The Model Context Protocol, over HTTP and on the standard streams. A tool's call is a job like any other.

use super::request::{Incoming, Refusal};
use super::{Server, State};
use crate::assistant::{self, ToolCall};
use crate::failure::suggestion;
use crate::worker::Job;
use axum::body::{Body, to_bytes};
use axum::http::{Request, StatusCode};
use axum::response::Response;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use std::io;
use std::sync::Arc;

/// An error may quote an argument of any length.
const LONGEST_ERROR: usize = 4000;
const TOO_HEAVY: &str =
    "\nPatterns that share no variable multiply their rows. Join them, or start from an IRI or a text:query.";

struct ToolBox(Arc<Server>);

impl ToolBox {
    /// The error is for the assistant to read, and to mend its call by.
    async fn run(&self, call: ToolCall) -> Result<String, String> {
        match self.0.dispatch(Job::Tool(call)).await {
            Ok(response) => {
                let body = to_bytes(response.into_body(), usize::MAX).await.map_err(|error| error.to_string())?;
                Ok(String::from_utf8_lossy(&body).into_owned())
            }
            Err(Refusal(StatusCode::GATEWAY_TIMEOUT | StatusCode::UNPROCESSABLE_ENTITY, cause)) => {
                Err(cause + TOO_HEAVY)
            }
            Err(Refusal(_, cause)) => Err(cause),
        }
    }
}

impl ServerHandler for ToolBox {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("offprint", env!("CARGO_PKG_VERSION")))
            .with_instructions(assistant::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(assistant::tools().into());
        Ok(ListToolsResult::with_all_items(tools.map_err(|error| ErrorData::internal_error(error.to_string(), None))?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = request.name.into_owned();
        let names: Vec<_> = assistant::tools().iter().filter_map(|known| known["name"].as_str()).collect();
        if !names.contains(&tool.as_str()) {
            let nearest = suggestion(&tool, names.iter().copied());
            return Err(ErrorData::invalid_params(
                format!("the tools are {}, not {tool:?}{nearest}", names.join(", ")),
                None,
            ));
        }
        let call = ToolCall { tool, arguments: Value::Object(request.arguments.unwrap_or_default()).to_string() };
        // Dropping the job ends its worker.
        let result = match context.ct.run_until_cancelled(self.run(call)).await {
            Some(Ok(text)) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Some(Err(cause)) => {
                CallToolResult::error(vec![ContentBlock::text(&cause[..cause.floor_char_boundary(LONGEST_ERROR)])])
            }
            None => CallToolResult::error(vec![ContentBlock::text("the call was cancelled")]),
        };
        Ok(result.into())
    }
}

/// It keeps no sessions, so a client costs nothing between its requests, and outlives a restart.
pub async fn endpoint(server: State, request: Incoming) -> Result<Response, Refusal> {
    server.may_call_tools(&request)?;
    // The host and the body's size have passed the checks of every route.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX);
    let tool_box = move || Ok(ToolBox(server.0.clone()));
    let service = StreamableHttpService::new(tool_box, Arc::new(NeverSessionManager::default()), config);
    let response = service.handle(Request::from_parts(request.parts.clone(), Body::from(request.body.clone()))).await;
    Ok(response.map(Body::new))
}

/// Until the input ends.
pub async fn on_standard_streams(server: Arc<Server>) -> io::Result<()> {
    match ToolBox(server).serve(rmcp::transport::stdio()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}
