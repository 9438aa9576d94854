//! Cuts a line of a reply where it turns to another claim: "A1 B3 I checked, C: no longer true".

use crate::vet::{ClaimId, Run};

/// The part of a line that is about one claim.
pub(super) struct Part<'a> {
    pub(super) id: ClaimId,
    pub(super) option: Option<usize>,
    pub(super) text: &'a str,
    /// The text after the letter and the number.
    pub(super) rest: &'a str,
}

/// What comes before the first letter, and the parts from there on. In mid-sentence, as in "not B3", no part begins.
pub(super) fn parts<'a>(line: &'a str, run: &Run, at_prompt: bool) -> (&'a str, Vec<Part<'a>>) {
    let (mut heads, mut offset, mut may_begin) = (Vec::new(), 0, true);
    for piece in line.split_inclusive(char::is_whitespace) {
        let (word, is_first) = (piece.trim_end(), offset == 0);
        // At our prompt the first colon may be left out, except after the letters that are words.
        let bare = (is_first && at_prompt && !["A", "a", "I", "i"].contains(&word)).then_some(word);
        let letter = word.strip_suffix(':').or(bare).and_then(ClaimId::parse).map(|id| (id, None));
        let picked = pick(word, None).map(|(id, number)| (id, Some(number)));
        let is_held = |id: ClaimId| run.claim(id).is_some();
        // A letter that no claim has is a slip, and must not be taken for words about the first claim.
        let head = picked.filter(|(id, _)| is_held(*id)).or(letter.filter(|(id, _)| is_first || is_held(*id)));
        let head = head.filter(|_| may_begin);
        heads.extend(head.map(|(id, option)| (id, option, offset, offset + word.len())));
        may_begin = head.is_some_and(|(_, option)| option.is_some())
            || word.ends_with([',', ';', '.'])
            || may_begin && matches!(word, "" | "and");
        offset += piece.len();
    }
    let mut starts = heads.iter().map(|&(_, _, start, _)| start).chain([line.len()]);
    let opening = line[..starts.next().unwrap_or_default()].trim();
    let parts = heads.iter().zip(starts).map(|(&(id, option, start, head_end), end)| {
        let rest = line[head_end..end].trim().trim_end_matches([',', ';']);
        Part { id, option, text: line[start..end].trim(), rest: if rest == "and" { "" } else { rest } }
    });
    (opening, parts.collect())
}

/// Words with no letter, as if they were about the claim `id`.
pub(super) fn unlettered(text: &str, id: ClaimId, may_pick: bool) -> Part<'_> {
    let (head, rest) = text.split_once(' ').map_or((text, ""), |(head, rest)| (head, rest.trim()));
    // "2 migrations are missing" does not pick option 2, and "2, since they are missing" does.
    let is_set_off =
        head.ends_with(['.', ',', ':', ')']) || rest.starts_with(['-', '—']) || rest.starts_with("because");
    match pick(head, Some(id)).filter(|(picked, _)| may_pick && is_set_off && *picked == id) {
        Some((_, number)) => Part { id, option: Some(number), text, rest },
        None => Part { id, option: None, text, rest: text },
    }
}

/// "B2", or "2" where a claim is implied.
pub(super) fn pick(word: &str, implied: Option<ClaimId>) -> Option<(ClaimId, usize)> {
    let word = word.trim_end_matches(['.', ',', ';', ':', ')']);
    let (letter, digit) = word.split_at_checked(word.len().checked_sub(1)?)?;
    Some((if letter.is_empty() { implied? } else { ClaimId::parse(letter)? }, digit.parse().ok()?))
}
