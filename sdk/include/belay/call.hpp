// The arguments of tools and hooks. A call, and every reference that it returns, is valid until its
// handler returns.
#pragma once

#include <belay/risk.hpp>
#include <belay/services.hpp>

#include <filesystem>
#include <stop_token>
#include <vector>

namespace belay {

class call {
public:
    /// For the SDK itself, as `state_patch` is.
    call(const belay_host& host, const belay_call& raw, std::stop_token stop);

    std::string_view session_id() const { return text_field(session(), "session_id"); }

    /// Absolute, with symbolic links resolved.
    std::filesystem::path workspace() const { return text_field(session(), "workspace"); }

    /// A folder that belongs to this plugin in this session. Asking for it makes it.
    std::filesystem::path directory() const;

    /// The session's journal, with every event so far. Empty if nothing is stored.
    std::filesystem::path journal() const { return text_field(session(), "journal"); }

    /// True if the host only wants a decision: have no effect.
    bool dry_run() const { return field_or(session(), "dry_run", false); }

    /// This plugin's state in this session, as it was when the call began.
    const json::object& state() const { return object_field(session(), "state"); }

    /// Sets one key of the state when the call has answered. `patch` is merged into the key's value
    /// as RFC 7386 says: objects merge, null removes, the rest replaces. A second update of a key
    /// in one call takes the place of the first.
    void update_state(std::string_view key, json::value patch) { patch_[key] = std::move(patch); }
    const json::object& state_patch() const { return patch_; }

    /// Stopped at the deadline and when the run is cancelled.
    const std::stop_token& stop_token() const { return stop_; }

    /// Streams that are opened through this end with the call.
    const services& host() const { return host_; }

    /// All that the host sent, for fields that have no accessor.
    const json::object& payload() const { return payload_; }

protected:
    const json::object& session() const;

private:
    services host_;
    std::stop_token stop_;
    json::object payload_;
    json::object patch_;
    belay_bytes raw_session_;
    mutable std::optional<json::object> session_; // Parsed lazily: most hooks do not use it.
};

/// A tool call. The input fits the tool's schema, and its paths are absolute.
class tool_call : public call {
public:
    using call::call;
    std::string_view call_id() const { return text_field(payload(), "call_id"); }
    const json::object& input() const { return object_field(payload(), "input"); }

    /// For a tool and for PostToolUse, the risk that the call was admitted under.
    /// For PreToolUse, the tool's own.
    belay::risk risk() const;

    /// For a tool and its preview: a person or the permissions consent to its use of the network.
    bool may_use_network() const { return field_or(payload(), "network", false); }

    /// What plugins hide with `instance::hide`. No tool should show what is in those files.
    std::vector<std::string> hidden() const {
        return field_or<std::vector<std::string>>(payload(), "hidden");
    }
};

/// A value in a tool's input that its schema marks with "format": "path".
struct input_path {
    std::filesystem::path path;     ///< Absolute, as the tool gets it.
    std::filesystem::path resolved; ///< Where it leads, after `..` and symbolic links.
};

class pre_tool_use : public tool_call {
public:
    using tool_call::tool_call;
    std::string_view tool() const { return text_field(payload(), "tool"); }

    /// The tool's name without the manifest's `tool_prefix`.
    std::string_view base_tool() const { return text_field(payload(), "base_tool"); }

    /// The name that the tool's plugin gives itself, whatever the manifest calls it.
    std::string_view plugin() const { return text_field(payload(), "plugin"); }

    /// Whether it is this tool of this manifest entry, and not of a second instance of the plugin.
    bool is_own_tool(std::string_view name) const {
        return base_tool() == name &&
               text_field(payload(), "entry") == text_field(session(), "entry");
    }

    std::vector<input_path> paths() const;

    /// True if this hook has answered for this call, and a later one has changed the input since.
    bool asked_before() const { return field_or(payload(), "asked_before", false); }
};

class post_tool_use : public pre_tool_use {
public:
    using pre_tool_use::pre_tool_use;
    std::string_view content() const { return text_field(payload(), "content"); }
    bool is_error() const { return field_or(payload(), "is_error", false); }
    const json::object& data() const { return object_field(payload(), "data"); }
};

class user_prompt_submit : public call {
public:
    using call::call;
    std::string_view prompt() const { return text_field(payload(), "prompt"); }

    /// "new" or "resumed" for the first prompt since the session was opened, then "continued".
    std::string_view source() const { return text_field(payload(), "source"); }

    /// True if this hook proposed calls, and a later one has changed the prompt since. Only the
    /// calls of this second answer are made.
    bool asked_before() const { return field_or(payload(), "asked_before", false); }
};

class stop : public call {
public:
    using call::call;

    /// "answer", "refusal", "limit" or "error".
    std::string_view outcome() const { return text_field(payload(), "outcome"); }
    std::string_view text() const { return text_field(payload(), "text"); }

    /// The structured answer, or null.
    const json::value& output() const { return payload().at("output"); }

    /// The manifest's `output_schema`, or null.
    const json::value& output_schema() const;

    /// True if no model answered: a hook that is listed with `can_answer` supplies text and output.
    bool no_model() const { return field_or(payload(), "no_model", false); }

    /// steps, calls, denials, errors, usage and cost_usd.
    const json::object& totals() const { return object_field(payload(), "totals"); }
    int continuations() const { return field_or(payload(), "continuations", 0); }
};

/// The payload is one stored event, as the journal has it. An observer that names `session_end` in
/// its `types` also gets that, last, when the host closes the session.
class on_event : public call {
public:
    using call::call;
    std::string_view type() const { return text_field(payload(), "type"); }
};

} // namespace belay
