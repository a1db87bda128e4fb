// Where the file tools may go, and how they name what they find.
#pragma once

#include "support/result.hpp"
#include "support/secrets/private_files.hpp"

#include <belay/answer.hpp>

#include <filesystem>
#include <memory>
#include <vector>

namespace belay::files {

struct scope {
    using path_list = std::vector<std::filesystem::path>;

    std::filesystem::path workspace;
    /// Shared, since each call copies the scope.
    std::shared_ptr<const path_list> private_paths = std::make_shared<path_list>();
    support::private_files private_files{workspace, {}};

    /// With what the deployment's plugins hide, which is known only once they have all started.
    scope with_hidden(const std::vector<std::string>& hidden) const {
        return {workspace, private_paths, {workspace, hidden}};
    }

    /// Whether a resolved path holds credentials, the host's state or a process's memory.
    bool is_private(std::string_view path, bool is_folder) const;

    /// Resolves the path. Fails if it is private; the message does not name it.
    result<std::filesystem::path> resolve(const std::filesystem::path& path) const;

    /// The path on one line, and relative to the workspace if it lies there.
    std::string display(std::string_view path) const;
};

/// A result that names files, in the form that lets workspace_guard take some of them out.
class listing {
public:
    /// Each of the lines begins with `path`.
    void add(const std::string& path, std::string_view lines);

    /// Adds a line that is not about any one file.
    void remark(const std::string& line);

    /// `if_empty` is the content when there are no lines.
    tool_result finish(std::string_view if_empty) &&;

private:
    void append(std::string_view lines);

    std::string content_;
    json::array paths_;
    json::array remarks_;
};

/// "Cannot VERB PATH: CAUSE."
tool_result cannot(std::string_view verb, std::string_view path, const failure& cause);

} // namespace belay::files
