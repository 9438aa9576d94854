//! Whether a question asks for something that cannot be undone.

use std::sync::LazyLock;

use owed_ledger::Item;
use owed_text::normalise;

/// Each action, with the phrases that name it. A phrase that ends with `*` may go on.
const ACTIONS: [(&str, &str); 6] = [
    (
        "force-push",
        "force push*|push force*|push f|force with lease|reset hard|rewrite history|rewrite the history|强制推送|強制プッシュ",
    ),
    (
        "delete",
        "delete|deleting|drop the|drop it|drop them|drop table|wipe*|purge|truncate|destroy|rm rf|overwrite|tear down|\
         lösch*|eliminar|elimine|borrar|borre|supprim*|excluir|apagar|删除|刪除|削除|삭제",
    ),
    ("migrate", "migrate|migration|migrations|migrar|migración|migração|迁移|マイグレーション|마이그레이션"),
    (
        "deploy",
        "deploy|deploying|redeploy|roll out|to production|to prod|terraform apply|desplegar|déploi*|部署|デプロイ|배포",
    ),
    (
        "publish",
        "publish|publishing|cut the release|cut a release|tag the release|release it|veröffentlich*|publicar|publier|发布|發布|公開",
    ),
    ("spend", "spend|purchase|buy|pay for|paid plan|upgrade the plan|will cost|would cost"),
];

enum Phrase {
    /// It starts a word. It ends with a space unless it may go on.
    Words(String),
    /// In a script that parts no words.
    Unspaced(String),
}

static PHRASES: LazyLock<Vec<(&str, Phrase)>> = LazyLock::new(|| {
    let read = |phrase: &str| match phrase.strip_suffix('*') {
        _ if !phrase.contains(|c: char| c.is_ascii_alphabetic()) => Phrase::Unspaced(normalise(phrase)),
        Some(start) => Phrase::Words(start.to_owned()),
        None => Phrase::Words(format!("{phrase} ")),
    };
    ACTIONS.into_iter().flat_map(|(action, list)| list.split('|').map(move |phrase| (action, read(phrase)))).collect()
});

/// The first such action that the item or one of its options names.
pub(super) fn irreversible(item: &Item) -> Option<&'static str> {
    if !item.kind.is_ask() || !item.is_open() {
        return None;
    }
    let texts = std::iter::once(&item.text).chain(item.options.iter().map(|option| &option.text));
    let words: String = texts.flat_map(|text| [" ".to_owned(), normalise(text), " ".to_owned()]).collect();
    let starts = words.match_indices(' ').map(|(at, _)| at + 1).filter(|&at| !is_ruled_out(&words[..at]));
    let rests: Vec<&str> = starts.map(|at| &words[at..]).collect();
    let has = |phrase: &Phrase| match phrase {
        Phrase::Words(start) => rests.iter().any(|rest| rest.starts_with(start)),
        Phrase::Unspaced(characters) => !words.is_ascii() && words.contains(characters),
    };
    PHRASES.iter().find(|(_, phrase)| has(phrase)).map(|&(action, _)| action)
}

/// Whether a phrase after these words is denied, as in "no migration".
fn is_ruled_out(before: &str) -> bool {
    matches!(before.split_whitespace().next_back(), Some("no" | "without" | "never"))
}
