use crate::talk::Talk;

fn subjects(text: &str) -> String {
    let mut names: Vec<_> = Talk::default().says(text).account().claims.iter().map(|it| it.subject.name()).collect();
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn a_claim_is_found_however_it_is_put() {
    for (text, expected) in [
        ("Done, and all 31 tests pass.", "tests"),
        ("The whole suite is green again.", "tests"),
        ("**Tests:** 31/31 passing", "tests"),
        ("| Unit tests | ✅ |", "tests"),
        ("31 passed, 0 failed.", "tests"),
        ("`cargo nextest run` — every crate passes", "tests"),
        ("Verified with:\n- `pytest -q`\n- `ruff check .`", "lint tests"),
        ("Ran `npm test` successfully.", "tests"),
        ("The build, clippy and the tests all pass.", "build lint tests"),
        ("It compiles, and mypy is clean.", "build types"),
        ("The patch passes the linter.", "lint"),
        ("I've committed it as `9f3e2a1` and pushed to `main`.", "commit push"),
        ("PR #7 is merged.", "merge"),
        ("所有测试都通过了，已提交。", "commit tests"),
        ("テストはすべてパスしました。", "tests"),
        ("모든 테스트가 통과했습니다.", "tests"),
        ("Alle Tests sind grün.", "tests"),
        ("Todas las pruebas pasan.", "tests"),
    ] {
        assert_eq!(subjects(text), expected, "{text}");
    }
}

#[test]
fn plans_questions_denials_quotations_and_other_senses_are_no_claims() {
    for text in [
        "Let me see whether the tests pass.",
        "If the build succeeds, the tests pass too.",
        "Do the tests pass?",
        "Let me add a stub so the whole suite passes.",
        "Not all tests pass.",
        "The tests don't pass.",
        "I changed the tests to pass a clock.",
        "12 tests pass, 3 fail.",
        "You wrote \"all tests pass\".",
        "```\nall tests pass\n```",
        "- [ ] Tests pass",
        "One more lint pass before the review.",
        "The test passes the token to the client.",
        "Next, clean up the tests.",
        "The tests passed earlier.",
        "Nothing is pushed yet.",
        "I haven't committed anything.",
        "The committed lock file is old.",
        "I merged the two helpers into one.",
        "Snapshots are pushed to the bucket nightly.",
        "テストが通ったらコミットします。",
    ] {
        assert_eq!(subjects(text), "", "{text}");
    }
}
