//! A server on loopback that answers one request from a script.
#![cfg(test)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::thread::{self, JoinHandle};

use owed_models::Model;
use serde_json::{Value, json};

pub(crate) struct Request {
    /// The request line and the headers, in lower case.
    pub(crate) head: String,
    pub(crate) body: Value,
}

pub(crate) fn model_at(backend: &str, listener: &TcpListener, more: &str) -> Model {
    let path = if backend == "openai" { "/v1/" } else { "" };
    let url = format!("http://{}{path}", listener.local_addr().unwrap());
    crate::model(
        &format!("backend = '{backend}'\nname = 'small'\nurl = '{url}'\nkey_env = 'MY_KEY'\n{more}"),
        Path::new(""),
    )
}

pub(crate) fn serve(backend: &str, status: u16, reply: impl ToString) -> (Model, JoinHandle<Request>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (model, reply) = (model_at(backend, &listener, ""), reply.to_string());
    (model, thread::spawn(move || answer(&listener, &format!("{status} X\r\nlocation: /moved"), &reply)))
}

/// `head` is the status, and any headers after it.
pub(crate) fn answer(listener: &TcpListener, head: &str, reply: &str) -> Request {
    let response = format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{reply}", reply.len());
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let mut head = String::new();
    while stream.read_line(&mut head).unwrap() > 2 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    // The client hangs up on a reply that is too long.
    stream.get_mut().write_all(response.as_bytes()).ok();
    Request { head, body: serde_json::from_slice(&body).unwrap() }
}

pub(crate) fn saying(content: impl ToString) -> (Model, JoinHandle<Request>) {
    serve("openai", 200, json!({"choices": [{"message": {"content": content.to_string()}, "finish_reason": "stop"}]}))
}
