#include "conformance/findings.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace belay::conformance {
namespace {

constexpr std::size_t max_findings_of_a_kind = 20;
constexpr std::size_t max_text_bytes = 4000;

} // namespace

findings::findings() : file_(::memfd_create("findings", MFD_CLOEXEC)) {
    if (!file_ || ::fcntl(file_.get(), F_SETFL, O_APPEND) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot keep findings");
}

void findings::add(const check_finding& found) {
    const int kind = static_cast<int>(found.what);
    const std::string line = support::to_json_text(json::value(json::array{
        kind, support::shorten(found.text, max_text_bytes), static_cast<int>(found.violated)}));
    const std::scoped_lock lock(mutex_);
    if (found.what != check_finding::kind::step) {
        std::set<std::string>& seen = seen_[found.what];
        if (seen.size() == max_findings_of_a_kind || !seen.insert(line).second)
            return;
    }
    // If the plugin has closed the file, the `end` is lost too, and the check counts as crashed.
    std::ignore = support::write_all(file_.get(), line + '\n');
}

bool findings::is_suppressed(rule violated) {
    const std::scoped_lock lock(mutex_);
    if (suppresses_all_)
        suppressed_.insert(violated);
    return suppressed_.contains(violated);
}

void findings::report_violation(rule violated, failure found) {
    if (!is_suppressed(violated))
        reject(std::move(found));
}

void findings::abort_check(rule violated, failure found) {
    throw check_aborted{is_suppressed(violated) ? violated : rule::of_this_check,
                        std::move(found.message)};
}

void findings::watch_only(rule watched) {
    const std::scoped_lock lock(mutex_);
    suppressed_ = {rule::closing, rule::completion, rule::answer, rule::conduct};
    suppressed_.erase(watched);
}

void findings::suppressing(const std::function<void()>& normal_use) {
    std::unique_lock lock(mutex_);
    suppresses_all_ = true;
    lock.unlock();
    normal_use();
    lock.lock();
    suppresses_all_ = false;
}

std::size_t findings::size() const {
    struct stat status{};
    ::fstat(file_.get(), &status);
    return status.st_size;
}

std::vector<check_finding> findings::read() const {
    std::string text(size(), '\0');
    text.resize(std::max<ssize_t>(::pread(file_.get(), text.data(), text.size(), 0), 0));
    std::vector<check_finding> all;
    for (const std::string_view line : support::split_lines(text))
        if (const auto parts = support::parse_json(line))
            all.push_back({static_cast<check_finding::kind>(parts->at(0).as_int64()),
                           std::string(parts->at(1).as_string()),
                           static_cast<rule>(parts->at(2).as_int64())});
    return all;
}

} // namespace belay::conformance
