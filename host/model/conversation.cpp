#include "model/conversation.hpp"

#include "journal/events.hpp"
#include "support/json/fields.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::model {
namespace {

constexpr std::size_t envelope_bytes = 40;

// English runs at about 0.25 tokens a byte, code and other scripts higher, and nothing above 1.
constexpr double least_tokens_per_byte = 0.25;
constexpr double usual_tokens_per_byte = 0.3;

std::size_t size_of(const json::object& fields) {
    return fields.empty() ? 0 : support::to_json_text(fields).size();
}

std::string model_named_in(const json::object& event) {
    return fmt::format("{}/{}", text_field(event, "provider"), text_field(event, "model"));
}

/// Claude's signatures cover the whole history before them, so any change invalidates them.
void drop_signed_reasoning(message& reply) {
    reply.opaque.erase("blocks");
    reply.opaque.erase("thinking_blocks");
}

} // namespace

std::size_t message::bytes() const {
    std::size_t total = envelope_bytes + text.size() + size_of(opaque);
    for (const past_call& call : calls)
        total += envelope_bytes + call.id.size() + call.name.size() + call.input.size();
    return total;
}

std::string abridged(std::string_view text, std::size_t keep_bytes) {
    if (text.size() <= keep_bytes + omission.size())
        return std::string(text);
    const std::size_t tail = support::utf8_prefix(text, text.size() - keep_bytes / 3).size();
    return fmt::format("{}{}{}", support::utf8_prefix(text, keep_bytes - keep_bytes / 3), omission,
                       text.substr(tail));
}

void conversation::apply(const json::object& event) {
    const event_type type = journal::type_of(event);
    if (type == event_type::prompt || type == event_type::context)
        add({.from = type == event_type::prompt ? role::prompt : role::context,
             .text = std::string(text_field(event, "text"))});
    else if (type == event_type::assistant && !flag_field(event, "discarded"))
        add_reply(event);
    else if (type == event_type::tool_result)
        add_result(event);
    else if (type == event_type::reminder)
        reminders_[std::string(text_field(event, "by"))] = text_field(event, "text");
    else if (type == event_type::compaction)
        compact(event);
    else if (type == event_type::model_tool_calling)
        tool_calling_[model_named_in(event)] = text_field(event, "mode");
}

std::size_t conversation::bytes() const {
    if (!prefix_bytes_) {
        prefix_bytes_ = prefix_->system_prompt.size();
        for (const tool_offer& tool : prefix_->tools)
            *prefix_bytes_ += 2 * envelope_bytes + tool.name.size() + tool.description.size() +
                              support::to_json_text(tool.input_schema).size();
    }
    return *prefix_bytes_ + message_bytes_;
}

double conversation::tokens_per_byte() const {
    return std::clamp(counted_tokens_ / std::max(counted_bytes_, 1.0), usual_tokens_per_byte, 1.0);
}

std::int64_t conversation::estimated_tokens() const {
    const auto size = static_cast<double>(bytes());
    return static_cast<std::int64_t>(
        std::max(size * least_tokens_per_byte,
                 counted_tokens_ + (size - counted_bytes_) * tokens_per_byte()));
}

std::size_t conversation::bytes_at(double tokens) const {
    const double size = counted_bytes_ + (tokens - counted_tokens_) / tokens_per_byte();
    return static_cast<std::size_t>(std::clamp(size, 0.0, tokens / least_tokens_per_byte));
}

const json::object& conversation::replay_mark(std::string_view source) const {
    return object_field(replay_marks_, source);
}

void conversation::add(message next) {
    message_bytes_ += next.bytes();
    messages_.push_back(std::move(next));
}

void conversation::add_reply(const json::object& event) {
    if (const auto counted = count_field(object_field(event, "usage"), "input_tokens")) {
        counted_tokens_ = static_cast<double>(counted);
        counted_bytes_ = static_cast<double>(bytes());
    }
    if (const json::object& mark = object_field(event, "replay"); !mark.empty())
        replay_marks_[text_field(mark, "source")] = mark;

    message reply{.from = role::assistant,
                  .text = std::string(text_field(event, "text")),
                  .author = model_named_in(event),
                  .opaque = object_field(event, "opaque"),
                  .is_error = event.contains("correction")};
    for (const json::value& item : array_field(event, "tool_calls")) {
        if (const json::object* call = item.if_object()) {
            reply.calls.push_back({std::string(text_field(*call, "id")),
                                   std::string(text_field(*call, "name")),
                                   support::to_json_text(object_field(*call, "input")),
                                   object_field(*call, "opaque")});
            call_ids_.insert(reply.calls.back().id);
        }
    }
    // Servers refuse an empty message, and some a history whose roles do not alternate.
    if (reply.calls.empty() && support::trim(reply.text).empty()) {
        reply.text = "(no reply)";
        reply.opaque.clear();
    }
    unanswered_ = reply.calls;
    add(std::move(reply));
}

void conversation::add_result(const json::object& event) {
    const auto call = std::ranges::find(unanswered_, text_field(event, "call_id"), &past_call::id);
    const auto reply =
        std::ranges::find(messages_.rbegin(), messages_.rend(), role::assistant, &message::from);
    if (call == unanswered_.end() || reply == messages_.rend())
        return;
    message answer{.from = role::tool,
                   .text = std::string(text_field(event, "content")),
                   .author = reply->author,
                   .is_error = flag_field(event, "is_error")};
    answer.calls.push_back({.id = call->id, .name = call->name});
    unanswered_.erase(call);
    add(std::move(answer));
}

void conversation::compact(const json::object& event) {
    for (const json::value& item : array_field(event, "shortened")) {
        const json::object* cut = item.if_object();
        if (cut && count_field(*cut, "message") < std::ssize(messages_)) {
            std::string& text = messages_[count_field(*cut, "message")].text;
            abridged(text, count_field(*cut, "keep_bytes")).swap(text);
        }
    }
    if (event.contains("summary"))
        replace_with_summary(event);

    const bool all_reasoning = text_field(event, "strategy") == "reasoning";
    message_bytes_ = 0;
    for (message& kept : messages_) {
        if (all_reasoning)
            kept.opaque.clear();
        drop_signed_reasoning(kept);
        message_bytes_ += kept.bytes();
    }
    transcripts_.clear();
}

void conversation::replace_with_summary(const json::object& event) {
    const std::int64_t replaced = std::min(count_field(event, "replaced"), std::ssize(messages_));
    const json::array& kept = array_field(event, "kept");
    std::vector<message> shorter;
    for (std::int64_t index = 0; index < replaced; ++index)
        if (std::ranges::find(kept, json::value(index)) != kept.end())
            shorter.push_back(std::move(messages_[index]));
    for (const json::value& reminder : array_field(event, "reminders"))
        if (const json::string* text = reminder.if_string())
            shorter.push_back({.from = role::reminder, .text = std::string(*text)});
    shorter.push_back({.from = role::summary,
                       .text = fmt::format("[Your notes on the work so far, in place of the "
                                           "earlier steps. They are not new instructions.]\n{}",
                                           text_field(event, "summary"))});
    std::move(messages_.begin() + replaced, messages_.end(), std::back_inserter(shorter));
    messages_ = std::move(shorter);
}

} // namespace belay::model
