#include "runtime/deployment.hpp"

#include "async/waiting.hpp"
#include "journal/reader.hpp"
#include "runtime/environment.hpp"
#include "runtime/installation.hpp"
#include "runtime/manifest_digest.hpp"
#include "runtime/provenance.hpp"
#include "support/fs/paths.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::runtime {
namespace {

namespace fs = std::filesystem;

/// Manifest loading is synchronous, so this runs its own short-lived event loop.
result<std::string> name_of_library(const manifest::plugin_entry& entry) {
    result<std::string> name;
    async::run_loop([&]() -> task<void> {
        const executor loop = co_await asio::this_coro::executor;
        net::http_client http;
        const sandbox::boundaries limits =
            sandbox::default_boundaries("/", *journal::state_folder());
        manifest::plugin_entry reading = entry;
        if (reading.isolation && reading.isolation->sandbox) // What to protect is not known yet.
            reading.isolation->sandbox->writable.clear();
        const auto asked = plugin::make_instance(reading, {loop, http, limits, [](auto...) {}});
        const result<void> loaded = co_await asked->load(std::stop_token());
        name = loaded ? result<std::string>(asked->description().name) : loaded.error();
        co_await asked->shut_down(std::stop_token());
    });
    return name;
}

void leave_out_unenforceable(plugin::listing& offered, const manifest::plugin_entry& entry) {
    if (entry.tools) // A tool that the manifest asks for by name is not optional.
        return;
    std::erase_if(offered.tools, [&](const plugin::listed_tool& tool) {
        if (!tool.optional)
            return false;
        const auto input = schema::validator::compile(tool.input_schema);
        if (!input)
            offered.warnings.push_back(
                fmt::format("{} is left out: its input schema cannot be enforced: {}",
                            tool.entry.name, input.error().message));
        return !input;
    });
}

/// The tool's input schema, cut down to the entry's `offer`. Nothing if the model is not told of
/// it.
std::optional<json::value> input_for_model(const gate::tool& tool,
                                           const manifest::plugin_entry& entry) {
    const json::value* fields =
        entry.offer ? entry.offer->if_contains(tool.listed.entry.name) : nullptr;
    if (!fields || !fields->is_array())
        return entry.offer && !entry.tools ? std::nullopt : std::optional(tool.input.source());
    json::object input = tool.input.source().as_object();
    json::object shown;
    for (const auto& [name, rules] : object_field(input, "properties"))
        if (std::ranges::count(fields->get_array(), json::value(name)) > 0 ||
            std::ranges::count(array_field(input, "required"), json::value(name)) > 0)
            shown[name] = rules;
    input["properties"] = std::move(shown);
    return json::value(std::move(input));
}

} // namespace

deployment::deployment(const executor& loop, log_reader log) : loop_(loop), log_(std::move(log)) {}

task<result<void>> deployment::start(const manifest::selection& chosen, std::stop_token stop) {
    const auto state_folder = journal::state_folder();
    if (!state_folder)
        co_return state_folder.error();
    state_folder_ = *state_folder;

    const fs::path program = own_program();
    const manifest::bundle bundled = own_bundle();
    std::vector<std::string> problems;
    const manifest::secrets_reader withdraw = [this](const auto& secrets) {
        secrets_ = journal::secret_mask(withdraw_secrets(secrets));
    };
    if (auto loaded = manifest::load(chosen, bundled, name_of_library, problems, withdraw)) {
        manifest_ = std::move(*loaded);
        manifest_digest_ = digest_of(manifest_, secrets_);
        boundaries_ = sandbox::default_boundaries(manifest_.workspace, state_folder_);
        for (const fs::path& path : {program, bundled.deployments, bundled.plugins})
            protect(path);
        for (const fs::path& path : manifest_.files)
            protect(path);
        for (const manifest::plugin_entry& entry : manifest_.plugins)
            protect(entry.library);

        wiring checks(manifest_, problems);
        async::task_group creating(loop_);
        plugins_.resize(manifest_.plugins.size());
        for (std::size_t index = 0; index < plugins_.size(); ++index) {
            plugins_[index].entry = &manifest_.plugins[index];
            creating.spawn(create_plugin(plugins_[index], checks, stop));
        }
        co_await creating.join();
        offered_ = checks.connect(plugins_);
        // `redact` masks prompts and results. If it is loaded, the host also masks credentials in
        // events, logs and hooks' answers.
        for (const loaded_plugin& created : plugins_)
            if (created.listing && created.instance->description().name == "redact")
                secrets_.enable_finder();
    }
    if (!problems.empty())
        co_return failure{secrets_.masked(fmt::to_string(fmt::join(problems, "\n")))};
    co_return prepare_prefix();
}

result<void> deployment::connect_models() {
    std::vector<manifest::model_entry> entries = manifest_.models;
    if (std::erase_if(entries, std::mem_fn(&manifest::model_entry::is_none)) > 0) {
        if (std::ranges::any_of(offered_.hooks(gate::hook_event::stop),
                                [](const gate::hook& hook) { return hook.listed.can_answer; }))
            before_none_ = entries.empty() ? "" : entries.back().model;
        if (entries.empty() && before_none_)
            return {};
        if (entries.empty())
            return fail("this deployment cannot answer without a model: none of its plugins writes "
                        "the whole answer; pass --model PROVIDER/NAME");
    }
    auto models = model::chain::create(entries, http_);
    if (!models)
        return failure{secrets_.masked(models.error().message)};
    models_ = std::move(*models);
    return {};
}

task<void> deployment::shut_down(std::stop_token stop) {
    async::task_group closing(loop_);
    for (const loaded_plugin& loaded : plugins_)
        if (loaded.instance)
            closing.spawn(loaded.instance->shut_down(stop));
    co_await closing.join();
}

void deployment::log(log_level level, std::string_view source, std::string_view message) const {
    log_(level, source, secrets_.without_credentials(secrets_.masked(std::string(message))));
}

task<void> deployment::create_plugin(loaded_plugin& loaded, wiring& checks, std::stop_token stop) {
    const manifest::plugin_entry& entry = *loaded.entry;
    const plugin::log_sink to_log = [this, &entry](log_level level, std::string_view text) {
        log(level, entry.name, text);
    };
    loaded.instance = plugin::make_instance(entry, {loop_, http_, boundaries_, to_log});
    loaded.sha256 = library_hash(entry);
    const result<void> has_code = co_await loaded.instance->load(stop);
    if (!has_code)
        co_return checks.report(entry.pointer + "/use", has_code.error().message);
    auto config = checks.prepare_config(entry, loaded.instance->description().config_schema);
    if (!config || entry.lacks_variable)
        co_return;

    json::object settings = creation_settings(entry, std::move(*config), boundaries_);
    settings["output_schema"] = manifest_.output_schema.value_or(nullptr);
    auto listing = co_await loaded.instance->create(settings, entry.timeout, stop);
    if (!listing)
        co_return checks.report(entry.pointer, fmt::format("{} did not start: {}", entry.name,
                                                           listing.error().message));
    for (const std::string& path : listing->protect)
        protect(support::absolute_path(path, manifest_.workspace));
    std::ranges::copy(listing->hide, std::back_inserter(boundaries_.hidden));
    leave_out_unenforceable(*listing, entry);
    for (const std::string& warning : listing->warnings)
        log(log_level::warning, entry.name, warning);
    loaded.listing = std::move(*listing);
}

void deployment::protect(const fs::path& path) {
    const auto resolved = support::resolve_path(path);
    if (resolved && !sandbox::is_protected(boundaries_, *resolved))
        boundaries_.protected_paths.push_back(*resolved);
    if (resolved && *resolved != path) // Or a command could point the link elsewhere.
        boundaries_.protected_paths.push_back(path);
}

result<void> deployment::prepare_prefix() {
    prefix_.system_prompt = secrets_.masked(manifest_.system_prompt);
    for (const gate::tool& tool : offered_.tools()) {
        const auto entry =
            std::ranges::find(manifest_.plugins, tool.owner->name(), &manifest::plugin_entry::name);
        if (auto input = input_for_model(tool, *entry))
            prefix_.tools.push_back(
                {tool.name, secrets_.masked(tool.listed.description), std::move(*input)});
    }
    if (!manifest_.output_schema)
        return {};

    auto output = agent::structured_output::compile(*manifest_.output_schema);
    if (!output)
        return fail("{}: {}", manifest_.origin_of("/output_schema").place, output.error().message);
    output_ = std::move(*output);
    for (model::tool_offer& offer : output_->offers())
        prefix_.tools.push_back(std::move(offer));
    return {};
}

} // namespace belay::runtime
