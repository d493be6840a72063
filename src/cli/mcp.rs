//! `mcp`.

use super::arguments::{McpArguments, SERVED};
use super::console::{Outcome, done, say};
use super::inspect::snapshot;
use super::serve;
use crate::server::{self, Config};
use crate::store::Folder;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

pub fn mcp(store: &Path, arguments: McpArguments) -> Outcome {
    // A client starts it in a folder of its own choice, where a new and empty store would deny that anything exists.
    let base = snapshot(store)?.manifest.settings.base;
    if io::stdin().is_terminal() {
        let arguments = serde_json::json!(["mcp", "--store", std::path::absolute(store)?.to_string_lossy()]);
        let entry = serde_json::json!({ "command": std::env::current_exe()?.to_string_lossy(), "args": arguments });
        say("This waits for an assistant on standard input. Ctrl-C stops it.");
        say(format_args!(
            "Next: add this to the assistant's configuration\n  {{\"mcpServers\": {{\"offprint\": {entry}}}}}"
        ));
    }
    serve::start_log();
    let config = Config {
        setup: serve::setup(store, arguments.queries, &arguments.engine),
        limits: SERVED,
        // These three are about HTTP, which it does not speak.
        cors: Vec::new(),
        write_token: None,
        max_request_megabytes: 0,
        slow: Duration::from_secs(1),
    };
    done(server::serve_assistant(Folder::open(store)?, base, config))
}
