#include "rig.hpp"

#include "agent/next_reply.hpp"
#include "async/waiting.hpp"
#include "net/http_client.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::test {

recording::recording(std::string_view name) {
    const std::string text =
        read_text(source_path(fmt::format("tests/host/model/recorded/{}.http", name)));
    const std::size_t head_end = text.find("\r\n\r\n");
    body = text.substr(head_end + 4);
    status = std::stoi(text.substr(text.find(' ')));
    for (const std::string_view line : support::split_lines({text.data(), head_end}))
        if (line.starts_with("x-litellm") || line.starts_with("content-type"))
            headers.emplace(line.substr(0, line.find(':')), line.substr(line.find(':') + 2));
}

json::object recording::step() const {
    std::string lines;
    for (const auto& [name, value] : headers)
        lines += fmt::format("{}: {}\r\n", name, value);
    return fails(status, body, lines);
}

std::string sse_body(const std::vector<std::string_view>& events) {
    std::string body;
    for (const std::string_view event : events) {
        body += "data: ";
        std::ranges::replace_copy(event, std::back_inserter(body), '\n', ' ');
        body += "\n\n";
    }
    return body;
}

json::object sse_reply(const std::vector<std::string_view>& events) {
    return fails(200, sse_body(events));
}

manifest::model_entry entry_for(std::string provider, const std::string& url, std::string model) {
    manifest::model_entry entry;
    entry.base_url = provider == "openai" ? url + "/v1" : url;
    if (provider == "ollama") // As in a manifest.
        entry.price.emplace();
    entry.provider = std::move(provider);
    entry.model = std::move(model);
    entry.max_retries = 0;
    return entry;
}

rig::rig() : prefix{"Be brief.", {{"look", "Looks.", json::parse(R"({"type":"object"})")}}} {
    prompt("Find the hooks.");
}

void rig::emit(event_type type, json::object fields) {
    fields["type"] = name_of(type);
    events_.push_back(std::move(fields));
}

result<model::reply> rig::ask(int max_steps) {
    const journal::secret_mask no_secrets;
    journal::event_stream stream("session", no_secrets);
    model::conversation history(prefix);
    for (const json::object& event : events_)
        history.apply(event);
    stream.subscribe([&](const journal::event& event) {
        events_.push_back(*support::parse_json_object(event.line));
        history.apply(event.fields);
        if (event.type == stop_on)
            stop.request_stop();
    });
    const auto answer_calls = [&](const model::reply& said) {
        for (const model::tool_call& call : said.tool_calls)
            stream.emit(event_type::tool_result, {{"call_id", call.id}, {"content", tool_output}});
    };

    result<model::reply> outcome;
    async::run_loop([&]() -> task<void> {
        net::http_client http;
        const auto chain = model::chain::create(models, http);
        if (!chain)
            outcome = chain.error();
        for (int step = 0; outcome && step < max_steps; ++step) {
            outcome =
                co_await agent::next_reply(**chain, history, stream, stop.get_token(), over_budget);
            if (outcome)
                answer_calls(*outcome);
            if (outcome && outcome->tool_calls.empty())
                break;
        }
    });
    return outcome;
}

std::vector<json::object> rig::events(std::string_view type) const {
    std::vector<json::object> found;
    std::ranges::copy_if(events_, std::back_inserter(found), [&](const json::object& event) {
        return text_field(event, "type") == type;
    });
    return found;
}

model::spend rig::spent() const {
    model::spend total;
    for (const json::object& event : events_)
        total.apply(event);
    return total;
}

std::string error_of(const result<model::reply>& outcome) {
    return outcome ? "(no error)" : outcome.error().message;
}

} // namespace belay::test
