#include "support/wire/mcp_wire.hpp"
#include "tests/support/checks.hpp"

using belay::mcp::line_splitter;

BOOST_AUTO_TEST_CASE(lines_are_the_same_wherever_the_bytes_are_split) {
    const std::string_view bytes = "\xEF\xBB\xBFone\r\n\n  \nfar too long\ntwo";
    for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
        line_splitter splitter(8);
        std::string seen;
        for (const auto& lines : {splitter.feed(bytes.substr(0, cut)),
                                  splitter.feed(bytes.substr(cut)), splitter.finish()})
            for (const line_splitter::line& line : lines)
                seen += line.value_or("?") + "|";
        BOOST_TEST(seen == "one|?|two|");
    }
}
