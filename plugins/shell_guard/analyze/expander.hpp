// Turns words into arguments, from what the command line itself does to its variables.
#pragma once

#include "analyze/outputs.hpp"

#include <functional>
#include <map>

namespace belay::shell_guard {

/// Whether a folder, given from the working directory, may hold a name that begins with a dash.
using folder_probe = std::function<bool(const std::string& folder)>;

class expander {
public:
    explicit expander(const folder_probe& probe) : probe_(probe) {}

    /// Appends the word's arguments. With `is_split` false it is one value, as in an assignment.
    void expand(const word& source, const outputs& earlier, bool is_split,
                std::vector<argument>& into);

    /// Order is ignored: a variable could hold anything that the line ever gives it.
    void assign(std::string_view name, shape value);

    /// Whether arithmetic on it cannot run code.
    bool is_numeric(std::string_view name);
    bool is_numeric(const expansion& part, const outputs& earlier);

    /// The line changes to this folder, or to one that cannot be seen from here.
    void enter(const argument& folder);

    /// Whether, since the last call, a variable or the folder changed after it had been used. The
    /// caller must then do another pass.
    bool take_stale();

private:
    struct variable {
        shape holds{};
        bool is_assigned = false;
        bool is_used = false;
    };

    const variable& use(std::string_view name);
    shape shape_of(const expansion& part, const outputs& earlier);
    argument finish(std::string_view marked, argument result, bool is_split);
    bool may_match_dash(std::string_view glob);

    const folder_probe& probe_;
    std::map<std::string, variable, std::less<>> variables_;
    std::vector<std::string> steps_; ///< The arguments of `cd`.
    bool is_folder_unknown_ = false; ///< A `cd` has an unknown target.
    bool is_stale_ = false;
    std::optional<bool> has_dashed_name_;
};

} // namespace belay::shell_guard
