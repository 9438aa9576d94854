//! A running `owed serve`, and a client for it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use ureq::http::{HeaderMap, Request};

use crate::harness::{Home, OWED};

/// Only a failing test waits this long, so it can be generous to a loaded machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Served {
    child: Child,
    /// As it was printed.
    pub(crate) url: String,
    pub(crate) origin: String,
    pub(crate) token: String,
}

#[derive(Debug)]
pub(crate) struct Fetched {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) body: String,
}

pub(crate) fn client() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    config.timeout_global(Some(PATIENCE)).build().into()
}

impl Served {
    pub(crate) fn new(home: &Home) -> Self {
        Self::by(home, &["serve"])
    }

    pub(crate) fn by(home: &Home, args: &[&str]) -> Self {
        Self::start(home.command(OWED).env("TMPDIR", home.path("")).args(args))
    }

    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.args(["--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (origin, token) = url.split_once("/?token=").unwrap();
        Self { child, origin: origin.to_owned(), token: token.to_owned(), url }
    }

    /// Sends just what it is given.
    pub(crate) fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Fetched {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let mut response = match body {
            "" => client().run(request.body(()).unwrap()),
            _ => client().run(request.header("content-type", "application/x-www-form-urlencoded").body(body).unwrap()),
        }
        .unwrap();
        let body = response.body_mut().read_to_string().unwrap();
        Fetched { status: response.status().as_u16(), headers: response.headers().clone(), body }
    }

    pub(crate) fn with_token(&self, path: &str) -> String {
        format!("{path}{}token={}", if path.contains('?') { '&' } else { '?' }, self.token)
    }

    #[track_caller]
    pub(crate) fn page(&self, path: &str) -> String {
        let fetched = self.send("GET", &self.with_token(path), &[], "");
        assert_eq!(fetched.status, 200, "{path}: {}", fetched.body);
        fetched.body
    }

    pub(crate) fn post(&self, form: &str) -> Fetched {
        self.send("POST", &self.with_token("/act"), &[], form)
    }

    #[track_caller]
    pub(crate) fn act(&self, form: &str) {
        let fetched = self.post(form);
        assert_eq!(fetched.status, 200, "{form}: {}", fetched.body);
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
