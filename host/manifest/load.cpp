#include "manifest/load.hpp"

#include "manifest/alert_prompt.hpp"
#include "manifest/models.hpp"
#include "manifest/plugin_list.hpp"
#include "manifest/source.hpp"
#include "manifest/variables.hpp"
#include "schema/validator.hpp"
#include "support/fs/file.hpp"
#include "support/fs/paths.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::manifest {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
constexpr std::size_t max_chain_length = 16;

permissions read_permissions(const json::object& fields) {
    permissions read;
    for (auto& [level, action] : read.by_risk)
        action = parse_decision(text_field(fields, name_of(level))).value_or(action);
    for (const auto& tool : object_field(fields, "tools"))
        read.by_tool.emplace(tool.key(), *parse_decision(tool.value().as_string()));
    return read;
}

limits read_limits(const json::object& fields) {
    limits read;
    read.max_steps = field_or(fields, "max_steps", read.max_steps);
    read.max_continuations = field_or(fields, "max_continuations", read.max_continuations);
    read.max_seconds = optional_field<double>(fields, "max_seconds");
    read.max_tokens = optional_field<std::int64_t>(fields, "max_tokens");
    read.max_cost_usd = optional_field<double>(fields, "max_cost_usd");
    return read;
}

class loader {
public:
    loader(const bundle& bundled, const library_namer& name_of_library,
           std::vector<std::string>& problems)
        : bundled_(bundled), problems_(problems),
          libraries_(bundled.plugins, name_of_library, problems_), plugins_(libraries_, problems_) {
    }

    std::optional<manifest> load(const selection& chosen, const secrets_reader& on_secrets) {
        if (!merge_chain(chosen.manifest, {"--manifest", fs::current_path()}))
            return std::nullopt;
        std::vector<plugin_setting> settings;
        settings.reserve(chosen.settings.size());
        for (const std::string& setting : chosen.settings)
            settings.push_back(read_plugin_setting(setting, loaded_.secrets, problems_));
        if (!chosen.workspace.empty()) {
            merged_.fields()["workspace"] = chosen.workspace;
            merged_.origins["/workspace"] = {"--workspace", fs::current_path()};
        }
        loaded_.foreign_tools = chosen.foreign_tools;
        problems_.use(merged_);
        loaded_.origins = merged_.origins;
        read_models(merged_, chosen, loaded_, problems_);
        if (on_secrets)
            on_secrets(loaded_.secrets);

        for (const auto& [source, mistakes] : chain_)
            plugins_.merge(source, mistakes);
        for (const plugin_setting& setting : settings)
            plugins_.set(setting);
        plugins_.finish(loaded_);
        read_system_prompt();
        read_output_schema();
        loaded_.permissions = read_permissions(object_field(merged_.fields(), "permissions"));
        loaded_.limits = read_limits(object_field(merged_.fields(), "limits"));
        read_alerts();
        read_tokens();
        if (!read_workspace(chosen.default_workspace, chosen.stored_workspace))
            return std::nullopt;
        return std::move(loaded_);
    }

private:
    /// A bare name never means a file, so that the working directory cannot override a bundled
    /// deployment.
    result<fs::path> locate(std::string_view name, const fs::path& folder) const {
        if (name.find('/') != std::string_view::npos || name.ends_with(".json"))
            return support::absolute_path(name, folder);
        const std::vector<std::string> names = bundled_names(bundled_.deployments, "", ".json");
        if (std::ranges::count(names, name) != 0)
            return bundled_.deployments / fmt::format("{}.json", name);
        if (name.empty())
            return fail("give a file or a bundled deployment ({}), or set BELAY_MANIFEST",
                        fmt::join(names, ", "));
        return fail("there is no bundled deployment \"{0}\"{1}; for a file, write \"./{0}\"", name,
                    suggest(name, names));
    }

    result<void> check_not_circular(const fs::path& file) const {
        std::vector<std::string> chain;
        bool is_repeat = false;
        for (const fs::path& child_file : loaded_.files) {
            std::error_code missing;
            is_repeat = is_repeat || fs::equivalent(child_file, file, missing);
            chain.push_back(child_file.string());
        }
        if (is_repeat)
            return fail("the manifests extend each other in a cycle: {} -> {}",
                        fmt::join(chain, " -> "), file.string());
        if (chain.size() >= max_chain_length)
            return fail("more than {} manifests extend one another", max_chain_length);
        return {};
    }

    std::optional<std::string> read(const fs::path& file, const origin& named_at) {
        result<std::string> text = support::read_file(file, max_file_bytes);
        if (!text) {
            problems_.add(named_at, text.error().message);
            return std::nullopt;
        }
        loaded_.files.push_back(file);
        return std::move(*text);
    }

    std::optional<fragment> read_json(const fs::path& file, const origin& named_at) {
        const std::optional<std::string> text = read(file, named_at);
        return text ? parse_source(*text, file, problems_) : std::nullopt;
    }

    /// Merges the manifests that this one extends, and then itself. False if it cannot be read.
    bool merge_chain(std::string_view name, const origin& named_at) {
        const result<fs::path> file = locate(name, named_at.folder);
        if (const result<void> usable = file ? check_not_circular(*file) : file.error(); !usable) {
            problems_.add(named_at, usable.error().message);
            return false;
        }
        std::optional<fragment> source = read_json(*file, named_at);
        if (!source)
            return false;
        expand_variables(*source, loaded_.secrets, problems_);
        const auto mistakes = remove_mistakes(*source, problems_);
        if (!mistakes)
            return false;

        libraries_.register_entries(*source, *mistakes);
        const std::string_view parent = text_field(source->fields(), "extends");
        if (std::ranges::count(*mistakes, "/extends") != 0 ||
            (!parent.empty() && !merge_chain(parent, source->origin_of("/extends"))))
            plugins_.mark_incomplete();
        chain_.emplace_back(*source, *mistakes);
        merge_settings(std::move(*source));
        return true;
    }

    void merge_settings(fragment source) {
        json::object& fields = source.fields();
        fields.erase("plugins");
        std::erase_if(source.origins, [](auto& at) { return at.first.starts_with("/plugins/"); });
        for (const std::string key : {"system_prompt", "output_schema"}) {
            const std::string file_key = key + "_file";
            if (optional_field<json::value>(fields, key) && !text_field(fields, file_key).empty())
                problems_.add(source.origin_of('/' + file_key),
                              fmt::format(R"(give "{}" or "{}", not both)", key, file_key));
            if (fields.contains(key) || fields.contains(file_key)) {
                merged_.fields().erase(key);
                merged_.fields().erase(file_key);
            }
        }
        if (const auto more = optional_field<std::string>(fields, "system_prompt_append"))
            appended_.emplace_back(*more, source.origin_of("/system_prompt_append"));
        else if (fields.contains("system_prompt_append"))
            appended_.clear();

        merged_.merge(source);
        // A null in a schema is a value, and clears nothing.
        if (const auto schema = optional_field<json::value>(fields, "output_schema"))
            merged_.fields()["output_schema"] = *schema;
    }

    void read_system_prompt() {
        std::string& prompt = loaded_.system_prompt;
        prompt = text_field(merged_.fields(), "system_prompt");
        if (const fs::path file = merged_.path_field("system_prompt_file"); !file.empty()) {
            const origin& where = merged_.origin_of("/system_prompt_file");
            const std::string text = read(file, where).value_or("");
            if (text.find('\0') != std::string::npos || support::valid_utf8(text) != text)
                problems_.add(where, file.string() + " is not UTF-8 text; save it as UTF-8");
            prompt = fmt::to_string(
                fmt::join(support::split_lines(support::trim(support::without_bom(text))), "\n"));
        }
        for (const auto& [text, where] : appended_) {
            problems_.use(where);
            prompt += prompt.empty() || text.empty() ? text : "\n\n" + text;
        }
    }

    void read_output_schema() {
        std::optional<json::value> found =
            optional_field<json::value>(merged_.fields(), "output_schema");
        origin where = merged_.origin_of("/output_schema");
        if (const fs::path file = merged_.path_field("output_schema_file"); !file.empty()) {
            where = merged_.origin_of("/output_schema_file");
            if (std::optional<fragment> source = read_json(file, where))
                found = std::move(source->value);
        }
        if (!found)
            return;
        loaded_.origins["/output_schema"] = where;
        if (const auto compiled = schema::validator::compile(*found))
            loaded_.output_schema = std::move(found);
        else
            problems_.add(where, compiled.error().message);
    }

    void read_alerts() {
        const json::object& fields = object_field(merged_.fields(), "alerts");
        loaded_.alerts.prompt = text_field(fields, "prompt");
        loaded_.alerts.max_daily_cost_usd = optional_field<double>(fields, "max_daily_cost_usd");
        loaded_.alerts.max_concurrent = optional_field<std::size_t>(fields, "max_concurrent");
        loaded_.alerts.max_queued = field_or(fields, "max_queued", loaded_.alerts.max_queued);
        if (const auto filled = fill_alert_prompt(loaded_.alerts.prompt, {}); !filled)
            problems_.add(merged_.origin_of("/alerts/prompt"), filled.error().message);
    }

    void read_tokens() {
        const json::object& named = object_field(merged_.fields(), "tokens");
        for (const auto& entry : named) {
            const json::object& fields = object_field(named, entry.key());
            token read{entry.key(), support::lower_case(text_field(fields, "sha256"))};
            for (const json::value& role : array_field(fields, "roles"))
                read.roles.emplace(role.as_string());
            if (const auto twin = std::ranges::find(loaded_.tokens, read.sha256, &token::sha256);
                twin != loaded_.tokens.end())
                problems_.add(merged_.origin_of("/tokens/" + read.name),
                              fmt::format("{} has the same token; give each its own", twin->name));
            if (!read.sha256.empty())
                loaded_.tokens.push_back(std::move(read));
        }
    }

    bool read_workspace(const fs::path& agents_project, const fs::path& stored) {
        const fs::path named = merged_.path_field("workspace");
        if (named.empty() && !agents_project.empty()) {
            // Guards can still check paths after the agent has removed its working directory.
            const auto resolved = support::resolve_path(fs::absolute(agents_project));
            if (resolved)
                loaded_.workspace = *resolved;
            else
                problems_.add({"the agent's project"}, resolved.error().message);
            return resolved.has_value();
        }
        const fs::path unnamed = stored.empty() ? fs::path(".") : stored;
        std::error_code error;
        loaded_.workspace = fs::canonical(named.empty() ? unnamed : named, error);
        if (!error && fs::is_directory(loaded_.workspace, error))
            return true;
        if (named.empty() && !stored.empty()) {
            problems_.add({"--resume"}, fmt::format("the session's workspace {} is gone; name "
                                                    "another with --workspace",
                                                    stored.native()));
            return false;
        }
        problems_.add(merged_.origin_of("/workspace"),
                      fmt::format("the workspace {} cannot be used: {}", named.string(),
                                  error ? error.message() : "it is not a folder"));
        return false;
    }

    const bundle& bundled_;
    problem_list problems_;
    library_finder libraries_;
    plugin_list plugins_;
    /// Each file and its mistakes, parents first. Merging their plugins can run a library's code.
    std::vector<std::pair<fragment, std::vector<std::string>>> chain_;
    fragment merged_; // All but the plugins.
    std::vector<std::pair<std::string, origin>> appended_;
    manifest loaded_;
};

} // namespace

std::optional<manifest> load(const selection& chosen, const bundle& bundled,
                             const library_namer& name_of_library,
                             std::vector<std::string>& problems, const secrets_reader& on_secrets) {
    return loader(bundled, name_of_library, problems).load(chosen, on_secrets);
}

} // namespace belay::manifest
