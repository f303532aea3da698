//! An emulated position. Chrome's own override needs a permission that no extension can grant, so a script stands in.

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::assets::page_bundle;
use crate::cdp::{Response, Session};
use crate::page::Page;

const SCRIPT: &str = page_bundle!("emulate-location");

/// Each answer is also the parameters that remove the script.
#[derive(Default)]
struct Installed(Mutex<Vec<(Session, Response<Value>)>>);

pub fn install(page: &Page, session: &Session, location: [f64; 2]) {
    let source = format!("({SCRIPT})({})", json!(location));
    let receipt =
        session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source, "runImmediately": true }));
    let (live, installed) = (page.sessions(), page.slot::<Installed>());
    let installed = &mut *installed.0.lock();
    installed.retain(|(session, _)| live.contains(session));
    installed.push((session.clone(), receipt));
}

pub async fn change(page: &Page, location: Option<[f64; 2]>) {
    let earlier = std::mem::take(&mut *page.slot::<Installed>().0.lock());
    for (session, receipt) in earlier {
        if let Ok(receipt) = receipt.await {
            session.post("Page.removeScriptToEvaluateOnNewDocument", receipt);
        }
    }
    if let Some(location) = location {
        page.sessions().iter().for_each(|session| install(page, session, location));
    }
    let tell = async |frame: crate::page::Frame| {
        frame.call_in_main_world(SCRIPT, json!([{ "value": location.map_or(json!(false), |at| json!(at)) }])).await
    };
    join_all(page.frames().into_iter().map(tell)).await;
}
