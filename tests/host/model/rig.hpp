// What the tests of the model layer share.
#pragma once

#include "journal/events.hpp"
#include "manifest/manifest.hpp"
#include "model/conversation.hpp"
#include "model/fault.hpp"
#include "model/spend.hpp"
#include "support/json/json_text.hpp"
#include "tests/support/model_server.hpp"
#include "tests/support/site.hpp"

#include <array>
#include <stop_token>

namespace belay::test {

inline constexpr std::array providers{"ollama", "openai", "anthropic"};

/// A real server's reply, from recorded/NAME.http.
struct recording {
    explicit recording(std::string_view name);

    /// As a step of a model_server's script.
    json::object step() const;

    int status = 0;
    model::header_map headers;
    std::string body;
};

/// A server-sent event for each text. A line break in a text becomes a space.
std::string sse_body(const std::vector<std::string_view>& events);

/// The same, as a step of a model_server's script.
json::object sse_reply(const std::vector<std::string_view>& events);

/// With no retries, so that a test waits only for those that it asks for.
manifest::model_entry entry_for(std::string provider, const std::string& url,
                                std::string model = "scripted");

/// A session with no gate and no loop. Each `ask` has an event loop and a chain of its own, and a
/// history rebuilt from the stored events, as after a resume.
class rig {
public:
    rig();

    void emit(event_type type, json::object fields);
    void prompt(std::string_view text) { emit(event_type::prompt, {{"text", text}}); }

    /// Asks until a reply has no calls, or for `max_steps` replies. Each call gets `tool_output`.
    result<model::reply> ask(int max_steps = 100);

    /// Stored and announced events of this type.
    std::vector<json::object> events(std::string_view type) const;
    model::spend spent() const;

    std::vector<manifest::model_entry> models;
    model::request_prefix prefix;
    std::string tool_output = "ok";
    std::function<bool()> over_budget;
    std::stop_source stop;
    std::optional<event_type> stop_on; ///< The type of an event that stops the run.

private:
    std::vector<json::object> events_;
};

/// The error's message, or a word that says that there is none.
std::string error_of(const result<model::reply>& outcome);

} // namespace belay::test
