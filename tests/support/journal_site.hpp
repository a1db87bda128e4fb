// A site for tests that read and resume what `belay` has stored.
#pragma once

#include "journal/reader.hpp"
#include "support/json/json_text.hpp"
#include "tests/support/probe_site.hpp"

namespace belay::test {

inline constexpr std::string_view may_write = R"("permissions": {"write": "allow"})";

inline std::filesystem::path journal_of(const program_result& ran) {
    return text_field(ran.event("session_start"), "journal");
}

/// The one JSON object that a command printed.
inline json::object printed(const program_result& ran) {
    const auto whole = journal::read_event(ran.out);
    BOOST_TEST_REQUIRE(whole.has_value(), ran.out + ran.err);
    return *whole;
}

/// Cuts a journal off after its first event of this type, as a kill would.
inline void cut_after(const std::filesystem::path& file, std::string_view type) {
    const std::string text = read_text(file);
    const std::size_t found = text.find(fmt::format(R"({{"type":"{}")", type));
    BOOST_TEST_REQUIRE(found != text.npos);
    std::filesystem::resize_file(file, text.find('\n', found) + 1);
}

struct journal_site : probe_site {
    program_result resume(const std::filesystem::path& file,
                          const std::vector<json::object>& replies = {says("done")}) const {
        return belay({"run", "--json", "--resume", file, replay_option(replies)});
    }
};

} // namespace belay::test
