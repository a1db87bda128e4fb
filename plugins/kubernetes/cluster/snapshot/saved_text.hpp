// The text of one file of a snapshot: JSON or YAML, perhaps appended, pasted or mixed with logs.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <stop_token>
#include <vector>

namespace belay::kubernetes {

struct saved_document {
    json::value value;
    bool filtered = false; ///< The pasted command that printed it has a selector.
};

/// One container's log, as `kubectl cluster-info dump` marks it.
struct log_section {
    std::string ns;
    std::string pod;
    std::string container;
    std::string_view text;
};

struct saved_text {
    std::vector<saved_document> documents;
    std::vector<log_section> logs; ///< They point into the text.
    std::string problem;           ///< Why the first part that could not be read was left out.
};

/// The bytes as UTF-8 with no byte order mark. PowerShell's `>` writes UTF-16.
std::string decode_text(std::string bytes);

/// Whether a file with these first bytes should be given to `parse_saved_text`.
bool looks_like_kubectl_output(std::string_view start);

saved_text parse_saved_text(std::string_view text, const std::stop_token& stop);

std::vector<log_section> log_sections(std::string_view text);

} // namespace belay::kubernetes
