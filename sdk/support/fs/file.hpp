// Descriptors and whole files.
#pragma once

#include "support/result.hpp"

#include <filesystem>
#include <utility>

namespace belay::support {

/// Owns a file descriptor. False if it has none.
class descriptor {
public:
    explicit descriptor(int number = -1) : number_(number) {}
    descriptor(descriptor&& other) noexcept : number_(other.release()) {}
    descriptor& operator=(descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~descriptor();

    explicit operator bool() const { return number_ >= 0; }
    int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }

private:
    int number_;
};

/// The text for the current `errno`.
std::string last_error();

/// Reads to the end, or fails beyond `max_bytes`. The message does not name the file.
result<std::string> read_all(int from, std::size_t max_bytes);

/// A failure's message does not name the file.
result<void> write_all(int to, std::string_view bytes);

/// The file's bytes. A failure names the file.
result<std::string> read_file(const std::filesystem::path& path, std::size_t max_bytes);

} // namespace belay::support
