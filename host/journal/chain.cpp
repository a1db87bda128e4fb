#include "journal/chain.hpp"

#include "support/secrets/sha256.hpp"

#include <algorithm>

namespace belay::journal {
namespace {

constexpr std::string_view hash_member = R"(,"hash":")";

} // namespace

chain_end chain_end::after(const json::object& last_event) {
    constexpr std::int64_t far_from_overflow = std::int64_t{1} << 53;
    const json::value* seq = last_event.if_contains("seq");
    if (!seq || !seq->is_int64())
        return {};
    return {std::clamp<std::int64_t>(seq->get_int64(), 0, far_from_overflow) + 1,
            std::string(text_field(last_event, "hash"))};
}

std::string seal(std::string& line) {
    std::string hash = support::sha256_hex(line);
    line.pop_back();
    line.append(hash_member).append(hash).append("\"}");
    return hash;
}

bool is_sealed(std::string_view line) {
    const std::size_t member = line.rfind(hash_member);
    if (member == line.npos)
        return false;
    std::string resealed = std::string(line.substr(0, member)) + '}';
    seal(resealed);
    return resealed == line;
}

} // namespace belay::journal
