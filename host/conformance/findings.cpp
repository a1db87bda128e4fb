#include "conformance/findings.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace belay::conformance {
namespace {

constexpr std::size_t max_remarks_of_a_kind = 20;
constexpr std::size_t max_text_bytes = 4000;

} // namespace

findings::findings() : file_(::memfd_create("findings", MFD_CLOEXEC)) {
    if (!file_ || ::fcntl(file_.get(), F_SETFL, O_APPEND) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot keep findings");
}

void findings::add(const finding& found) {
    const int kind = static_cast<int>(found.what);
    const std::string line = support::to_json_text(json::value(json::array{
        kind, support::shorten(found.text, max_text_bytes), static_cast<int>(found.broken)}));
    const std::scoped_lock lock(mutex_);
    if (found.what != finding::kind::step) {
        std::set<std::string>& told = told_[found.what];
        if (told.size() == max_remarks_of_a_kind || !told.insert(line).second)
            return;
    }
    // If the plugin has closed the file, the `end` is lost too, and the check counts as crashed.
    std::ignore = support::write_all(file_.get(), line + '\n');
}

bool findings::is_excused(rule broken) {
    const std::scoped_lock lock(mutex_);
    if (excuses_all_)
        excused_.insert(broken);
    return excused_.contains(broken);
}

void findings::breach(rule broken, failure found) {
    if (!is_excused(broken))
        reject(std::move(found));
}

void findings::give_up(rule broken, failure found) {
    throw obstacle{is_excused(broken) ? broken : rule::of_this_check, std::move(found.message)};
}

void findings::watch_only(rule watched) {
    const std::scoped_lock lock(mutex_);
    excused_ = {rule::closing, rule::completion, rule::answer, rule::conduct};
    excused_.erase(watched);
}

void findings::excusing(const std::function<void()>& plain_use) {
    std::unique_lock lock(mutex_);
    excuses_all_ = true;
    lock.unlock();
    plain_use();
    lock.lock();
    excuses_all_ = false;
}

std::size_t findings::size() const {
    struct stat status{};
    ::fstat(file_.get(), &status);
    return status.st_size;
}

std::vector<finding> findings::read() const {
    std::string text(size(), '\0');
    text.resize(std::max<ssize_t>(::pread(file_.get(), text.data(), text.size(), 0), 0));
    std::vector<finding> all;
    for (const std::string_view line : support::split_lines(text))
        if (const auto parts = support::parse_json(line))
            all.push_back({static_cast<finding::kind>(parts->at(0).as_int64()),
                           std::string(parts->at(1).as_string()),
                           static_cast<rule>(parts->at(2).as_int64())});
    return all;
}

} // namespace belay::conformance
