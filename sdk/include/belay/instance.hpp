// One manifest entry of a plugin, and the tools and hooks that it offers.
#pragma once

#include <belay/answer.hpp>
#include <belay/call.hpp>

#include <functional>
#include <map>

namespace belay {

struct tool_options {
    std::string name{};
    std::string description{};
    belay::risk risk = risk::unknown;
    std::string input_schema = R"({"type": "object"})"; ///< JSON Schema, as text.
    std::optional<std::chrono::milliseconds> timeout{}; ///< The manifest's `timeout_s` wins.

    /// The handler waits for nothing, so it may run on the host's event loop, with no deadline.
    bool non_blocking = false;

    /// What a person who is asked to approve the call should see, such as a diff.
    std::function<std::string(tool_call&)> preview{};

    /// For a schema from elsewhere: if the host cannot enforce it, the tool is left out with a
    /// warning, and the rest still loads.
    bool optional = false;

    /// The plugin's config already allows or forbids the network, so the gate asks for no consent.
    bool network_configured = false;
};

struct hook_options {
    std::optional<std::chrono::milliseconds> timeout{};
    bool non_blocking = false;        ///< As for a tool.
    std::vector<std::string> types{}; ///< For `observe`: only these events. All by default.
    bool can_answer = false; ///< For `on_stop`: it supplies the answer when there is no model.

    /// For `on_user_prompt_submit`: a server first shows it each alert's prompt in a dry run, with
    /// the source "triage", and it may answer with a `group`.
    bool can_group = false;
};

/// Handlers run side by side on the host's threads, and may block. One that throws fails its call
/// with the exception's message. What they capture lives as long as the instance.
/// An instance has at most one hook for each event.
class instance {
public:
    /// For the SDK itself.
    instance(const belay_host& host, const belay_call& creation);

    /// The entry's name in the manifest.
    const std::string& name() const { return name_; }

    /// It fits the config schema, top-level defaults are filled in, and paths are absolute.
    const json::object& config() const { return object_field(settings_, "config"); }

    std::filesystem::path workspace() const { return text_field(settings_, "workspace"); }

    /// The manifest's `output_schema`, or null.
    json::value output_schema() const { return field_or<json::value>(settings_, "output_schema"); }

    /// Belay's version, such as "0.2.0". Empty in 0.1.0.
    std::string_view host_version() const { return text_field(settings_, "host_version"); }

    /// Credential files and folders, and the host's state: no tool should show what is in them.
    std::vector<std::filesystem::path> private_paths() const;

    /// Whether the manifest says `"on_failure": "ignore"`, so that the gate disregards a failed
    /// hook.
    bool ignores_failures() const { return text_field(settings_, "on_failure") == "ignore"; }

    /// The manifest's `timeout_s`, which replaces that of every tool and hook.
    std::optional<std::chrono::milliseconds> timeout() const;

    /// Streams that are opened through this last as long as the instance.
    const services& host() const { return host_; }

    void add_tool(tool_options options, std::function<tool_result(tool_call&)> handler);

    void on_user_prompt_submit(std::function<prompt_answer(user_prompt_submit&)> handler,
                               const hook_options& options = {});
    void on_pre_tool_use(std::function<verdict(pre_tool_use&)> handler,
                         const hook_options& options = {});
    void on_post_tool_use(std::function<result_answer(post_tool_use&)> handler,
                          const hook_options& options = {});
    void on_stop(std::function<stop_answer(stop&)> handler, const hook_options& options = {});
    void observe(std::function<void(on_event&)> handler, const hook_options& options = {});

    /// Keeps every tool from writing this file or folder, as with the manifest itself.
    void protect(const std::filesystem::path& path);

    /// Keeps every tool, `bash` too, from reading what these lines of a .gitignore file match.
    void hide(std::string_view gitignore_lines);

    /// Tells the operator of something in the config that will not work as they may expect.
    void warn(std::string_view message);

private:
    friend class running_instance;

    using entry =
        std::function<json::object(const belay_host&, const belay_call&, std::stop_token)>;
    using entry_key = std::pair<std::uint32_t, std::string>; // The call's kind and name.

    void add_entry(std::uint32_t kind, const std::string& name, entry handler);
    void add_hook(const std::string& event, const hook_options& options, entry handler);

    services host_;
    std::string name_;
    json::object settings_;
    json::object listing_;
    std::map<entry_key, entry> entries_;
};

} // namespace belay
