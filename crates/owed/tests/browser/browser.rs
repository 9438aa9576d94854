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

const FLAGS: [&str; 10] = [
    "--headless",
    "--window-size=1000,900",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// The page's clock stands still, so that a test says when time passes, however slow the machine is.
const STILL_CLOCK: &str = "window.clock = 0; performance.now = () => window.clock";

/// A place in the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point(f64, f64);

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
        browser.devtools("Page.addScriptToEvaluateOnNewDocument", &json!({ "source": STILL_CLOCK }));
        browser.call("/url", &json!({ "url": url })).unwrap();
        browser
    }

    /// Lets enough time pass to read what is in view.
    pub(crate) fn read(&self) {
        // The page learns what is in view only after it has been drawn.
        let script = "const [done] = arguments, frame = (then) => requestAnimationFrame(() => setTimeout(then));
                      frame(() => frame(() => done(window.clock += 5000)))";
        self.call("/execute/async", &json!({"script": script, "args": []})).unwrap();
    }

    pub(crate) fn narrow_to_a_phone(&self) {
        let screen = json!({"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", &screen);
    }

    /// Whether the whole element is in the window.
    pub(crate) fn shows(&self, selector: &str) -> bool {
        let measure = format!("const box = document.querySelector({}).getBoundingClientRect()", json!(selector));
        self.run(&format!("{measure}; return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight")) == true
    }

    pub(crate) fn back(&self) {
        self.call("/back", &json!({})).unwrap();
    }

    /// The middle of an element, which is scrolled into view if it is not.
    pub(crate) fn place_of(&self, selector: &str) -> Point {
        let element = format!("document.querySelector({})", json!(selector));
        self.wait_until(&element);
        let place = self.run(&format!(
            "if ({element}.getBoundingClientRect().bottom > innerHeight) {element}.scrollIntoView({{block: 'center'}});
             const box = {element}.getBoundingClientRect();
             return [box.x + box.width / 2, box.y + box.height / 2]"
        ));
        Point(place[0].as_f64().unwrap(), place[1].as_f64().unwrap())
    }

    pub(crate) fn point_at(&self, Point(x, y): Point) {
        self.devtools("Input.dispatchMouseEvent", &json!({"type": "mouseMoved", "x": x, "y": y}));
    }

    /// Clicks whatever is there. `count` is 2 for the second half of a double click.
    pub(crate) fn click_at(&self, Point(x, y): Point, count: u8) {
        self.point_at(Point(x, y));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": count});
            self.devtools("Input.dispatchMouseEvent", &event);
        }
    }

    pub(crate) fn devtools(&self, command: &str, parameters: &Value) {
        self.call("/goog/cdp/execute", &json!({"cmd": command, "params": parameters})).unwrap();
    }

    pub(crate) fn run(&self, script: &str) -> Value {
        self.call("/execute/sync", &json!({"script": script, "args": []})).unwrap()
    }

    pub(crate) fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.call("/actions", &json!({"actions": [keyboard]})).unwrap();
    }

    /// Reads the page, and then clicks.
    pub(crate) fn click(&self, selector: &str) {
        self.place_of(selector);
        self.read();
        self.click_at(self.place_of(selector), 1);
    }

    /// Until the page shows these words.
    #[track_caller]
    pub(crate) fn wait_for(&self, words: &str) {
        self.wait_until(&format!("document.body.innerText.includes({})", json!(words)));
    }

    #[track_caller]
    pub(crate) fn wait_until(&self, expression: &str) {
        let script = format!("return Boolean({expression}) || document.body.innerText");
        until(|| match self.call("/execute/sync", &json!({"script": script, "args": []}))? {
            Value::Bool(true) => Ok(()),
            text => Err(format!("`{expression}` does not hold of {text}")),
        });
    }

    /// Until the page has said why it did nothing. The words are then cleared for the next time.
    #[track_caller]
    pub(crate) fn wait_for_caution(&self, words: &str) {
        self.wait_for(words);
        self.run("document.getElementById('caution').textContent = ''");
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
