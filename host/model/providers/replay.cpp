// Replays stored replies in order.
#include "journal/events.hpp"
#include "journal/reader.hpp"
#include "model/fields.hpp"
#include "model/provider.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

namespace belay::model {
namespace {

draft draft_of(const json::object& event) {
    draft stored{.text = std::string(text_field(event, "text")),
                 .correction = std::string(text_field(event, "correction")),
                 .used = usage::from_json(object_field(event, "usage")),
                 .cost_usd = 0.0};
    if (const std::string_view why = text_field(event, "refusal"); !why.empty())
        stored.refusal = why;
    for (const json::value& item : array_field(event, "tool_calls")) {
        const json::object call = item.is_object() ? item.get_object() : json::object();
        draft_call& next = stored.calls.emplace_back();
        next.id = text_field(call, "id");
        next.name = text_field(call, "name");
        next.defect = text_field(call, "defect");
        if (const json::value* input = call.if_contains("input"))
            next.arguments = input->is_string() ? std::string(input->get_string())
                                                : support::to_json_text(*input);
    }
    return stored;
}

class replay final : public provider {
public:
    replay(const manifest::model_entry& entry, const std::vector<json::object>& events)
        : provider({.kind = "replay",
                    .model = entry.model,
                    .context_tokens = entry.context_tokens,
                    .can_summarize = false}),
          source_(fingerprint(entry.model)) {
        std::string digest;
        for (const json::object& event : events) {
            if (journal::type_of(event) != journal::event_type::assistant ||
                flag_field(event, "discarded"))
                continue;
            digest = fingerprint(digest.append(support::to_json_text(event)));
            replies_.push_back({draft_of(event), digest});
        }
    }

    task<result<finished_reply, fault>> ask(conversation& history, const stream_listener& listener,
                                            std::stop_token) override {
        const std::size_t next = position_in(history);
        if (next == replies_.size())
            co_return fault{fault::cause::rejected,
                            fmt::format("the replay has run out: the file has {}, and the run "
                                        "needs another reply",
                                        support::count_of(next, "`assistant` event"))};
        finished_reply finished = finish_reply(replies_[next].content, history);
        finished.charge["provider"] = "replay";
        finished.charge["model"] = "replay";
        json::object& mark = finished.content["replay"].emplace_object();
        mark["source"] = source_;
        mark["position"] = next + 1;
        mark["digest"] = replies_[next].digest;
        if (listener.on_text)
            listener.on_text(finished.parsed.text);
        co_return finished;
    }

private:
    struct stored_reply {
        draft content;
        std::string digest; ///< Of this reply and all before it.
    };

    /// A session continues from its last position, or from the start if the replies that it has had
    /// no longer match the file.
    std::size_t position_in(const conversation& history) const {
        const json::object& mark = history.replay_mark(source_);
        const std::size_t position = count_field(mark, "position");
        const bool same = position > 0 && position <= replies_.size() &&
                          replies_[position - 1].digest == text_field(mark, "digest");
        return same ? position : 0;
    }

    std::string source_;
    std::vector<stored_reply> replies_;
};

} // namespace

result<std::unique_ptr<provider>> make_replay(const manifest::model_entry& entry,
                                              net::http_client&) {
    const auto events = journal::read_events(entry.model);
    if (!events)
        return events.error();
    return std::unique_ptr<provider>(std::make_unique<replay>(entry, *events));
}

} // namespace belay::model
