//! What a request must show before it reaches a route, and the headers that every response carries.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

pub(crate) const BODY_BYTES_MAX: usize = 64 * 1024;
const ADDRESS_BYTES_MAX: usize = 8 * 1024;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // With `no-referrer`, browsers send a form's Origin as `null`.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub(crate) struct Guard {
    port: u16,
    token: String,
}

/// Where a request had the token.
#[derive(PartialEq)]
enum Proof {
    Address,
    Cookie,
}

impl Guard {
    pub(crate) fn new(port: u16) -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_le_bytes(bytes)) })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    fn admit(&self, request: &Request) -> Result<Proof, (StatusCode, &'static str)> {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        // Another name that resolves to loopback is another site's, rebound.
        let Some(host) = text(header::HOST).filter(|host| self.is_own(host)) else {
            return Err((StatusCode::FORBIDDEN, "This page answers only to 127.0.0.1 and localhost.\n"));
        };
        let origin = text(header::ORIGIN);
        if origin.is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Err((StatusCode::FORBIDDEN, "This page takes no requests from other sites.\n"));
        }
        let query = request.uri().query().unwrap_or_default();
        if request.uri().path().len() + query.len() > ADDRESS_BYTES_MAX {
            return Err((StatusCode::URI_TOO_LONG, "That address is too long.\n"));
        }
        if self.is_among(query.split('&'), "token=") {
            return Ok(Proof::Address);
        }
        if !self.is_among(text(header::COOKIE).unwrap_or_default().split(';'), &self.cookie_prefix()) {
            return Err((StatusCode::UNAUTHORIZED, "Open the address that `owed serve` printed, with its token.\n"));
        }
        // A browser adds the cookie by itself, so a change must also say where it comes from.
        if origin.is_none() && !request.method().is_safe() {
            return Err((StatusCode::FORBIDDEN, "A change needs an Origin header, or the token in its address.\n"));
        }
        Ok(Proof::Cookie)
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }

    fn is_among<'a>(&self, pairs: impl Iterator<Item = &'a str>, prefix: &str) -> bool {
        let mut values = pairs.filter_map(|pair| pair.trim().strip_prefix(prefix));
        values.any(|value| value.as_bytes().ct_eq(self.token.as_bytes()).into())
    }

    /// Cookies ignore ports, so two servers would otherwise replace each other's.
    fn cookie_prefix(&self) -> String {
        format!("owed-{}=", self.port)
    }
}

pub(crate) async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let admitted = guard.admit(&request);
    let mut response = match admitted {
        Ok(_) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = response.headers_mut();
    headers.extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    if admitted == Ok(Proof::Address) {
        let cookie = format!("{}{}; Path=/; HttpOnly; SameSite=Strict", guard.cookie_prefix(), guard.token);
        headers.extend(HeaderValue::try_from(cookie).map(|cookie| (header::SET_COOKIE, cookie)));
    }
    response
}
