// The input is a journal, which is read, verified and replayed.
#include "journal/chain.hpp"
#include "journal/reader.hpp"
#include "journal/verify.hpp"
#include "model/providers/protocols.hpp"
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/fuzz/next_request.hpp"

#include <sys/mman.h>

namespace belay::fuzz {
namespace {

using events = std::vector<json::object>;

result<events> read_as_file(std::string_view text) {
    const support::descriptor file(::memfd_create("journal", 0));
    require(support::write_all(file.get(), text).has_value(), "there is a file in memory");
    return journal::read_events(fmt::format("/proc/self/fd/{}", file.get()));
}

journal::contents examine(std::string_view text) {
    journal::contents found = journal::examine(text);
    for (const journal::damage& one : found.damage)
        require(one.line >= 1 && one.line <= std::max<std::size_t>(found.lines, 1),
                "damage is on a line of the file", one.message);
    return found;
}

/// Each line gets its own hash. `in_order` also gives it its place in the chain.
std::string sealed(events lines, bool in_order) {
    std::string text;
    journal::chain_end end;
    for (json::object& event : lines) {
        event.erase("hash");
        event.emplace("prev", end.head);
        if (in_order) {
            event["session_id"] = "one";
            event["seq"] = end.next_seq++;
            event["prev"] = end.head;
        }
        std::string line = support::to_json_text(event);
        end.head = journal::seal(line);
        text += line + '\n';
    }
    return text;
}

void check_chain(const events& stored, std::size_t random) {
    examine(sealed(stored, false));
    std::string text = sealed(stored, true);
    require(examine(text).damage.empty(), "a sealed chain verifies", text);
    text[random % text.size()] ^= 1;
    require(!examine(text).damage.empty(), "a changed bit is found", text);
}

void check_replay(const events& stored) {
    static const model::request_prefix prefix;
    model::conversation history(prefix);
    model::spend spent;
    for (const json::object& event : stored) {
        history.apply(event);
        spent.apply(event);
    }
    require(spent.tokens() >= 0 && spent.cost_usd().value_or(0) >= 0, "spend only grows");
    require(history.estimated_tokens() >= 0, "a history has a size");
    if (history.messages().empty())
        return;
    check_next_request(model::ollama_protocol(), history);
    check_next_request(model::openai_protocol(), history);
    check_next_request(model::openai_responses_protocol(), history);
    check_next_request(model::anthropic_protocol(), history);
}

} // namespace

void check(std::string_view input) {
    const journal::contents found = examine(input);
    if (const auto read = read_as_file(input))
        require(*read == found.events, "the reader and the verifier see the same events");
    else
        require(!found.damage.empty(), "what cannot be read is damaged", read.error().message);
    if (found.events.empty())
        return;
    check_chain(found.events, std::hash<std::string_view>()(input));
    check_replay(found.events);
}

} // namespace belay::fuzz
