// What a model is shown. The history is built from a session's events, live or stored.
#pragma once

#include "model/message.hpp"
#include "model/reply.hpp"

#include <chrono>
#include <map>
#include <memory>
#include <span>
#include <unordered_set>

namespace belay::model {

class provider;

struct tool_offer {
    std::string name;
    std::string description;
    json::value input_schema;
};

/// The part that all sessions of a deployment share.
struct request_prefix {
    std::string system_prompt;
    std::vector<tool_offer> tools;
    json::object reply_schema; ///< If not empty, the server constrains each reply to it.
};

/// How a request offers the tools.
enum class call_style { native, constrained, constrained_or_prose, constrained_to_one };

/// A conversation in one model's wire format. Each step appends its new messages.
struct transcript {
    std::shared_ptr<const std::string> head; ///< The request up to its first message.
    std::string text;
    std::size_t messages = 0;
    std::size_t last_reply = 0; ///< Where in `text` the last reply begins.
    std::optional<role> last_role;
    call_style style = call_style::native;
};

/// The models to try last, and until when.
struct cooldown_list {
    std::map<const provider*, std::chrono::steady_clock::time_point> until;

    bool is_cooling(const provider& model, std::chrono::steady_clock::time_point now) const {
        const auto end = until.find(&model);
        return end != until.end() && now < end->second;
    }
};

/// Use a conversation with only one `chain`: it keeps state for each of the chain's providers.
class conversation {
public:
    /// `prefix` must outlive the conversation.
    explicit conversation(const request_prefix& prefix) : prefix_(&prefix) {}

    /// Reads `prompt`, `context`, `assistant`, `tool_result`, `reminder`, `compaction` and
    /// `model_tool_calling`, and skips the rest.
    void apply(const json::object& event);

    const request_prefix& prefix() const { return *prefix_; }
    std::span<const message> messages() const { return messages_; }
    bool has_call(const std::string& id) const { return call_ids_.contains(id); }
    std::size_t call_count() const { return call_ids_.size(); }

    /// What each plugin wants repeated after a summary, by its name.
    const std::map<std::string, std::string>& reminders() const { return reminders_; }

    /// Whether only a call can end the turn, as when the answer must fit an output schema.
    void set_call_required(bool required) { call_required_ = required; }
    bool call_required() const { return call_required_; }

    /// The one tool that a constrained reply may call; empty for any. The text must outlive its
    /// use.
    void set_required_tool(std::string_view name) { required_tool_ = name; }
    std::string_view required_tool() const { return required_tool_; }

    /// The `mode` that this session last switched a "PROVIDER/MODEL" to; empty if it never has.
    std::string_view tool_calling_of(std::string_view model) const {
        return text_field(tool_calling_, model);
    }

    /// About the size of a request.
    std::size_t bytes() const;

    /// The last count that a server gave, and a guess for what has changed since.
    std::int64_t estimated_tokens() const;

    /// The size in bytes at which `estimated_tokens` would reach this figure.
    std::size_t bytes_at(double tokens) const;

    /// It is emptied when the history is compacted.
    transcript& transcript_for(const provider& model) { return transcripts_[&model]; }

    /// The `replay` field of the last reply that came from this source.
    const json::object& replay_mark(std::string_view source) const;

    /// The models that failed for this session alone.
    cooldown_list& cooldowns() { return cooldowns_; }
    const cooldown_list& cooldowns() const { return cooldowns_; }

private:
    void add(message next);
    void add_reply(const json::object& event);
    void add_result(const json::object& event);
    void compact(const json::object& event);
    void replace_with_summary(const json::object& event);
    double tokens_per_byte() const;

    const request_prefix* prefix_;
    mutable std::optional<std::size_t> prefix_bytes_;
    std::vector<message> messages_;
    std::size_t message_bytes_ = 0;
    std::map<std::string, std::string> reminders_;
    std::vector<past_call> unanswered_;
    std::unordered_set<std::string> call_ids_;
    double counted_tokens_ = 0;
    double counted_bytes_ = 0;
    std::map<const provider*, transcript> transcripts_;
    cooldown_list cooldowns_;
    json::object replay_marks_;
    json::object tool_calling_;
    bool call_required_ = false;
    std::string_view required_tool_;
};

} // namespace belay::model
