//! Answering a dialog, which lets the blocked script run on.

use serde_json::json;

use super::Action;
use crate::error::Result;
use crate::page::{Dialog, DialogAnswer, Navigation};

impl Action<'_> {
    pub async fn answer(&self, dialog: &Dialog, answer: &DialogAnswer) -> Result<()> {
        let main = self.page.main_frame();
        self.begin();
        if dialog.is_leave_page() && answer.accept {
            self.page.update(|state| {
                let main = state.frames.get_mut(&main.id).filter(|main| main.navigation == Navigation::None);
                main.map(|main| main.navigation = Navigation::Requested)
            });
        }
        self.page.run("Page.handleJavaScriptDialog", answer.params(dialog)).await?;
        // Too late for the timers that the script has just set, but not for those of the requests that it began.
        self.unless_leaving(&main, async {
            self.watch(&main).await;
            main.post("followTimers", json!({ "viewer": &*self.page.viewer }));
            main.call::<()>("painted", ()).await
        })
        .await
        .map(drop)
    }
}
