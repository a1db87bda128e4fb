#include "plugin/answer.hpp"

#include "schema/validator.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <map>

namespace belay::plugin {
namespace {

constexpr std::size_t max_state_patch_bytes = std::size_t{1} << 20;

const schema::validator& validator_for(std::string_view shape) {
    static const json::value shapes = json::parse(
#include "answers.json.inc"
    );
    static std::map<std::string, schema::validator, std::less<>> compiled;
    auto found = compiled.find(shape);
    if (found == compiled.end()) {
        json::object closed = shapes.at(shape).as_object();
        closed["additionalProperties"] = false;
        found = compiled.emplace(shape, *schema::validator::compile(std::move(closed))).first;
    }
    return found->second;
}

} // namespace

result<json::object> read_answer(std::string_view shape, std::string bytes) {
    auto answer = support::parse_json_object(bytes); // It accepts only valid UTF-8.
    if (!answer)
        answer = support::parse_json_object(support::valid_utf8(std::move(bytes)));
    if (!answer)
        return fail("its answer is {}", answer.error().message);
    json::value whole = std::move(*answer);
    if (const auto violations = validator_for(shape).validate(whole); !violations.empty())
        return fail("its answer breaks the plugin contract: {}", schema::describe(violations));
    for (const char* key : {"state", "state_if_run"})
        if (const json::value* patch = whole.get_object().if_contains(key);
            patch && support::to_json_text(*patch).size() > max_state_patch_bytes)
            return fail("its change of state is larger than {} bytes", max_state_patch_bytes);
    return std::move(whole.get_object());
}

} // namespace belay::plugin
