use owed_text::{hash, normalise, words};
use proptest::prelude::*;

#[test]
fn the_normal_form_is_fixed_because_ids_derive_from_it() {
    for (text, normal) in [
        ("**Shall I** drop `total_float` (v1.2)?", "shall i drop total float v1 2"),
        ("It's the users' file, isn’t it", "it's the users file isn’t it"),
        ("Удалить ΟΔΟΣ, Café?", "удалить οδος café"),
        ("CIを続けますか？", "ci を 続 け ま す か"),
        ("👍 …", ""),
    ] {
        assert_eq!(normalise(text), normal);
    }
}

#[test]
fn a_hash_is_the_same_everywhere_and_ignores_case_and_apostrophes() {
    assert_eq!(hash("Foobar"), 0x8594_4171_f739_67e8);
    assert_eq!(hash("DON’T"), hash("don't"));
    assert_eq!(hash("Тест"), hash("тест"));
    assert_ne!(hash("we'll"), hash("well"));
    assert_eq!(words("'main'を").next(), Some(("main'", hash("main"))));
}

proptest! {
    #[test]
    fn a_word_hashes_alike_alone_and_in_its_text(text in "([a-zA-Z0-9'’ é続]|\\PC){0,40}") {
        for (word, found) in words(&text) {
            prop_assert!(!word.is_empty());
            prop_assert_eq!(hash(word), found);
        }
    }
}
