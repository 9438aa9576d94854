//! The marks that end a sentence, in every script.

/// Whether the mark can end a sentence.
pub fn is_stop(c: char) -> bool {
    // After the East Asian stops come those of Urdu, the Indic scripts, Armenian, Ethiopic, Burmese and Khmer.
    matches!(c, '.' | '!' | '‼' | '！' | '。' | '｡' | '۔' | '।' | '॥' | '։' | '።' | '။' | '។') || is_question_mark(c)
}

pub fn is_question_mark(c: char) -> bool {
    // The last is the Greek one, which looks like a semicolon.
    matches!(c, '?' | '？' | '؟' | '⁇' | '⁈' | '⁉' | '፧' | '\u{37e}')
}

/// Whether a question mark follows the last word, outside any code or quotation.
pub fn is_question(text: &str) -> bool {
    text.chars().rev().take_while(|c| !c.is_alphanumeric() && !matches!(c, '`' | '"')).any(is_question_mark)
}
