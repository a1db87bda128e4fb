#include "support/fs/regular_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace belay::support {

result<descriptor> open_regular_file(const std::filesystem::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0)
        return failure{last_error()};
    if (S_ISDIR(status.st_mode))
        return fail("it is a directory");
    if (!S_ISREG(status.st_mode))
        return fail("it is a FIFO, socket or device, not a regular file");
    descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!file)
        return failure{last_error()};
    return file;
}

result<std::string> read_regular_file(const std::filesystem::path& path, std::size_t max_bytes) {
    const auto file = open_regular_file(path);
    if (!file)
        return file.error();
    return read_all(file->get(), max_bytes);
}

result<void> check_is_text(std::string_view start) {
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
        return fail("it is UTF-16 text; convert it to UTF-8 first");
    if (start.substr(0, text_probe_bytes).find('\0') != std::string_view::npos)
        return fail("it is a binary file");
    return {};
}

} // namespace belay::support
