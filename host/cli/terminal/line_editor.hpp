// The lines that a person types, with editing and history. It also reads from a pipe.
#pragma once

#include "async/task.hpp"
#include "support/fs/file.hpp"

#include <memory>
#include <optional>

struct editline;
struct history;

namespace belay::cli {

class line_editor {
public:
    /// The history is kept in `history_file`.
    explicit line_editor(std::filesystem::path history_file);

    /// The next line, without its end. What was pasted into it may have line ends. None at the end
    /// of the input, or after a stop.
    task<std::optional<std::string>> read(const char* prompt, std::stop_token stop);

    /// Adds the line to the history.
    void remember(const std::string& line);

private:
    static line_editor& owner_of(editline* editor);
    int read_character(wchar_t& character);
    unsigned char insert_paste();
    void set_bracketed_paste(bool on);

    std::filesystem::path history_file_;
    std::unique_ptr<::history, void (*)(::history*)> history_;
    std::unique_ptr<editline, void (*)(editline*)> editor_;
    support::descriptor stopped_;
    const char* prompt_ = "";
    bool can_mark_pastes_;
    bool marks_pastes_ = false;
};

} // namespace belay::cli
