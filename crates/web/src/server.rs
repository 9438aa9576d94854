//! The listener and its routes.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::{get, post};
use owed_engine::Engine;

use crate::guard::{self, BODY_BYTES_MAX, Guard};
use crate::live::{self, Refresh};
use crate::page::STYLE;
use crate::problem::Problem;
use crate::site::{Live, Setting, Site};
use crate::{act, agents, conversation, conversations, digest, inbox, item, plan, rejection, script, stats, vet};

const ICON: &str = include_str!("../assets/icon.svg");

/// A port on loopback, and the token that opens it.
pub struct Server {
    listener: TcpListener,
    guard: Guard,
}

impl Server {
    /// Port 0 takes any that is free. Requests wait until [`Self::run`].
    pub fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        Ok(Self { guard: Guard::new(listener.local_addr()?.port())?, listener })
    }

    /// With its token.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    /// Serves until the process ends, calling `refresh` before the first request and again and again after it.
    pub fn run(self, engine: Engine, setting: Setting, refresh: Refresh) -> io::Result<()> {
        let site =
            Arc::new(Site { engine: Arc::new(engine), setting, live: Live::default(), undo_limit: Mutex::default() });
        live::keep_fresh(Arc::clone(&site), refresh);
        self.listener.set_nonblocking(true)?;
        let routes = routes().with_state(site).layer(from_fn_with_state(Arc::new(self.guard), guard::check));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await })
    }
}

fn routes() -> Router<Arc<Site>> {
    let asset = |kind: &'static str, text: &'static str| get(move || async move { ([(CONTENT_TYPE, kind)], text) });
    let add_module =
        |router: Router<_>, (path, text)| router.route(path, asset("text/javascript; charset=utf-8", text));
    script::MODULES
        .into_iter()
        .fold(Router::new(), add_module)
        .route("/", get(inbox::show))
        .route("/agents", get(agents::show))
        .route("/digest", get(digest::show))
        .route("/items/{id}", get(item::show))
        .route("/conversations", get(conversations::show))
        .route("/conversations/{id}", get(conversation::show))
        .route("/vet", get(vet::list))
        .route("/vet/{id}", get(vet::show))
        .route("/plans", get(plan::list))
        .route("/plans/{id}", get(plan::show))
        .route("/stats", get(stats::show))
        .route("/act", post(act::carry_out))
        .route("/events", get(live::events))
        .route("/page.css", asset("text/css; charset=utf-8", STYLE))
        .route("/icon.svg", asset("image/svg+xml", ICON))
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "there is no such page", "go back to the inbox"))
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
        .layer(from_fn(rejection::explain))
}
