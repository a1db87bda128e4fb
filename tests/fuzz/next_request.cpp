#include "tests/fuzz/next_request.hpp"

#include "support/json/json_text.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace belay::fuzz {

void check_next_request(const model::protocol& format, const model::conversation& history,
                        const model::constrained_calling* constrained) {
    model::transcript out{std::make_shared<std::string>(format.request_head({}, history.prefix()))};
    const auto reply =
        std::ranges::find(history.messages(), model::role::assistant, &model::message::from);
    extend_transcript(out, history, format, reply == history.messages().end() ? "" : reply->author,
                      constrained);
    std::string body;
    for (const std::string_view piece : format.body(out))
        body += piece;
    require(support::parse_json(body, 2 * support::max_json_depth).has_value(),
            "the next request is JSON", body);
}

} // namespace belay::fuzz
