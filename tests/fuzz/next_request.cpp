#include "tests/fuzz/next_request.hpp"

#include "support/json/json_text.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace belay::fuzz {

void check_next_request(const model::protocol& format, const model::conversation& history) {
    model::transcript out{std::make_shared<std::string>(format.opening({}, history.opening()))};
    const model::message* previous = nullptr;
    for (const model::message& next : history.messages()) {
        if (next.from == model::role::assistant && previous && previous->from != next.from)
            out.last_reply = out.text.size();
        format.append(out.text, next, previous, true);
        previous = &next;
    }
    std::string body;
    for (const std::string_view piece : format.body(out))
        body += piece;
    require(support::parse_json(body, 2 * support::max_json_depth).has_value(),
            "the next request is JSON", body);
}

} // namespace belay::fuzz
