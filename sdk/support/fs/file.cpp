#include "support/fs/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace belay::support {

descriptor::~descriptor() {
    if (*this)
        ::close(number_);
}

std::string last_error() {
    return std::generic_category().message(errno);
}

result<std::string> read_all(int from, std::size_t max_bytes) {
    std::string bytes;
    std::array<char, 65536> block;
    while (const ssize_t count = TEMP_FAILURE_RETRY(::read(from, block.data(), block.size()))) {
        if (count < 0)
            return failure{last_error()};
        bytes.append(block.data(), count);
        if (bytes.size() > max_bytes)
            return fail("it is larger than the limit of {} bytes", max_bytes);
    }
    return bytes;
}

result<void> write_all(int to, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(::write(to, bytes.data(), bytes.size()));
        if (count < 0)
            return failure{last_error()};
        bytes.remove_prefix(count);
    }
    return {};
}

result<std::string> read_file(const std::filesystem::path& path, std::size_t max_bytes) {
    const descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file)
        return fail("cannot read {}: {}", path.native(), last_error());
    auto bytes = read_all(file.get(), max_bytes);
    if (!bytes)
        return fail("cannot read {}: {}", path.native(), bytes.error().message);
    return bytes;
}

} // namespace belay::support
