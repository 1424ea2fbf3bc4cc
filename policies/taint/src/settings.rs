//! What the person can say about their own hosts, tools and paths.

use hookrein_sdk::{Call, Glob};

#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    pub trusted_hosts: Vec<Glob>,
    pub trusted_tools: Vec<Glob>,
    pub trusted_paths: Vec<Glob>,
    pub untrusted_paths: Vec<Glob>,
    pub secret_paths: Vec<Glob>,
    pub public_paths: Vec<Glob>,
    pub reading_tools: Vec<Glob>,
    pub sending_tools: Vec<Glob>,
    pub destroying_tools: Vec<Glob>,
}

pub const HELP: &[(&str, &str)] = &[
    ("trusted_hosts", "Hosts and mail domains that may receive anything, and whose pages are trusted."),
    ("trusted_tools", "MCP tools, as SERVER/TOOL, that may receive secrets, and whose results are trusted."),
    ("trusted_paths", "Files whose text may tell the agent to do anything, such as your own instructions or skills."),
    ("untrusted_paths", "Files whose text strangers wrote."),
    ("secret_paths", "More files that hold credentials."),
    ("public_paths", "Files that hold no credentials, whatever their names."),
    ("reading_tools", "MCP tools that only read, whatever their names."),
    ("sending_tools", "MCP tools that send or change something."),
    ("destroying_tools", "MCP tools that destroy something."),
];

impl Settings {
    /// This machine is always trusted.
    pub fn trusts_host(&self, host: &str) -> bool {
        crate::hosts::is_loopback(host) || self.trusted_hosts.iter().any(|glob| glob.matches(host))
    }
}

pub fn lists_path(globs: &[Glob], call: &Call, path: &str) -> bool {
    globs.iter().any(|glob| glob.matches_path(call, path))
}

/// A tool goes by `SERVER/TOOL`, by its server alone, or by the client's name for it.
pub fn lists_tool(globs: &[Glob], call: &Call) -> bool {
    let (server, tool) = crate::mcp::name(call);
    globs
        .iter()
        .any(|glob| glob.matches(&format!("{server}/{tool}")) || glob.matches(server) || glob.matches(&call.tool))
}
