// Reading a log by the messages of common runtimes and drivers.
#pragma once

#include "support/result.hpp"

#include <memory>
#include <vector>

namespace belay::kubernetes {

struct log_match {
    std::string name; ///< Of its signature.
    std::size_t rank; ///< The signature's place in the file.
    std::string line;
    std::string host;     ///< If the signature captured one.
    int server_port;      ///< Where a database that says this usually listens, or 0.
    std::size_t from_end; ///< 0 for the last line. Stack frames do not count.

    bool is_recent() const { return from_end < 40; }
    bool is_database_refusal() const { return server_port != 0; }

    /// A connection that failed, or a database's refusal.
    bool is_failed_call() const;
};

struct log_digest {
    std::string tail{};       ///< The last lines, without stack frames.
    std::string last_error{}; ///< The last of those that calls itself an error, if any does.
    std::size_t line_count = 0;
    std::vector<log_match> failures{};    ///< Newest first.
    std::vector<std::string> listening{}; ///< The lines that may announce an open port.

    bool says_it_listens_on(std::int64_t port) const;
};

/// Any thread may use it.
class log_signatures {
public:
    /// The built-in signatures, after those of `extra`. A failure gives the line's number.
    static result<std::shared_ptr<const log_signatures>> parse(std::string_view extra);
    static const log_signatures& built_in();

    log_signatures();
    ~log_signatures();

    log_digest digest(std::string_view log) const;

private:
    struct compiled;
    std::unique_ptr<compiled> compiled_;
};

/// Whether `word` stands in the text, and not as a part of a longer name or number.
bool has_word(std::string_view text, std::string_view word);

} // namespace belay::kubernetes
