//! The listener and its routes.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use owed_app::environment::Environment;
use owed_app::plan::Taken;
use owed_app::settings::{AgentContext, WatchSettings};
use owed_engine::Engine;
use owed_explain::LoadedPatterns;

use crate::guard::{self, BODY_BYTES_MAX, Guard};
use crate::live::{self, Live, Refresh};
use crate::page::STYLE;
use crate::problem::Problem;
use crate::undo::UndoLimit;
use crate::{act, conversation, inbox, item, plan, script, stats, vet};

const ICON: &str = include_str!("../assets/icon.svg");

/// A port on loopback, and the token that opens it.
pub struct Server {
    listener: TcpListener,
    guard: Guard,
}

/// Has a plan run in the background.
pub type Start = Box<dyn Fn(&Arc<Engine>, &Taken, &Environment) -> owed_engine::Result<()> + Send + Sync>;

/// What the views need besides the store.
pub struct Setting {
    pub environment: Environment,
    pub patterns: LoadedPatterns,
    pub watch: WatchSettings,
    pub agents: AgentContext,
    pub start: Start,
}

/// What every request shares.
pub(crate) struct Site {
    pub(crate) engine: Arc<Engine>,
    pub(crate) setting: Setting,
    pub(crate) live: Live,
    /// Locked for the whole of an action, so that two tabs cannot both find an item unchanged.
    pub(crate) undo_limit: Mutex<UndoLimit>,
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

    /// Serves until the process ends, calling `refresh` before the first request and every so often after it.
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
        .route("/items/{id}", get(item::show))
        .route("/conversations", get(conversation::list))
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
}

impl Site {
    /// Use cases block, so they get a thread of their own.
    pub(crate) async fn work<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        tokio::task::spawn_blocking(move || work(&self)).await.map_err(Problem::internal)?
    }
}
