//! The MCP clients that `install` knows: where each keeps its servers, and in what shape.

use std::env;
use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::{Value, json};

use crate::error::{Code, Result};
use crate::machine::commands::entry::Entry;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    Opencode,
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    Openclaw,
}

impl Client {
    pub fn title(self) -> &'static str {
        match self {
            Self::Opencode => "OpenCode",
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Codex => "Codex",
            Self::Openclaw => "OpenClaw",
        }
    }

    /// The keys that lead to the table of servers.
    pub fn servers(self) -> &'static [&'static str] {
        match self {
            Self::Opencode => &["mcp"],
            Self::ClaudeCode | Self::ClaudeDesktop | Self::Cursor => &["mcpServers"],
            Self::Vscode => &["servers"],
            Self::Codex => &["mcp_servers"],
            Self::Openclaw => &["mcp", "servers"],
        }
    }

    pub fn shape(self, entry: &Entry) -> Value {
        let Entry { launch, flags, variables } = entry;
        let words = [launch.as_slice(), flags].concat();
        let (program, arguments) = (&words[0], &words[1..]);
        let (mut shaped, variables_key) = match self {
            Self::Opencode => (json!({ "type": "local", "command": words }), "environment"),
            Self::ClaudeCode | Self::Cursor | Self::Vscode => {
                (json!({ "type": "stdio", "command": program, "args": arguments }), "env")
            }
            Self::ClaudeDesktop | Self::Codex | Self::Openclaw => {
                (json!({ "command": program, "args": arguments }), "env")
            }
        };
        if !variables.is_empty() {
            shaped[variables_key] = json!(variables);
        }
        shaped
    }

    pub fn project_file(self) -> Result<PathBuf> {
        let file = match self {
            Self::Opencode => opencode_file(PathBuf::new()),
            Self::ClaudeCode => ".mcp.json".into(),
            Self::Cursor => ".cursor/mcp.json".into(),
            Self::Vscode => ".vscode/mcp.json".into(),
            Self::Codex => ".codex/config.toml".into(),
            Self::ClaudeDesktop | Self::Openclaw => {
                let title = self.title();
                return Err(Code::BadArgument.error(format!("{title} has no settings per project. Drop --project.")));
            }
        };
        Ok(std::path::absolute(&file).unwrap_or(file))
    }

    pub fn user_file(self) -> Result<PathBuf> {
        let (Some(home), Some(config)) = (dirs::home_dir(), dirs::config_dir()) else {
            return Err(Code::NotFound.error("This user has no home folder. Set HOME, or use --project."));
        };
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        Ok(match self {
            // OpenCode follows XDG on every OS.
            Self::Opencode => opencode_file(set("XDG_CONFIG_HOME").unwrap_or(home.join(".config")).join("opencode")),
            Self::ClaudeCode => set("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::ClaudeDesktop => config.join("Claude").join("claude_desktop_config.json"),
            Self::Cursor => home.join(".cursor").join("mcp.json"),
            Self::Vscode => config.join("Code").join("User").join("mcp.json"),
            Self::Codex => set("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml"),
            Self::Openclaw => set("OPENCLAW_CONFIG_PATH")
                .unwrap_or(set("OPENCLAW_STATE_DIR").unwrap_or(home.join(".openclaw")).join("openclaw.json")),
        })
    }
}

fn opencode_file(folder: PathBuf) -> PathBuf {
    Some(folder.join("opencode.jsonc")).filter(|file| file.exists()).unwrap_or(folder.join("opencode.json"))
}
