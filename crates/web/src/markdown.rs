//! Other people's text, as HTML that is safe to put in the page. No path, pattern or formula in it may change.

use std::ops::Range;

use owed_app::words::bold_spans;
use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};

/// Every character as it was written, with code spans set as code. For what is asked, and what the person said.
pub(crate) fn verbatim(text: &str) -> String {
    let (mut events, mut end) = (Vec::new(), 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if let Event::Code(code) = event {
            events.extend([Event::Text(text[end..range.start].into()), Event::Code(code)]);
            end = range.end;
        }
    }
    events.push(Event::Text(text[end..].into()));
    render(events)
}

/// An agent's reply. Its layout and its bold words are kept; its HTML, links and images stay text.
pub(crate) fn html(text: &str) -> String {
    let bold = bold_spans(text);
    let is_bold = |range: &Range<usize>| bold.binary_search_by_key(&range.start, |span| span.start).is_ok();
    let written = |range: Range<usize>| Event::Text(text[range].into());
    let (mut events, mut targets, mut text_end) = (Vec::new(), Vec::new(), 0);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        events.push(match event {
            // The parser would drop the backslash of `\.`, and decode `&amp;`.
            Event::Text(_) if !range.is_empty() => {
                let is_escaped = range.start > text_end && text[..range.start].ends_with('\\');
                text_end = range.end;
                written(range.start - usize::from(is_escaped)..range.end)
            }
            // `__init__.py` and `a*b*c` parse as emphasis.
            Event::Start(Tag::Emphasis) => written(range.start..range.start + 1),
            Event::End(TagEnd::Emphasis) => written(range.end - 1..range.end),
            Event::Start(Tag::Strong) if !is_bold(&range) => written(range.start..range.start + 2),
            Event::End(TagEnd::Strong) if !is_bold(&range) => written(range.end - 2..range.end),
            Event::Html(html) | Event::InlineHtml(html) => Event::Text(html),
            Event::Start(Tag::HtmlBlock) => Event::Html("<pre>".into()),
            Event::End(TagEnd::HtmlBlock) => Event::Html("</pre>".into()),
            // `handlers[0](event)` parses as a link.
            Event::Start(Tag::Link { .. }) if is_subscript(text, &range) => Event::Text("[".into()),
            Event::End(TagEnd::Link) if is_subscript(text, &range) => written(
                text[..range.end].rfind("](").filter(|&at| at > range.start).unwrap_or(range.end - 1)..range.end,
            ),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                targets.push(dest_url);
                continue;
            }
            // Agents link each file's name to its whole path, which would bury their sentences.
            Event::End(TagEnd::Link | TagEnd::Image) => match targets.pop().filter(|target| target.contains("://")) {
                Some(target) => Event::Text(format!(" ({target})").into()),
                None => continue,
            },
            // The page's own headings are the outline that a screen reader follows.
            Event::Start(Tag::Heading { .. }) => Event::Html("<p><strong>".into()),
            Event::End(TagEnd::Heading(_)) => Event::Html("</strong></p>".into()),
            // An alignment would be an inline style.
            Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
            Event::SoftBreak => Event::HardBreak,
            other => other,
        });
    }
    render(events)
}

fn is_subscript(text: &str, link: &Range<usize>) -> bool {
    let follows_name = text[..link.start].ends_with(|last: char| last.is_ascii_alphanumeric() || "])".contains(last));
    follows_name && text[link.start..].starts_with('[')
}

fn render(events: Vec<Event<'_>>) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

#[cfg(test)]
mod tests {
    use super::{html, verbatim};

    #[test]
    fn code_outside_backticks_is_unchanged() {
        let texts = [
            "delete __init__.py and _private_",
            "src/**/*.snap or **/*.rs, 2**16 and 2**8, a*b*c",
            r"C:\work\_old\*.tmp, \\host and ^a\.b$",
            "call handlers[0](event)",
        ];
        for text in texts {
            assert_eq!((verbatim(text), html(text)), (text.to_owned(), format!("<p>{text}</p>\n")));
        }
        assert_eq!(html("&lt;"), "<p>&amp;lt;</p>\n");
    }

    #[test]
    fn a_reply_keeps_its_layout() {
        assert_eq!(html("- **Keep** [a.rs](/src/a.rs)"), "<ul>\n<li><strong>Keep</strong> a.rs</li>\n</ul>\n");
        assert_eq!(verbatim("# `<a>` [b](c)"), "# <code>&lt;a&gt;</code> [b](c)");
    }
}
