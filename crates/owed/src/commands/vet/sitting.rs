//! Rounds on the person's terminal, and the prompt under them.

use std::io;
use std::process::ExitCode;

use owed_app::vet::{Heard, Line, RunState, Vetting};

use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, Span, dim, good, id, plain, strong, warn};

/// Draws rounds and takes replies, until the run ends or the person leaves.
pub(super) fn hold(vetting: &mut Vetting<'_>) -> Outcome {
    let mut on_screen: Vec<Vec<Line>> = Vec::new();
    loop {
        let (lines, view) = (vetting.page(), vetting.view());
        let mut page = Page::new();
        let blocks: Vec<Vec<Line>> = lines.split(|line| *line == Line::Gap).map(<[Line]>::to_vec).collect();
        for block in &blocks {
            // What is still just above is not printed again. The news of a reply always is.
            let is_news = block.iter().all(|line| matches!(line, Line::Text(_)));
            if view.state != RunState::Open || is_news || !on_screen.contains(block) {
                page.gap();
                draw(&mut page, block);
            }
        }
        let waiting = view.claims.iter().find(|claim| claim.item.is_some()).filter(|_| view.claims.len() > 1);
        if view.state == RunState::Open && on_screen.is_empty() {
            let unlettered = if waiting.is_some() { "A number alone answers the claim in the prompt. " } else { "" };
            page.paragraph(dim(format!("{unlettered}An empty line leaves the vetting open.")));
        }
        on_screen = blocks;
        output::page(&page)?;
        if view.state != RunState::Open {
            return Ok(ExitCode::SUCCESS);
        }
        let prompt = waiting.map_or("> ".to_owned(), |claim| format!("{}> ", claim.id));
        loop {
            let Some(words) = output::ask(&prompt) else {
                say(dim("The vetting stays open. `owed vet` brings you back to it."))?;
                return Ok(ExitCode::SUCCESS);
            };
            output::verbatim("\n")?;
            if take(vetting, words)? {
                break;
            }
            say(plain("That was not taken, and the vetting is still open. \"stop\" ends it."))?;
        }
    }
}

/// Asks what has to be asked about a reply. Returns whether it was then taken.
fn take(vetting: &mut Vetting<'_>, mut words: String) -> Result<bool, Failure> {
    let mut is_confirmed = false;
    loop {
        match vetting.hear(&words, is_confirmed)? {
            Heard::Taken => return Ok(true),
            Heard::NeedsLetter(claims) => {
                let letters: Vec<_> = claims.iter().map(ToString::to_string).collect();
                let given = output::ask(&format!("Which claim is that about? [{}] ", letters.join("/")));
                match given.unwrap_or_default() {
                    letter if letters.contains(&letter.to_uppercase()) => words = format!("{letter}: {words}"),
                    stop if stop.eq_ignore_ascii_case("stop") => words = format!("stop, {words}"),
                    _ => return Ok(false),
                }
            }
            Heard::NeedsConfirming { warning } => {
                say(warn(warning))?;
                is_confirmed = output::confirm("End it as vetted?");
                if !is_confirmed {
                    return Ok(false);
                }
            }
        }
    }
}

fn say(words: Span<'_>) -> io::Result<()> {
    let mut page = Page::new();
    page.paragraph(words);
    output::page(&page)
}

pub(super) fn confirm(command: &str) -> bool {
    let mut page = Page::new();
    page.line([plain("You wanted to look again once this passes: "), strong(command)]);
    output::page(&page).is_ok() && output::confirm("Run it now?")
}

pub(super) fn draw(page: &mut Page, lines: &[Line]) {
    for line in lines {
        let (lead, body) = match line {
            Line::Gap => {
                page.gap();
                continue;
            }
            Line::Title(text) => (vec![], strong(text)),
            Line::Text(text) => (vec![], plain(text)),
            Line::Help(text) => (vec![], dim(text)),
            Line::Listed { id: claim, state, text } => {
                let style = if *state == "waiting" { warn } else { good };
                (vec![id(format!("{claim}  ")), style(format!("{state:<9}  "))], plain(text))
            }
            Line::Remark(text) => (vec![plain("   ")], plain(text)),
            Line::Claim { id: claim, text } => (vec![id(format!("{claim}  "))], strong(text)),
            Line::Field { label, text, key } => {
                (vec![dim(format!("   {label:<9}  "))], if *key { plain(text) } else { dim(text) })
            }
            Line::Option { name, text } => (vec![id(format!("   {name}. "))], plain(text)),
        };
        page.hang(lead, body, usize::MAX);
    }
}
