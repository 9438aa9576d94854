use owed_app::inbox::{self, Stats, Week};

use super::filter::Project;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Page, dim, good, plain, strong, warn};
use crate::render::{count, time};

const CHART_COLUMNS: usize = 20;

pub(crate) type Args = Project;

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let stats = inbox::stats(&context.synced_engine(args.no_sync)?, &args.filter())?;
    context.print(&stats, |page, Stats { weeks }| {
        if weeks.is_empty() {
            let place = args.filter().project.map_or("yet", |_| "in such a project");
            return page.line([plain(format!("No agent has asked you anything {place}."))]);
        }
        table(page, weeks);
        page.gap();
        page.line([good("█"), dim(" answered  "), warn("░"), dim(" unanswered")]);
        Stats::NOTES.iter().for_each(|(heading, meaning)| page.paragraph(dim(format!("{heading}: {meaning}."))));
        brackets(page, weeks);
    })
}

fn table(page: &mut Page, weeks: &[Week]) {
    page.line([strong("Week of     Accepted  Declined  Other  Inferred  Open  Dropped  Wait")]);
    let busiest = weeks.iter().map(Week::asked).max().unwrap_or_default().max(CHART_COLUMNS);
    let columns = |asks: usize| (asks * CHART_COLUMNS).div_ceil(busiest);
    for week in weeks {
        let Week { accepted, declined, other, not_recorded, unanswered, dropped, .. } = week;
        let wait = week.median_seconds_to_answer.map(|seconds| time::rounded_length(seconds).0).unwrap_or_default();
        page.line([
            plain(format!(
                "{}{accepted:>10}{declined:>10}{other:>7}{not_recorded:>10}{:>6}{dropped:>9}{wait:>6}  ",
                week.week,
                week.still_open()
            )),
            good("█".repeat(columns(week.asked() - unanswered))),
            warn("░".repeat(columns(*unanswered))),
        ]);
    }
}

fn brackets(page: &mut Page, weeks: &[Week]) {
    let sum = |of: fn(&Week) -> usize| weeks.iter().map(of).sum::<usize>();
    let counts =
        [sum(|week| week.brackets.labels), sum(|week| week.brackets.quotes), sum(|week| week.brackets.paraphrases)];
    let total: usize = counts.iter().sum();
    if total > 0 {
        let [labels, quotes, paraphrases] = counts.map(|count| (count * 100 + total / 2) / total);
        page.gap();
        page.paragraph(plain(format!(
            "Of {} that agents put on paragraphs, {labels}% are stock phrases, {quotes}% quote you and {paraphrases}% are in their own words.",
            count(total, "label")
        )));
    }
}
