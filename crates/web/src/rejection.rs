//! The framework turns some requests away before any route sees them. This words those refusals as the page's own.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::guard::BODY_BYTES_MAX;
use crate::problem::Problem;

const CHECK_ADDRESS: &str = "check that the address was copied whole, or start again from the inbox";

pub(crate) async fn explain(request: Request, next: Next) -> Response {
    let query = request.uri().query().unwrap_or_default().to_owned();
    let is_form = !request.method().is_safe();
    let response = next.run(request).await;
    let is_page = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    if is_page || !response.status().is_client_error() {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let reason = to_bytes(body, BODY_BYTES_MAX).await.unwrap_or_default();
    let (message, hint) = match (parts.status, field_at_fault(&String::from_utf8_lossy(&reason), &query)) {
        (StatusCode::PAYLOAD_TOO_LARGE, _) => ("that is too long to send".to_owned(), "shorten it, and send it again"),
        (StatusCode::METHOD_NOT_ALLOWED, _) if !is_form => {
            ("that address takes forms, and has nothing to show".to_owned(), "go back to the inbox")
        }
        _ if is_form => ("the form could not be read, and nothing was done".to_owned(), "load the page again"),
        (_, Some(field)) => (format!("this page does not understand `{field}` in its address"), CHECK_ADDRESS),
        (_, None) => ("that address cannot be read".to_owned(), CHECK_ADDRESS),
    };
    let mut page = Problem::new(parts.status, message, hint).into_response();
    page.headers_mut().extend(parts.headers.remove(ALLOW).map(|methods| (ALLOW, methods)));
    page
}

/// The `name=value` of the query that a reason such as "Failed…: name: cause" blames.
fn field_at_fault<'a>(reason: &str, query: &'a str) -> Option<&'a str> {
    let name = reason.split(": ").nth(1)?;
    query.split('&').find(|field| field.split('=').next() == Some(name))
}
