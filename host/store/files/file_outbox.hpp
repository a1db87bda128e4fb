// The outbox in a state folder: a file for each notification, whose lock is the claim. The file has
// one empty line, and another for each claim since the last release. An empty file counts as
// removed.
#pragma once

#include "journal/writer.hpp"
#include "store/outbox.hpp"

#include <map>

namespace belay::store::files {

/// Any thread.
result<std::vector<std::string>> list_outbox(const std::filesystem::path& state_folder);

class file_outbox final : public outbox {
public:
    explicit file_outbox(std::filesystem::path state_folder)
        : state_folder_(std::move(state_folder)) {}

    task<result<void>> add(std::string id) override;
    task<result<std::vector<std::string>>> list() override;
    task<result<std::optional<int>>> claim(std::string id) override;
    task<result<void>> release(std::string id) override;
    task<result<void>> remove(std::string id) override;

private:
    const std::filesystem::path state_folder_;
    std::map<std::string, journal::writer> claims_;
};

} // namespace belay::store::files
