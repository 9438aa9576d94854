use owed_ledger::{ItemKind, Outcome};

use crate::talk::talk;

struct Dialogue {
    offer: &'static str,
    yes: &'static [&'static str],
    no: &'static [&'static str],
    later: &'static str,
    question_back: &'static str,
    choice: &'static str,
    second: &'static [&'static str],
    request: &'static str,
}

const DIALOGUES: [Dialogue; 7] = [
    Dialogue {
        offer: "Der Fehler ist behoben. Soll ich auch die Tests anpassen?",
        yes: &["ja", "Ja, bitte", "klar, mach das"],
        no: &["nein", "lieber nicht"],
        later: "noch nicht",
        question_back: "Welche Tests sind das?",
        choice: "Welche Variante möchtest du?\n1. Eine Datei\n2. Eine Tabelle",
        second: &["2", "die zweite", "nimm 2"],
        request: "Bitte starte den Server neu.",
    },
    Dialogue {
        offer: "El error está corregido. ¿Quieres que actualice las pruebas?",
        yes: &["sí", "si", "dale", "sí, por favor"],
        no: &["no", "mejor no"],
        later: "ahora no",
        question_back: "¿Cuáles pruebas son?",
        choice: "¿Cuál prefieres?\n1. Un archivo\n2. Una tabla",
        second: &["la segunda", "opción 2"],
        request: "Por favor, reinicia el servidor.",
    },
    Dialogue {
        offer: "Le bug est corrigé. Veux-tu que je mette à jour les tests ?",
        yes: &["oui", "vas-y", "Oui, merci"],
        no: &["non", "pas besoin"],
        later: "pas maintenant",
        question_back: "Quels sont les tests ?",
        choice: "Quelle option préfères-tu ?\n1. Un fichier\n2. Une table",
        second: &["la deuxième", "la 2"],
        request: "Merci de redémarrer le serveur.",
    },
    Dialogue {
        offer: "O erro está corrigido. Quer que eu atualize os testes?",
        yes: &["sim", "pode fazer", "sim, por favor"],
        no: &["não", "melhor não"],
        later: "agora não",
        question_back: "Qual é o teste?",
        choice: "Qual você prefere?\n1. Um arquivo\n2. Uma tabela",
        second: &["a segunda", "opção 2"],
        request: "Por favor, reinicie o servidor agora e me diga o resultado.",
    },
    Dialogue {
        offer: "修正しました。テストも更新しましょうか？",
        yes: &["はい", "はい、お願いします。", "お願いします"],
        no: &["いいえ", "不要です"],
        later: "あとで",
        question_back: "どのテストですか",
        choice: "どちらにしますか。\n１．ファイル\n２．テーブル",
        second: &["２", "2でお願いします", "後者で"],
        request: "サーバーを再起動してください。",
    },
    Dialogue {
        offer: "错误已经修好了。要我更新测试吗？",
        yes: &["好的", "可以", "是的，谢谢"],
        no: &["不用了", "不要"],
        later: "先不用",
        question_back: "是哪些测试？",
        choice: "你想选哪个方案？\n1、用文件\n2、用数据表",
        second: &["2", "第二个", "选2"],
        request: "请重启服务器。",
    },
    Dialogue {
        offer: "오류를 수정했습니다. 테스트도 업데이트할까요?",
        yes: &["네", "좋아요", "네, 해주세요"],
        no: &["아니요", "필요 없어요"],
        later: "나중에",
        question_back: "어떤 테스트인가요?",
        choice: "어느 쪽으로 할까요?\n1. 파일\n2. 테이블",
        second: &["2번", "두 번째"],
        request: "서버를 다시 시작해 주세요.",
    },
];

fn closing(reply: &str, answer: &str) -> Option<(Outcome, String)> {
    talk().agent(reply).you(answer).ledger.items()[0]
        .closing()
        .map(|closing| (closing.outcome, closing.chosen.concat()))
}

#[test]
fn yes_no_and_not_now() {
    for dialogue in DIALOGUES {
        let outcome = |answer: &str| closing(dialogue.offer, answer).map(|(outcome, _)| outcome);
        assert_eq!(talk().agent(dialogue.offer).ledger.items()[0].kind, ItemKind::Offer, "{}", dialogue.offer);
        dialogue.yes.iter().for_each(|yes| assert_eq!(outcome(yes), Some(Outcome::Accepted), "{yes}"));
        dialogue.no.iter().for_each(|no| assert_eq!(outcome(no), Some(Outcome::Declined), "{no}"));
        assert_eq!(outcome(dialogue.later), Some(Outcome::Deferred), "{}", dialogue.later);
        assert_eq!(outcome(dialogue.question_back), None, "{}", dialogue.question_back);
    }
}

#[test]
fn choices() {
    for dialogue in DIALOGUES {
        for second in dialogue.second {
            assert_eq!(closing(dialogue.choice, second), Some((Outcome::Accepted, "2".to_owned())), "{second}");
        }
    }
}

#[test]
fn requests() {
    for dialogue in DIALOGUES {
        assert!(talk().agent(dialogue.request).last.waits_on_person, "{}", dialogue.request);
    }
}
