#include "frontends/http/stored_session.hpp"

#include "journal/reader.hpp"
#include "journal/writer.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/names.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

#include <algorithm>

namespace belay::frontends {
namespace {

constexpr off_t piece_bytes = 16 << 10;

} // namespace

bool is_session_id(std::string_view text) {
    return support::is_plain_name(text, 100);
}

api_result<stored_session> stored_session::open(const std::filesystem::path& state_folder,
                                                std::string_view id, const session_owner& owner) {
    std::filesystem::path path = state_folder / "sessions" / fmt::format("{}.jsonl", id);
    const problem unknown{404, fmt::format("there is no session {}", support::shorten(id, 100))};
    if (std::error_code ignored; !is_session_id(id) || !std::filesystem::exists(path, ignored))
        return unknown;
    auto file = support::open_regular_file(path);
    if (!file)
        return problem{503, fmt::format("cannot open {}: {}", path.native(), file.error().message)};
    if (!owner.is_server(path))
        return unknown;
    return stored_session(std::move(path), std::move(*file));
}

std::string stored_session::next_lines() {
    for (off_t wanted = piece_bytes;; wanted *= 4) {
        std::string text = read_at(offset_, wanted);
        const bool is_all = std::ssize(text) < wanted;
        text.resize(text.rfind('\n') + 1);
        offset_ += std::ssize(text);
        if (is_all || !text.empty())
            return text;
    }
}

json::object stored_session::last_event() const {
    const off_t size = ::lseek(file_.get(), 0, SEEK_END);
    for (off_t wanted = piece_bytes;; wanted *= 4) {
        std::string tail = read_at(std::max<off_t>(size - wanted, 0), std::min(size, wanted));
        tail.resize(tail.rfind('\n') + 1);
        const std::vector<std::string_view> lines = support::split_lines(tail);
        if (lines.size() < 2 && wanted < size)
            continue;
        auto event = journal::read_event(lines.empty() ? "" : lines.back());
        return event ? std::move(*event) : json::object();
    }
}

bool stored_session::is_being_written() const {
    return journal::is_being_written(path_);
}

std::string stored_session::read_at(off_t offset, off_t size) const {
    std::string bytes(static_cast<std::size_t>(size), '\0');
    const ssize_t count = ::pread(file_.get(), bytes.data(), bytes.size(), offset);
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return bytes;
}

} // namespace belay::frontends
