#include "cli/terminal/line_editor.hpp"

#include "async/blocking.hpp"
#include "support/fs/shared_library.hpp"
#include "support/fs/variable.hpp"

#include <histedit.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cwchar>
#include <stdexcept>

namespace belay::cli {
namespace {

constexpr int lines_remembered = 1000;

/// Only `belay chat` needs libedit, which brings three more libraries.
struct libedit_functions : support::shared_library {
    libedit_functions() : shared_library({"libedit.so.2", "libedit.so.0"}) {}

    BELAY_IMPORT(el_end);
    BELAY_IMPORT(el_get);
    BELAY_IMPORT(el_gets);
    BELAY_IMPORT(el_init);
    BELAY_IMPORT(el_set);
    BELAY_IMPORT(el_winsertstr);
    BELAY_IMPORT(el_wset);
    BELAY_IMPORT(history);
    BELAY_IMPORT(history_end);
    BELAY_IMPORT(history_init);
};

const libedit_functions& libedit() {
    static const libedit_functions loaded;
    if (!loaded.is_loaded())
        throw std::runtime_error("line editing needs libedit.so.2; install Debian's libedit2");
    return loaded;
}

EditLine* make_editor() {
    std::setlocale(LC_CTYPE, "C.UTF-8"); // Prompts are UTF-8 whatever the user's locale is.
    return libedit().el_init("belay", stdin, stderr, stderr);
}

bool is_capable_terminal() {
    return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0 &&
           support::variable("TERM") != "dumb";
}

/// Terminals send CR for a line end, and the tty driver may swap CR and LF.
std::wstring with_plain_line_ends(std::wstring_view pasted) {
    std::wstring text;
    while (!pasted.empty()) {
        const bool is_pair = pasted.starts_with(L"\r\n") || pasted.starts_with(L"\n\r");
        if (pasted.front() != L'\0')
            text += pasted.front() == L'\r' ? L'\n' : pasted.front();
        pasted.remove_prefix(is_pair ? 2 : 1);
    }
    return text;
}

} // namespace

line_editor::line_editor(std::filesystem::path history_file)
    : history_file_(std::move(history_file)),
      history_(libedit().history_init(), libedit().history_end),
      editor_(make_editor(), libedit().el_end), stopped_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      can_mark_pastes_(is_capable_terminal()) {
    HistEvent ignored;
    libedit().history(history_.get(), &ignored, H_SETSIZE, lines_remembered);
    libedit().history(history_.get(), &ignored, H_SETUNIQUE, 1);
    libedit().history(history_.get(), &ignored, H_LOAD, history_file_.c_str());

    EditLine* editor = editor_.get();
    libedit().el_set(editor, EL_CLIENTDATA, this);
    libedit().el_set(editor, EL_EDITOR, "emacs");
    libedit().el_set(editor, EL_HIST, libedit().history, history_.get());
    libedit().el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    libedit().el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    libedit().el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    libedit().el_wset(
        editor, EL_ADDFN, L"insert-paste", L"Insert a bracketed paste",
        +[](EditLine* asking, wint_t) { return owner_of(asking).insert_paste(); });
    libedit().el_set(editor, EL_BIND, "\\e[200~", "insert-paste", nullptr);
    libedit().el_set(editor, EL_PROMPT, +[](EditLine* asking) { return owner_of(asking).prompt_; });
    libedit().el_wset(
        editor, EL_GETCFN, +[](EditLine* asking, wchar_t* character) {
            return owner_of(asking).read_character(*character);
        });
}

task<std::optional<std::string>> line_editor::read(const char* prompt, std::stop_token stop) {
    eventfd_t earlier_stop = 0;
    ::eventfd_read(stopped_.get(), &earlier_stop);
    const std::stop_callback on_stop(stop, [this] { ::eventfd_write(stopped_.get(), 1); });

    prompt_ = prompt;
    std::optional<std::string> line;
    const std::function<void()> edit = [&] {
        int count = 0;
        if (const char* typed = libedit().el_gets(editor_.get(), &count))
            line = typed;
        if (line)
            line->erase(line->find_last_not_of("\r\n") + 1);
        set_bracketed_paste(false);
    };
    co_await async::run_blocking(edit); // A stop ends it by way of `read_character`.
    co_return stop.stop_requested() ? std::nullopt : line;
}

void line_editor::remember(const std::string& line) {
    HistEvent ignored;
    libedit().history(history_.get(), &ignored, H_ENTER, line.c_str());
    libedit().history(history_.get(), &ignored, H_SAVE, history_file_.c_str());
}

line_editor& line_editor::owner_of(EditLine* editor) {
    void* owner = nullptr;
    libedit().el_get(editor, EL_CLIENTDATA, &owner);
    return *static_cast<line_editor*>(owner);
}

// Returns 1 for a character, and 0 at end of input. It reads one byte at a time, so that later
// input is left for an approval prompt.
int line_editor::read_character(wchar_t& character) {
    constexpr auto incomplete = static_cast<std::size_t>(-2);
    constexpr auto invalid = static_cast<std::size_t>(-1);
    std::array<pollfd, 2> sources{{{stopped_.get(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
    set_bracketed_paste(true); // Only now has the editor turned the terminal's echo off.
    std::mbstate_t state{};
    std::size_t decoded = incomplete;
    while (decoded == incomplete) {
        char byte = 0;
        TEMP_FAILURE_RETRY(::poll(sources.data(), sources.size(), -1));
        if (sources[0].revents != 0 || ::read(STDIN_FILENO, &byte, 1) != 1)
            return 0;
        decoded = std::mbrtowc(&character, &byte, 1, &state);
    }
    if (decoded == invalid)
        character = L'\uFFFD';
    return 1;
}

// Inserts a bracketed paste literally, including line ends, tabs and other editing keys.
unsigned char line_editor::insert_paste() {
    constexpr std::wstring_view end_mark = L"\x1b[201~";
    std::wstring pasted;
    for (wchar_t character = 0; !pasted.ends_with(end_mark); pasted += character)
        if (read_character(character) == 0)
            return CC_EOF;
    pasted.resize(pasted.size() - end_mark.size());
    libedit().el_winsertstr(editor_.get(), with_plain_line_ends(pasted).c_str());
    return CC_REFRESH;
}

void line_editor::set_bracketed_paste(bool on) {
    if (can_mark_pastes_ && std::exchange(marks_pastes_, on) != on)
        std::fputs(on ? "\x1b[?2004h" : "\x1b[?2004l", stderr);
}

} // namespace belay::cli
