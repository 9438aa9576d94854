//! Which commands are tests, builds, type checks and linters.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::phrases::{contains_any, file_name, is_one_of};
use crate::shell::Command;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Tests,
    Build,
    Types,
    Lint,
    /// A task such as `make check`, or a CI run, which may hold any of the others.
    Several,
}

const TEST_RUNNERS: &str = "pytest|py.test|unittest|jest|vitest|mocha|rspec|phpunit|pest|tox|nox|ctest|bats|ava|karma|\
    behave|gotestsum|ginkgo|nextest|tap|busted|prove|invoke-pester";
const BUILDERS: &str = "gcc|g++|clang|clang++|javac|rustc|webpack|esbuild|rollup|tsup|ninja|msbuild|xcodebuild|\
    pdflatex|xelatex|lualatex|latexmk|tectonic|py_compile|compileall|swiftc|sphinx-build";
const TYPE_CHECKERS: &str = "tsc|tsgo|vue-tsc|svelte-check|mypy|pyright|basedpyright|ty|pyrefly|phpstan|psalm|srb";
const LINTERS: &str = "eslint|oxlint|biome|ultracite|prettier|stylelint|ruff|flake8|pylint|black|isort|golangci-lint|\
    staticcheck|gofmt|gofumpt|rubocop|shellcheck|shfmt|markdownlint|markdownlint-cli2|vale|swiftlint|ktlint|detekt|\
    clang-tidy|clang-format|rustfmt|hadolint|yamllint|actionlint|luacheck|stylua|phpcs|tflint";
/// Every word of a reply is looked up here.
static PROGRAMS: LazyLock<BTreeMap<&str, Check>> = LazyLock::new(|| {
    let lists =
        [(TEST_RUNNERS, Check::Tests), (BUILDERS, Check::Build), (TYPE_CHECKERS, Check::Types), (LINTERS, Check::Lint)];
    lists.into_iter().flat_map(|(list, check)| list.split('|').map(move |name| (name, check))).collect()
});
/// Their first operands name a task, a subcommand, a script or another program.
const LAUNCHERS: &str = "cargo|go|npm|npx|pnpm|pnpx|yarn|bun|bunx|deno|node|tsx|make|gmake|just|mise|task|mvn|mvnw|\
    gradle|gradlew|dotnet|swift|mix|rake|bundle|rails|python|python3|py|uv|uvx|poetry|pipenv|hatch|pdm|pixi|conda|\
    flutter|dart|zig|bazel|sbt|stack|cabal|lein|clojure|lake|dune|composer|php|turbo|nx|lerna|playwright|cypress|\
    docker|podman|nix|devbox|direnv|dotenv|bash|sh|zsh|pwsh|cmake|meson|vite|next|astro|nuxt|ng|hugo|mkdocs|forge|\
    xvfb-run|coverage|c8|nyc|vp|moon|ruby|rscript|wsl";
/// After one of these, the words are packages or something else that is not run.
const NOT_RUN: &str = "install|i|add|remove|rm|uninstall|view|info|show|list|ls|logs|stop|why|get|mod|doc|help|init|\
    tasks|clean|update|upgrade|pull|ps|env|search|which|outdated|link";
const ONLY_TELLS: &str = "--help|--version|--list|--listTests|--collect-only|--dry-run|--init|--showConfig";
const INLINE_CODE: &str = "-c|-e|--eval|-";
const OPTIONS_WITH_VALUE: &str =
    "--filter|-F|-C|--cwd|--prefix|--dir|-w|--workspace|--with|--project|-p|-f|-o|--package";
/// A script's name is looked for this far into a launcher's operands.
const OPERANDS_MAX: usize = 6;

const TEST_NAMES: &str = "test|tests|spec|specs|e2e|unittest|nextest|coverage|cov";
const BUILD_NAMES: &str = "build|compile|assemble|package|bundle";
const TYPE_NAMES: &str = "typecheck|types|type|tsc";
const LINT_NAMES: &str = "lint|clippy|vet|fmt|format|analyze|credo";
const SEVERAL_NAMES: &str = "check|checks|ci|verify|validate|quality|preflight|precommit|gate|qa";

/// Whether the script may run a check or show a check's log. It is quick, and says yes too often rather than too seldom.
pub fn may_check(script: &str) -> bool {
    const HINTS: &str = "test|spec|build|lint|check|make|ci|vet|clippy|tsc|mypy|pyright|ruff|e2e|verif|valid|qual|\
        compil|gradle|mvn|jest|mocha|tox|biome|cop|commit|push|merge|create|.log|.out|run";
    contains_any(script, HINTS)
}

impl Check {
    /// What the command checks. A task runner may be given several tasks.
    pub(crate) fn made_by(command: &Command) -> Vec<Self> {
        if command.args.iter().any(|arg| is_one_of(arg, ONLY_TELLS)) {
            return Vec::new();
        }
        let program = command.program.to_lowercase();
        let program = program.trim_end_matches(".cmd").trim_end_matches(".bat");
        let operands = operands(&command.args);
        match (program, &operands[..]) {
            ("xcodebuild", _) if operands.contains(&"test") => vec![Self::Tests],
            ("gh", ["pr", "checks", ..]) | ("pre-commit" | "prek", ["run", ..]) => vec![Self::Several],
            ("gh", ["run", ..]) if command.args.iter().any(|arg| arg == "--exit-status") => vec![Self::Several],
            ("npm", ["ci", ..]) => Vec::new(),
            ("npm" | "pnpm", ["t", ..]) => vec![Self::Tests],
            ("cargo", ["check", ..]) | ("make" | "gmake", [] | ["all"]) => vec![Self::Build],
            ("cmake", _) if command.args.iter().any(|arg| arg == "--build") => vec![Self::Build],
            ("node", _) if command.args.iter().any(|arg| arg == "--test") => vec![Self::Tests],
            ("gradle" | "gradlew", ["build", ..]) | ("mvn" | "mvnw", [.., "package" | "install"]) => {
                vec![Self::Several]
            }
            ("make" | "just" | "task" | "turbo" | "gradle" | "gradlew" | "mvn" | "mvnw", _) => {
                operands.iter().filter_map(|task| Self::of_task(task)).collect()
            }
            _ if is_one_of(program, LAUNCHERS) || program.starts_with("python3.") => launched(&operands),
            // Only a script is known by its name. `test` is the shell's own.
            _ => Self::of_program(program)
                .or_else(|| Self::of_task(program).filter(|_| program.contains(['.', '-'])))
                .into_iter()
                .collect(),
        }
    }

    /// What a tool of a host or of an MCP server checks, by its name.
    pub(crate) fn of_tool(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace('_', "");
        contains_any(&name, "runtest|testsim|testmacos").then_some(Self::Tests)
    }

    pub(crate) fn of_program(name: &str) -> Option<Self> {
        PROGRAMS.get(name.split('@').next().unwrap_or(name)).copied()
    }

    /// By a name such as `test:unit`, `check-types` or `run_tests.sh`.
    pub(crate) fn of_task(name: &str) -> Option<Self> {
        let lists = [
            (TYPE_NAMES, Self::Types),
            (LINT_NAMES, Self::Lint),
            (TEST_NAMES, Self::Tests),
            (BUILD_NAMES, Self::Build),
            (SEVERAL_NAMES, Self::Several),
        ];
        let name = file_name(name);
        // Gradle writes its tasks as `unitTest`.
        let is_named = |list| name.split([':', '_', '-', '.']).any(|piece| is_one_of(piece, list));
        let by_piece = lists.into_iter().find(|(list, _)| is_named(list)).map(|(_, check)| check);
        by_piece.or(name.ends_with("Test").then_some(Self::Tests))
    }
}

fn launched(operands: &[&str]) -> Vec<Check> {
    let run = operands.iter().take(OPERANDS_MAX).take_while(|word| !is_one_of(word, NOT_RUN));
    for word in run.filter(|word| !is_one_of(word, LAUNCHERS)) {
        if let Some(check) = Check::of_program(file_name(word)).or_else(|| Check::of_task(word)) {
            return vec![check];
        }
        // It is the program, and the rest are its own arguments.
        if word.contains(['.', '/']) && !word.starts_with('@') {
            break;
        }
    }
    Vec::new()
}

fn operands(args: &[String]) -> Vec<&str> {
    let (mut operands, mut args) = (Vec::new(), args.iter().map(String::as_str));
    while let Some(arg) = args.next().filter(|arg| !is_one_of(arg, INLINE_CODE)) {
        if is_one_of(arg, OPTIONS_WITH_VALUE) {
            args.next();
        } else if !arg.starts_with('-') && !arg.contains('=') {
            operands.push(arg);
        }
    }
    operands
}
