// `inspect`: loads a plugin in a worker process, and prints its description.
#include "cli/commands.hpp"
#include "cli/terminal/console.hpp"
#include "journal/reader.hpp"
#include "manifest/libraries.hpp"
#include "net/http_client.hpp"
#include "runtime/installation.hpp"
#include "runtime/wiring.hpp"
#include "support/fs/regular_file.hpp"
#include "support/json/json_text.hpp"
#include "support/secrets/sha256.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::cli {
namespace {

struct inspect_options {
    std::string plugin;
    std::string config;
    bool json = false;
};

/// The entry is pinned to the file's current hash, so the report describes exactly those bytes.
result<manifest::plugin_entry> entry_to_inspect(const inspect_options& options) {
    const bool is_file =
        options.plugin.ends_with(".so") || options.plugin.find('/') != std::string::npos;
    const result<std::filesystem::path> library =
        is_file ? std::filesystem::absolute(options.plugin)
                : manifest::find_named_plugin(options.plugin, runtime::own_bundle().plugins);
    if (!library)
        return library.error();
    const auto bytes = support::read_regular_file(*library, std::size_t{1} << 30);
    if (!bytes)
        return fail("cannot load {}: {}", library->native(), bytes.error().message);
    auto config = support::parse_json_object(options.config.empty() ? "{}" : options.config);
    if (!config)
        return fail("--config: {}", config.error().message);

    manifest::plugin_entry entry{.name = library->filename(),
                                 .library = library->lexically_normal(),
                                 .config = std::move(*config),
                                 .sha256 = support::sha256_hex(*bytes)};
    entry.isolation.emplace();
    return entry;
}

/// A plugin lists its tools and hooks only when it is created, which takes a valid config.
task<result<plugin::listing>> create_for_listing(plugin::instance& instance,
                                                 const manifest::plugin_entry& entry,
                                                 const sandbox::boundaries& limits) {
    manifest::manifest described;
    described.origins[""] = {"--config", limits.workspace};
    std::vector<std::string> problems;
    auto config = runtime::wiring(described, problems)
                      .prepare_config(entry, instance.description().config_schema);
    if (!config)
        co_return fail("{}", fmt::join(problems, "; "));
    const json::object settings = runtime::creation_settings(entry, std::move(*config), limits);
    co_return co_await instance.create(settings, std::nullopt, std::stop_token());
}

void add_listing(json::object& report, const plugin::listing& listing) {
    json::array& tools = report["tools"].emplace_array();
    for (const plugin::listed_tool& tool : listing.tools)
        tools.emplace_back(json::object{{"name", tool.entry.name},
                                        {"risk", name_of(tool.risk)},
                                        {"description", tool.description},
                                        {"input_schema", tool.input_schema}});
    json::array& hooks = report["hooks"].emplace_array();
    for (const plugin::listed_hook& hook : listing.hooks)
        hooks.emplace_back(hook.entry.name);
}

void show_report(console& screen, const json::object& report) {
    const auto row = [&screen](std::string_view label, std::string_view text) {
        screen.put_text(support::printable_line(fmt::format("{:<12} {}", label, text)));
    };
    row("Name", text_field(report, "name"));
    row("Version", text_field(report, "version"));
    row("Description", text_field(report, "description"));
    row("Library", text_field(report, "library"));
    row("SHA-256", text_field(report, "sha256"));
    for (const json::value& item : array_field(report, "tools")) {
        const json::object& tool = item.as_object();
        row("Tool", fmt::format("{} ({}): {}", text_field(tool, "name"), text_field(tool, "risk"),
                                text_field(tool, "description")));
    }
    for (const json::value& hook : array_field(report, "hooks"))
        row("Hook", hook.as_string());
    screen.put_text("\nConfig schema");
    screen.put_text(support::to_pretty_json(report.at("config_schema")));
}

task<int> report_on(plugin::instance& instance, const manifest::plugin_entry& entry,
                    const sandbox::boundaries& limits, const inspect_options& options) {
    console screen;
    const result<void> loaded = co_await instance.load(std::stop_token());
    if (!loaded)
        co_return refuse_usage(loaded.error());
    const plugin::description& about = instance.description();
    json::object report{{"name", about.name},           {"version", about.version},
                        {"description", about.summary}, {"library", entry.library.native()},
                        {"sha256", entry.sha256},       {"config_schema", about.config_schema}};
    const result<plugin::listing> listing = co_await create_for_listing(instance, entry, limits);
    if (listing)
        add_listing(report, *listing);
    if (options.json)
        screen.put_json(support::to_json_text(report));
    else
        show_report(screen, report);

    if (!listing)
        print_error(
            fmt::format("its tools and hooks are listed only with a --config that starts it: {}",
                        listing.error().message));
    co_return listing || options.config.empty() ? exit_code::success : exit_code::usage;
}

task<int> inspect_plugin(const inspect_options& options) {
    const auto entry = entry_to_inspect(options);
    if (!entry)
        co_return refuse_usage(entry.error());
    const auto state_folder = journal::state_folder();
    if (!state_folder)
        co_return refuse_usage(state_folder.error());

    const executor loop = co_await asio::this_coro::executor;
    net::http_client http;
    const sandbox::boundaries limits =
        sandbox::default_boundaries(std::filesystem::current_path(), *state_folder);
    const auto instance = plugin::make_instance(*entry, {loop, http, limits, [](auto...) {}});
    const int code = co_await report_on(*instance, *entry, limits, options);
    co_await instance->shut_down(std::stop_token());
    co_return code;
}

} // namespace

command inspect_command() {
    const auto given = std::make_shared<inspect_options>();
    return {
        "inspect",
        "Print a plugin's version, hash, config schema, tools and hooks",
        {{"PLUGIN", "", "A library's path, or an installed plugin's name", &given->plugin, true},
         {"--config", "JSON", "A config to start it with, if it needs one", &given->config},
         {"--json", "", "Print only JSON on standard output", &given->json}},
        [given] { return inspect_plugin(*given); }};
}

} // namespace belay::cli
