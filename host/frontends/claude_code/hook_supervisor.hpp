// Claude Code lets a tool run if its hook crashes, hangs or exits 0 with no output. To fail closed,
// the hook's work runs in a child, and a parent that runs no plugin code prints the answer.
#pragma once

#include "async/task.hpp"
#include "support/fs/file.hpp"

#include <belay/json.hpp>

namespace belay::frontends {

class hook_supervisor {
public:
    /// Forks, so no other thread may be running, and returns only in the child. The parent exits 0
    /// if the child has called `answer` in time, and in every other case 2.
    explicit hook_supervisor(clock::duration time_limit);

    /// What the parent prints if the child ends without an answer.
    void if_it_fails(const json::object& fields) const;

    /// Ends the child. An empty object prints nothing.
    [[noreturn]] void answer(const json::object& fields) const;

    /// The same, but the parent exits 2, which blocks the event. `why` goes to standard error.
    [[noreturn]] void block(const json::object& fields, std::string_view why) const;

private:
    void leave(char state, const json::object& fields) const;

    support::descriptor answer_file_; // Shared with the parent: a state byte, then the text.
};

} // namespace belay::frontends
