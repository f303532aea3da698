//! `dev-browser-mcp setup`.

use dev_browser_relay::Key;
use dev_browser_relay::client::{self, ConnectError, Probe};
use serde_json::json;

use super::entry::{Entry, SERVER_NAME};
use super::install::Client;
use super::print;
use crate::error::Result;
use crate::machine::extension::{self, NewerFiles};
use crate::machine::relay::explain;
use crate::machine::{Home, Settings};

const PASTE_HINT: &str = if cfg!(target_os = "macos") {
    "In the dialog, press Cmd+Shift+G and paste the path."
} else if cfg!(windows) {
    "In the dialog, paste the path into the Folder field."
} else {
    "In the dialog, press Ctrl+L and paste the path."
};

fn prepare(settings: &Settings) -> Result<(Home, Key)> {
    let (port, home) = (settings.port()?, settings.home()?);
    let key = home.mended_key()?;
    extension::write_own(&home, &key, port, NewerFiles::Replace)?;
    home.mark_set_up()?;
    Ok((home, key))
}

/// Only the code goes to stdout, so that it can be piped to the clipboard.
pub fn print_code(settings: &Settings) -> Result<()> {
    let port = settings.port()?;
    print(prepare(settings)?.1.pairing_code(port));
    eprintln!(
        "Paste this code into the extension's options. Keep it to yourself: it is the key to your browser.\n\
         Chrome must reach this machine's relay at 127.0.0.1:{port}."
    );
    Ok(())
}

pub async fn run(settings: &Settings, server_flags: Vec<String>) -> Result<()> {
    let address = settings.local_address()?;
    let (home, _) = prepare(settings)?;
    let folder = home.extension();
    let config = json!({ "mcp": { SERVER_NAME: Client::Opencode.shape(&Entry::new(settings, server_flags)?) } });
    print(format_args!(
        "The extension is ready, paired with this user on port {port}.

1. In Chrome (or Edge, Brave, Chromium), open chrome://extensions
2. Turn on \"Developer mode\", at the top right.
3. Click \"Load unpacked\" and choose this folder:

     {folder}

   {PASTE_HINT}
4. Add the server to your agent: run `dev-browser-mcp install CLIENT`, or put this in opencode.json:

{config:#}

`dev-browser-mcp doctor` checks the result. From now on tools use your own Chrome; `--browser managed` uses a
separate one.",
        port = address.port(),
        folder = folder.display(),
    ));
    if let Probe::Stranger { description } = client::probe(address).await {
        eprintln!("\nWarning: {}", explain(address, &ConnectError::Stranger { description }).message);
    }
    Ok(())
}
