// OpenAI's Responses API. Nothing is stored at the provider, so reasoning comes back encrypted and
// is sent again with the history.
#include "model/providers/protocols.hpp"
#include "model/schema_dialect.hpp"
#include "support/json/fields.hpp"
#include "support/json/json_text.hpp"

#include <algorithm>

namespace belay::model {
namespace {

class responses_parser final : public stream_parser {
public:
    responses_parser() : stream_parser(framing::events) {}

private:
    void read(const json::object& event) override {
        const std::string_view type = text_field(event, "type");
        if (type == "response.output_text.delta")
            add_message_text(count_field(event, "output_index"), text_field(event, "delta"));
        else if (type == "response.reasoning_summary_text.delta" ||
                 type == "response.reasoning_text.delta")
            show_thinking(text_field(event, "delta"));
        else if (type == "response.output_item.done")
            streamed_items_.emplace_back(object_field(event, "item"));
        else if (type == "response.completed" || type == "response.incomplete" ||
                 type == "response.failed")
            read_response(object_field(event, "response"), type.substr(type.find('.') + 1));
        else if (type == "error")
            problem_ = classify_error(200, support::to_json_text(event));
        else if (text_field(event, "object") == "response")
            read_response(event, text_field(event, "status"));
    }

    void add_message_text(std::int64_t index, std::string_view text) {
        if (text.empty())
            return;
        if (std::exchange(last_message_, index) != index && !draft_.text.empty())
            add_text("\n\n");
        add_text(text);
    }

    void read_response(const json::object& response, std::string_view status) {
        ended_ = true;
        if (const json::object& error = object_field(response, "error"); !error.empty())
            problem_ = classify_error(200, support::to_json_text(error));
        finished_ = status == "completed" || status == "incomplete";
        if (text_field(object_field(response, "incomplete_details"), "reason") == "content_filter")
            draft_.refusal = "the provider's content filter stopped the reply";
        else
            draft_.cut_short =
                status == "incomplete" || text_field(response, "status") == "incomplete";
        draft_.request_id = text_field(response, "id");
        read_usage(object_field(response, "usage"));

        // Some servers leave the last event's `output` empty.
        const json::array& output = array_field(response, "output");
        read_items(output.empty() ? streamed_items_ : output);
    }

    void read_usage(const json::object& counts) {
        draft_.cost_usd = amount_field(counts, "cost");
        const json::object& details = object_field(counts, "input_tokens_details");
        if (amount_field(counts, "input_tokens"))
            draft_.used = {
                count_field(counts, "input_tokens"), count_field(details, "cached_tokens"),
                count_field(details, "cache_write_tokens"), count_field(counts, "output_tokens")};
    }

    /// With reasoning or a `phase`, the order of all items is kept. A bare `function_call` marks
    /// each call's place.
    void read_items(const json::array& items) {
        const bool was_streamed = !draft_.text.empty();
        json::array kept;
        bool must_keep = false;
        for (const json::value& value : items) {
            const json::object item = value.is_object() ? value.get_object() : json::object();
            const std::string_view type = text_field(item, "type");
            if (type == "function_call") {
                draft_call& call = draft_.calls.emplace_back();
                call.id = text_field(item, "call_id");
                call.name = text_field(item, "name");
                add_arguments(call, item.if_contains("arguments"));
                kept.emplace_back(json::object{{"type", type}});
            } else if (type == "reasoning" && !text_field(item, "encrypted_content").empty()) {
                // Without that content, the server would look the item up in its store.
                kept.emplace_back(item).get_object().erase("status");
                must_keep = true;
            } else if (const std::string text = type == "message" ? read_message(item) : "";
                       !text.empty()) {
                json::object said{{"type", type}, {"role", "assistant"}, {"content", text}};
                if (const std::string_view phase = text_field(item, "phase"); !phase.empty())
                    said["phase"] = phase;
                must_keep = must_keep || said.contains("phase");
                if (!was_streamed)
                    add_message_text(std::ssize(kept), text);
                kept.emplace_back(std::move(said));
            }
        }
        if (must_keep)
            draft_.opaque[responses_items_key] = std::move(kept);
    }

    std::string read_message(const json::object& item) {
        std::string text;
        for (const json::value& value : array_field(item, "content")) {
            const json::object* part = value.if_object();
            if (part && text_field(*part, "type") == "refusal")
                draft_.refusal = text_field(*part, "refusal");
            else if (part)
                text += text_field(*part, "text");
        }
        return text;
    }

    bool close() override { return finished_; }

    json::array streamed_items_;
    std::int64_t last_message_ = -1;
    bool finished_ = false;
};

/// The entry's options, with those of Chat Completions under their names here: an entry need not
/// know which of the two APIs it will be sent to.
json::object responses_options(const manifest::model_entry& entry) {
    json::object options;
    for (const auto& [key, value] : entry.options) {
        json::object one;
        if (key == "max_tokens" || key == "max_completion_tokens")
            one["max_output_tokens"] = value;
        else if (key == "reasoning_effort")
            one["reasoning"].emplace_object()["effort"] = value;
        else if (key == "verbosity")
            one["text"].emplace_object()["verbosity"] = value;
        else if (value.is_null())
            options[key] = nullptr; // It removes one of Belay's own fields.
        else if (key != "stream_options")
            one[key] = value;
        support::merge_patch(options, one);
    }
    return options;
}

// Each of these appends items, and a comma after each.

void append_message_item(std::string& out, std::string_view speaker, std::string_view text) {
    out += R"({"type":"message")";
    append_field(out, "role", speaker);
    append_field(out, "content", text);
    out += "},";
}

void append_call_item(std::string& out, const past_call& call, bool own) {
    out += R"({"type":"function_call")";
    append_field(out, "call_id", wire_id(call, own));
    append_field(out, "name", wire_name(call));
    append_field(out, "arguments", call.input);
    out += "},";
}

void append_reply_items(std::string& out, const message& reply, bool own) {
    const json::array& items = array_field(reply.opaque, responses_items_key);
    auto call = reply.calls.begin();
    bool has_text = false;
    for (const json::value& item : std::span(items.data(), own ? items.size() : 0)) {
        const std::string_view type = item.is_object() ? text_field(item.get_object(), "type") : "";
        has_text = has_text || type == "message";
        if (type == "function_call" && call != reply.calls.end())
            append_call_item(out, *call++, own);
        else if (type == "reasoning" || type == "message")
            out.append(support::to_json_text(item)).append(",");
    }
    if (!has_text && !reply.text.empty() && call == reply.calls.begin())
        append_message_item(out, "assistant", reply.text);
    for (; call != reply.calls.end(); ++call)
        append_call_item(out, *call, own);
}

class openai_responses final : public protocol {
    route route_for(const manifest::model_entry& entry) const override {
        route target = openai_route(entry, "/responses");
        target.output_tokens = count_field(responses_options(entry), "max_output_tokens");
        return target;
    }

    std::string advice(fault::cause kind, const manifest::model_entry&) const override {
        return kind == fault::cause::wrong_route
                   ? R"(Check the model's base_url, or set its api to "chat")"
                   : "";
    }

    std::string request_head(const manifest::model_entry& entry,
                             const request_prefix& prefix) const override {
        json::object fields{{"model", entry.model}, {"stream", true}, {"store", false}};
        fields["include"].emplace_array().emplace_back("reasoning.encrypted_content");
        support::merge_patch(fields, responses_options(entry));
        if (!prefix.system_prompt.empty())
            fields["instructions"] = prefix.system_prompt;

        json::array tools;
        for (const tool_offer& tool : prefix.tools) {
            const tool_offer offer = in_dialect(tool, dialect_of_model(entry.model));
            // Strict is the default here, and makes the model fill in every optional field.
            tools.emplace_back(json::object{{"type", "function"},
                                            {"name", offer.name},
                                            {"description", offer.description},
                                            {"parameters", offer.input_schema},
                                            {"strict", false}});
        }
        set_tools(fields, std::move(tools));
        return open_list(std::move(fields), "input");
    }

    void append(std::string& out, const message& next, std::optional<role> previous,
                bool own) const override {
        out += previous ? "," : "";
        if (next.from == role::assistant) {
            append_reply_items(out, next, own);
        } else if (next.from == role::tool) {
            out += R"({"type":"function_call_output")";
            append_field(out, "call_id", wire_id(next.calls.front(), own));
            append_field(out, "output", next.text);
            out += "},";
        } else {
            append_message_item(out, "user", next.text);
        }
        out.pop_back();
    }

    std::unique_ptr<stream_parser> parser() const override {
        return std::make_unique<responses_parser>();
    }
};

} // namespace

const protocol& openai_responses_protocol() {
    static const openai_responses format;
    return format;
}

} // namespace belay::model
