// A rough reading of a command line. It only picks hints, so it may be wrong. No I/O.
#pragma once

#include <string_view>
#include <vector>

namespace belay::shell {

using word_list = std::initializer_list<std::string_view>;

/// Split at blanks, operators and quotes.
std::vector<std::string_view> words_of(std::string_view command);

/// Whether one of the programs, or verbs of git, stands where a command begins.
bool runs_any(std::string_view command, word_list programs);

/// Whether it starts something with `&`, and neither waits for it nor kills it.
bool leaves_background_job(std::string_view command);

} // namespace belay::shell
