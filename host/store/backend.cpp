#include "store/backend.hpp"

#include "store/files/file_backend.hpp"
#include "store/postgres/postgres_backend.hpp"

namespace belay::store {

task<result<std::unique_ptr<backend>>> open_backend(address where,
                                                    std::filesystem::path state_folder,
                                                    std::string manifest_file, warning_sink warn) {
    if (where.is_files())
        co_return files::make_backend(state_folder, std::move(manifest_file), std::move(warn));
    co_return co_await postgres::connect_backend(std::move(where), std::move(warn));
}

} // namespace belay::store
