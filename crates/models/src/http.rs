//! One JSON request and its reply.

use std::net::IpAddr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::backend::{Api, Dialect};
use crate::prompt::Prompt;
use crate::{Error, REPLY_BYTES_MAX, anthropic, openai};

/// How often a request is sent again because the server asked for that.
const RETRIES_MAX: usize = 2;

pub(crate) struct Client {
    agent: Agent,
    timeout: Duration,
}

/// A client that follows no redirect, so that words go to the address in the settings and nowhere else.
pub fn http_agent(timeout: Duration) -> Agent {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but the alternative is a large C build")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    // A company's proxy signs with a root that only the system knows.
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(ring).root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(timeout))
        .timeout_connect(Some(timeout / 2))
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("owed/", env!("CARGO_PKG_VERSION")));
    config.build().into()
}

impl Client {
    pub(crate) fn new(timeout: Duration) -> Self {
        Self { agent: http_agent(timeout), timeout }
    }

    pub(crate) fn ask(&self, api: &Api, key: Option<&str>, prompt: &Prompt) -> Result<String, Error> {
        match api.dialect {
            Dialect::OpenAi => openai::text(self.post(api, key, &openai::request(&api.model, prompt))?),
            Dialect::Anthropic => anthropic::text(self.post(api, key, &anthropic::request(&api.model, prompt))?),
        }
    }

    fn post<T: DeserializeOwned>(&self, api: &Api, key: Option<&str>, body: &Value) -> Result<T, Error> {
        let (mut response, mut patience) = (self.send(api, key, body)?, self.timeout);
        for _ in 0..RETRIES_MAX {
            let Some(wait) = retry_after(&response).filter(|wait| *wait <= patience) else { break };
            thread::sleep(wait);
            (response, patience) = (self.send(api, key, body)?, patience - wait);
        }
        let reply = response.body_mut().with_config().limit(REPLY_BYTES_MAX).read_to_vec();
        if !response.status().is_success() {
            return Err(rejection(response.status(), retry_after(&response), &reply.unwrap_or_default()));
        }
        serde_json::from_slice(&reply.map_err(|error| self.failure(error))?)
            .map_err(|error| Error::Failed(format!("the server's reply is not in this backend's format ({error})")))
    }

    fn send(&self, api: &Api, key: Option<&str>, body: &Value) -> Result<Response<Body>, Error> {
        let mut request = self.agent.post(&api.endpoint).content_type("application/json");
        if is_loopback(&api.endpoint) {
            request = request.config().proxy(None).build();
        }
        if let Some(key) = key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        if let Dialect::Anthropic = api.dialect {
            request = request.header("anthropic-version", anthropic::VERSION);
        }
        request.send(body.to_string()).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: ureq::Error) -> Error {
        match error {
            ureq::Error::Timeout(ureq::Timeout::Resolve | ureq::Timeout::Connect) => {
                Error::Unreachable(error.to_string())
            }
            ureq::Error::Timeout(_) => Error::TimedOut(self.timeout),
            ureq::Error::BodyExceedsLimit(_) => Error::Nonsense("it is too long".to_owned()),
            ureq::Error::Io(cause) => Error::Unreachable(cause.to_string()),
            _ => Error::Unreachable(error.to_string()),
        }
    }
}

fn is_loopback(endpoint: &Uri) -> bool {
    let host = endpoint.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// How long a server that is busy asks us to wait. It gives seconds or a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let is_busy = matches!(response.status().as_u16(), 429 | 503 | 529);
    let value = response.headers().get("retry-after").filter(|_| is_busy)?.to_str().ok()?.trim();
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        let until = DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(until.duration_since(Timestamp::now()).try_into().unwrap_or_default())
    })
}

fn rejection(status: StatusCode, wait: Option<Duration>, body: &[u8]) -> Error {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let message = body["error"]["message"].as_str().or(body["error"].as_str()).or(status.canonical_reason());
    let wait = wait.map(|wait| format!(" (it asks for a wait of {} s)", wait.as_secs())).unwrap_or_default();
    let detail = format!("HTTP {}{wait} {}", status.as_u16(), message.unwrap_or_default());
    match status.as_u16() {
        401 | 403 => Error::Unauthorized(detail),
        // Anthropic says 529 when it is overloaded.
        429 | 529 => Error::RateLimited(detail),
        300..=399 | 404 | 502..=504 => Error::Unreachable(detail),
        _ => Error::Failed(detail),
    }
}
