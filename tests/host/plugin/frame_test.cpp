#include "plugin/frame.hpp"

#include <boost/test/unit_test.hpp>

using namespace belay::plugin;

BOOST_AUTO_TEST_CASE(frames_are_the_same_wherever_the_bytes_are_split) {
    std::string bytes;
    append_frame(bytes,
                 {frame_type::call, 7, {"name", "", "payload"}, 2, frame_flag::non_blocking});
    append_frame(bytes, {frame_type::cancel, 8});
    for (std::size_t split = 0; split <= bytes.size(); ++split) {
        frame_reader reader;
        std::string seen;
        for (const std::string& piece : {bytes.substr(0, split), bytes.substr(split)}) {
            reader.feed(piece);
            while (const auto next = *reader.next())
                seen += fmt::format("{} {} {} {} {};", next->id, next->texts[0], next->texts[2],
                                    next->number, next->flags);
        }
        BOOST_TEST(seen == "7 name payload 2 1;8   0 0;");
    }
}

BOOST_AUTO_TEST_CASE(malformed_bytes_are_rejected) {
    frame_reader reader;
    reader.feed(std::string(64, 'x'));
    BOOST_TEST(!reader.next().has_value());
}
