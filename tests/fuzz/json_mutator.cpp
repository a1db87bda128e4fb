// Most changes to the bytes of JSON only break its syntax. So half of the mutations change a member
// of some object in the input, and keep it JSON.
#include "support/json/json_text.hpp"

#include <algorithm>
#include <random>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace belay::fuzz {
namespace {

using generator = std::minstd_rand;

template <class Range>
auto& any_of(Range& items, generator& random) {
    return *(items.begin() + random() % items.size());
}

const json::value& odd_value(generator& random) {
    static const json::value odd = json::parse(R"([null, true, false, 0, 1, 2, -1, 0.5, 2.0, 1e-320,
        1e308, -1e308, 4294967296, 9223372036854775807, -9223372036854775808, 18446744073709551615,
        "", " ", "\u0000", "a", "é😀", "~/", [], [null], [[]], [""], [{}], [0, 1], {}, {"": {}}])");
    return any_of(odd.get_array(), random);
}

/// A member of this object, or of one that was mutated before.
const std::pair<std::string, json::value>& borrow_member(const json::object& fields,
                                                         generator& random) {
    static std::vector<std::pair<std::string, json::value>> seen;
    constexpr std::size_t most_seen = 4096;
    for (const auto& [key, value] : fields)
        (seen.size() < most_seen ? seen.emplace_back() : any_of(seen, random)) = {key, value};
    return any_of(seen, random);
}

void mutate(json::object& fields, generator& random) {
    const auto& [other_key, other_value] = borrow_member(fields, random);
    const json::value& replacement = random() % 2 == 0 ? other_value : odd_value(random);
    json::key_value_pair& member = any_of(fields, random);
    const auto choice = random() % 6;
    if (choice == 0)
        fields.erase(&member);
    else if (choice == 1)
        fields[other_key] = other_value;
    else if (choice == 2)
        fields[other_key] = replacement;
    else if (choice == 3)
        member.value() = json::object{{other_key, other_value}};
    else if (json::array* items = member.value().if_array(); items && choice == 4)
        items->push_back(json::value(items->empty() ? replacement : any_of(*items, random)));
    else
        member.value() = replacement;
}

/// False if the brace that it chose opens no object with a member.
bool mutate_an_object(std::string& text, generator& random) {
    std::vector<std::size_t> braces;
    for (auto at = text.find('{'); at != text.npos; at = text.find('{', at + 1))
        braces.push_back(at);
    if (braces.empty())
        return false;
    const std::size_t start = any_of(braces, random);
    json::stream_parser parser;
    json::error_code error;
    const std::string_view rest = std::string_view(text).substr(start);
    const std::string_view taken = rest.substr(0, parser.write_some(rest, error));
    if (error || !parser.done())
        return false;
    json::value object = parser.release();
    if (object.get_object().empty())
        return false;
    mutate(object.get_object(), random);
    text.replace(start, taken.rfind('}') + 1, support::to_json_text(object));
    return true;
}

} // namespace
} // namespace belay::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
    belay::fuzz::generator random(seed);
    std::string text(data, data + size);
    if (random() % 2 == 0 || !belay::fuzz::mutate_an_object(text, random) || text.size() > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    std::ranges::copy(text, data);
    return text.size();
}
