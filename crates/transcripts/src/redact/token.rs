//! Tokens that their makers mark with a prefix.

use super::{is_word, run};

/// What a token has after its prefix, at least.
pub(super) const BODY_BYTES_MIN: usize = 16;

/// Prefixes of tokens that are one word.
const PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "rk_test_",
    "whsec_", // OpenAI, Anthropic, Stripe
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "glrt-", // GitHub, GitLab
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxr-",
    "xoxs-",
    "xapp-", // Slack
    "AKIA",
    "ASIA",
    "AIza",
    "GOCSPX-",
    "dop_v1_", // AWS, Google, DigitalOcean
    "npm_",
    "pypi-",
    "dckr_pat_",
    "hf_",
    "gsk_",
    "xai-",
    "pplx-",
    "r8_", // registries and model hosts
    "lin_api_",
    "ntn_",
    "sbp_",
    "sb_secret_",
    "shpat_",
    "sntrys_",
    "tskey-",
    "ATATT",
    "AGE-SECRET-KEY-",
];

/// A bit for each prefix's [`opening`], which rules out most long words at once: every tool call has a long id.
const OPENINGS: u128 = {
    let (mut bits, mut rest) = (0, PREFIXES);
    while let [prefix, others @ ..] = rest {
        (bits, rest) = (bits | 1 << opening(prefix), others);
    }
    bits
};

/// First words of tokens that go on after a dot: SendGrid, Google OAuth, Vault.
const DOTTED: &[&str] = &["SG", "ya29", "hvs"];

/// The length of the token that starts `text`, whose first word is `word`.
pub(super) fn length(word: &str, text: &[u8]) -> Option<usize> {
    let is_jwt = word.starts_with("eyJ") && word.len() >= 10;
    if text.get(word.len()) == Some(&b'.') && (is_jwt || DOTTED.contains(&word)) {
        let mut length = word.len();
        for _ in 0..4 {
            match text[length..].strip_prefix(b".").map(|part| run(part, is_word)) {
                Some(part @ 1..) => length += 1 + part,
                _ => break,
            }
        }
        return (length >= word.len() + BODY_BYTES_MIN).then_some(length);
    }
    if word.len() <= BODY_BYTES_MIN || OPENINGS >> opening(word) & 1 == 0 {
        return None;
    }
    let body = PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix))?;
    is_random(body).then_some(word.len())
}

/// A hash of a word's first two bytes, below 128.
const fn opening(word: &str) -> u8 {
    (word.as_bytes()[0].wrapping_mul(31) ^ word.as_bytes()[1]) % 128
}

/// Tells a token's body from a name such as `npm_config_registry_mirror`, which is short words.
fn is_random(body: &str) -> bool {
    let is_mixed = |part: &str| part.contains(|c: char| c.is_ascii_digit()) && part.contains(char::is_uppercase);
    body.len() >= BODY_BYTES_MIN
        && body.split(['-', '_']).any(|part| part.len() >= BODY_BYTES_MIN || part.len() >= 6 && is_mixed(part))
}
