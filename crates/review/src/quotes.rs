//! Finds a model's quotation in what was really said.

use std::ops::Range;

/// Every place, in bytes, where `quote` stands in `text` as whole words. Letter case, spacing and punctuation may
/// differ, since models drop Markdown and straighten quotation marks.
pub(crate) fn places(text: &str, quote: &str) -> Vec<Range<usize>> {
    let (wanted, _) = letters(quote);
    if wanted.is_empty() {
        let signs = Some(quote.trim()).filter(|signs| !signs.is_empty());
        return signs.iter().flat_map(|signs| text.match_indices(signs)).map(|(at, it)| at..at + it.len()).collect();
    }
    let (said, sources) = letters(text);
    let is_letter = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    let in_word = |at: usize| is_letter(text.as_bytes()[..at].last()) && is_letter(text.as_bytes().get(at));
    let found = said.match_indices(&wanted).map(|(at, _)| sources[at].start..sources[at + wanted.len() - 1].end);
    found.filter(|place| !in_word(place.start) && !in_word(place.end)).collect()
}

/// The first place where the person wrote `quote` themselves, outside what they pasted or quoted.
pub(crate) fn own_place(text: &str, quote: &str) -> Option<Range<usize>> {
    let own = owed_classifier::classify(text);
    let is_own = |at: usize| own.iter().any(|fragment| fragment.range.contains(&at));
    places(text, quote).into_iter().find(|place| is_own(place.start) && is_own(place.end - 1))
}

/// Widens a place to whole sentences, so that two quotations of one sentence give the same item.
pub(crate) fn sentence(text: &str, place: &Range<usize>) -> Range<usize> {
    let (mut words, mut whole) = (Vec::new(), place.clone());
    let touches = |range: &Range<usize>| range.start < place.end && place.start < range.end;
    for line in owed_text::lines(text, |_| None).into_iter().filter(|line| touches(&line.range)) {
        for sentence in owed_text::sentences(text, line.range, &mut words).filter(|it| touches(&it.range)) {
            whole = whole.start.min(sentence.range.start)..whole.end.max(sentence.range.end);
        }
    }
    whole
}

/// The letters and digits in lower case, and for each of their bytes the character of `text` that it came from.
fn letters(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut letters, mut sources) = (String::new(), Vec::new());
    for (at, character) in text.char_indices().filter(|(_, character)| character.is_alphanumeric()) {
        letters.extend(character.to_lowercase());
        sources.resize(letters.len(), at..at + character.len_utf8());
    }
    (letters, sources)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(text: &'a str, quote: &str) -> Vec<&'a str> {
        places(text, quote).into_iter().map(|place| &text[place]).collect()
    }

    #[test]
    fn a_quote_may_lose_its_markup_but_no_word() {
        assert_eq!(found("Don’t **push** `main` yet.", "don't push main"), ["Don’t **push** `main"]);
        assert_eq!(found("İyi, 先不要推送。", "不要推送"), ["不要推送"]);
        assert_eq!(found("fine 👍", "👍"), ["👍"]);
        for quote in ["do push", "no", "", " "] {
            assert_eq!(found("Do not push now.", quote), [""; 0], "{quote}");
        }
    }

    #[test]
    fn a_quote_widens_to_its_sentence() {
        let text = "Done. The branch v1.2 still needs a merge. Bye.\nNext";
        assert_eq!(&text[sentence(text, &places(text, "still needs")[0])], "The branch v1.2 still needs a merge.");
        assert_eq!(&text[sentence(text, &places(text, "next")[0])], "Next");
    }
}
