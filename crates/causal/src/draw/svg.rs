use dagre::graph::Graph;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};

use super::printable;
use crate::Error;

/// Beyond these the layout takes many seconds, and nobody could read it.
const VARIABLES_MAX: usize = 200;
const ARROWS_MAX: usize = 400;

const MARGIN: f64 = 16.0;
const LINE_HEIGHT: f64 = 18.0;
const BOX_PADDING: f64 = 10.0;
const KEY_ROW_HEIGHT: f64 = 20.0;
/// Of a character of the 13-pixel monospaced font.
const COLUMN_WIDTH: f64 = 7.9;
const INK: &str = "#57606a";

type Layout = Graph<NodeLabel, EdgeLabel>;

/// A box, by its centre.
#[derive(Clone, Copy)]
struct Frame {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

/// Boxes and arrows, laid out from left to right.
#[derive(Debug)]
pub struct Picture {
    pub boxes: Vec<PictureBox>,
    /// Each from one box to another, by their places.
    pub arrows: Vec<(usize, usize)>,
    /// What each colour stands for.
    pub key: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct PictureBox {
    pub lines: Vec<String>,
    /// A last line, in bold.
    pub value: Option<String>,
    pub fill: &'static str,
    /// It shows while the pointer rests on the box.
    pub hint: String,
    pub link: Option<String>,
}

impl Picture {
    pub fn svg(&self) -> Result<String, Error> {
        let arrows = &self.arrows;
        for (count, limit, unit) in
            [(self.boxes.len(), VARIABLES_MAX, "variables"), (arrows.len(), ARROWS_MAX, "arrows")]
        {
            if count > limit {
                return Err(Error::TooLargeToDraw { count, limit, unit });
            }
        }
        let layout = self.lay_out();
        let frames: Vec<Frame> = (0..self.boxes.len()).map(|number| Frame::of(&layout, number)).collect();
        let routes: Vec<Vec<(f64, f64)>> = arrows.iter().map(|&arrow| route(&layout, &frames, arrow)).collect();
        let corners = frames.iter().map(|frame| (frame.x + frame.width / 2.0, frame.y + frame.height / 2.0));
        let (right, bottom) = corners
            .chain(routes.iter().flatten().copied())
            .fold((0.0, 0.0), |(right, bottom), (x, y)| (x.max(right), y.max(bottom)));
        let (key, key_right, key_bottom) = self.key(bottom + if self.key.is_empty() { 0.0 } else { MARGIN * 1.5 });
        let (width, height) = (key_right.max(right) + MARGIN, key_bottom + MARGIN);
        let mut svg = format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" font-family="monospace" font-size="13">
<defs><marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto"><path d="M0 0L8 4L0 8z" fill="{INK}"/></marker></defs>
<rect width="100%" height="100%" fill="#ffffff"/>
"##
        );
        svg.extend(routes.iter().map(|route| arrow(route)));
        svg.extend(self.boxes.iter().zip(frames).map(|(boxed, frame)| boxed.svg(frame)));
        Ok(svg + &key + "</svg>\n")
    }

    fn lay_out(&self) -> Layout {
        let mut layout = Layout::new();
        for (number, boxed) in self.boxes.iter().enumerate() {
            layout.set_node(number.to_string(), Some(boxed.node()));
        }
        for (cause, effect) in &self.arrows {
            layout.set_edge(cause.to_string(), effect.to_string(), Some(EdgeLabel::default()), None);
        }
        let (rankdir, marginx, marginy) = (RankDir::LR, MARGIN, MARGIN);
        let options = LayoutOptions { rankdir, marginx, marginy, nodesep: 22.0, ranksep: 56.0, ..Default::default() };
        if !self.boxes.is_empty() {
            dagre::layout(&mut layout, Some(options));
        }
        layout
    }

    /// A row for each colour from `top` down, and where the rows end on the right and below.
    fn key(&self, mut top: f64) -> (String, f64, f64) {
        let (mut key, mut right, left) = (String::new(), 0.0, MARGIN + KEY_ROW_HEIGHT);
        for (fill, name) in &self.key {
            let baseline = top + 11.0;
            right = f64::max(right, left + text_width(name));
            key += &format!(
                r#"<rect x="{MARGIN}" y="{top:.1}" width="13" height="13" rx="3" fill="{fill}" stroke="{INK}"/><text x="{left}" y="{baseline:.1}" fill="{INK}">{}</text>
"#,
                escaped(name)
            );
            top += KEY_ROW_HEIGHT;
        }
        (key, right, top)
    }
}

impl PictureBox {
    fn rows(&self) -> impl Iterator<Item = &String> {
        self.lines.iter().chain(&self.value)
    }

    fn node(&self) -> NodeLabel {
        let width = self.rows().map(|row| text_width(row)).fold(0.0, f64::max) + 2.0 * BOX_PADDING;
        let height = self.rows().count() as f64 * LINE_HEIGHT + BOX_PADDING;
        NodeLabel { width, height, ..NodeLabel::default() }
    }

    fn svg(&self, Frame { x, y, width, height }: Frame) -> String {
        let (left, top, hint, fill) = (x - width / 2.0, y - height / 2.0, escaped(&self.hint), self.fill);
        let mut svg = format!(
            r#"<g><title>{hint}</title><rect x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height}" rx="6" fill="{fill}" stroke="{INK}"/>"#
        );
        for (number, row) in self.rows().enumerate() {
            let baseline = top + (number + 1) as f64 * LINE_HEIGHT + 0.5;
            let weight = if number < self.lines.len() { "" } else { r#" font-weight="bold""# };
            svg +=
                &format!(r#"<text x="{x:.1}" y="{baseline:.1}" text-anchor="middle"{weight}>{}</text>"#, escaped(row));
        }
        match &self.link {
            Some(link) => format!("<a href=\"{}\">{svg}</g></a>\n", escaped(link).replace('"', "&quot;")),
            None => svg + "</g>\n",
        }
    }
}

impl Frame {
    fn of(layout: &Layout, number: usize) -> Self {
        let node = layout.node(&number.to_string()).cloned().unwrap_or_default();
        Self { x: node.x.unwrap_or_default(), y: node.y.unwrap_or_default(), width: node.width, height: node.height }
    }
}

/// The layout's waypoints, from the cause's right side to the effect's left.
fn route(layout: &Layout, frames: &[Frame], (cause, effect): (usize, usize)) -> Vec<(f64, f64)> {
    let edge = layout.edge(&cause.to_string(), &effect.to_string(), None);
    let between = edge.and_then(|edge| edge.points.get(1..edge.points.len().saturating_sub(1))).unwrap_or_default();
    let (from, to) = (frames[cause], frames[effect]);
    let mut route = vec![(from.x + from.width / 2.0, from.y)];
    route.extend(between.iter().map(|point| (point.x, point.y)));
    route.push((to.x - to.width / 2.0, to.y));
    route
}

/// A curve that each waypoint pulls towards itself.
fn arrow(route: &[(f64, f64)]) -> String {
    let mut path = String::new();
    for (index, &(x, y)) in route.iter().enumerate() {
        path += &match route.get(index + 1) {
            _ if index == 0 => format!("M{x:.1} {y:.1}"),
            Some((end_x, end_y)) if index + 2 == route.len() => format!("Q{x:.1} {y:.1} {end_x:.1} {end_y:.1}"),
            Some((next_x, next_y)) => format!("Q{x:.1} {y:.1} {:.1} {:.1}", x.midpoint(*next_x), y.midpoint(*next_y)),
            None if index == 1 => format!("L{x:.1} {y:.1}"),
            None => String::new(),
        };
    }
    format!("<path d=\"{path}\" fill=\"none\" stroke=\"{INK}\" stroke-width=\"1.2\" marker-end=\"url(#head)\"/>\n")
}

/// East Asian characters and emoji take two columns.
fn text_width(text: &str) -> f64 {
    text.chars().map(|character| if character < '\u{2e80}' { COLUMN_WIDTH } else { 2.0 * COLUMN_WIDTH }).sum()
}

fn escaped(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
