#include "support/text/encoding.hpp"

#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::support {

result<void> check_is_utf8(std::string_view bytes) {
    if (const auto is_text = check_is_text(bytes); !is_text)
        return is_text;
    const std::string valid = valid_utf8(std::string(bytes));
    if (valid == bytes)
        return {};
    return fail("line {} is not UTF-8; save the file as UTF-8",
                std::count(bytes.begin(), std::ranges::mismatch(bytes, valid).in1, '\n') + 1);
}

} // namespace belay::support
