//! The router behind its lock, and the carrying out of what it asks for.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::pump::{Outlet, Queue, queue};
use super::{direct, files};
use crate::router::Router;
use crate::wire::{Asker, Output};
use crate::{CdpUrl, Config, Embedder, MANAGED_PROFILE, Socket};

pub const MAX_CLIENTS: usize = 200;
const MANAGED_PATIENCE: Duration = Duration::from_secs(30);
/// The extension finds a new relay within this time.
const EXTENSION_PATIENCE: Duration = Duration::from_secs(2);

pub struct Hub {
    pub config: Config,
    pub embedder: Arc<dyn Embedder>,
    pub bound: SocketAddr,
    pub retire: mpsc::UnboundedSender<Socket>,
    state: Mutex<State>,
    last_id: AtomicU64,
    occupied: watch::Sender<usize>,
    links_changed: watch::Sender<()>,
    /// Held while `profiles.json` is written, with the number of the last write.
    profiles_written: Arc<tokio::sync::Mutex<u64>>,
    stopping: CancellationToken,
}

struct State {
    router: Router,
    /// Clients and links, which share one run of ids.
    outlets: HashMap<u64, Outlet>,
}

/// One of the [`MAX_CLIENTS`] places. While any is taken, the relay is not idle.
pub struct Seat(watch::Sender<usize>);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.send_modify(|occupied| *occupied -= 1);
    }
}

impl Hub {
    pub fn new(
        router: Router,
        config: Config,
        embedder: Arc<dyn Embedder>,
        bound: SocketAddr,
        retire: mpsc::UnboundedSender<Socket>,
    ) -> Self {
        Self {
            config,
            embedder,
            bound,
            retire,
            state: Mutex::new(State { router, outlets: HashMap::new() }),
            last_id: AtomicU64::new(0),
            occupied: watch::Sender::new(0),
            links_changed: watch::Sender::new(()),
            profiles_written: Arc::default(),
            stopping: CancellationToken::new(),
        }
    }

    /// Runs a task that ends with the relay.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        drop(self.profiles_written.lock().await);
    }

    pub fn is_full(&self) -> bool {
        *self.occupied.borrow() >= MAX_CLIENTS
    }

    pub fn is_idle(&self) -> bool {
        *self.occupied.borrow() == 0
    }

    pub fn take_seat(&self) -> Seat {
        self.occupied.send_modify(|occupied| *occupied += 1);
        Seat(self.occupied.clone())
    }

    pub async fn idle_for_long(&self) {
        let Some(patience) = self.config.idle_exit else { return std::future::pending().await };
        let mut occupied = self.occupied.subscribe();
        loop {
            let _ = occupied.wait_for(|occupied| *occupied == 0).await;
            if timeout(patience, occupied.changed()).await.is_err() {
                return;
            }
        }
    }

    /// Gives a client or link its id, and the queue of what the router sends it.
    pub fn open_outlet(&self) -> (u64, Queue) {
        let (id, (outlet, queue)) = (self.next_id(), queue());
        self.lock().outlets.insert(id, outlet);
        (id, queue)
    }

    pub fn close_outlet(&self, id: u64) {
        self.lock().outlets.remove(&id);
    }

    pub fn announce_link(&self) {
        self.links_changed.send_replace(());
    }

    pub fn profile_for_raw(&self, named: Option<String>) -> Option<String> {
        named.or_else(|| self.config.cdp_url.as_ref().map(CdpUrl::profile))
    }

    /// Waits a moment for the browser that a raw client asks for. Only asking for it by name starts the managed one.
    pub async fn browser_for(self: &Arc<Self>, profile: Option<&str>) -> Result<(), String> {
        let readiness = || self.route(|router| router.readiness(profile)).map_err(|fault| fault.message());
        let mut links = self.links_changed.subscribe();
        let mut patience = EXTENSION_PATIENCE;
        if let Some(url) = self.config.cdp_url.as_ref().filter(|url| profile == Some(&url.profile())) {
            return direct::connect(self.clone(), url.clone()).await;
        }
        if profile == Some(MANAGED_PROFILE) && readiness().is_err() {
            self.embedder.start_managed(Value::Null).await?;
            patience = MANAGED_PATIENCE;
        }
        let _ = timeout(patience, async { while readiness().is_err() && links.changed().await.is_ok() {} }).await;
        readiness()
    }

    /// Gives the router one input, and carries out all that follows from it.
    pub fn route<T>(self: &Arc<Self>, input: impl FnOnce(&mut Router) -> T) -> T {
        let State { router, outlets } = &mut *self.lock();
        let result = input(router);
        self.carry_out(router, outlets);
        result
    }

    fn carry_out(self: &Arc<Self>, router: &mut Router, outlets: &HashMap<u64, Outlet>) {
        for output in router.outputs() {
            match output {
                Output::ToClient(id, text) => outlets.get(&id).map_or((), |to| to.send_bounded(text)),
                Output::ToLink(id, text) => outlets.get(&id).map_or((), |to| to.send(text)),
                Output::CloseClient(id, reason) => outlets.get(&id).map_or((), |to| to.close(reason)),
                Output::StartManaged(asker, options) => self.spawn(self.clone().start_managed(asker, options)),
                Output::ConnectEndpoint(asker, url) => {
                    let (hub, connecting) = (self.clone(), direct::connect(self.clone(), url));
                    self.spawn(async move {
                        let outcome = connecting.await;
                        hub.route(|router| router.endpoint_connected(asker, outcome));
                    });
                }
                Output::SaveProfiles(stored) => self.save_profiles(stored),
                Output::Files(link, request, job) => {
                    let hub = self.clone();
                    self.spawn(async move {
                        let outcome = files::run(job, hub.config.home.clone()).await;
                        hub.route(|router| router.job_done(link, request, outcome));
                    });
                }
                Output::Timer(link, request, time) => {
                    let hub = self.clone();
                    self.spawn(async move {
                        sleep(time).await;
                        hub.route(|router| router.job_done(link, request, Ok(String::new())));
                    });
                }
            }
        }
    }

    fn start_managed(self: Arc<Self>, asker: Asker, options: Value) -> futures_util::future::BoxFuture<'static, ()> {
        Box::pin(async move {
            let (client, id) = (asker.address.client, asker.id);
            let outcome = self.embedder.start_managed(options).await;
            self.route(|router| router.managed_started(asker, outcome));
            sleep(MANAGED_PATIENCE).await;
            self.route(|router| router.managed_overdue(client, id));
        })
    }

    fn save_profiles(&self, stored: String) {
        let (number, written, home) = (self.next_id(), self.profiles_written.clone(), self.config.home.clone());
        tokio::spawn(async move {
            let mut last = written.lock().await;
            if *last < number {
                *last = number;
                files::save_profiles(home, stored).await;
            }
        });
    }

    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
