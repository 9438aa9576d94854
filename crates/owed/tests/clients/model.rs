//! A model server on loopback that follows a script and records what it is asked.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use crate::client::Host;
use crate::wire;

/// What the model says when the script has run out.
const UNSCRIPTED: &str = "Unscripted.";

/// One reply of the model.
pub(crate) enum Step {
    Say(String),
    /// Calls one of owed's MCP tools.
    Call(&'static str, Value),
    /// Calls one of the host's own tools, such as `Bash`.
    Use(&'static str, Value),
    /// Refuses the request, since the person's usage limit is reached.
    HitLimit,
    /// Decides once it has seen the request.
    Decide(Box<dyn FnOnce(&Request) -> Step + Send>),
}

pub(crate) fn say(text: &str) -> Step {
    Step::Say(text.to_owned())
}

pub(crate) fn decide(step: impl FnOnce(&Request) -> Step + Send + 'static) -> Step {
    Step::Decide(Box::new(step))
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    host: Host,
    body: Value,
}

impl Request {
    /// Every string in it, one a line: instructions, messages and tools alike.
    pub(crate) fn text(&self) -> String {
        strings(&self.body)
    }

    /// What the client added after the model's last reply.
    pub(crate) fn news(&self) -> String {
        let messages = wire::messages(self.host, &self.body);
        let start = messages.iter().rposition(wire::is_from_model).map_or(0, |last| last + 1);
        messages[start..].iter().map(strings).collect()
    }
}

fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(values) => values.iter().map(strings).collect(),
        Value::Object(fields) => fields.values().map(strings).collect(),
        _ => String::new(),
    }
}

#[derive(Default)]
struct State {
    script: VecDeque<Step>,
    requests: Vec<Request>,
}

pub(crate) struct Model {
    pub(crate) url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    /// Serves in the host's wire format until the test binary ends.
    pub(crate) fn start(host: Host) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = Arc::clone(&model.state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&state);
                thread::spawn(move || serve(&stream, host, &state));
            }
        });
        model
    }

    pub(crate) fn script(&self, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().script.extend(steps);
    }

    /// Every request of the conversation so far.
    pub(crate) fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }
}

fn serve(stream: &TcpStream, host: Host, state: &Mutex<State>) -> io::Result<()> {
    let (path, body) = read_request(stream)?;
    if !wire::is_completion(host, &path) {
        return respond(stream, "404 Not Found", "");
    }
    let request = Request { host, body: serde_json::from_slice(&body)? };
    let mut state = state.lock().unwrap();
    let mut step = say(UNSCRIPTED);
    if !wire::is_aside(host, &request.body) {
        state.requests.push(request.clone());
        step = state.script.pop_front().unwrap_or(step);
    }
    // Clients tell messages apart by their ids, across every conversation in a home.
    let id = format!("{}x{}", stream.local_addr()?.port(), state.requests.len());
    let events = loop {
        match step {
            Step::Say(text) => break wire::text(host, &id, &text),
            Step::Call(tool, arguments) => break wire::call(host, &id, Some("owed"), tool, &arguments),
            Step::Use(tool, arguments) => break wire::call(host, &id, None, tool, &arguments),
            Step::HitLimit => return respond(stream, wire::LIMIT_HEAD, &wire::limit(host)),
            Step::Decide(next) => step = next(&request),
        }
    };
    respond(stream, "200 OK\r\ncontent-type: text/event-stream", &events)
}

/// `head` is the status, and any headers after it.
fn respond(mut stream: &TcpStream, head: &str, body: &str) -> io::Result<()> {
    let length = body.len();
    stream
        .write_all(format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}").as_bytes())
}

fn read_request(stream: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = |line: &String| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok();
    let mut body = vec![0; head.iter().find_map(length).unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1));
    Ok((path.unwrap_or_default().to_owned(), body))
}
