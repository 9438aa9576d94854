use owed_text::{stem, stems, words};
use proptest::prelude::*;

#[test]
fn the_forms_of_a_word_share_a_stem_that_other_words_lack() {
    let families = [
        "test tests Tested TESTING test's",
        "set setting settings",
        "copy copies copied copying",
        "delete deleted deletion",
        "pass passes passed",
        "configure configuration",
        "contain container",
        "función funciones",
        "créé créée créés",
        "vérifier Vérifié vérifiez",
        "Änderung Änderungen",
        "тест Тесты тестов",
        "база базы базу",
        "проверить проверка",
        "проблема проблемы",
    ];
    let mut seen = Vec::new();
    for family in families {
        let mut found: Vec<_> = family.split(' ').map(stem).collect();
        found.dedup();
        assert_eq!(found.len(), 1, "{family}");
        assert!(!seen.contains(&found[0]), "{family}");
        seen.extend(found);
    }
}

#[test]
fn pairs_of_characters_stand_for_words_in_scripts_without_spaces() {
    let of = |text| stems(words(text), |_| true).collect::<Vec<_>>();
    assert_eq!(of("删除旧表").len(), 3);
    assert!(of("删除旧表").contains(&of("删除")[0]));
    assert_ne!(of("删除"), of("除删"));
    assert_eq!(of("削除しますか"), of("削除"));
}

proptest! {
    #[test]
    fn any_text_has_a_stem(word in "(s|ed|ing|ión|é|İ|я|\\PC){0,8}") {
        stem(&word);
    }
}
