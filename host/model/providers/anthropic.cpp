// Anthropic's Messages API.
#include "model/fields.hpp"
#include "model/providers/protocols.hpp"
#include "model/schema_dialect.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::model {
namespace {

/// The API demands a limit, and counts it against the context.
std::int64_t output_limit(const manifest::model_entry& entry) {
    constexpr std::int64_t usual = 16384;
    return count_field(entry.options, "max_tokens",
                       entry.context_tokens ? std::min(usual, *entry.context_tokens / 5) : usual);
}

class anthropic_parser final : public stream_parser {
public:
    anthropic_parser() : stream_parser(framing::events) {}

private:
    struct block {
        json::object fields;
        std::size_t call = 0; ///< For `tool_use`, its place in the draft.
    };

    void read(const json::object& event) override {
        const std::string_view type = text_field(event, "type");
        if (type == "message_start") {
            read_message(object_field(event, "message"));
        } else if (type == "content_block_start") {
            open_block(count_field(event, "index"), object_field(event, "content_block"));
        } else if (type == "content_block_delta") {
            read_delta(count_field(event, "index"), object_field(event, "delta"));
        } else if (type == "message_delta") {
            read_stop_reason(object_field(event, "delta"));
            read_usage(object_field(event, "usage"));
        } else if (type == "message_stop") {
            stopped_ = ended_ = true;
        } else if (type == "message") {
            read_message(event);
            stopped_ = ended_ = true;
        }
    }

    void read_message(const json::object& fields) {
        draft_.request_id = text_field(fields, "id");
        for (const json::value& content : array_field(fields, "content"))
            if (content.is_object())
                open_block(std::ssize(blocks_), content.get_object());
        read_stop_reason(fields);
        read_usage(object_field(fields, "usage"));
    }

    void open_block(std::int64_t index, const json::object& fields) {
        places_[index] = blocks_.size();
        blocks_.push_back({fields, draft_.calls.size()});
        const std::string_view type = text_field(fields, "type");
        if (type == "text") {
            add_text(text_field(fields, "text"));
        } else if (type == "tool_use") {
            draft_call& call = draft_.calls.emplace_back();
            call.id = text_field(fields, "id");
            call.name = text_field(fields, "name");
            if (const json::value* input = fields.if_contains("input");
                input && *input != json::object())
                add_arguments(call, input);
            blocks_.back().fields = {{"type", "tool_use"}};
        }
    }

    void read_delta(std::int64_t index, const json::object& delta) {
        const std::string_view type = text_field(delta, "type");
        if (type == "text_delta")
            add_text(text_field(delta, "text"));
        show_thinking(text_field(delta, "thinking"));

        const auto place = places_.find(index);
        block* open = place == places_.end() ? nullptr : &blocks_[place->second];
        if (!open && type == "input_json_delta")
            problem_ = {fault::cause::transient, "the reply has arguments that belong to no call"};
        if (!open)
            return;
        if (text_field(open->fields, "type") == "tool_use") {
            add_arguments(draft_.calls[open->call], delta.if_contains("partial_json"));
            return;
        }
        for (const std::string_view key : {"text", "thinking", "signature"})
            if (delta.contains(key))
                extend_field(open->fields, key, text_field(delta, key));
    }

    void read_stop_reason(const json::object& fields) {
        const std::string_view reason = text_field(fields, "stop_reason");
        if (reason == "model_context_window_exceeded")
            draft_.cut_short = draft_.filled_context = true;
        else if (reason == "refusal")
            draft_.refusal = "the model declined to answer";
        else if (reason == "max_tokens" || reason == "pause_turn")
            draft_.cut_short = true;
        else if (reason == "schema_enforcement_failed")
            draft_.correction = "Your reply did not fit its schema, so it was discarded and no "
                                "tool ran. Reply again.";
    }

    /// Later figures replace earlier ones. `input_tokens` leaves the cached ones out.
    void read_usage(const json::object& counts) {
        if (counts.empty())
            return;
        usage used = draft_.used.value_or(usage());
        fresh_tokens_ = count_field(counts, "input_tokens", fresh_tokens_);
        used.cached_tokens = count_field(counts, "cache_read_input_tokens", used.cached_tokens);
        used.cache_write_tokens =
            count_field(counts, "cache_creation_input_tokens", used.cache_write_tokens);
        used.output_tokens = count_field(counts, "output_tokens", used.output_tokens);
        used.input_tokens = fresh_tokens_ + used.cached_tokens + used.cache_write_tokens;
        draft_.used = used;
        if (const auto cost = amount_field(counts, "cost"))
            draft_.cost_usd = cost;
    }

    /// With reasoning, the order of all blocks is kept. A bare `tool_use` marks each call's place.
    bool close() override {
        const bool has_reasoning = std::ranges::any_of(blocks_, [](const block& part) {
            return text_field(part.fields, "type").ends_with("thinking");
        });
        if (has_reasoning) {
            json::array& kept = draft_.opaque["blocks"].emplace_array();
            for (block& part : blocks_)
                kept.emplace_back(std::move(part.fields));
        }
        return stopped_;
    }

    std::vector<block> blocks_;
    std::map<std::int64_t, std::size_t> places_;
    std::int64_t fresh_tokens_ = 0;
    bool stopped_ = false;
};

// Each of these appends blocks, and a comma after each.

void append_text(std::string& out, std::string_view text) {
    if (support::trim(text).empty())
        return; // The API refuses a blank block.
    out += R"({"type":"text")";
    append_field(out, "text", text);
    out += "},";
}

void append_call(std::string& out, const past_call& call, bool own) {
    out += R"({"type":"tool_use")";
    append_field(out, "id", wire_id(call, own));
    append_field(out, "name", wire_name(call));
    out.append(R"(,"input":)").append(call.input).append("},");
}

void append_reply(std::string& out, const message& reply, bool own) {
    const json::array& blocks = array_field(reply.opaque, "blocks");
    auto call = reply.calls.begin();
    const std::size_t start = out.size();
    for (const json::value& item : std::span(blocks.data(), own ? blocks.size() : 0)) {
        const json::object* part = item.if_object();
        const std::string_view type = part ? text_field(*part, "type") : "";
        if (type == "text")
            append_text(out, text_field(*part, "text"));
        else if (type == "tool_use" && call != reply.calls.end())
            append_call(out, *call++, own);
        else if (type != "tool_use" && !type.empty())
            out.append(support::to_json_text(item)).append(",");
    }
    if (out.size() == start)
        append_text(out, reply.text);
    for (; call != reply.calls.end(); ++call)
        append_call(out, *call, own);
}

class anthropic final : public protocol {
    route route_for(const manifest::model_entry& entry) const override {
        route target{
            .url = join_url(entry.base_url.empty() ? "https://api.anthropic.com" : entry.base_url,
                            "/v1/messages"),
            .context_tokens = entry.context_tokens,
            .output_tokens = output_limit(entry)};
        target.headers["anthropic-version"] = "2023-06-01";
        if (!entry.base_url.empty())
            target.headers[litellm_cost_header] = "true";
        if (entry.api_key)
            target.headers["x-api-key"] = *entry.api_key;
        return target;
    }

    std::string request_head(const manifest::model_entry& entry,
                             const request_prefix& prefix) const override {
        json::object fields{
            {"model", entry.model}, {"stream", true}, {"max_tokens", output_limit(entry)}};
        support::merge_patch(fields, entry.options);
        json::array tools;
        for (const tool_offer& tool : prefix.tools) {
            const tool_offer offer = in_dialect(tool, schema_dialect::anthropic);
            tools.emplace_back(json::object{{"name", offer.name},
                                            {"description", offer.description},
                                            {"input_schema", offer.input_schema}});
        }
        set_tools(fields, std::move(tools));

        // This breakpoint covers the tools too, and all sessions share it.
        if (!support::trim(prefix.system_prompt).empty()) {
            json::object system{{"type", "text"}, {"text", prefix.system_prompt}};
            system["cache_control"].emplace_object()["type"] = "ephemeral";
            fields["system"].emplace_array().emplace_back(std::move(system));
        }
        return open_messages(std::move(fields), "");
    }

    /// Results and the user's words that follow each other are blocks of one message.
    void append(std::string& out, const message& next, std::optional<role> previous,
                bool own) const override {
        const bool is_reply = next.from == role::assistant;
        if (previous && (previous == role::assistant) == is_reply)
            out.replace(out.size() - 2, 2, ",");
        else
            out += fmt::format(R"({}{{"role":"{}","content":[)", previous ? "," : "",
                               is_reply ? "assistant" : "user");

        const std::string_view text =
            support::trim(next.text).empty() ? "(empty)" : std::string_view(next.text);
        if (is_reply) {
            append_reply(out, next, own);
        } else if (next.from == role::tool) {
            out += R"({"type":"tool_result")";
            append_field(out, "tool_use_id", wire_id(next.calls.front(), own));
            append_field(out, "content", text);
            out += next.is_error ? R"(,"is_error":true},)" : "},";
        } else {
            append_text(out, text);
        }
        out.replace(out.size() - 1, 1, "]}");
    }

    /// Marks the last block for the cache, and the one that the last request marked: the server
    /// looks only 20 blocks back for an earlier entry.
    std::vector<std::string_view> body(const transcript& history) const override {
        constexpr std::string_view closers = "}]}";
        constexpr std::string_view breakpoint = R"(,"cache_control":{"type":"ephemeral"})";
        const std::string_view text = history.text;
        std::vector<std::string_view> pieces{*history.head};
        std::size_t start = 0;
        for (const std::size_t message_end : {history.last_reply, text.size()}) {
            if (message_end == 0)
                continue;
            const std::size_t inside = message_end - closers.size();
            pieces.insert(pieces.end(), {text.substr(start, inside - start), breakpoint});
            start = inside;
        }
        pieces.emplace_back("}]}]}");
        return pieces;
    }

    std::unique_ptr<stream_parser> parser() const override {
        return std::make_unique<anthropic_parser>();
    }
};

} // namespace

const protocol& anthropic_protocol() {
    static const anthropic format;
    return format;
}

result<std::unique_ptr<provider>> make_anthropic(const manifest::model_entry& entry,
                                                 net::http_client& http) {
    return make_remote(entry, anthropic_protocol(), http);
}

} // namespace belay::model
