#include "async/waiting.hpp"
#include "cli/commands.hpp"
#include "cli/terminal/console.hpp"
#include "support/text/text.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>

namespace belay::cli {
namespace {

constexpr const char* overview =
    "Belay runs an LLM agent behind a gate: the model proposes, and ordinary code decides.";

constexpr const char* examples = R"(Examples:
  belay run -m research "Where are hooks ordered?"
  belay run -m kubernetes "why is checkout crashing in shop?"
  belay call -m research grep '{"pattern": "main"}'
  belay explain -m coding bash '{"command": "git reset --hard"}' --expect deny

Exit codes: 0 answer, 1 error, 2 wrong usage, manifest or plugin, 3 refusal or denial,
4 limit, 130 cancelled.)";

void add_option(CLI::App& app, const option& described) {
    CLI::Option& added = *std::visit(
        [&]<class Value>(Value* target) {
            if constexpr (std::is_same_v<Value, bool>)
                return app.add_flag(described.names, *target, described.help);
            else
                return app.add_option(described.names, *target, described.help);
        },
        described.target);
    added.required(described.required)->envname(described.variable);
    if (described.names.starts_with('-'))
        added.allow_extra_args(false);
    if (!described.choices.empty())
        added.check(CLI::IsMember(described.choices));
    added.type_name(described.value_name);
}

/// Parsing sets `chosen`.
void add_commands(CLI::App& parent, const std::vector<command>& commands, const command*& chosen) {
    for (const command& described : commands) {
        CLI::App& app = *parent.add_subcommand(described.name, described.job);
        if (described.job.empty())
            app.group("");
        for (const option& own : described.options)
            add_option(app, own);
        add_commands(app, described.subcommands, chosen);
        if (described.run)
            app.callback([&] { chosen = &described; });
    }
}

int run_to_end(task<int> command) {
    int code = exit_code::error;
    try {
        async::run_loop([&]() -> task<void> { code = co_await std::move(command); });
    } catch (const std::exception& error) {
        print_error(error.what());
    }
    return code;
}

/// The usage error, with a pointer to the relevant --help. `app` holds as much as was parsed.
std::string explain_misuse(const CLI::App& app, const CLI::ParseError& error) {
    std::string words = "belay";
    const CLI::App* last = &app;
    while (!last->get_subcommands().empty()) {
        last = last->get_subcommands().front();
        words += ' ' + last->get_name();
    }
    std::vector<std::string> names;
    for (const CLI::App* offered : last->get_subcommands({}))
        if (!offered->get_group().empty())
            names.push_back(offered->get_name());
    const std::vector<std::string> left = last->remaining();
    if (names.empty() || left.empty() || left.front().starts_with('-'))
        return fmt::format("{}; see `{} --help`", error.what(), words);
    return fmt::format(R"(there is no command "{}"; the nearest is "{}"; see `{} --help`)",
                       left.front(), support::nearest_word(left.front(), names), words);
}

} // namespace

int run_command_line(int argc, char** argv) {
    std::vector<command> commands = all_commands();
    // Build a parser only for the chosen command: `belay hook` starts for every call.
    if (argc > 1 && std::ranges::count(commands, argv[1], &command::name) > 0)
        std::erase_if(commands, [argv](const command& other) { return other.name != argv[1]; });
    const command* chosen = nullptr;
    CLI::App app(overview, "belay");
    app.set_version_flag("--version", "belay " BELAY_VERSION);
    app.require_subcommand(0, 1);
    add_commands(app, commands, chosen);
    app.footer(examples); // Last, or every command would inherit it.

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        print_error(explain_misuse(app, error));
        return exit_code::usage;
    }

    if (chosen)
        return run_to_end(chosen->run());
    fmt::print(stderr, "{}", app.help());
    return exit_code::usage;
}

} // namespace belay::cli
