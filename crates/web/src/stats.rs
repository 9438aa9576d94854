//! The weekly figures, as charts and as a table.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use owed_app::inbox::{self, Stats, Week};
use owed_app::items::Filter;
use owed_app::words::time;

use crate::page::{self, Page, STATS, Shown};
use crate::site::Site;

const WEEKS_DRAWN_MAX: usize = 26;
/// As many dates as fit under a chart on a phone.
const LABELS_MAX: usize = 5;
/// With more bars than this, their figures would overlap on a phone, so the chart scrolls.
const NARROW_BARS_MAX: usize = 9;
/// In pixels. Widths are percentages, so that a chart fills any screen and its words keep their size.
const BASELINE: f64 = 160.0;
const BAR_HEIGHT_MAX: f64 = 140.0;

/// A name, the class that colours it, and its figure for a week.
type Series = (&'static str, &'static str, fn(&Week) -> usize);

const OUTCOMES: [Series; 6] = [
    ("Accepted", "settled", |week| week.accepted),
    ("Declined", "declined", |week| week.declined),
    ("Other", "theirs", |week| week.other),
    ("Inferred", "inferred", |week| week.not_recorded),
    ("Open", "yours", Week::still_open),
    ("Dropped", "faded", |week| week.dropped),
];
/// A bar is as high as its label says, so that bars which differ never read the same.
const WAIT: [Series; 1] = [("Median wait", "theirs", |week| {
    week.median_seconds_to_answer.map_or(0, |seconds| time::rounded_length(seconds).1 as usize)
})];
const BRACKETS: [Series; 3] = [
    ("Stock phrases", "faded", |week| week.brackets.labels),
    ("Quotes of you", "settled", |week| week.brackets.quotes),
    ("Their own words", "theirs", |week| week.brackets.paraphrases),
];

#[derive(Template)]
#[template(path = "stats.html")]
struct Figures<'a> {
    weeks: &'a [Week],
    charts: Vec<Chart>,
}

struct Chart {
    title: &'static str,
    series: &'static [Series],
    bars: Vec<Bar>,
    width: f64,
}

struct Bar {
    centre: f64,
    top: f64,
    date: Option<String>,
    total: String,
    pieces: Vec<Piece>,
}

struct Piece {
    class: &'static str,
    top: f64,
    height: f64,
    title: String,
}

pub(crate) async fn show(State(site): State<Arc<Site>>) -> Shown {
    page::show(site, |Site { engine, .. }| {
        let weeks = inbox::stats(engine, &Filter::default())?.weeks;
        let recent = &weeks[weeks.len().saturating_sub(WEEKS_DRAWN_MAX)..];
        let number = |count: usize| count.to_string();
        let charts = [
            Chart::new("How the questions put to you fared", &OUTCOMES, recent, number),
            Chart::new("Median time to your answer", &WAIT, recent, |seconds| time::rounded_length(seconds as i64).0),
            Chart::new("How agents label their paragraphs", &BRACKETS, recent, number),
        ];
        Page::new("Stats", STATS, &Figures { weeks: &weeks, charts: charts.into_iter().flatten().collect() })
    })
    .await
}

impl Chart {
    /// `None` when every figure is zero.
    fn new(title: &'static str, series: &'static [Series], weeks: &[Week], text: fn(usize) -> String) -> Option<Self> {
        let total = |week: &Week| series.iter().map(|(.., of)| of(week)).sum::<usize>();
        let highest = weeks.iter().map(total).max().filter(|&highest| highest > 0)?;
        let slot = 100.0 / weeks.len().max(LABELS_MAX) as f64;
        let bar = |(index, week): (usize, &Week)| {
            let (mut top, mut pieces) = (BASELINE, Vec::new());
            for &(name, class, of) in series.iter().filter(|(.., of)| of(week) > 0) {
                let height = BAR_HEIGHT_MAX * of(week) as f64 / highest as f64;
                top -= height;
                pieces.push(Piece { class, top, height, title: format!("{name}: {}", text(of(week))) });
            }
            let date =
                (index % weeks.len().div_ceil(LABELS_MAX) == 0).then(|| week.week.strftime("%-d %b").to_string());
            let total = if pieces.is_empty() { String::new() } else { text(total(week)) };
            Bar { centre: slot * (index as f64 + 0.5), top, date, total, pieces }
        };
        Some(Self { title, series, bars: weeks.iter().enumerate().map(bar).collect(), width: slot * 0.6 })
    }
}
