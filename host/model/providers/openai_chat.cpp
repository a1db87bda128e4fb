// Chat Completions, as OpenAI and the many servers that imitate it speak it.
#include "model/fields.hpp"
#include "model/providers/protocols.hpp"
#include "model/schema_dialect.hpp"
#include "support/json/json_text.hpp"

#include <algorithm>

namespace belay::model {
namespace {

class openai_parser final : public stream_parser {
public:
    openai_parser() : stream_parser(framing::events) {}

private:
    void read(const json::object& chunk) override {
        if (draft_.request_id.empty())
            draft_.request_id = text_field(chunk, "id");
        if (draft_.system_fingerprint.empty())
            draft_.system_fingerprint = text_field(chunk, "system_fingerprint");
        read_usage(object_field(chunk, "usage"));
        for (const json::value& choice : array_field(chunk, "choices"))
            if (choice.is_object() && count_field(choice.get_object(), "index") == 0)
                read_choice(choice.get_object());
    }

    void read_usage(const json::object& counts) {
        if (const auto cost = amount_field(counts, "cost"))
            draft_.cost_usd = cost;
        if (!amount_field(counts, "prompt_tokens"))
            return;
        const json::object& details = object_field(counts, "prompt_tokens_details");
        draft_.used = {count_field(counts, "prompt_tokens"), count_field(details, "cached_tokens"),
                       count_field(details, "cache_write_tokens",
                                   count_field(counts, "cache_creation_input_tokens")),
                       count_field(counts, "completion_tokens")};
        // Gemini bills thinking as output, but counts it only in the total.
        draft_.used->output_tokens =
            std::max(draft_.used->output_tokens,
                     count_field(counts, "total_tokens") - draft_.used->input_tokens);
    }

    void read_choice(const json::object& choice) {
        // A whole `message` is the reply of a server that did not stream, or repeats what came.
        const bool is_whole =
            object_field(choice, "delta").empty() && draft_.text.empty() && draft_.calls.empty();
        read_delta(object_field(choice, is_whole ? "message" : "delta"));

        const std::string_view reason = text_field(choice, "finish_reason");
        finished_ = finished_ || !reason.empty();
        if (reason == "length" || reason == "max_tokens" || reason == "model_length")
            draft_.cut_short = true;
        else if ((reason == "content_filter" || reason == "refusal") && !draft_.refusal)
            draft_.refusal = "the provider's content filter stopped the reply";
        else if (reason == "error" || reason == "abort" || !object_field(choice, "error").empty())
            problem_ = classify_error(200, support::to_json_text(choice));
    }

    void read_delta(const json::object& delta) {
        read_reasoning(delta);
        add_text(text_field(delta, "content"));
        for (const json::value& part : array_field(delta, "content"))
            if (part.is_object())
                add_text(text_field(part.get_object(), "text"));
        if (const std::string_view words = text_field(delta, "refusal"); !words.empty())
            draft_.refusal = std::move(draft_.refusal).value_or("").append(words);

        bool follows_sibling = false;
        for (const json::value& fragment : array_field(delta, "tool_calls"))
            if (fragment.is_object() && draft_.calls.size() <= max_reply_calls)
                read_call(fragment.get_object(), std::exchange(follows_sibling, true));
        if (const json::object& function = object_field(delta, "function_call"); !function.empty())
            read_call({{"function", function}}, false);
    }

    /// Each kind of reasoning is later sent back under the key that it arrived with.
    void read_reasoning(const json::object& delta) {
        std::string_view thinking;
        for (const std::string_view key : {"reasoning", "reasoning_content"}) {
            if (!text_field(delta, key).empty()) {
                thinking = text_field(delta, key);
                extend_field(draft_.opaque, key, thinking);
            }
        }
        show_thinking(thinking);
        for (const json::value& detail : array_field(delta, "reasoning_details"))
            opaque_list("reasoning_details").push_back(detail);
        for (const json::value& block : array_field(delta, "thinking_blocks"))
            if (block.is_object())
                read_thinking_block(block.get_object());
        if (const json::object& extra = object_field(delta, "extra_content"); !extra.empty())
            draft_.opaque["extra_content"] = extra;
    }

    /// LiteLLM streams one of Claude's blocks in pieces, and its signature last.
    void read_thinking_block(const json::object& piece) {
        json::array& blocks = opaque_list("thinking_blocks");
        json::object* open = blocks.empty() ? nullptr : &blocks.back().get_object();
        if (!open || text_field(*open, "type") != "thinking" ||
            text_field(piece, "type") != "thinking" || !text_field(*open, "signature").empty()) {
            blocks.emplace_back(piece);
            return;
        }
        extend_field(*open, "thinking", text_field(piece, "thinking"));
        extend_field(*open, "signature", text_field(piece, "signature"));
    }

    json::array& opaque_list(std::string_view key) {
        return draft_.opaque.emplace(key, json::array()).first->value().get_array();
    }

    void read_call(const json::object& fragment, bool follows_sibling) {
        const json::object& function = object_field(fragment, "function");
        const std::int64_t index = count_field(fragment, "index", no_index);
        const std::string_view id = text_field(fragment, "id");
        const std::string_view name = text_field(function, "name");
        draft_call piece{std::string(id), std::string(name)};
        add_arguments(piece, function.if_contains("arguments"));

        draft_call* call = candidate_for(piece, index);
        const bool stands_apart = call && index == no_index && !name.empty() &&
                                  (follows_sibling || are_different_inputs(*call, piece));
        if (!call || stands_apart || begins_another(*call, piece)) {
            call = &draft_.calls.emplace_back();
            indexes_.push_back(index);
        }
        if (call->id.empty())
            call->id = id;
        if (call->name != name)
            call->name += name;
        call->arguments += piece.arguments;
        for (const auto& field : fragment)
            if (!field.value().is_null() && field.key() != "index" && field.key() != "id" &&
                field.key() != "type" && field.key() != "function")
                call->opaque[field.key()] = field.value();
    }

    /// The latest call at the index, by preference one with the piece's id. An index is only a key.
    draft_call* candidate_for(const draft_call& piece, std::int64_t index) {
        draft_call* latest = nullptr;
        for (std::size_t place = indexes_.size(); place-- > 0;) {
            if (index != no_index && indexes_[place] != index)
                continue;
            if (piece.id.empty() || draft_.calls[place].id == piece.id)
                return &draft_.calls[place];
            latest = latest ? latest : &draft_.calls[place];
        }
        const bool is_nameless = piece.id.empty() && piece.name.empty();
        return is_nameless && !draft_.calls.empty() ? &draft_.calls.back() : latest;
    }

    /// Gemini sends each call whole, with neither an index nor an id to tell it from the last.
    static bool are_different_inputs(const draft_call& call, const draft_call& piece) {
        const auto second = support::parse_json_object(piece.arguments);
        if (!second || !piece.id.empty())
            return false;
        const auto first = support::parse_json_object(call.arguments);
        return first && !first->empty() && *first != *second;
    }

    static bool begins_another(const draft_call& call, const draft_call& piece) {
        if (piece.name.empty() && !piece.arguments.empty())
            return piece.arguments.starts_with('{') && call.arguments.ends_with('}') &&
                   !piece.id.empty() && piece.id != call.id;
        if (!piece.id.empty() && !call.id.empty())
            return piece.id != call.id;
        return !piece.name.empty() && !call.name.empty() && piece.name != call.name &&
               !call.arguments.empty();
    }

    bool close() override {
        std::erase_if(draft_.calls, [](const draft_call& call) {
            return call.name.empty() && call.arguments.empty();
        });
        return finished_;
    }

    static constexpr std::int64_t no_index = -1;
    std::vector<std::int64_t> indexes_; // Of each call.
    bool finished_ = false;
};

class openai_chat final : public chat_protocol {
public:
    explicit openai_chat(bool needs_signatures) : needs_signatures_(needs_signatures) {}

private:
    route route_for(const manifest::model_entry& entry) const override {
        route target = openai_route(entry, "/chat/completions");
        target.output_tokens = count_field(entry.options, "max_completion_tokens",
                                           count_field(entry.options, "max_tokens"));
        return target;
    }

    std::string advice(fault::cause kind, const manifest::model_entry&) const override {
        return kind == fault::cause::wrong_route
                   ? "Check the model's base_url, which usually ends in /v1"
                   : "";
    }

    std::string request_head(const manifest::model_entry& entry,
                             const request_prefix& prefix) const override {
        json::object fields{{"model", entry.model}, {"stream", true}};
        fields["stream_options"].emplace_object()["include_usage"] = true;
        support::merge_patch(fields, entry.options);
        if (!flag_field(fields, "stream"))
            fields.erase("stream_options");
        if (!prefix.reply_schema.empty())
            fields["response_format"] = {
                {"type", "json_schema"},
                {"json_schema", {{"name", "tool_call"}, {"schema", prefix.reply_schema}}}};
        json::array tools;
        for (const tool_offer& tool : prefix.tools)
            tools.emplace_back(function_offer(in_dialect(tool, dialect_of_model(entry.model))));
        set_tools(fields, std::move(tools));
        return open_messages(std::move(fields), prefix.system_prompt);
    }

    void append_call(std::string& out, const past_call& call, bool own) const override {
        out += R"({"type":"function")";
        append_field(out, "id", wire_id(call, own));
        out.append(R"(,"function":{"name":")").append(wire_name(call)).append("\"");
        append_field(out, "arguments", call.input);
        out += '}';
        if (own)
            append_fields(out, call.opaque);
        else if (needs_signatures_) // Google's documented stand-in for another model's call.
            out += R"(,"extra_content":{"google":)"
                   R"({"thought_signature":"skip_thought_signature_validator"}})";
        out += '}';
    }

    void append_reference(std::string& out, const past_call& call, bool own) const override {
        append_field(out, "tool_call_id", wire_id(call, own));
    }

    std::unique_ptr<stream_parser> parser() const override {
        return std::make_unique<openai_parser>();
    }

    bool needs_signatures_;
};

} // namespace

const protocol& openai_protocol() {
    static const openai_chat format(false);
    return format;
}

const protocol& gemini_chat_protocol() {
    static const openai_chat format(true);
    return format;
}

} // namespace belay::model
