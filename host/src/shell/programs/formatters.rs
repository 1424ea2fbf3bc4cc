//! Formatters, and linters that can fix what they find.

use crate::shell::table::Act::Tasks;
use crate::shell::table::Role::{Edit, Read, Text, Write};
use crate::shell::table::{Program, program};

const PYTHON: &str = "*.py *.pyi *.ipynb";
const SCRIPTS: &str = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue *.svelte";
pub const WEB: &str = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue *.css *.scss *.less *.html *.json *.md \
    *.mdx *.yml *.yaml";
const BIOME: &str = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.css *.json *.jsonc";
const RUFF: &str = "--config --select --ignore --extend-select --exclude --extend-exclude --line-length \
    --target-version --output-format --stdin-filename";

/// One that rewrites its operands unless it is told to check.
const fn rewrites(names: &'static str, files: &'static str, checks: &'static str) -> Program {
    program(names).operands(&[Edit]).files(files).dry(checks)
}

/// One that rewrites its operands only when it is told to.
const fn checks(names: &'static str, files: &'static str, rewrites: &'static str) -> Program {
    program(names).operands(&[Edit]).files(files).only_with(rewrites)
}

pub const PROGRAMS: &[Program] = &[
    checks("prettier", WEB, "-w --write")
        .valued("--config --ignore-path --parser --plugin --log-level --print-width --tab-width --stdin-filepath"),
    checks("eslint oxlint standard xo", SCRIPTS, "--fix")
        .valued("-c --config --ext --rule -f --format --max-warnings --ignore-pattern")
        .options(&[("-o --output-file", Write)])
        .implied("."),
    checks("stylelint", "*.css *.scss *.less", "--fix").valued("-c --config"),
    program("biome").verbs(&[
        checks("check format lint", BIOME, "--write --fix --apply --apply-unsafe")
            .valued("--config-path --max-diagnostics --reporter")
            .implied("."),
        program("ci explain version rage"),
    ]),
    program("dprint taplo")
        .verbs(&[rewrites("fmt format", "", "--check --diff --stdin").implied("."), program("check lint")]),
    checks("markdownlint markdownlint-cli markdownlint-cli2", "*.md *.markdown", "-f --fix")
        .valued("-c --config -i --ignore"),
    rewrites("mdformat", "*.md", "--check").valued("--wrap"),
    program("ruff")
        .valued(RUFF)
        .options_after_subcommand()
        .verbs(&[
            rewrites("format", PYTHON, "--check --diff").implied("."),
            checks("check", PYTHON, "--fix --fix-only --add-noqa").dry("--diff").implied("."),
            program("rule linter config version clean analyze"),
        ])
        .operands(&[Edit])
        .files(PYTHON)
        .only_with("--fix"),
    rewrites("black blue pyupgrade", PYTHON, "--check --diff")
        .valued("-l --line-length -t --target-version --config --exclude --extend-exclude --include -c --code"),
    rewrites("isort", PYTHON, "-c --check --check-only --diff -d --stdout")
        .valued("--profile -l --line-length -s --skip -p"),
    checks("autopep8 yapf autoflake docformatter", PYTHON, "-i --in-place")
        .valued("--style --max-line-length --exclude"),
    checks("gofmt goimports gofumpt golines", "*.go", "-w").single_dash().valued("-r -local -m"),
    checks("fieldalignment modernize", "*.go", "-fix").single_dash(),
    program("golangci-lint").verbs(&[
        checks("run", "*.go", "--fix")
            .valued("-c --config --timeout -E --enable -D --disable --build-tags --new-from-rev")
            .implied("."),
        rewrites("fmt", "*.go", "-d --diff").implied("."),
        program("version linters cache config help"),
    ]),
    rewrites("rustfmt", "*.rs", "--check").valued("--edition --config --config-path --emit"),
    checks("clang-format", "", "-i").single_dash().dry("-n -dry-run"),
    checks("clang-tidy", "", "-fix -fix-errors").single_dash().valued("-p"),
    checks("shfmt", "*.sh *.bash", "-w -write").single_dash().valued("-i -ln"),
    checks("rubocop standardrb", "*.rb", "-a -A -x --autocorrect --autocorrect-all --auto-correct --fix")
        .valued("-c --config --only --except")
        .implied("."),
    rewrites("stylua", "*.lua", "-c --check"),
    rewrites("swiftformat", "*.swift", "--lint --dryrun"),
    checks("swiftlint", "*.swift", "--fix --autocorrect").implied("."),
    checks("ktlint", "*.kt *.kts", "-F --format").implied("."),
    checks("google-java-format", "*.java", "-i -r --replace"),
    rewrites("phpcbf pint", "*.php", "--test").implied("."),
    program("php-cs-fixer").verbs(&[rewrites("fix", "*.php", "--dry-run").implied("."), program("check")]),
    program("sqlfluff")
        .valued("-d --dialect")
        .options_after_subcommand()
        .verbs(&[rewrites("fix format", "*.sql", "").implied("."), program("lint parse")]),
    rewrites("yamlfmt", "*.yml *.yaml", "-dry -lint").single_dash(),
    rewrites("nixfmt alejandra", "*.nix", "-c --check"),
    checks("codespell typos", "", "-w --write-changes").valued("-L -S --skip").implied("."),
    program("buf").verbs(&[
        checks("format", "*.proto", "-w --write").implied("."),
        program("lint build breaking"),
        program("generate").act(Tasks("buf.gen.yaml")),
    ]),
    program(
        "mypy pyright basedpyright ty pyre flake8 pylint pyflakes pycodestyle pydocstyle bandit vulture \
             radon",
    )
    .operands(&[Text]),
    program("staticcheck govulncheck gosec revive errcheck gopls deadcode gocyclo dupl").operands(&[Text]),
    program(
        "actionlint tflint tfsec checkov trivy gitleaks lychee cspell commitlint knip cppcheck phpstan \
             phpcs luacheck",
    )
    .unknown_with("--fix --fix-type --init"),
    program("shellcheck yamllint hadolint vale jsonlint")
        .valued("-s -e -f -S -c -d --config --output --glob --minAlertLevel")
        .operands(&[Read]),
];
