// The input is the body of a model server's reply, in any protocol, native or constrained.
#include "journal/reader.hpp"
#include "model/providers/protocols.hpp"
#include "support/json/json_text.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/fuzz/next_request.hpp"

namespace belay::fuzz {
namespace {

using pieces = std::vector<std::string_view>;

std::string server_sent_events(const pieces& body) {
    constexpr std::size_t max_event_bytes = 1024;
    support::sse_parser parser(max_event_bytes);
    std::string seen;
    for (const std::string_view piece : body) {
        const auto events = parser.feed(piece);
        if (!events)
            return events.error().message;
        for (const auto& [type, data] : *events)
            seen += fmt::format("{}\r{}\r", type, data);
    }
    const support::sse_event last = parser.finish().value_or(support::sse_event());
    return fmt::format("{}{}\r{}\r{}\r{}", seen, last.type, last.data, parser.last_id(),
                       parser.retry_ms().value_or(0));
}

/// The `assistant` event, or the fault.
result<std::string> reply_to(const model::conversation& history, const model::protocol& format,
                             const pieces& body, const model::constrained_calling* constrained) {
    std::string streamed;
    const auto parser = format.parser();
    parser->listen({.on_text = [&](std::string_view text) { streamed += text; }});
    for (const std::string_view piece : body)
        parser->feed(piece);
    auto sent = parser->finish();
    if (!sent)
        return failure{sent.error().message};

    require(streamed == sent->text, "the streamed text is the reply's", streamed);
    if (constrained)
        constrained->decode(*sent);
    sent->correction = model::correction_for(*sent, history.prefix(), 50);
    model::finished_reply finished = finish_reply(std::move(*sent), history);
    support::merge_patch(finished.content, finished.charge);
    finished.content["type"] = "assistant";
    return support::to_json_text(finished.content);
}

std::string text_of(const result<std::string>& reply) {
    return reply ? *reply : reply.error().message;
}

void check_reply(const model::protocol& format, std::string_view body, const pieces& split,
                 bool is_constrained) {
    static const model::request_prefix prefix{"", {{"f", "", json::object()}}};
    static const model::constrained_calling calling(prefix, false);
    const model::constrained_calling* constrained = is_constrained ? &calling : nullptr;
    model::conversation history(prefix);
    history.apply({{"type", "prompt"}, {"text", "go"}});
    const auto whole = reply_to(history, format, {body}, constrained);
    require(text_of(whole) == text_of(reply_to(history, format, split, constrained)),
            "no split changes a reply", text_of(whole));
    if (!whole)
        return;

    const auto stored = journal::read_event(*whole);
    require(stored.has_value(), "a reply can be read back from a journal", *whole);
    history.apply(*stored);
    check_next_request(format, history, constrained);
}

} // namespace

void check(std::string_view input) {
    const pieces split = pieces_of(input);
    require(server_sent_events({input}) == server_sent_events(split), "no split changes an event");
    for (const bool is_constrained : {false, true}) {
        check_reply(model::ollama_protocol(), input, split, is_constrained);
        check_reply(model::openai_protocol(), input, split, is_constrained);
    }
    check_reply(model::openai_responses_protocol(), input, split, false);
    check_reply(model::anthropic_protocol(), input, split, false);
}

} // namespace belay::fuzz
