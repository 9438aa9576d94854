use std::borrow::Cow;

use owed_transcripts::redact;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::{Stored, read};
use crate::write::{claude, codex, gemini, with};

/// Secrets are put together here, so that no scanner takes this file for a leak.
const BODY: &str = "a1B2c3D4e5F6g7H8i9J0";

#[test]
fn secrets_go_and_their_surroundings_stay() {
    let tokens = [
        "sk-ant-api03-",
        "sk-proj-",
        "ghp_",
        "github_pat_",
        "glpat-",
        "xoxb-12-",
        "AIza",
        "AKIA",
        "hf_",
        "SG.",
        "eyJhbGciOiJ.eyJzdWIi.",
    ];
    let around = ["use @.", "(@)", "\u{1b}[32m@\u{1b}[0m", r"one\n@\ntwo", "?key%3D@&x", "鍵@です"];
    let announced = [
        "Authorization: Bearer @",
        "curl -H 'authorization: Basic @'",
        "postgres://shop:@AThost/db",
        "export API_KEY=@ && make",
        "AWS_SECRET_ACCESS_KEY = @",
        "STRIPE_KEY='@'",
        r#"{"clientSecret": "@", "n": 1}"#,
        r#"{\"password\":\"@\"}"#,
        "x-api-key: @",
        "login --token @ now",
        "?access_token=@&page=2",
        "-----BEGIN RSA PRIVATE KEY-----\n@\n-----END RSA PRIVATE KEY-----",
    ];
    let prefixed = tokens.iter().flat_map(|prefix| around.map(|template| (template, format!("{prefix}{BODY}"))));
    let weak = [("DB_PASSWORD=@", "swordfish"), ("password: \"@\"", "open sesame"), ("redis://:@AThost", "p@ss")];
    let cases = prefixed
        .chain(announced.map(|template| (template, BODY.to_owned())))
        .chain(weak.map(|(a, b)| (a, b.to_owned())));
    for (template, secret) in cases {
        let fill = |value: &str| template.replace('@', value).replace("AThost", "@host");
        assert_eq!(redact(&fill(&secret)), fill("[redacted]"));
    }
}

#[test]
fn a_secret_goes_wherever_its_surroundings_announce_it() {
    let any_password = [
        "<password>§</password>",
        "<wsse:Password Type=\"text\">§</wsse:Password>",
        "<db-password><![CDATA[§]]></db-password>",
        "Server=db;Uid=sa;Pwd=§;",
        "Pwd=§;Uid=sa",
        "DRIVER=x;PWD={§};",
        "Server=db; Password=a.§&(b);",
        "CREATE USER shop WITH PASSWORD '§';",
        "alter role shop password '§';",
        "CREATE USER shop IDENTIFIED BY '§';",
        "postgres://u:ab/§@h",
        "amqp://u:/§+=@h:5672/a",
        "curl -u admin:§ https://example.com",
        "curl -s -H 'A: b; c' \\\n  --user 'admin:§' https://example.com",
        "curl -sSu admin:§ https://example.com",
        "curl -fsSLuadmin:§ https://example.com",
        "curl -U proxy:§ https://example.com",
        "postgres://u:§@h",
        "postgres://u:12/§@h",
        r"postgres:\/\/u:§@h",
        "Pwd=§;",
        "curl -b 'session=§' host",
        "curl -sb session=§ host",
        "Cookie: a=; session=§",
        "Cookie: a=$A; b=1; c=; session=§",
        "mysql -p§",
        "/usr/bin/mysqldump -u root -p'§' shop",
        "sshpass -p § ssh host",
        "Cookie: session=§",
        "curl -H 'cookie: session=§' host",
        r#"{"Set-Cookie": "sid=§"}"#,
    ];
    let any_key = [
        "API key: §",
        "API key:\n§",
        "API key:\r\n\r\n  § is the one",
        "API key:\n```\n§\n```",
        r"API key:\n§\nThanks",
        "Password:\n§\nThanks",
        r"https:\/\/hooks.slack.com\/services\/T01\/B02\/§",
        r"https:\/\/discord.com\/api\/webhooks\/1234\/§",
        "Secret access key = §",
        "**API key:** `§`",
        "Token: `§`",
        "My API key is §.",
        "<apiKey>§</apiKey>",
        r#"{"pwd": "§"}"#,
        "https://hooks.slack.com/services/T01/B02/§",
        "https://discord.com/api/webhooks/1234/§",
        "https://discordapp.com/api/v10/webhooks/1234/§?wait=true",
    ];
    let secrets = ["swordfish", "hunter2", "1234", "p@ss!w0rd", BODY];
    let passwords = any_password.iter().flat_map(|template| secrets.map(|secret| (template, secret)));
    for (template, secret) in passwords.chain(any_key.iter().map(|template| (template, BODY))) {
        let text = template.replace('§', secret);
        let redacted = redact(&text);
        assert!(
            !redacted.contains(&secret[secret.len() - 4..]) && redacted.matches("[redacted]").count() == 1,
            "{redacted}"
        );
        assert!(redacted.starts_with(&template[..4]), "{redacted}");
        assert!(matches!(redact(&redacted), Cow::Borrowed(_)), "redacted twice: {}", redact(&redacted));
    }
    assert_eq!(redact("postgres://u:hunter2/@h"), "postgres://u:[redacted]@h");
    assert_eq!(redact(&format!("Cookie: theme=dark; sid={BODY}\nHost: a")), "Cookie: theme=[redacted]\nHost: a");
}

#[test]
fn a_key_without_its_footer_goes_too() {
    let text = format!("-----BEGIN PRIVATE KEY-----\n{BODY}{BODY}\n{BODY}{BODY}\nIs this one valid?");
    assert_eq!(redact(&text), "-----BEGIN PRIVATE KEY-----\n[redacted]\nIs this one valid?");
}

#[test]
fn ordinary_text_is_not_even_copied() {
    for text in [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b in 22300959-5ed3-4bd5-94ba-b1d2c3e4f5a6",
        "The token: it expires. Is the password: required? Bearer tokens are fine.",
        "let token = lexer.next_token(); password: String, max_tokens=4096, token == other2go",
        "API_KEY=$API_KEY TOKEN=<yours> SECRET=${SECRET} PASSWORD= USE_TOKEN=true api_key=os.environ['K']",
        "https://example.com:8080/a@b ssh://git@host/repo sk-learn-is-a-python-library npm_config_registry_mirror",
        "-----BEGIN PUBLIC KEY-----\nabc\n-----END PUBLIC KEY----- SORT_KEY=name connect(password=password)",
        "API key: required. The primary key: user_id2. The key is base64-encoded. **Token:** expired",
        "Run login <user> <password> and see <b>this</b>. <password>${env.DB}</password> <key>CFBundleName</key>",
        "PWD=/home/me; OLDPWD=/tmp; pwd=$(pwd); a;pwd=os.getcwd(); ask('Your password ' + name + '?')",
        "http://localhost:5173/@vite/client http://[::1]:80/a@b file://C:/Users/a@b oci://host:5000/app@sha256",
        "docker run -u 1000:1000 --name mysql -p3306:3306 mysql; curl -u \"$USER:$PASS\" host",
        "mysql -u root -p shop -P3306 && mkdir -pvm7 logs\nfind /var/lib/mysql -print",
        "curl -b cookies.txt -o out:1 -Hurl:x host | sort -nu a:b; git checkout\ngit checkout -b fix=typo",
        "API key:\nhttps://example.com/v1/keys\nAPI key:\nOAuth2-based login\nif token:\n    counter2.total\n",
        r"http:\/\/localhost:5173\/@vite\/client",
        "Cookie: session=$SESSION, cookie: string, https://api.example.com/webhooks/12/retry",
    ] {
        assert!(matches!(redact(text), Cow::Borrowed(_)), "{}", redact(text));
    }
}

/// Also checks the cursor after each record, since it is stored too.
fn assert_no_leak(records: &[serde_json::Value]) {
    let whole = (1..=records.len()).map(|length| format!("{:?}", read(&records[..length]))).collect::<String>();
    assert!(whole.contains("[redacted]") && !whole.contains(&BODY[12..]), "{whole}");
}

#[test]
fn no_field_lets_a_secret_out() {
    let key = &format!("ghp_{BODY}");
    let questions = json!({"questions": [{"question": key, "options": [{"label": key}]}]});
    assert_no_leak(&claude::session([
        with(claude::user(key.as_str()), json!({"cwd": key})),
        json!({"type": "custom-title", "customTitle": key}),
        claude::says("m1", key),
        claude::queue("enqueue", Some(key)),
        claude::calls("m1", "c1", "Bash", json!({"command": format!("commit {key}"), "path": key})),
        claude::calls("m1", "c2", "AskUserQuestion", questions.clone()),
        claude::calls("m1", "c3", "ExitPlanMode", json!({"plan": key})),
        claude::calls("m1", "c4", "TodoWrite", json!({"todos": [{"content": key}]})),
        claude::calls("m1", "c5", "TaskCreate", json!({"subject": key})),
        claude::calls("m1", "c6", "Agent", json!({"description": key, "subagent_type": key})),
        claude::result("c1", &format!("[main 1a2b3c4] {key}"), json!({})),
        claude::result("c2", "", json!({"answers": {key: key}})),
        claude::user(format!("<bash-input>{key}</bash-input>")),
    ]));
    assert_no_leak(&[
        codex::meta("t1", json!({"cwd": key})),
        codex::user(key),
        codex::says(&format!("{key} <proposed_plan>{key}</proposed_plan>")),
        codex::calls("c1", "request_user_input_async", questions),
        codex::calls("c2", "shell", json!({"command": [key]})),
        codex::result("c2", key),
        codex::line("compacted", json!({"message": key})),
    ]);
    assert_no_leak(&[gemini::header(), gemini::calls("1", key, "run_shell_command", json!({"command": key}), key)]);
    assert_no_leak(&[
        json!({"origin": "peer", "author": key, "to": key, "text": key, "commits": [{"sha": "1", "subject": key}]}),
    ]);
}

#[test]
fn output_is_redacted_before_it_is_cut() {
    let result = |output: String| -> Stored {
        read(&claude::session([claude::calls("m1", "c1", "Bash", json!({})), claude::result("c1", &output, json!({}))]))
    };
    let cut_token = format!("first line\nghp_{BODY} {}", "x".repeat(289));
    let long_key = format!("-----BEGIN PRIVATE KEY-----\n{}", format!("{BODY}{BODY}\n").repeat(50));
    for output in [cut_token, long_key] {
        let dialogue = result(output).dialogue();
        assert!(dialogue.contains("[redacted]") && !dialogue.contains(&BODY[12..]), "{dialogue}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_token_goes_whatever_comes_before_it(
        pieces in prop::collection::vec(prop::sample::select(&[
            "TOKEN", "password", "--secret", "Bearer", "=", ":", " ", "\"", "'", "\\", "n", "%", "3", "[", "m", "é", "\n", "://", "@", ".",
            "-----BEGIN PRIVATE KEY-----", "-----END", "eyJhbGciOiJ", BODY, "<", ">", ";", "/", "Pwd=", "curl -u", "Cookie: a=",
        ][..]), 0..20),
    ) {
        let text = format!("{} ghp_Z{BODY}", pieces.concat());
        prop_assert!(!redact(&text).contains("ghp_Z"));
    }
}
