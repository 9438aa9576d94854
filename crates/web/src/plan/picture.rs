//! A run as boxes and arrows: its units, their order, and how far each is.

use askama::Template;
use dagre::graph::Graph;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use owed_app::run::report::{fate, standing};
use owed_ledger::clip;
use owed_runner::{Report, Stage, State, Stretch, UnitReport, Verdict};

const WIDTH: f64 = 176.0;
const HEIGHT: f64 = 68.0;
const MARGIN: f64 = 4.0;
const NAME_CHARS_MAX: usize = 19;
const DOTS_MAX: usize = 11;
const DOT_STEP: usize = 14;

#[derive(Template)]
#[template(path = "picture.html")]
pub(super) struct Picture {
    width: f64,
    height: f64,
    frames: Vec<Frame>,
    /// Each is the points of a line.
    arrows: Vec<String>,
}

/// A unit's box, by its upper left corner.
struct Frame {
    x: f64,
    y: f64,
    name: String,
    title: String,
    standing: String,
    tone: &'static str,
    /// The tone and the words of each of its latest attempts.
    dots: Vec<(&'static str, String)>,
}

impl Picture {
    pub(super) fn of(report: &Report) -> Self {
        let (mut graph, order) = (Graph::<NodeLabel, EdgeLabel>::new(), order(report));
        for unit in &report.units {
            graph.set_node(unit.id.clone(), Some(NodeLabel { width: WIDTH, height: HEIGHT, ..NodeLabel::default() }));
        }
        for &(earlier, later) in &order {
            graph.set_edge(earlier.to_owned(), later.to_owned(), Some(EdgeLabel::default()), None);
        }
        let (rankdir, marginx, marginy) = (RankDir::TB, MARGIN, MARGIN);
        let options = LayoutOptions { rankdir, marginx, marginy, nodesep: 16.0, ranksep: 40.0, ..Default::default() };
        if !report.units.is_empty() {
            dagre::layout(&mut graph, Some(options));
        }
        let centre = |unit: &UnitReport| graph.node(&unit.id).and_then(|node| node.x.zip(node.y)).unwrap_or_default();
        let frames: Vec<_> = report.units.iter().map(|unit| Frame::of(unit, report, centre(unit))).collect();
        let lines: Vec<_> = order.iter().filter_map(|(earlier, later)| graph.edge(earlier, later, None)).collect();
        let right = lines.iter().flat_map(|line| &line.points).map(|point| point.x);
        let points = |line: &&EdgeLabel| line.points.iter().map(|it| format!("{:.0},{:.0} ", it.x, it.y)).collect();
        Self {
            width: frames.iter().map(|frame| frame.x + WIDTH).chain(right).fold(0.0, f64::max) + MARGIN,
            height: frames.iter().map(|frame| frame.y + HEIGHT).fold(0.0, f64::max) + MARGIN,
            arrows: lines.iter().map(points).collect(),
            frames,
        }
    }
}

/// Each unit with one that comes after it.
fn order(report: &Report) -> Vec<(&str, &str)> {
    let pairs = report.units.iter().flat_map(|unit| unit.after.iter().map(|earlier| (earlier.as_str(), &*unit.id)));
    pairs.collect()
}

impl Frame {
    fn of(unit: &UnitReport, report: &Report, (x, y): (f64, f64)) -> Self {
        let tone = match (unit.stage, unit.verdict) {
            _ if report.state == State::NotStarted => "faded",
            (Stage::Behind | Stage::Queued, _) => "faded",
            (Stage::Working | Stage::Merging, _) => "theirs",
            (_, Verdict::Passed) => "settled",
            (_, Verdict::Failed) => "alarm",
            (_, Verdict::NeedsYou | Verdict::CannotTell) => "yours",
        };
        let mut dots: Vec<_> = unit.stretches.iter().map(|stretch| (dot_tone(stretch), fate(stretch))).collect();
        dots.extend((tone == "theirs").then(|| (tone, "Under way".to_owned())));
        Self {
            x: (x - WIDTH / 2.0).round(),
            y: (y - HEIGHT / 2.0).round(),
            name: clip(&unit.id, NAME_CHARS_MAX),
            title: format!("{}: {}", unit.id, unit.text),
            standing: standing(unit, report),
            tone,
            dots: dots.split_off(dots.len().saturating_sub(DOTS_MAX)),
        }
    }
}

fn dot_tone(stretch: &Stretch) -> &'static str {
    match stretch {
        Stretch { set_aside: Some(_), .. } => "alarm",
        Stretch { question: Some(_), .. } | Stretch { usage_limit: Some(_), .. } => "yours",
        Stretch { change: Some(_), .. } => "settled",
        _ => "faded",
    }
}
