use std::{fs, thread};

use serde_json::{Value, json};

use super::cluster::{Cluster, PASSWORD, wait_until};
use super::with_team;
use crate::forgetting::holds;
use crate::harness::{Home, Ran};
use crate::script::{HOSTS, Script};
use crate::served::Served;
use crate::transfer::{asking, home_of};
use crate::vet::at_terminal;

const SETTINGS: &str = ".config/owed/settings.toml";

fn member(cluster: &Cluster, person: &str, machine: &str) -> Home {
    let home = home_of(person, machine);
    home.append(SETTINGS, format!("url = {:?}\n", cluster.url(person)));
    home
}

/// What a sync that must reach the server exchanged.
#[track_caller]
fn sync(home: &Home) -> Value {
    let team = home.json(&["sync"])["team"].take();
    assert!(team.is_object() && team["warning"].is_null(), "{team}");
    team
}

fn all_at_once(homes: &[Home], args: &[&str]) -> Vec<Ran> {
    thread::scope(|scope| {
        let runs: Vec<_> = homes.iter().map(|home| scope.spawn(|| home.run(args))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).inspect(|ran| assert_eq!(ran.status, 0, "{ran:?}")).collect()
    })
}

/// Every item, whichever machine read it.
fn ledger(home: &Home) -> Vec<Value> {
    let mut items = home.items(&["list", "--all"]);
    items.iter_mut().for_each(|item| drop(item["machine"].take()));
    items
}

#[test]
#[ignore = "needs PostgreSQL: .ci/postgres"]
fn eight_stores_and_a_crash_end_with_the_ledger_of_one_quiet_writer() {
    let mut cluster = Cluster::start();
    let homes: Vec<Home> = (0..8).map(|number| member(&cluster, "author", &format!("machine-{number}"))).collect();
    let quiet = home_of("author", "quiet");
    // The last two machines have the same transcript.
    let mut scripts: Vec<_> = [0, 1, 2, 3, 4, 5, 6, 6].map(|n| Script::new(HOSTS[n % 2], &format!("talk-{n}"))).into();
    let mut talk = |answer: &str, step: &str| {
        for (number, (script, home)) in scripts.iter_mut().zip(&homes).enumerate() {
            let question = format!("🈸 Shall I {step} in {}?", script.id);
            script.person(answer).runs("make").agent(&question);
            if number < 7 {
                script.clone().save(&quiet);
            }
            script.save(home);
        }
    };
    let all_warn = |runs: Vec<Ran>| assert!(runs.iter().all(|ran| ran.stderr.contains("shared ledger")), "{runs:?}");

    talk("Have a look.", "drop the table");
    let first = all_at_once(&homes, &["sync"]);
    assert!(first.iter().all(|ran| ran.stderr.is_empty()), "{first:?}");

    talk("yes", "rename the cart");
    let obstacle = cluster.begin("LOCK TABLE owed.lines IN SHARE MODE");
    thread::scope(|scope| {
        let syncs = scope.spawn(|| all_at_once(&homes, &["sync"]));
        cluster.wait_for_a_blocked_push();
        cluster.kill();
        all_warn(syncs.join().unwrap());
    });
    drop(obstacle);

    talk("no", "tag it");
    all_warn(all_at_once(&homes, &["sync"]));
    assert_eq!(homes[3].item("tag it in talk-3")["state"], "open");
    cluster.restart();
    all_at_once(&homes, &["sync"]);
    homes.iter().for_each(|home| drop(sync(home)));

    let expected = ledger(&quiet);
    assert!(expected.len() >= 21, "{expected:#?}");
    homes.iter().for_each(|home| assert_eq!(ledger(home), expected));

    let id = homes[0].item("tag it in talk-5")["id"].take();
    at_terminal(&homes[0], &format!("close {} --as declined", id.as_str().unwrap()), "");
    sync(&homes[0]);
    for home in &homes {
        sync(home);
        assert_eq!(home.item("tag it in talk-5")["outcome"], "declined");
    }
    homes.iter().for_each(|home| drop(sync(home)));
    for home in &homes {
        assert_eq!(sync(home), json!({"pushed": 0, "pulled": {"records": 0, "forgotten": 0}, "warning": null}));
        assert_eq!(home.items(&["list", "--all"]), homes[0].items(&["list", "--all"]));
    }
}

#[test]
#[ignore = "needs PostgreSQL: .ci/postgres"]
fn a_push_that_commits_late_is_not_missed_and_a_server_that_lost_lines_gets_them_again() {
    let cluster = Cluster::start();
    let [quick, reader, late] = ["quick", "reader", "late"].map(|machine| member(&cluster, "author", machine));
    let slow = home_of("author", "slow");
    asking("one", "Shall I drop the table?").save(&slow);
    asking("two", "Shall I rename the cart?").save(&quick);
    sync(&reader);
    let export = slow.text(&["export"]);
    let push = |(id, body)| format!("SELECT owed.push('{{{id}}}', '{{one}}', '{{shop}}', ARRAY[$body${body}$body$])");
    let pushes: Vec<_> = export.lines().filter(|line| line.starts_with("{\"record\"")).enumerate().map(push).collect();

    let uncommitted = cluster.begin(&pushes.join("; "));
    thread::scope(|scope| {
        scope.spawn(|| quick.run(&["sync"]));
        cluster.wait_for_a_blocked_push();
        sync(&reader);
        uncommitted.commit();
    });
    sync(&quick);
    sync(&reader);
    assert_eq!(reader.items(&[]).len(), 2);

    cluster.sql("TRUNCATE owed.lines, owed.pushes RESTART IDENTITY");
    asking("three", "Shall I tag it?").save(&late);
    for home in [&late, &quick, &late, &reader] {
        sync(home);
    }
    assert_eq!(late.item("rename the cart")["machine"], "quick");
    assert_eq!(reader.item("tag it")["machine"], "late");

    cluster.sql("UPDATE owed.version SET version = 2");
    assert!(reader.run(&["sync"]).stderr.contains("upgrade owed"));
}

#[test]
#[ignore = "needs PostgreSQL: .ci/postgres"]
fn people_share_the_projects_they_name_and_forget_for_everyone() {
    let cluster = Cluster::start();
    let (author, reviewer) = (member(&cluster, "author", "laptop"), member(&cluster, "reviewer", "desk"));
    author.append(SETTINGS, "projects = [\"shop\"]\n");
    asking("one", "Shall I feed the walrus?").save(&author);
    author.feed(
        &["sync", "-"],
        r#"{"conversation": "diary", "origin": "assistant", "text": "🈸 Shall I buy a narwhal?"}"#,
    );
    asking("two", "Shall I rename the cart?").save(&reviewer);
    reviewer.text(&["pause", "3 days"]);
    let on_server =
        |words: &str| cluster.sql(&format!("SELECT count(*) FROM owed.lines WHERE body LIKE '%{words}%'")) != "0";

    for home in [&author, &reviewer, &author] {
        sync(home);
    }
    assert!(on_server("walrus") && !on_server("narwhal"));
    assert_eq!(reviewer.item("walrus")["person"], "author");
    assert_eq!(author.item("rename the cart")["yours"], false);
    assert_eq!(author.json(&["status"]), json!({"waiting_on_you": 2, "owed_to_you": 0, "stuck": 0, "paused": false}));

    reviewer.text(&["snooze", reviewer.item("walrus")["id"].as_str().unwrap()]);
    author.text(&["forget", "one", "--yes"]);
    sync(&author);
    assert_eq!(sync(&reviewer)["pulled"]["forgotten"], 1);
    assert!(!on_server("walrus") && !on_server("snooze") && !holds(&reviewer, "walrus") && !holds(&author, "walrus"));
}

#[test]
#[ignore = "needs PostgreSQL: .ci/postgres"]
fn watchers_on_four_machines_send_one_reminder() {
    let cluster = Cluster::start();
    let homes: Vec<Home> = (0..4).map(|number| member(&cluster, "author", &format!("machine-{number}"))).collect();
    asking("one", "Shall I drop the table?").save(&homes[0]);
    for home in &homes {
        home.append(SETTINGS, "[watch]\ndesktop = false\n");
        sync(home);
    }
    let reminded = |runs: Vec<Ran>| runs.iter().filter(|ran| ran.stdout.contains("drop the table")).count();

    // While no notice can be pushed, only the claim keeps the others quiet.
    cluster.sql("REVOKE INSERT ON owed.lines FROM owed");
    assert_eq!(reminded(all_at_once(&homes, &["watch", "--once"])), 1);
    cluster.sql("GRANT INSERT ON owed.lines TO owed");
    assert_eq!(reminded(all_at_once(&homes, &["watch", "--once"])), 0);
}

#[test]
#[ignore = "needs PostgreSQL: .ci/postgres"]
fn the_page_pulls_and_pushes() {
    let cluster = Cluster::start();
    let [desk, laptop] = ["desk", "laptop"].map(|machine| member(&cluster, "author", machine));
    asking("one", "Shall I drop the table?").save(&desk);
    sync(&desk);

    let served = Served::new(&laptop);
    wait_until("the page has pulled", || served.page("/").contains("drop the table"));
    asking("two", "Shall I rotate the keys?").save(&laptop);
    wait_until("the page has pushed", || {
        sync(&desk);
        desk.text(&["list"]).contains("rotate the keys")
    });
}

#[test]
#[ignore = "needs PostgreSQL: .ci/postgres"]
fn tls_is_checked_as_far_as_the_url_asks() {
    let (mut cluster, home) = (Cluster::start(), Home::new());
    let rules = "hostssl all all 127.0.0.1/32 scram-sha-256\n";
    cluster.kill();
    std::fs::write(cluster.path("data/pg_hba.conf"), rules).unwrap();
    cluster.restart();
    asking("one", "Shall I drop the table?").save(&home);
    let url = cluster.url("author");
    let misnamed = format!("{}&hostaddr=127.0.0.1", url.replace("127.0.0.1", "ledger.invalid"));
    let [root, stranger] =
        ["root.crt", "stranger.crt"].map(|name| format!("sslrootcert={}", cluster.path(name).display()));

    for (url, fault) in [
        (url.clone(), ""),
        (format!("{url}&sslmode=require"), ""),
        (format!("{url}&sslmode=verify-full&{root}"), ""),
        (format!("{misnamed}&sslmode=verify-ca&{root}"), ""),
        (format!("{misnamed}&sslmode=verify-full&{root}"), "not valid for name"),
        (format!("{url}&sslmode=require&{stranger}"), "UnknownIssuer"),
        (format!("{url}&sslmode=verify-full"), "UnknownIssuer"),
        (format!("{url}&sslmode=disable"), "no encryption"),
        (url.replace("s3cret", "hunter2"), "password authentication failed"),
        (url.replace("/owed", "/s3cret%2Fw%40rd"), "database \"***\" does not exist"),
    ] {
        let ran = with_team(&home, &url, &["sync"]);
        assert!(ran.stderr.contains(fault) && ran.stderr.is_empty() == fault.is_empty(), "{url}: {ran:?}");
        assert!(!ran.stderr.contains(PASSWORD) && !ran.stderr.contains("hunter2"));
    }
    assert!(!holds(&home, "s3cret"));
}

#[test]
#[ignore = "needs PostgreSQL: .ci/postgres"]
fn what_a_recovery_lost_comes_back_from_the_server() {
    let cluster = Cluster::start();
    let home = member(&cluster, "author", "laptop");
    asking("one", "Shall I drop the table?").save(&home);
    home.text(&["dismiss", home.item("drop the table")["id"].as_str().unwrap()]);
    sync(&home);
    let (store, dismissal) = (home.path(".local/share/owed/owed.db"), br#""summary":"dismiss"#);
    let mut bytes = fs::read(&store).unwrap();
    let at = bytes.windows(dismissal.len()).position(|window| window == dismissal).unwrap();
    bytes[at] = b'!';
    fs::write(&store, bytes).unwrap();

    assert_eq!(home.json(&["doctor", "--recover"])["lost"], json!({"command": 1}));
    assert_eq!(home.item("drop the table")["state"], "open");
    assert_eq!(sync(&home)["pulled"]["records"], 1);
    assert_eq!(home.item("drop the table")["outcome"], "dismissed");
}

#[test]
#[cfg(target_env = "gnu")]
#[ignore = "needs PostgreSQL: .ci/postgres"]
fn faults_in_the_middle_of_an_exchange_lose_and_repeat_nothing() {
    let cluster = Cluster::start();
    let with_server = |seed: u64, play: &mut dyn FnMut(&str)| {
        cluster.sql(&format!("CREATE DATABASE seed_{seed} OWNER owed"));
        play(&cluster.url("author").replace("/owed?", &format!("/seed_{seed}?")));
        cluster.sql(&format!("DROP DATABASE seed_{seed} WITH (FORCE)"));
    };
    crate::simulation::simulate(0..8, Some(&with_server));
}
