// Takes a command line apart, through wrappers and nested shells, and rates each part.
#pragma once

#include "analyze/expander.hpp"
#include "analyze/invocation.hpp"

namespace belay::shell_guard {

inline constexpr int max_wrappers = 16;
inline constexpr std::size_t max_arguments = 10'000;

/// A command, a redirection from a file, an assignment, or any other piece of syntax that is not
/// `read`.
struct part {
    std::string source{}; ///< Shortened.
    finding rating{};
    std::vector<argument> words{}; ///< Of a command. Their `source` is not valid.
    std::vector<role> roles{};
    std::size_t host = npos;    ///< The part, such as ssh or sudo, that runs this one elsewhere.
    bool is_opaque = false;     ///< It could hide any command.
    std::size_t wrapper = npos; ///< The part, such as timeout or npx, whose last words these are.
    bool needs_network = false;
    std::vector<named_path> paths{};
    prefix_form prefix = prefix_form::none;
    std::size_t verb_count = 0;
    folder_search search{};
    std::string assigns{}; ///< A variable. Its value is the one entry of `paths`.
};

std::vector<part> rate_parts(std::string_view command_line, const program_table& programs,
                             const folder_probe& probe);

} // namespace belay::shell_guard
