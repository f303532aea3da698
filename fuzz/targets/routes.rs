//! HTTP requests to a relay in this process. None may make it panic, and none from a web page may be served.
#![no_main]

use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};

use dev_browser_relay::{Config, Embedder, Hello, Key, Socket, serve_on};
use futures_util::future::BoxFuture;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Runtime};

struct NoBrowser;

impl Embedder for NoBrowser {
    fn start_managed(&self, _: serde_json::Value) -> BoxFuture<'static, Result<(), String>> {
        Box::pin(async { Err("There is no browser.".into()) })
    }

    fn serve_commands(&self, _: Socket) -> BoxFuture<'static, ()> {
        panic!("a caller without the key reached the tool host")
    }
}

// The clock jumps ahead whenever all are waiting, so the relay's patience costs no time.
static RELAY: LazyLock<(Runtime, SocketAddr)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().start_paused(true).build().unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    let config = Config {
        key: Key::generate(),
        version: String::new(),
        extension_build: String::new(),
        idle_exit: None,
        raw_clients: Hello::default(),
        cdp_url: None,
        home: tempfile::tempdir().unwrap().path().to_owned(),
    };
    runtime.spawn(serve_on(vec![listener], config, Arc::new(NoBrowser), std::future::pending()));
    (runtime, address)
});

/// The answer's status, if there is one.
async fn send(request: &[u8]) -> Option<u16> {
    let mut stream = TcpStream::connect(RELAY.1).await.expect("the relay is still there");
    stream.set_zero_linger().unwrap();
    stream.write_all(request).await.ok()?;
    let mut start = [0; 12];
    stream.read_exact(&mut start).await.ok()?;
    str::from_utf8(&start[9..]).ok()?.parse().ok()
}

libfuzzer_sys::fuzz_target!(|request: &[u8]| {
    RELAY.0.block_on(send(request));
    if let Some(end) = request.iter().position(|byte| *byte == b'\n') {
        let from_page = [&request[..=end], b"Origin: https://page.test\r\n", &request[end + 1..]].concat();
        let status = RELAY.0.block_on(send(&from_page));
        assert!(status.is_none_or(|status| status >= 400), "a web page was served");
    }
});
