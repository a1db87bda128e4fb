// Reads a text file of any size in bounded memory.
#pragma once

#include "support/fs/file.hpp"

#include <stop_token>
#include <string>

namespace belay::files {

/// Longer lines are truncated to this size.
inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

/// Whether a file that begins with these bytes is binary. UTF-16 with a BOM is not.
bool starts_as_binary(std::string_view start);

/// Can be reused for many files, which then share its buffer.
class line_reader {
public:
    explicit line_reader(std::stop_token stop) : stop_(std::move(stop)) {}

    void open(support::descriptor file);

    /// The next whole lines, valid until the next call; empty at the end. A BOM is dropped and CRLF
    /// becomes LF. Fails on a binary file and on cancellation. The message does not name the file.
    result<std::string_view> next_block();

    /// True if no block follows the last one given.
    bool at_end() const { return exhausted_ && consumed_ == filled_; }

    /// True if the file was refused as binary.
    bool is_binary() const { return is_binary_; }

    bool has_cut_a_line() const { return has_cut_a_line_; }

private:
    result<void> fill();
    result<std::size_t> fill_to_line_end();

    std::stop_token stop_;
    support::descriptor file_;
    std::string buffer_ = std::string(65536, '\0');
    std::size_t filled_ = 0;
    std::size_t consumed_ = 0;
    bool at_start_ = true;
    bool exhausted_ = false;
    bool is_binary_ = false;
    bool has_cut_a_line_ = false;
};

/// Takes the first line off a block, and gives it without its line end.
std::string_view take_line(std::string_view& block);

} // namespace belay::files
