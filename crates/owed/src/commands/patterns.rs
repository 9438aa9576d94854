use std::path::PathBuf;

use owed_app::environment::Environment;
use owed_app::pin::{self, Pinned};
use owed_app::settings::Settings;
use owed_engine::Error;
use owed_explain::LoadedPatterns;
use owed_explain::catalogue::{Check, ConeView, LinkCount, PatternView, Shown};
use serde::Serialize;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, dim, good, id, plain, strong, warn};
use crate::render::count;

const FOUND_MAX: usize = 10;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// With none, it lists every pattern
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Count the patterns and links in some folders, and report what is wrong
    Check {
        /// Folders or files [default: those in your settings, or else the bundled patterns]
        #[arg(value_name = "DIR")]
        paths: Vec<PathBuf>,
    },
    /// Find the patterns that match some words
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        from: Folders,
    },
    /// Show one pattern
    Show(Named),
    /// Show the problems that a pattern helps to solve, and which other patterns help
    Cone {
        #[command(flatten)]
        named: Named,
        /// Print it as a theory file, for `owed causal`
        #[arg(long)]
        theory: bool,
    },
    /// Have `owed why` check a conversation's items against this pattern first
    Pin {
        /// The pattern's id or title, or the first words of either
        pattern: String,
        #[command(flatten)]
        target: Target,
    },
    /// Take a conversation's pin away
    Unpin(Target),
}

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Folders {
    /// A folder of patterns, beside those in your settings
    #[arg(long = "from", value_name = "DIR")]
    paths: Vec<PathBuf>,
}

#[derive(Debug, clap::Args)]
struct Named {
    /// The pattern's id or title, or the first words of either
    pattern: String,
    #[command(flatten)]
    from: Folders,
}

#[derive(Debug, clap::Args)]
struct Target {
    /// Its id, or that of one of its items [default: the latest in this folder]
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
}

#[derive(Serialize)]
struct Patterns {
    patterns: Vec<PatternView>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    match args.command {
        None => context.print(&Patterns { patterns: Folders::default().load()?.list() }, draw_list),
        Some(Command::Check { paths }) => {
            let paths = if paths.is_empty() { configured()? } else { existing(&paths)? };
            let patterns = if paths.is_empty() { LoadedPatterns::of_bundled() } else { LoadedPatterns::load(&paths) };
            context.print(&patterns.check(), draw_check)
        }
        Some(Command::Search { words, from }) => {
            context.print(&Patterns { patterns: from.load()?.search(&words.join(" "), FOUND_MAX) }, draw_list)
        }
        Some(Command::Show(named)) => context.print(&named.from.load()?.show(&named.pattern)?, draw_pattern),
        Some(Command::Cone { named, theory }) => {
            context.print(&named.from.load()?.cone(&named.pattern)?, |page, cone| match theory {
                true => cone.theories.lines().for_each(|line| page.line([plain(line)])),
                false => draw_cone(page, cone),
            })
        }
        Some(Command::Pin { pattern, target }) => pin(Some(&pattern), &target, context),
        Some(Command::Unpin(target)) => pin(None, &target, context),
    }
}

impl Folders {
    /// The named folders, those in the settings, and the bundled patterns.
    pub(crate) fn load(&self) -> Result<LoadedPatterns, Failure> {
        let patterns = LoadedPatterns::load(&[existing(&self.paths)?, configured()?].concat());
        for problem in &patterns.unreadable {
            output::warning(&format!("{}: {}", problem.file, problem.message));
        }
        Ok(patterns)
    }
}

fn configured() -> Result<Vec<PathBuf>, Error> {
    match Environment::of_process() {
        Ok(environment) => Ok(Settings::load(&environment.settings)?.pattern_folders(&environment)),
        // With no home there are no settings, and these commands need none.
        Err(_) => Ok(Vec::new()),
    }
}

fn existing(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let hint = "name a folder of .flexiarg or .multiarg files";
    let exists = |path: &PathBuf| match path.metadata() {
        Ok(_) => Ok(path.clone()),
        Err(error) => Err(Failure::new(format!("cannot read {}: {error}", path.display()), hint)),
    };
    paths.iter().map(exists).collect()
}

fn pin(pattern: Option<&str>, target: &Target, context: &Context) -> Outcome {
    let patterns = Folders::default().load()?;
    let pattern = pattern.map(|name| patterns.find(name)).transpose()?.map(|pattern| pattern.id.clone());
    let pinned = pin::pin(&context.synced_engine(false)?, pattern, target.conversation.as_deref())?;
    context.print(&pinned, |page, Pinned { conversation, project, pattern }| {
        let what = pattern.as_ref().map_or(plain("No pattern"), |pattern| id(pattern.clone()));
        let project = project.as_ref().map(|project| dim(format!(" · {project}")));
        page.line([what, plain(format!(" is pinned for {conversation}"))].into_iter().chain(project));
    })
}

fn draw_list(page: &mut Page, Patterns { patterns }: &Patterns) {
    for pattern in patterns {
        page.line([id(&pattern.id)]);
        page.hang([plain("  ")], plain(pattern.conclusion.as_deref().unwrap_or(&pattern.title)), 2);
    }
    if patterns.is_empty() {
        page.line([plain("No pattern has those words.")]);
    }
}

fn draw_check(page: &mut Page, check: &Check) {
    for problem in &check.problems {
        page.line([dim(format!("{}:{}: ", problem.file, problem.line)), plain(&problem.message)]);
    }
    page.gap();
    let observed = check.patterns.iter().filter(|pattern| pattern.observed).count();
    page.line([strong(count(check.patterns.len(), "pattern")), plain(format!(", {observed} that owed can check"))]);
    for (name, LinkCount { links, patterns, prose_lines }) in [("@why", check.why), ("@how", check.how)] {
        let (links, patterns, prose) = (count(links, "link"), count(patterns, "pattern"), count(prose_lines, "line"));
        page.line([plain(format!("{name}: {links} on {patterns}, and {prose} of words"))]);
    }
    let problems = count(check.problems.len(), "problem");
    page.line([if check.problems.is_empty() { good(problems) } else { warn(problems) }]);
}

fn draw_pattern(page: &mut Page, Shown { pattern, directives, clauses, answered_by }: &Shown) {
    page.line([id(&pattern.id)]);
    page.paragraph(strong(&pattern.title));
    page.gap();
    for clause in clauses {
        let lead = [plain("  ".repeat(clause.depth)), strong(format!("{}: ", clause.label))];
        page.hang(lead, plain(&clause.text), usize::MAX);
    }
    page.gap();
    for directive in directives.iter().filter(|directive| directive.name != "title") {
        page.hang([dim(format!("@{} ", directive.name))], plain(&directive.value), usize::MAX);
    }
    page.gap();
    if !answered_by.is_empty() {
        page.hang([dim("Helped by ")], plain(answered_by.join(", ")), usize::MAX);
    }
    page.line([dim(format!("{}:{}", pattern.file, pattern.line))]);
}

fn draw_cone(page: &mut Page, cone: &ConeView) {
    for member in &cone.patterns {
        page.gap();
        page.line([id(&member.id)]);
        page.hang([plain("  ")], strong(&member.title), 2);
        member.answers.iter().for_each(|problem| page.line([dim("  helps with "), plain(problem)]));
        for (links, why) in [(&cone.dangling, "does not exist"), (&cone.cyclic, "would close a cycle")] {
            let own = links.iter().filter(|(from, _)| *from == member.id);
            own.for_each(|(_, to)| page.line([warn("  left out "), plain(format!("{to}, which {why}"))]));
        }
        if !member.outside.is_empty() {
            page.hang([dim("  also helped by ")], plain(member.outside.join(", ")), 4);
        }
    }
    page.gap();
    page.paragraph(dim(match cone.patterns.iter().any(|member| !member.outside.is_empty()) {
        true => "`owed why` follows only the links from the first pattern. A problem may also be solved by the others that help it.",
        false => "No other pattern helps with these problems.",
    }));
}
