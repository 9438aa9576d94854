use std::path::Path;
use std::process::ExitCode;

use owed_app::admin::ReviewOffer;
use owed_app::environment::{Caller, Environment};
use owed_app::hook::{Fault, Trace};
use owed_ledger::Format;
use owed_setup::{Action, HostSettings, KeptProgram, Launch, Part, Plan, Service};

use super::hook::HookedHost;
use crate::consent;
use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, bad, dim, good, plain, strong};
use crate::render::with_tilde;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The hosts to set up [default: those that you have used]
    #[arg(value_name = "HOST")]
    hosts: Vec<HookedHost>,
    /// Set up `owed watch` as a service that starts when you log in, and only the hosts that you name
    #[arg(long)]
    service: bool,
    /// Take owed out of the hosts' settings, and remove its service
    #[arg(long)]
    remove: bool,
    /// Make the changes without asking
    #[arg(long, short)]
    yes: bool,
    /// Show the changes and make none
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let environment = Environment::of_process()?;
    let home = environment.home.clone();
    let hosts = chosen_hosts(args, &home)?;
    let mut plan = plan(args, &hosts, &environment, context.named_store())?;
    let mut preview = Page::new();
    changes(&mut preview, &plan, &hosts, &home);
    if !context.json {
        output::page(&preview)?;
    } else if !args.yes && !args.dry_run {
        output::notice(&preview);
    }
    plan.failures.iter().for_each(|failure| output::error(&failure.error, failure.hint));
    let reported = plan.failures.len();
    if !plan.changes.is_empty() && !args.dry_run {
        if !args.yes && !output::confirm("Make these changes?") {
            return consent::withheld("changed");
        }
        plan.apply();
    }
    if !args.dry_run && plan.failures.is_empty() {
        let trace = Trace::beside(&context.store_path()?);
        hosts.iter().map(|host| host.name).chain([Fault::UNKNOWN_HOST]).for_each(|host| trace.clear_fault(host));
    }
    plan.failures[reported..].iter().for_each(|failure| output::error(&failure.error, failure.hint));
    context.print(&plan, |page, plan| conclusion(page, plan, args))?;
    let may_ask = !(args.yes || args.dry_run || args.remove || context.json) && Caller::of_process() == Caller::Person;
    if let Some(offer) = may_ask.then(|| ReviewOffer::new(&hosts, &environment)).flatten() {
        offer_review(&offer, &home)?;
    }
    Ok(if plan.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn plan(args: &Args, hosts: &[HostSettings], environment: &Environment, store: Option<&Path>) -> Result<Plan, Failure> {
    let kept = KeptProgram::within(&environment.data);
    let mut plan =
        if args.remove { Plan::remove(hosts) } else { Plan::install(hosts, &Launch::of_process(store, &kept)?) };
    let removes_all = args.remove && args.hosts.is_empty() && !args.service;
    match Service::of_process(&environment.home) {
        Some(service) if args.service || removes_all => plan.add_service(&service),
        None if args.service => {
            return Err(Failure::new(
                "owed knows only systemd's and launchd's services",
                "start `owed watch` yourself",
            ));
        }
        _ => {}
    }
    if removes_all || !args.remove {
        plan.add_program(&kept);
    }
    Ok(plan)
}

fn offer_review(offer: &ReviewOffer, home: &Path) -> Result<(), Failure> {
    let (host, settings) = (offer.host.title, with_tilde(&offer.settings.to_string_lossy(), home));
    let mut page = Page::new();
    page.line([plain("")]);
    page.paragraph(plain(format!(
        "A model can tell much better than word rules which old questions still matter. With a review, {host} gets \
         your recent conversations, those with other agents too: your words and the agents', the first words of each \
         code block, the names of edited files, and commands such as commits. Known kinds of secret are removed first. \
         This leaves your machine, and counts against your plan, up to a daily budget. It happens when you run \
         `owed review`, and while `owed watch` or `owed serve` runs. `owed vet` and `owed plan` then use that model too."
    )));
    output::notice(&page);
    if output::confirm(&format!("Let {host} review your conversations?")) {
        offer.accept()?;
        let mut page = Page::new();
        page.paragraph(plain(format!("The model is set in {settings}. `owed review --dry-run` shows what it gets.")));
        output::notice(&page);
    }
    Ok(())
}

fn chosen_hosts(args: &Args, home: &Path) -> Result<Vec<HostSettings>, Failure> {
    let is_named = |host: &HostSettings| args.hosts.iter().any(|name| name.host.format == host.format);
    let is_chosen = |host: &HostSettings| {
        if args.hosts.is_empty() && !args.service { args.remove || host.is_found() } else { is_named(host) }
    };
    let hosts: Vec<HostSettings> = HostSettings::all(home).into_iter().filter(is_chosen).collect();
    if hosts.is_empty() && !args.service {
        let example = owed_hosts::with_hooks().next().map_or("HOST", |(host, _)| host.format.name());
        let hint = format!("name the host that you use, as in `owed setup {example}`");
        let titles = owed_hosts::titles(owed_hosts::with_hooks().map(|(host, _)| host), "or");
        return Err(Failure::new(format!("found no settings of {titles}"), hint));
    }
    Ok(hosts)
}

fn changes(page: &mut Page, plan: &Plan, hosts: &[HostSettings], home: &Path) {
    let owners = [(Format::NATIVE, "owed")].into_iter().chain(hosts.iter().map(|host| (host.format, host.title)));
    for (owner, title) in owners.filter(|(owner, _)| plan.changes.iter().any(|change| change.host == *owner)) {
        page.line([strong(title)]);
        for change in plan.changes.iter().filter(|change| change.host == owner) {
            let action = match change.action {
                Action::Create => "create",
                Action::Change => "change",
                Action::Delete => "delete",
            };
            let part = match change.part {
                Part::Hooks => "hooks",
                Part::Server => "MCP server",
                Part::HooksAndServer => "hooks and MCP server",
                Part::Skill => "skill",
                Part::Plugin => "plugin",
                Part::Service => "service that runs `owed watch`",
                Part::Program => "copy of owed, which outlasts your package manager's cache",
            };
            page.line([
                plain(format!("  {action} {}", with_tilde(&change.path.to_string_lossy(), home))),
                dim(format!("  {part}")),
            ]);
            // A skill or a plugin is a whole file of ours, which disturbs nothing.
            for line in change.diff.iter().filter(|_| !matches!(change.part, Part::Skill | Part::Plugin)) {
                page.line([plain("    "), if line.starts_with('+') { good(line) } else { bad(line) }]);
            }
        }
        page.gap();
    }
}

fn conclusion(page: &mut Page, plan: &Plan, args: &Args) {
    let is_settled = plan.applied || plan.changes.is_empty();
    page.line([plain(match (plan.applied, args.remove) {
        _ if !plan.failures.is_empty() && plan.applied && !plan.changes.is_empty() => "The other changes were made.",
        _ if !plan.failures.is_empty() || !is_settled => "Nothing was changed.",
        (true, false) => "owed is set up. `owed doctor` checks it, and `owed setup --remove` undoes it.",
        (true, true) => "owed is out of the settings. Your ledger is untouched.",
        (false, false) => "owed is already set up.",
        (false, true) => "There is nothing to remove.",
    })]);
    for note in plan.notes.iter().filter(|_| is_settled) {
        page.hang([plain("  - ")], plain(note), usize::MAX);
    }
}
