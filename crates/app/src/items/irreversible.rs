//! Whether a question asks for something that cannot be undone.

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

/// The first such action that the item or one of its options names.
pub(super) fn irreversible(item: &Item) -> Option<&'static str> {
    if !item.kind.is_ask() || !item.is_open() {
        return None;
    }
    let texts = std::iter::once(&item.text).chain(item.options.iter().map(|option| &option.text));
    let words: String = texts.flat_map(|text| [" ".to_owned(), normalise(text), " ".to_owned()]).collect();
    let has = |phrase: &str| match phrase.strip_suffix('*') {
        _ if !phrase.is_ascii() && !phrase.contains(|c: char| c.is_ascii_alphabetic()) => {
            !words.is_ascii() && words.contains(&normalise(phrase))
        }
        Some(start) => words.match_indices(start).any(|(at, _)| is_put_forward(&words[..at])),
        None => words
            .match_indices(phrase)
            .any(|(at, _)| is_put_forward(&words[..at]) && words[at + phrase.len()..].starts_with(' ')),
    };
    ACTIONS.into_iter().find(|(_, phrases)| phrases.split('|').any(has)).map(|(action, _)| action)
}

/// Whether a phrase after these words starts a word, and is not ruled out as in "no migration".
fn is_put_forward(before: &str) -> bool {
    before.ends_with(' ') && !matches!(before.split_whitespace().next_back(), Some("no" | "without" | "never"))
}
