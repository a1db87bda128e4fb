#include "store/files/file_backend.hpp"

#include "async/blocking.hpp"
#include "journal/locations.hpp"
#include "store/files/alert_records.hpp"
#include "store/files/file_outbox.hpp"
#include "store/files/file_queue.hpp"
#include "store/files/file_sessions.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace belay::store::files {
namespace {

result<void> write_probe(const std::filesystem::path& folder) {
    if (auto made = journal::make_private_folder(folder); !made)
        return made;
    std::string name = folder / ".probe-XXXXXX";
    const support::descriptor file(::mkostemp(name.data(), O_CLOEXEC));
    if (!file || ::unlink(name.c_str()) != 0 ||
        !support::write_all(file.get(), std::string(4096, ' ')))
        return fail("cannot write in {}: {}", folder.native(), support::last_error());
    return {};
}

/// Does not make the alerts folder: that would have any server take the queue.
result<void> probe_state_folder(const std::filesystem::path& state_folder) {
    if (auto sessions = write_probe(journal::sessions_folder(state_folder)); !sessions)
        return sessions;
    const std::filesystem::path alerts = alerts_folder(state_folder);
    std::error_code ignored;
    return write_probe(std::filesystem::exists(alerts, ignored) ? alerts : state_folder);
}

class file_backend final : public backend {
public:
    file_backend(const std::filesystem::path& state_folder, std::string manifest_file,
                 warning_sink warn)
        : state_folder_(state_folder), sessions_(state_folder, changes()),
          alerts_(state_folder, std::move(manifest_file), changes(), std::move(warn)),
          notifications_(state_folder) {}

    session_store& sessions() override { return sessions_; }
    alert_queue& alerts() override { return alerts_; }
    outbox& notifications() override { return notifications_; }
    bool has_one_deployment() const override { return false; }

    task<result<void>> check_writable() override {
        const auto permit = co_await probing_.acquire();
        if (clock::now() >= next_probe_) {
            const std::function<result<void>()> probe = [this] {
                return probe_state_folder(state_folder_);
            };
            last_probe_ = co_await async::compute_blocking(probe);
            if (last_probe_)
                last_probe_ = alerts_.write_out();
            next_probe_ = clock::now() + std::chrono::seconds(1);
        }
        co_return last_probe_;
    }

    void stop_retrying() override {}
    task<void> close() override { co_return; }

private:
    std::filesystem::path state_folder_;
    file_sessions sessions_;
    file_queue alerts_;
    file_outbox notifications_;
    async::semaphore probing_{1};
    result<void> last_probe_;
    clock::time_point next_probe_;
};

} // namespace

std::unique_ptr<backend> make_backend(const std::filesystem::path& state_folder,
                                      std::string manifest_file, warning_sink warn) {
    return std::make_unique<file_backend>(state_folder, std::move(manifest_file), std::move(warn));
}

} // namespace belay::store::files
