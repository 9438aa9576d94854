//! Who may reach the page, and what a transcript can do to it.

use serde_json::Value;

use crate::harness::Home;
use crate::page::{QUESTION, asking, id};
use crate::served::Served;

#[test]
fn every_route_needs_the_token() {
    let home = Home::new();
    let served = Served::new(&home);
    assert!(served.url.starts_with("http://127.0.0.1:") && served.token.len() == 32, "{}", served.url);
    assert_ne!(served.token, Served::new(&home).token);
    for path in
        ["/", "/conversations", "/items/abc", "/vet", "/plans", "/stats", "/events", "/page.js", "/act", "/nowhere"]
    {
        for token in ["", &served.token[..31], &format!("{}0", served.token)] {
            assert_eq!(served.send("GET", &format!("{path}?token={token}"), &[], "").status, 401, "{path}");
        }
    }
}

#[test]
fn the_token_sets_a_cookie_which_changes_things_only_from_the_page() {
    let (home, _) = asking(QUESTION);
    let served = Served::new(&home);
    let first = served.send("GET", &served.with_token("/"), &[], "");
    let (cookie, attributes) = first.headers["set-cookie"].to_str().unwrap().split_once("; ").unwrap();
    assert_eq!(attributes, "Path=/; HttpOnly; SameSite=Strict");
    assert!(served.send("GET", "/", &[("cookie", &format!("other=1; {cookie}"))], "").body.contains(QUESTION));

    let form = format!("do=yes&id={}", id(&home, QUESTION));
    assert_eq!(served.send("POST", "/act", &[("cookie", cookie)], &form).status, 403);
    for origin in ["null", "http://127.0.0.1:1", "https://example.com", &format!("{}.example.com", served.origin)] {
        let headers = [("cookie", cookie), ("origin", origin)];
        assert_eq!(served.send("POST", &served.with_token("/act"), &headers, &form).status, 403, "{origin}");
    }
    assert_eq!(home.item(QUESTION)["state"], "open");
    assert_eq!(served.send("POST", "/act", &[("cookie", cookie), ("origin", &served.origin)], &form).status, 200);
    assert_eq!(home.item(QUESTION)["outcome"], "accepted");
}

#[test]
fn only_its_own_host_names_are_answered() {
    let home = Home::new();
    let served = Served::new(&home);
    let port = served.origin.rsplit(':').next().unwrap();
    let status = |host: &str| served.send("GET", &served.with_token("/"), &[("host", host)], "").status;
    assert_eq!(status(&format!("localhost:{port}")), 200);
    for host in [&format!("example.com:{port}"), &format!("localhost.example.com:{port}"), "127.0.0.1:1", "localhost"] {
        assert_eq!(status(host), 403, "{host}");
    }
}

#[test]
fn a_get_changes_nothing_and_large_requests_are_refused() {
    let (home, _) = asking(QUESTION);
    let (served, id) = (Served::new(&home), id(&home, QUESTION));
    let before: Vec<Value> = home.items(&["list", "--all"]);
    assert_eq!(served.send("GET", &served.with_token(&format!("/act?do=yes&id={id}")), &[], "").status, 405);
    served.page(&format!("/?do=yes&id={id}"));
    assert_eq!(served.post(&format!("do=yes&id={id}&padding={}", "a".repeat(66_000))).status, 413);
    assert_eq!(served.post(&format!("do=yes&id={id}&words={}", "a".repeat(2001))).status, 409);
    assert_eq!(served.send("GET", &served.with_token(&format!("/?q={}", "a".repeat(9000))), &[], "").status, 414);
    assert_eq!(home.items(&["list", "--all"]), before);
}

#[test]
fn a_transcript_stays_text() {
    let markup =
        "<script>alert(1)</script> <img src=x onerror=alert(2)> [a](javascript:alert(3)) ![b](/x.png) \u{202e}\u{1b}";
    let home = Home::new();
    let turn = serde_json::json!({"conversation": "\"><b>/../?", "origin": "assistant", "author": "<b>", "at": "2026-01-05T10:00:00Z",
        "text": format!("[ask-action] Shall I keep {markup}?\n\n<div>\n<script>alert(4)</script>\n\n|a|\n|:-:|\n|b|")});
    home.text(&["sync", home.append("talk.jsonl", format!("{turn}\n")).to_str().unwrap()]);
    let (served, id) = (Served::new(&home), id(&home, "Shall I keep"));
    let paths = ["/", &format!("/items/{id}"), "/conversations/%22%3E%3Cb%3E%2F..%2F%3F"];
    for html in paths.map(|path| served.page(path)).into_iter().chain([home.text(&["report"])]) {
        assert!(html.contains("&lt;script&gt;alert(1)"), "{html}");
        for unsafe_text in ["<script>", "<img", "<b>", "href=\"javascript", " style=", "\u{202e}", "\u{1b}"] {
            assert!(!html.contains(unsafe_text), "{unsafe_text} in {html}");
        }
    }
    assert!(!served.page("/?q=%22%3E%3Cb%3E").contains("<b>"));
    let headers = served.send("GET", &served.with_token("/"), &[], "").headers;
    let policy = headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe"), "{policy}");
}
