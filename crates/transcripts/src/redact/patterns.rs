//! The table of what counts as a secret.

use super::place::Place;
use super::plausible::{self, Candidate};

pub(super) struct Pattern {
    /// Looked for in any case.
    pub(super) keywords: &'static [&'static str],
    pub(super) place: Place,
    /// A regex for what follows the keyword at once. The secret is the group that took part in the match. If there is
    /// none, it is the keyword and the whole match.
    pub(super) then: &'static str,
    /// Tells a secret from prose, code and placeholders of the same shape.
    pub(super) is_secret: fn(&Candidate<'_>) -> bool,
}

/// Prefixes of tokens that are one word.
#[rustfmt::skip]
const TOKEN_PREFIXES: &[&str] = &[
    // OpenAI, Anthropic, Stripe
    "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_",
    // GitHub, GitLab
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-",
    // Slack
    "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-",
    // AWS, Google, DigitalOcean
    "AKIA", "ASIA", "AIza", "GOCSPX-", "dop_v1_",
    // Registries and model hosts
    "npm_", "pypi-", "dckr_pat_", "hf_", "gsk_", "xai-", "pplx-", "r8_",
    // Linear, Notion, Supabase, Shopify, Sentry, Tailscale, Atlassian, age
    "lin_api_", "ntn_", "sbp_", "sb_secret_", "shpat_", "sntrys_", "tskey-", "ATATT", "AGE-SECRET-KEY-",
];

/// Every name of a secret has one of these at or near its end.
const NAME_STEMS: &[&str] = &["secret", "token", "pass", "pwd", "credential", "key"];

/// The rest of a name after its stem.
macro_rules! name_end {
    () => {
        r"[_-]*(?i:word|wd|phrase|s|base)?[_-]*"
    };
}

/// A value up to the next delimiter. A few `=` or `:` may belong to it, and so may a full stop that is not its last.
macro_rules! bare_value {
    () => {
        r#"((?:[^\s"'`\\,;&()\[\]<>}=:]*[=:]){0,8}(?:[^\s"'`\\,;&()\[\]<>}=:]*[^\s"'`\\,;&()\[\]<>}=:.])?)"#
    };
}

/// What is between quotation marks, or else one word of a shell.
macro_rules! argument {
    () => {
        r#"(?:'([^'\n]+)'|\\?"([^"\\\n]+)\\?"|([^\s"'`\\;|]+))"#
    };
}

/// `user:password`, as an option's value.
macro_rules! user_and_password {
    () => {
        r#"[ =]*(?:'[^':\s]*:([^'\n]+)'|\\?"[^":\s]*:([^"\\\n]+)\\?"|[^\s"':]*:['"]?([^\s"'`\\;|]+))"#
    };
}

/// A list of cookies, from the first value that is neither empty nor a placeholder.
macro_rules! cookies {
    () => {
        concat!(
            r#"[ "'\\]*(?:[\w.-]+=(?:""|[$<{\[*%][^\s;:=]*)?; ?)*"#,
            r#"[\w.-]+=([^\s;"'`\\$<{\[*%][^\s;"'`\\]*(?:; ?[\w.-]+=[^\s;"'`\\]*)*)"#,
        )
    };
}

pub(super) const PATTERNS: [Pattern; 21] = [
    // ghp_…
    Pattern { keywords: TOKEN_PREFIXES, place: Place::TokenStart, then: r"[\w-]+", is_secret: plausible::token },
    // SendGrid, Google OAuth, Vault
    Pattern {
        keywords: &["SG.", "ya29.", "hvs."],
        place: Place::TokenStart,
        then: r"[\w-]+(?:\.[\w-]+){0,3}",
        is_secret: plausible::dotted_token,
    },
    // A JWT
    Pattern {
        keywords: &["eyJ"],
        place: Place::TokenStart,
        then: r"[\w-]{7,}(?:\.[\w-]+){1,4}",
        is_secret: plausible::dotted_token,
    },
    // A private key's body. Without a footer, it ends where the base 64 does.
    Pattern {
        keywords: &["-----BEGIN"],
        place: Place::Anywhere,
        then: concat!(
            r"[ A-Z0-9]*PRIVATE KEY[ A-Z0-9]*-*\s*(?:",
            r"([^\s-](?:-{0,4}[^-])*?)\s*-----END|",
            r"((?:\s*(?:(?:-{0,4}[^\s-]){24,}|[^\sA-Za-z-]+))+)(?:-{0,4}(?:\s|$)|-----))",
        ),
        is_secret: |_| true,
    },
    // API_KEY=…, "password": "…"
    Pattern {
        keywords: NAME_STEMS,
        place: Place::BeforeSign,
        then: concat!(
            name_end!(),
            r#"[ "'\\]*[=:](?:[ "'\\=:]*"([^ "'\\=:\n](?:[^"\n]*[^"\\\n])?)\\*"|"#,
            r#"[ "'\\=:]*'([^ "'\\=:\n](?:[^'\n]*[^'\\\n])?)\\*'|[ "'\\=:]*"#,
            bare_value!(),
            ")",
        ),
        is_secret: plausible::assigned,
    },
    // API key: …, **Password:** `…`, also with the value on a line below
    Pattern {
        keywords: NAME_STEMS,
        place: Place::BeforeSign,
        then: concat!(name_end!(), r#"[*`"']* ?[:=][*`"' \t]*(?:(?:\r?\n|\\n)[*`"' \t]*){0,3}"#, bare_value!()),
        is_secret: plausible::labelled,
    },
    // My API key is …
    Pattern {
        keywords: &["key is ", "token is ", "secret is ", "password is "],
        place: Place::Anywhere,
        then: concat!(r#"[`"']?"#, bare_value!()),
        is_secret: plausible::told,
    },
    // --token …
    Pattern {
        keywords: NAME_STEMS,
        place: Place::InOption,
        then: concat!(name_end!(), r#" [ "'\\]*"#, bare_value!()),
        is_secret: plausible::option_value,
    },
    // Authorization: Bearer …
    Pattern {
        keywords: &["Bearer ", "Basic ", "Token "],
        place: Place::WordStart,
        then: bare_value!(),
        is_secret: plausible::credential,
    },
    // <password>…</password>
    Pattern {
        keywords: NAME_STEMS,
        place: Place::InTag,
        then: concat!(
            name_end!(),
            r"(?: [^<>\n]*)?>(?:<!\[CDATA\[([^<\]\n]+)\]\]>|\s*([^<\s](?:[^<\n]*[^<\s])?)\s*)</"
        ),
        is_secret: plausible::element,
    },
    // Server=db;Pwd=…;
    Pattern {
        keywords: &["pwd=", "password="],
        place: Place::WordStart,
        then: r#"\{([^{}\n]+)\};|((?:[^\s;"'`\\=]*=){0,8}[^\s;"'`\\=]*)"#,
        is_secret: plausible::connection_password,
    },
    // CREATE USER … PASSWORD '…'
    Pattern {
        keywords: &["password '", "password('", "identified by '", "_password by '"],
        place: Place::Anywhere,
        then: r"((?:[^'\n]|'')+)'",
        is_secret: plausible::sql_password,
    },
    // postgres://user:…@host
    Pattern {
        keywords: &["://", r":\/\/"],
        place: Place::BeforeAt,
        then: r#"[^\s"'`/:]*:(?:([^\s"'`/]+)@|((?:[^\s"'`:@]|:+[^\s"'`:@/])+(?:@[^\s"'`:@/]+)*)@[\w\[])"#,
        is_secret: plausible::url_password,
    },
    // curl -u user:…
    Pattern {
        keywords: &[" -"],
        place: Place::BeforeCurlOption(b"uU"),
        then: concat!("[^uU]*[uU]", user_and_password!()),
        is_secret: plausible::literal,
    },
    Pattern {
        keywords: &[" --user", " --proxy-user"],
        place: Place::InCommand(&["curl"]),
        then: user_and_password!(),
        is_secret: plausible::literal,
    },
    // mysql -p…
    Pattern {
        keywords: &[" -p"],
        place: Place::InCommand(&["mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb", "mariadb-dump"]),
        then: argument!(),
        is_secret: plausible::password_argument,
    },
    // sshpass -p …
    Pattern {
        keywords: &["sshpass -p"],
        place: Place::WordStart,
        then: concat!(" ?", argument!()),
        is_secret: plausible::literal,
    },
    // Cookie: session=…; other=…
    Pattern {
        keywords: &["cookie:", "cookie\":", "cookie':", "--cookie "],
        place: Place::Anywhere,
        then: cookies!(),
        is_secret: plausible::cookies,
    },
    // curl -b session=…
    Pattern {
        keywords: &[" -"],
        place: Place::BeforeCurlOption(b"b"),
        then: concat!("[^b]*b", cookies!()),
        is_secret: plausible::cookies,
    },
    // Whoever has a chat webhook's address can post to it. JSON may escape its slashes.
    Pattern {
        keywords: &["hooks.slack.com", "webhook.office.com"],
        place: Place::Anywhere,
        then: r"\\*/(?:services|workflows|triggers|webhookb2)\\*/([\w@-]+(?:\\*/[\w-]+)+)",
        is_secret: plausible::literal,
    },
    Pattern {
        keywords: &["/webhooks"],
        place: Place::InAddress("discord"),
        then: r"\\*/(\d+\\*/[\w-]+)",
        is_secret: plausible::literal,
    },
];
