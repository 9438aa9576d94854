//! Agents write Markdown. Its layout is kept; its HTML, links and images stay text.

use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};

/// HTML that is safe to put in the page as it is.
pub(crate) fn html(text: &str) -> String {
    let mut targets = Vec::new();
    let events = Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(|event| {
        Some(match event {
            Event::Html(html) | Event::InlineHtml(html) => Event::Text(html),
            Event::Start(Tag::HtmlBlock) => Event::Html("<pre>".into()),
            Event::End(TagEnd::HtmlBlock) => Event::Html("</pre>".into()),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                targets.push(dest_url);
                return None;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                // Agents link each file's name to its whole path, which would bury their sentences.
                let target = targets.pop().filter(|target| target.contains("://"))?;
                Event::Text(format!(" ({target})").into())
            }
            // The page's own headings are the outline that a screen reader follows.
            Event::Start(Tag::Heading { .. }) => Event::Html("<p><strong>".into()),
            Event::End(TagEnd::Heading(_)) => Event::Html("</strong></p>".into()),
            // An alignment would be an inline style.
            Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
            Event::SoftBreak => Event::HardBreak,
            other => other,
        })
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
