use std::env;
use std::path::PathBuf;

use jiff::Timestamp;
use owed_app::environment::Caller;
use owed_app::rules::{self, Exported, NewRule, RuleView};
use owed_ledger::{Reach, count};
use serde::Serialize;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Page, dim, id, plain, strong};
use crate::render::{item, time};

const SHORT_LIVED_SHOWN_MAX: usize = 5;

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    list: ListArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Verb {
    /// List the rules in force (the default)
    List(ListArgs),
    /// Add a rule for the project that you are in
    Add {
        /// The rule, as you would say it to an agent
        #[arg(required = true)]
        words: Vec<String>,
        /// Stop commands that fit this, such as 'terraform apply'
        #[arg(long = "command", value_name = "PATTERN")]
        commands: Vec<String>,
        /// Stop changes to files that fit this, such as 'db/migrations'
        #[arg(long = "path", value_name = "PATTERN")]
        paths: Vec<String>,
        /// Make it hold in every project
        #[arg(long)]
        everywhere: bool,
    },
    /// Make rules of one conversation, or from another machine, hold in their project
    Confirm {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Withdraw rules
    Remove {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Keep this project's rules as one marked block in its instructions for agents
    Export {
        /// [default: the project's file of instructions, or else a new AGENTS.md]
        file: Option<PathBuf>,
    },
}

#[derive(Debug, clap::Args)]
struct ListArgs {
    /// Only those that hold in this project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Also the older ones that hold in one conversation only
    #[arg(long, short)]
    all: bool,
    /// Do not read new transcripts first
    #[arg(long)]
    no_sync: bool,
}

#[derive(Serialize)]
struct Rules {
    rules: Vec<RuleView>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let caller = Caller::of_process();
    let (done, rules) = match args.verb.unwrap_or(Verb::List(args.list)) {
        Verb::List(args) => return list(&args, context),
        Verb::Export { file } => {
            return context
                .print(&rules::export(&context.synced_engine(false)?, &env::current_dir()?, file)?, exported);
        }
        Verb::Add { words, commands, paths, everywhere } => {
            let rule = NewRule { words: words.join(" "), commands, paths, is_everywhere: everywhere };
            ("Added", vec![rules::add(&context.engine()?, rule, &env::current_dir()?, caller)?])
        }
        Verb::Confirm { ids } => {
            let (engine, folder) = (context.engine()?, env::current_dir()?);
            ("Confirmed", ids.iter().map(|id| rules::confirm(&engine, id, &folder, caller)).collect::<Result<_, _>>()?)
        }
        Verb::Remove { ids } => {
            let rules = rules::remove(&context.engine()?, &ids, caller)?;
            return context.print(&Rules { rules }, |page, Rules { rules }| {
                for rule in rules {
                    page.hang(
                        [plain("Removed "), id(rule.id.short()), plain("  ")],
                        plain(item::unmarked(&rule.text)),
                        2,
                    );
                }
                page.line([dim("`owed undo` takes that back.")]);
            });
        }
    };
    context.print(&Rules { rules }, |page, Rules { rules }| {
        for rule in rules {
            page.line([plain(format!("{done} ")), id(rule.id.short()), plain(format!(" for {}.", place(rule)))]);
            page.paragraph(plain(match stops(rule) {
                Some(stops) => format!("Agents are told it when they start, and are stopped before {stops}."),
                None => {
                    "Agents are told it when they start. To have calls stopped too, give it --command or --path.".into()
                }
            }));
        }
    })
}

fn list(args: &ListArgs, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.no_sync)?;
    context.print(&Rules { rules: rules::list(&engine, args.project.as_deref())? }, |page, Rules { rules }| {
        if rules.is_empty() {
            page.paragraph(plain("No rule is in force. Tell an agent \"never push to main\", or use `owed rule add`."));
        }
        let (short_lived, mut lasting): (Vec<_>, Vec<_>) = rules.iter().partition(|it| it.reach == Reach::Conversation);
        lasting.sort_by_key(|rule| (&rule.project, &rule.folder));
        for group in lasting.chunk_by(|one, other| one.folder == other.folder) {
            page.gap();
            let folder = group[0].folder.iter().map(|folder| dim(format!("  {folder}")));
            page.line([strong(group[0].project.as_deref().unwrap_or("Every project"))].into_iter().chain(folder));
            group.iter().for_each(|rule| entry(page, rule, engine.now()));
        }
        let shown = if args.all { short_lived.len() } else { short_lived.len().min(SHORT_LIVED_SHOWN_MAX) };
        if shown > 0 {
            page.gap();
            page.line([strong("Only in the conversation that it was said in")]);
            short_lived[..shown].iter().for_each(|rule| entry(page, rule, engine.now()));
        }
        if shown < short_lived.len() {
            page.line([dim(format!("  and {} older; --all lists them", short_lived.len() - shown))]);
        }
        if shown > 0 || rules.iter().any(|rule| rule.from_elsewhere) {
            page.gap();
            page.line([dim("`owed rule confirm ID` has every agent in a rule's project told of it.")]);
        }
    })
}

fn entry(page: &mut Page, rule: &RuleView, now: Timestamp) {
    let age = format!(" {:>5}  ", time::age(rule.at, now));
    let indent = || [plain(" ".repeat(2 + rule.id.short().len() + age.chars().count()))];
    let project = rule.project.iter().filter(|_| rule.reach == Reach::Conversation).map(|it| dim(format!("{it} · ")));
    let lead = [plain("  "), id(rule.id.short()), dim(age.as_str())].into_iter().chain(project);
    page.hang(lead, plain(item::unmarked(&rule.text)), usize::MAX);
    if let Some(stops) = stops(rule) {
        page.hang(indent(), dim(format!("stops {stops}")), usize::MAX);
    }
    if rule.from_elsewhere {
        page.hang(indent(), dim("from another machine, and not confirmed here"), 1);
    }
}

fn stops(rule: &RuleView) -> Option<String> {
    (!rule.stops.is_empty()).then(|| rule.stops.join(", "))
}

fn place(rule: &RuleView) -> &str {
    rule.folder.as_deref().unwrap_or("every project")
}

fn exported(page: &mut Page, Exported { file, rules, is_changed }: &Exported) {
    let file = file.display();
    page.line([plain(match (rules, is_changed) {
        (0, false) => "This project has no rule to export.".to_owned(),
        (0, true) => format!("This project has no rule any more, so the block is gone from {file}."),
        (_, false) => format!("{file} already has the {}.", count(*rules, "rule")),
        (_, true) => format!("Wrote {} to {file}.", count(*rules, "rule")),
    })]);
}
