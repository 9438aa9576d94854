use std::path::Path;

use owed_app::admin::{self, Forgetting, Target};
use owed_engine::sharing;

use crate::consent;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{self, Page, dim, plain, strong};
use crate::render::{count, time};

#[derive(Debug, clap::Args)]
#[command(after_help = "The hosts' own transcripts are left as they are.")]
pub(crate) struct Args {
    /// A conversation's id, or its first six characters or more
    #[arg(required_unless_present = "project", conflicts_with = "project")]
    conversation: Option<String>,
    /// Every conversation of yours in the project with this name, or under this path
    #[arg(long, short, value_name = "NAME|PATH")]
    project: Option<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let engine = context.synced_engine(false)?;
    let forgetting = match args.project.as_deref() {
        Some(path) if path.contains(['/', '\\']) || path == "." => {
            let path = Path::new(path);
            // On Windows, hosts record a mapped drive or a junction as it is named.
            let full = if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() };
            admin::to_forget(&engine, Target::Folder(&full.unwrap_or_else(|_| path.to_owned())))?
        }
        Some(name) => admin::to_forget(&engine, Target::Project(name))?,
        None => admin::to_forget(&engine, Target::Conversation(args.conversation.as_deref().unwrap_or_default()))?,
    };
    if !args.yes && !confirm(&forgetting) {
        return consent::withheld("forgotten");
    }
    admin::forget(&engine, &forgetting)?;
    for copy in owed_app::admin::copies_beside(&context.store_path()?) {
        output::warning(&format!("{}, from a recovery, may still hold a copy; delete that folder", copy.display()));
    }
    context.print(&forgetting, |page, forgetting| {
        page.line([plain(format!("Forgot {}.", count(forgetting.conversations.len(), "conversation")))]);
        if args.yes {
            draw(page, forgetting);
        }
        if sharing::has_team(&engine) {
            page.paragraph(plain("The next `owed sync` removes the shared copies."));
        }
        if args.project.is_some() {
            page.paragraph(dim(
                "To keep its later conversations out too, add its folder to `exclude` in the settings.",
            ));
        }
    })
}

fn confirm(forgetting: &Forgetting) -> bool {
    let mut page = Page::new();
    page.line([strong("To be removed for good, here and from every store that shares them:")]);
    draw(&mut page, forgetting);
    output::notice(&page);
    output::confirm("Forget? This cannot be undone.")
}

fn draw(page: &mut Page, Forgetting { conversations, repeated_in }: &Forgetting) {
    for doomed in conversations {
        let facts = [doomed.title.clone(), doomed.folder.clone(), doomed.last_at.map(|at| time::local(at).to_string())];
        let facts: Vec<_> = facts.into_iter().flatten().chain([count(doomed.items, "item")]).collect();
        page.line([plain(format!("  {}  ", doomed.id)), dim(facts.join(" · "))]);
    }
    for other in repeated_in {
        page.paragraph(plain(format!(
            "{other} repeats some of those turns and stays; `owed forget {other}` removes it."
        )));
    }
}
