//! This machine: its settings, the home folder, the relay's process, the managed browser and setting up.

mod commands;
mod environment;
mod extension;
mod home;
mod launcher;
mod managed;
mod os;
mod relay;
mod release;
mod settings;
pub mod stored;

pub use commands::Command;
pub use home::Home;
pub use launcher::Launcher;
pub use os::asked_to_end;
pub use relay::CommandServer;
pub use settings::Settings;

/// Runs file or process work away from the runtime's one thread.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and this task with it.
        Err(Err(_)) => std::future::pending().await,
    }
}
