//! A sheet, a trace or a report, for a terminal and as Markdown.

use owed_protocols::plan::{Outline, Row, Tone};

use crate::output::{Page, bad, dim, good, id, plain, strong, warn};

const LABEL_COLUMNS: usize = 15;

pub(crate) fn draw(page: &mut Page, outline: &Outline) {
    page.paragraph(strong(&outline.title));
    for section in &outline.sections {
        page.gap();
        if !section.heading.is_empty() {
            page.paragraph(strong(&section.heading));
        }
        section.rows.iter().for_each(|row| draw_row(page, row));
    }
    if outline.sections.iter().flat_map(|section| &section.rows).any(|row| row.change.is_some()) {
        page.gap();
        page.line([dim("+ is new, and ~ has changed, since the last sheet.")]);
    }
}

fn draw_row(page: &mut Page, row: &Row) {
    let style = match row.tone {
        Tone::Plain => dim,
        Tone::Good => good,
        Tone::Warning => warn,
        Tone::Bad => bad,
    };
    let mark = match row.change {
        Some("new") => "+ ",
        Some(_) => "~ ",
        None => "  ",
    };
    let mut first = Some([warn(mark), style(format!("{:LABEL_COLUMNS$} ", row.label))]);
    let mut lead = || first.take().unwrap_or_else(|| [plain("  "), plain(" ".repeat(LABEL_COLUMNS + 1))]);
    if !row.text.is_empty() {
        page.hang(lead(), plain(&row.text), usize::MAX);
    }
    if let Some(command) = &row.command {
        page.line(lead().into_iter().chain([id(format!("$ {command}"))]));
    }
    row.notes.iter().for_each(|note| page.hang(lead(), dim(note), usize::MAX));
    row.output.iter().for_each(|line| page.line(lead().into_iter().chain([dim(format!("│ {line}"))])));
}

pub(crate) fn markdown(outline: &Outline) -> String {
    let mut text = format!("# {}\n", escaped(&outline.title));
    for section in &outline.sections {
        text += &if section.heading.is_empty() {
            "\n".to_owned()
        } else {
            format!("\n## {}\n\n", escaped(&section.heading))
        };
        section.rows.iter().for_each(|row| text += &markdown_row(row));
    }
    text
}

fn markdown_row(row: &Row) -> String {
    let change = row.change.map(|change| format!(" ({change})")).unwrap_or_default();
    let body = [escaped(&row.text)].into_iter().chain(row.command.as_deref().map(code)).filter(|part| !part.is_empty());
    let mut text = format!("- **{}{change}:** {}\n", escaped(row.label.trim()), body.collect::<Vec<_>>().join(" — "));
    text.extend(row.notes.iter().map(|note| format!("  - {}\n", escaped(note))));
    if !row.output.is_empty() {
        let fence = backticks(&row.output.join("\n"), 3);
        text += &format!("\n  {fence}\n  {}\n  {fence}\n", row.output.join("\n  "));
    }
    text
}

fn code(text: &str) -> String {
    let (fence, gap) = (backticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// A run of backticks longer than any in `text`.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest + 1))
}

/// One line that shows as it is written: no markup, link or HTML.
fn escaped(text: &str) -> String {
    let line = owed_ledger::one_line(text);
    line.chars()
        .flat_map(|character| "\\`*[<".contains(character).then_some('\\').into_iter().chain([character]))
        .collect()
}
