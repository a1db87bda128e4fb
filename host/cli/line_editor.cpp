#include "cli/line_editor.hpp"

#include "async/blocking.hpp"

#include <histedit.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cstring>
#include <cwchar>

namespace belay::cli {
namespace {

constexpr int lines_remembered = 1000;

EditLine* make_editor() {
    std::setlocale(LC_CTYPE, "C.UTF-8"); // Prompts are UTF-8 whatever the user's locale is.
    return el_init("belay", stdin, stderr, stderr);
}

} // namespace

line_editor::line_editor(std::filesystem::path history_file)
    : history_file_(std::move(history_file)), history_(history_init(), history_end),
      editor_(make_editor(), el_end), stopped_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    HistEvent ignored;
    ::history(history_.get(), &ignored, H_SETSIZE, lines_remembered);
    ::history(history_.get(), &ignored, H_SETUNIQUE, 1);
    ::history(history_.get(), &ignored, H_LOAD, history_file_.c_str());

    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, ::history, history_.get());
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    el_set(editor, EL_PROMPT, +[](EditLine* asking) { return owner_of(asking).prompt_; });
    el_wset(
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
        if (const char* typed = el_gets(editor_.get(), &count))
            line = std::string(typed, std::strcspn(typed, "\r\n"));
    };
    co_await async::run_blocking(edit); // A stop ends it by way of `read_character`.
    co_return stop.stop_requested() ? std::nullopt : line;
}

void line_editor::remember(const std::string& line) {
    HistEvent ignored;
    ::history(history_.get(), &ignored, H_ENTER, line.c_str());
    ::history(history_.get(), &ignored, H_SAVE, history_file_.c_str());
}

line_editor& line_editor::owner_of(EditLine* editor) {
    void* owner = nullptr;
    el_get(editor, EL_CLIENTDATA, &owner);
    return *static_cast<line_editor*>(owner);
}

// 1 for a character, and 0 at the end. A byte at a time, so that an approval gets the rest.
int line_editor::read_character(wchar_t& character) {
    constexpr auto incomplete = static_cast<std::size_t>(-2);
    constexpr auto invalid = static_cast<std::size_t>(-1);
    std::array<pollfd, 2> sources{{{stopped_.get(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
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

} // namespace belay::cli
