// A deployment, as its manifest files and the command line describe it. Every path is absolute.
#pragma once

#include <belay/json.hpp>
#include <belay/process.hpp>
#include <belay/risk.hpp>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace belay::manifest {

/// USD per million tokens.
struct price {
    double input = 0;
    double output = 0;
    std::optional<double> cached_input;
    std::optional<double> cache_write;
};

struct model_entry {
    std::string provider;
    std::string model;    ///< For `replay`, a path.
    std::string base_url; ///< Empty for the provider's usual one.

    /// The variable that holds the key: the manifest's, or the provider's usual one if `base_url`
    /// is the usual one too. A missing key fails a run, but not `check`, `call` or `explain`.
    std::string api_key_env;
    std::optional<std::string> api_key;

    std::string ca_file;
    std::optional<std::int64_t> context_tokens;
    std::string tool_calling = "auto"; ///< Or "native" or "constrained".
    std::string api;                   ///< For `openai`: "chat", "responses", or empty to detect.
    int max_retries = 2;
    std::optional<std::chrono::milliseconds> timeout; ///< Longest wait for the next byte.
    std::optional<std::chrono::milliseconds> connect_timeout;
    std::optional<manifest::price> price;
    json::object options;

    /// The last entry of a chain, where a Stop hook answers instead of a model.
    bool is_none() const { return provider == "none"; }
};

/// How a plugin's worker process is run.
struct isolation {
    std::int64_t memory_mb = 1024;
    std::map<std::string, std::string> env;
    std::optional<sandbox_options> sandbox;
};

struct plugin_entry {
    std::string name;
    std::filesystem::path library;
    json::object config;
    std::optional<std::vector<std::string>> tools; ///< Without the prefix. All by default.
    std::optional<json::object> offer; ///< What the model is told of: tool name to input fields.
    std::string tool_prefix;
    std::optional<std::string> matcher;
    bool ignore_failure = false;
    std::optional<std::chrono::milliseconds> timeout;

    std::optional<belay::manifest::isolation> isolation;
    std::string sha256; ///< Empty if the library is not pinned.

    std::string pointer; ///< The entry's place in the merged manifest, for `origins`.

    /// A variable in the entry has no value, which has been reported. The plugin must not start.
    bool lacks_variable = false;
};

struct permissions {
    std::map<risk, decision> by_risk{{risk::read, decision::allow},
                                     {risk::write, decision::ask},
                                     {risk::unknown, decision::ask},
                                     {risk::destructive, decision::deny}};
    std::map<std::string, decision, std::less<>> by_tool;
};

struct limits {
    std::int64_t max_steps = 100;
    std::int64_t max_continuations = 3;
    std::optional<double> max_seconds;
    std::optional<std::int64_t> max_tokens;
    std::optional<double> max_cost_usd;
};

/// What `belay serve` does with an alert.
struct alerts {
    std::string prompt; ///< A valid template. Empty for the server's own.
    std::optional<double> max_daily_cost_usd;
    std::optional<std::size_t> max_concurrent;
    std::size_t max_queued = 10'000;
};

/// A token for the API of `belay serve`.
struct token {
    std::string name;
    std::string sha256; ///< In lower case.
    std::set<std::string, std::less<>> roles;
};

/// Where a value of the merged manifest was set.
struct origin {
    std::string place;            ///< "FILE:LINE: plugins[2].config.deny", or the option.
    std::filesystem::path folder; ///< What a relative path in the value is relative to.
};

struct manifest {
    std::string system_prompt;
    std::filesystem::path workspace; ///< Resolved; it exists.
    std::vector<model_entry> models;
    std::vector<plugin_entry> plugins; ///< In the order of the hook chain.
    belay::manifest::permissions permissions;
    std::optional<json::value> output_schema;
    belay::manifest::limits limits;
    belay::manifest::alerts alerts;
    std::vector<token> tokens;

    std::vector<std::filesystem::path> files;   ///< Every file that was read, the named one first.
    std::map<std::string, std::string> secrets; ///< Variable to value: `${secret:…}` and API keys.

    /// The names of another agent's tools, which `matcher` and `permissions.tools` may use, each
    /// with the name that hooks see. If there are any, MCP tool names are accepted too, since they
    /// cannot be known in advance.
    std::map<std::string, std::string> foreign_tools;

    /// False if a plugin entry was left out for a mistake in it, so that its tools are unknown.
    bool has_all_plugins = true;

    std::map<std::string, origin, std::less<>> origins; ///< By JSON Pointer.

    /// The origin of the value at this pointer, or of its nearest parent that has one.
    const origin& origin_of(std::string_view pointer) const;
};

} // namespace belay::manifest
