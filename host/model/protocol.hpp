// The wire formats of model servers. No I/O.
#pragma once

#include "manifest/manifest.hpp"
#include "model/stream_parser.hpp"

namespace belay::model {

/// Where an entry's requests go, and its limits.
struct route {
    std::string url;
    header_map headers;
    std::optional<std::int64_t> context_tokens;
    std::int64_t output_tokens = 0;       ///< 0 if the request sets no limit.
    bool has_default_output_limit = true; ///< Whether the server may then set one of its own.
    std::chrono::seconds usual_silence{300};
};

class protocol {
public:
    virtual ~protocol() = default;

    virtual route route_for(const manifest::model_entry& entry) const = 0;

    /// How a user can fix this fault, if this protocol has more to say than any other.
    virtual std::string advice(fault::cause, const manifest::model_entry&) const { return {}; }

    /// Whether `request_head` passes a `reply_schema` on.
    virtual bool can_constrain() const { return false; }

    /// A request's body, up to the first message of the history.
    virtual std::string request_head(const manifest::model_entry& entry,
                                     const request_prefix& prefix) const = 0;

    /// Appends a message. `previous` is the role of the message before it. `own` is true if the
    /// model that will read it also wrote it.
    virtual void append(std::string& out, const message& next, std::optional<role> previous,
                        bool own) const = 0;

    /// The whole body, in pieces that point into the transcript.
    virtual std::vector<std::string_view> body(const transcript& history) const {
        return {*history.head, history.text, "]}"};
    }

    virtual std::unique_ptr<stream_parser> parser() const = 0;
};

/// A protocol with one message for each reply and each result, as OpenAI's and Ollama's are.
class chat_protocol : public protocol {
    bool can_constrain() const final { return true; }

    void append(std::string& out, const message& next, std::optional<role> previous,
                bool own) const final;

    /// Appends one item of `tool_calls`.
    virtual void append_call(std::string& out, const past_call& call, bool own) const = 0;

    /// Appends the fields by which a result names its call.
    virtual void append_reference(std::string& out, const past_call& call, bool own) const = 0;
};

// What the formats have in common.

/// `base` with `path` at its end, before any query. Leading parts of `path` that already end
/// `base` are not repeated.
std::string join_url(std::string_view base, std::string_view path);

/// Makes LiteLLM put the cost in a streamed reply.
inline constexpr const char* litellm_cost_header = "x-litellm-include-cost-in-streaming-usage";

/// The field of a reply's `opaque` that only the Responses API may be sent.
inline constexpr std::string_view responses_items_key = "output_items";

json::object function_offer(const tool_offer& tool);

/// Sets `tools`. With none, it removes the options that servers refuse without tools.
void set_tools(json::object& fields, json::array tools);

/// The fields, then `key` and the start of its list.
std::string open_list(json::object fields, std::string_view key);

/// The fields, then an open list of messages that starts with the system prompt, if there is one.
std::string open_messages(json::object fields, std::string_view system_prompt);

/// Appends `,"key":"text"`.
void append_field(std::string& out, std::string_view key, std::string_view text);

/// Appends `,"key":value` for each field.
void append_fields(std::string& out, const json::object& fields);

/// The call's id. Another model's id is replaced if a server might reject it.
std::string wire_id(const past_call& call, bool own);

/// The call's name, changed so that servers accept it even if the model made it up.
std::string wire_name(const past_call& call);

} // namespace belay::model
