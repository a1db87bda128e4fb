// Ollama's native API, the only one in which it can be told not to cut a prompt.
#include "model/fields.hpp"
#include "model/providers/protocols.hpp"
#include "model/schema_dialect.hpp"
#include "support/fs/variable.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <array>

namespace belay::model {
namespace {

// Ollama's own default is 4096 on most machines, which a few tool results fill.
constexpr std::int64_t usual_context_tokens = 32768;

/// An entry's options in their places: most belong under `options`, and a few beside it.
json::object request_options(const manifest::model_entry& entry) {
    constexpr std::array<std::string_view, 7> top_level{
        "think", "keep_alive", "format", "stream", "logprobs", "top_logprobs", "options"};
    json::object fields;
    json::object sampling{{"num_ctx", entry.context_tokens.value_or(usual_context_tokens)}};
    for (const auto& option : entry.options) {
        const bool beside =
            std::ranges::find(top_level, std::string_view(option.key())) != top_level.end();
        (beside ? fields : sampling)[option.key()] = option.value();
    }
    support::merge_patch(sampling, object_field(fields, "options"));
    fields["options"] = std::move(sampling);
    return fields;
}

class ollama_parser final : public stream_parser {
public:
    ollama_parser() : stream_parser(framing::lines) {}

private:
    void read(const json::object& chunk) override {
        const json::object& part = object_field(chunk, "message");
        if (const std::string_view thinking = text_field(part, "thinking"); !thinking.empty()) {
            extend_field(draft_.opaque, "thinking", thinking);
            show_thinking(thinking);
        }
        add_text(text_field(part, "content"));
        for (const json::value& call : array_field(part, "tool_calls"))
            if (call.is_object())
                read_call(call.get_object());

        if (!flag_field(chunk, "done"))
            return;
        done_ = ended_ = true;
        draft_.cut_short = text_field(chunk, "done_reason") == "length";
        if (chunk.contains("prompt_eval_count") || chunk.contains("eval_count"))
            draft_.used = {.input_tokens = count_field(chunk, "prompt_eval_count"),
                           .output_tokens = count_field(chunk, "eval_count")};
    }

    void read_call(const json::object& fields) {
        const json::object& function = object_field(fields, "function");
        draft_call& call = draft_.calls.emplace_back();
        call.id = text_field(fields, "id");
        call.name = text_field(function, "name");
        add_arguments(call, function.if_contains("arguments"));
    }

    bool close() override { return done_; }

    bool done_ = false;
};

class ollama final : public chat_protocol {
    route route_for(const manifest::model_entry& entry) const override {
        std::string base =
            entry.base_url.empty() ? ollama_url(support::variable("OLLAMA_HOST")) : entry.base_url;
        const json::object fields = request_options(entry);
        const json::object& sampling = object_field(fields, "options");
        const std::int64_t window = count_field(sampling, "num_ctx", usual_context_tokens);
        route target{.url = join_url(base, "/api/chat"),
                     .context_tokens = std::min(window, entry.context_tokens.value_or(window)),
                     .output_tokens = count_field(sampling, "num_predict"),
                     .has_default_output_limit = false,
                     // It is silent while it loads, reads the prompt and writes a call.
                     .usual_silence = std::chrono::minutes(10)};
        if (entry.api_key)
            target.headers["Authorization"] = "Bearer " + *entry.api_key;
        return target;
    }

    std::string advice(fault::cause kind, const manifest::model_entry& entry) const override {
        if (kind == fault::cause::unreachable)
            return "Start Ollama with `ollama serve`, or point OLLAMA_HOST or --base-url at it";
        if (kind == fault::cause::unknown_model)
            return fmt::format("Get the model with `ollama pull {}`", entry.model);
        return {};
    }

    std::string request_head(const manifest::model_entry& entry,
                             const request_prefix& prefix) const override {
        json::object fields{
            {"model", entry.model}, {"stream", true}, {"truncate", false}, {"shift", false}};
        support::merge_patch(fields, request_options(entry));
        if (!prefix.reply_schema.empty())
            fields["format"] = prefix.reply_schema;
        json::array tools;
        for (const tool_offer& tool : prefix.tools)
            tools.emplace_back(function_offer(in_dialect(tool, schema_dialect::ollama)));
        set_tools(fields, std::move(tools));
        return open_messages(std::move(fields), prefix.system_prompt);
    }

    void append_call(std::string& out, const past_call& call, bool own) const override {
        out.append(R"({"function":{"arguments":)").append(call.input);
        append_field(out, "name", wire_name(call));
        out += '}';
        append_field(out, "id", wire_id(call, own));
        out += '}';
    }

    void append_reference(std::string& out, const past_call& call, bool own) const override {
        append_field(out, "tool_name", wire_name(call));
        append_field(out, "tool_call_id", wire_id(call, own));
    }

    std::unique_ptr<stream_parser> parser() const override {
        return std::make_unique<ollama_parser>();
    }
};

} // namespace

const protocol& ollama_protocol() {
    static const ollama format;
    return format;
}

result<std::unique_ptr<provider>> make_ollama(const manifest::model_entry& entry,
                                              net::http_client& http) {
    return make_remote(entry, ollama_protocol(), http);
}

std::string ollama_url(std::string_view host) {
    host = support::trim(host);
    if (host.find("://") != host.npos)
        return std::string(host);
    const std::string_view path = host.substr(std::min(host.find('/'), host.size()));
    host.remove_suffix(path.size());

    std::string name(host);
    std::string_view port = ":11434";
    if (std::ranges::count(host, ':') > 1 && !host.starts_with('[')) {
        name = fmt::format("[{}]", host);
    } else if (const auto colon = host.rfind(':'); colon != host.npos && !host.ends_with(']')) {
        name = host.substr(0, colon);
        port = host.substr(colon);
    }
    // The variable also tells the server where to listen.
    if (name.empty() || name == "0.0.0.0" || name == "[::]")
        name = "127.0.0.1";
    return fmt::format("http://{}{}{}", name, port, path);
}

} // namespace belay::model
