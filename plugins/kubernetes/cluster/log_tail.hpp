// The end of a log of any size, in bounded memory.
#pragma once

#include "cluster/cluster.hpp"

namespace belay::kubernetes {

/// How much of a log's end a pattern is looked for in.
inline constexpr std::size_t log_search_bytes = std::size_t{4} << 20;

class log_tail {
public:
    /// `truncated` says that the log's start is gone already.
    explicit log_tail(log_query query, bool truncated = false);

    void append(std::string_view bytes);

    /// Whether the text is the reason that there is no log, and not a log.
    bool is_error() const;

    /// The lines that the query asks for, each cut to a readable length.
    reading<std::string> lines() const;

private:
    log_query query_;
    std::size_t window_;
    std::string kept_;
    bool truncated_;
};

/// The kubelet and kubectl put these messages where the log would be.
bool is_log_error(std::string_view text);

} // namespace belay::kubernetes
