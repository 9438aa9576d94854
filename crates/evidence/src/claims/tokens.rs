//! The words that claims are made of, in the languages that the readers know.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use owed_text::{LITERAL, Start, Word, words};

use crate::shell;
use crate::{Check, Shipment};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Check(Check),
    /// "Compiles" is a subject and its verb at once.
    Passing(Check),
    Pass,
    /// It says that a check passes only when one is named before it.
    Clean,
    Verified,
    Failure,
    /// It stands for every check: "all pass".
    Everything,
    Shipped(Shipment),
    /// It makes a plan, a wish or a condition of what follows.
    Unreal,
    /// It does so to what comes before it, as Japanese and Korean endings do.
    UnrealEnding,
    /// It tells of an earlier state.
    Past,
    Not,
    To,
    And,
    But,
    /// It may stand between a subject and its verb, and narrows nothing.
    Filler,
    Number,
    Literal,
    Other,
}

#[derive(Debug, Clone)]
pub(super) struct Token<'a> {
    pub(super) meaning: Meaning,
    /// In lower case.
    pub(super) word: String,
    /// The text between it and the token before.
    pub(super) gap: &'a str,
    pub(super) start: Start,
    /// The words of a command or a program that it names.
    pub(super) named: Option<String>,
}

const VOCABULARY: [(Meaning, &str); 25] = [
    (
        Meaning::Check(Check::Tests),
        "test|tests|specs|suite|suites|e2e|testsuite|pruebas|testes|测试|測試|テスト|테스트",
    ),
    (Meaning::Check(Check::Build), "build|builds|compilation|compilación|compilação|构建|建置|编译|編譯|ビルド|빌드"),
    (
        Meaning::Check(Check::Types),
        "typecheck|the typechecks|typechecking|type check|type checks|type checking|types|型チェック|类型检查|型別檢查|타입 체크",
    ),
    (
        Meaning::Check(Check::Lint),
        "lint|lints|linter|linters|linting|clippy|vet|fmt|format check|format checks|リント|린트",
    ),
    (Meaning::Check(Check::Several), "checks|gate|gates|ci|validation|verification|hooks|hook"),
    (
        Meaning::Passing(Check::Build),
        "compiles|compiled successfully|compiled cleanly|builds successfully|builds cleanly|builds clean|builds fine|built successfully|compile cleanly|compile successfully",
    ),
    (Meaning::Passing(Check::Types), "typechecks|no type errors|no typescript errors|zero type errors"),
    (Meaning::Passing(Check::Lint), "no lint errors|no linting errors|no lint issues|0 lint issues|zero lint issues"),
    (
        Meaning::Pass,
        "pass|passes|passed|passing|green|succeeds|succeeded|succeed|successful|bestanden|bestehen|grün|erfolgreich|laufen durch|pasan|pasa|pasaron|pasando|passent|passe|passam|passando|passaram|verde|vert|verts|réussi|réussis|通过|通過|全绿|全綠|成功|パス|通り|通っ|合格|통과|성공",
    ),
    (
        Meaning::Clean,
        "clean|ok|0 issues|zero issues|no issues|0 errors|zero errors|no errors|0 failures|no failures|zero failures|0 fail|0 failed|sauber|limpio|limpo|乾淨|干净",
    ),
    (Meaning::Verified, "verified|validated|verification passed|validation passed"),
    (
        Meaning::Failure,
        "fail|fails|failed|failing|failure|failures|pre existing|preexisting|unrelated|flaky|flake|except|rejected|broken|fehlgeschlagen|schlägt fehl|schlagen fehl|falla|fallan|falha|falham|échec|échoue|échouent|失败|失敗|실패",
    ),
    (Meaning::Everything, "everything|everything's|全部|全て|すべて|모두|alles"),
    (
        Meaning::Shipped(Shipment::Commit),
        "committed|committet|commité|commitado|commiteado|已提交|提交了|已 commit|コミットしました|コミット済|커밋했|커밋 완료",
    ),
    (
        Meaning::Shipped(Shipment::Push),
        "pushed|gepusht|poussé|pusheado|已推送|推送了|已 push|プッシュしました|プッシュ済|push しました|push 済|푸시했|푸시 완료",
    ),
    (
        Meaning::Shipped(Shipment::Merge),
        "merged|gemergt|fusionné|mergeado|已合并|已合併|マージしました|マージ済|머지했|병합했",
    ),
    (
        Meaning::Unreal,
        "if|whether|requested|now check|now run|once|until|unless|when|whenever|before|should|would|could|might|may|can|will|i'll|we'll|it'll|they'll|i'd|ensure|ensures|ensuring|let|let's|make|makes|making|need|needs|must|want|expect|expected|going|try|please|verify|verifying|confirm|confirming|checking|wait|waiting|be|get|gets|keep|keeps|requires|assume|claimed|claims|said|wenn|falls|ob|sollte|sollten|damit|si|cuando|para que|quando|quand|確認|确认|如果|确保|確保|讓|让|是否|应该|應該|需要",
    ),
    (Meaning::UnrealEnding, "たら|れば|するか|ように|すること|ません|ていない|하면|되면|하는지|하도록|하지|후에"),
    (Meaning::Past, "previously|earlier|originally|used to|had"),
    (
        Meaning::Not,
        "not|no|never|nothing|none|neither|nor|without|cannot|can't|don't|doesn't|didn't|isn't|aren't|wasn't|weren't|haven't|hasn't|won't|nicht|noch nicht|kein|keine|não|pas|未|没有|沒有|没|沒|不",
    ),
    (Meaning::To, "to"),
    (Meaning::And, "and|plus|und|y|e|et|和|与|與|と"),
    (Meaning::But, "but|though|although|because|since|so|while|aber|pero|mais|mas|但"),
    (
        Meaning::Filler,
        "the|all|both|full|whole|entire|complete|unit|automated|existing|is|are|was|were|now|still|again|also|has|have|remain|remains|stays|already|fully|run|runs|ran|i|i've|we|we've|just|been|successfully|it's|that's|local|locally|total|of|quality|final",
    ),
    (
        Meaning::Filler,
        "alle|die|der|sind|ist|jetzt|todos|todas|los|las|os|as|tous|les|sont|están|estão|en|au|所有|全|均|都|已|个|個|件|が|は|も|に|を|모든|가|이|는",
    ),
];

const PHRASE_WORDS_MAX: usize = 8;

static PHRASES: LazyLock<BTreeMap<Vec<u64>, Meaning>> = LazyLock::new(|| {
    let entries =
        VOCABULARY.into_iter().flat_map(|(meaning, list)| list.split('|').map(move |phrase| (phrase, meaning)));
    entries.map(|(phrase, meaning)| (words(phrase).map(|(_, hash)| hash).collect(), meaning)).collect()
});

/// The sentence's words, with each phrase of the vocabulary as one. A tick is a word for passing.
pub(super) fn tokens<'a>(text: &'a str, words: &[Word]) -> Vec<Token<'a>> {
    let hashes: Vec<u64> = words.iter().map(|word| word.hash).collect();
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = words.get(at) {
        let mut lengths = (1..=PHRASE_WORDS_MAX.min(words.len() - at)).rev();
        let phrase = lengths.find_map(|length| Some((length, *PHRASES.get(&hashes[at..at + length])?)));
        let (length, end) =
            phrase.map_or((1, first.range.end), |(length, _)| (length, words[at + length - 1].range.end));
        let word = text[first.range.start..end].to_lowercase();
        let gap = at.checked_sub(1).map_or("", |before| &text[words[before].range.end..first.range.start]);
        let (meaning, named) = match phrase {
            Some((_, meaning)) => (meaning, None),
            None if first.hash == LITERAL => literal(&text[first.range.clone()]),
            None if word.bytes().all(|byte| byte.is_ascii_digit()) && word.len() < 7 => (Meaning::Number, None),
            None if is_commit_id(&word) => (Meaning::Literal, Some(word.clone())),
            None => {
                Check::of_program(&word).map_or((Meaning::Other, None), |it| (Meaning::Check(it), Some(word.clone())))
            }
        };
        tokens.push(Token { meaning, word, gap, start: first.start, named });
        at += length;
        if text[end..].trim_start_matches([' ', ':', '*', '|']).starts_with(['✅', '✓', '✔']) {
            tokens.push(Token {
                meaning: Meaning::Clean,
                word: String::new(),
                gap: "",
                start: Start::Anywhere,
                named: None,
            });
        }
    }
    tokens
}

fn literal(source: &str) -> (Meaning, Option<String>) {
    let Some(code) = source.strip_prefix('`').map(|code| code.trim_matches('`')) else {
        return (Meaning::Literal, None);
    };
    if is_commit_id(code) {
        return (Meaning::Literal, Some(code.to_owned()));
    }
    // A lone path or name is no command, though a script may be called so.
    if !code.contains(' ') {
        let check =
            Check::of_program(code).or_else(|| Check::of_task(code).filter(|_| !code.contains(['.', '/', '_'])));
        return check.map_or((Meaning::Literal, None), |check| (Meaning::Check(check), Some(code.to_owned())));
    }
    let commands = shell::commands(code);
    let checked = commands.iter().rev().find_map(|command| Some((*Check::made_by(command).first()?, command)));
    checked.map_or((Meaning::Literal, None), |(check, it)| {
        (Meaning::Check(check), Some(it.words().collect::<Vec<_>>().join(" ")))
    })
}

fn is_commit_id(word: &str) -> bool {
    (7..=40).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.contains(char::is_numeric)
}

/// The tokens before `at` that belong to its statement.
pub(super) fn statement_before<'t, 'a>(tokens: &'t [Token<'a>], at: usize) -> &'t [Token<'a>] {
    let starts = |token: &Token| {
        token.meaning == Meaning::But || token.gap.contains(['—', '–', ';', '；', '→']) || token.gap.contains(" - ")
    };
    &tokens[tokens[..=at].iter().rposition(starts).unwrap_or(0)..at]
}

/// Whether the words around `at` make it a plan, a condition or a thing of the past.
pub(super) fn is_unreal(tokens: &[Token], at: usize) -> bool {
    let opens_with_condition =
        tokens[0].meaning == Meaning::Unreal && crate::phrases::is_one_of(&tokens[0].word, "if|when|once|unless");
    let is_aim =
        tokens[0].meaning == Meaning::Unreal && statement_before(tokens, at).first().is_some_and(|it| it.word == "so");
    opens_with_condition
        || is_aim
        || statement_before(tokens, at).iter().any(|token| matches!(token.meaning, Meaning::Unreal | Meaning::Past))
        || tokens[at + 1..].iter().take(3).any(|token| matches!(token.meaning, Meaning::UnrealEnding | Meaning::Past))
}
