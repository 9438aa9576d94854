//! Headless Chromium, driven through ChromeDriver's WebDriver API.

use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::harness::Home;
use crate::served::{PATIENCE, client};

pub(crate) const ENTER: char = '\u{e007}';

const FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub(crate) struct Browser {
    driver: Child,
    session: String,
}

impl Browser {
    pub(crate) fn open(home: &Home, url: &str) -> Self {
        let mut command = home.command("chromedriver");
        command.env("PATH", env::var_os("PATH").unwrap()).arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null());
        let mut driver = command.spawn().expect("chromedriver is on the PATH");
        let mut said = BufReader::new(driver.stdout.take().unwrap());
        let port = |line: String| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned());
        let port = (&mut said).lines().find_map(|line| port(line.unwrap())).unwrap();
        thread::spawn(move || io::copy(&mut said, &mut io::sink()));

        let mut browser = Self { driver, session: format!("http://127.0.0.1:{port}/session") };
        // Chromium refuses to start as root with its sandbox.
        let as_root = (fs::metadata(home.path("")).unwrap().uid() == 0).then_some("--no-sandbox");
        let profile = format!("--user-data-dir={}", home.path("chromium").display());
        let args: Vec<&str> = FLAGS.into_iter().chain(as_root).chain([profile.as_str()]).collect();
        let wanted = json!({"goog:chromeOptions": {"args": args}, "timeouts": {"implicit": PATIENCE.as_millis() / 2}});
        let session = browser.call("", &json!({"capabilities": {"alwaysMatch": wanted}})).unwrap();
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.call("/url", &json!({ "url": url })).unwrap();
        browser
    }

    pub(crate) fn run(&self, script: &str) -> Value {
        self.call("/execute/sync", &json!({"script": script, "args": []})).unwrap()
    }

    pub(crate) fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.call("/actions", &json!({"actions": [keyboard]})).unwrap();
    }

    /// A live update may replace the element between finding and clicking it, so this tries again.
    #[track_caller]
    pub(crate) fn click(&self, selector: &str) {
        until(|| {
            let found = self.call("/element", &json!({"using": "css selector", "value": selector}))?;
            let element = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
            self.call(&format!("/element/{element}/click"), &json!({})).map(drop)
        });
    }

    /// Until the page's content shows these words.
    #[track_caller]
    pub(crate) fn wait_for(&self, words: &str) {
        until(|| {
            let script = json!({"script": "return document.querySelector('main').innerText", "args": []});
            let text = self.call("/execute/sync", &script)?;
            if text.as_str().unwrap().contains(words) { Ok(()) } else { Err(format!("`{words}` is not in {text}")) }
        });
    }

    fn call(&self, path: &str, body: &Value) -> Result<Value, String> {
        let mut response = client().post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let mut reply: Value = serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap();
        if response.status().is_success() {
            Ok(reply["value"].take())
        } else {
            Err(reply["value"]["message"].to_string())
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = client().delete(&self.session).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

#[track_caller]
fn until(attempt: impl Fn() -> Result<(), String>) {
    let started = Instant::now();
    while let Err(why) = attempt() {
        assert!(started.elapsed() < PATIENCE, "waited in vain: {why}");
        thread::sleep(Duration::from_millis(100));
    }
}
