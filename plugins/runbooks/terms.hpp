// Prepares text for FTS5, whose own tokenizers stem only English and need spaces between words.
#pragma once

#include <string>
#include <string_view>

namespace belay::runbooks {

/// The text's words, with Russian ones cut to their stems and each Chinese or Japanese character
/// set apart.
std::string index_terms(std::string_view text);

/// An FTS5 expression for any of the query's words; empty if it has none. Nothing in the query is
/// taken as syntax.
std::string match_expression(std::string_view query);

} // namespace belay::runbooks
