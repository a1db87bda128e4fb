#include "support/fs/paths.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace belay;
using namespace belay::support;
namespace fs = std::filesystem;

BOOST_FIXTURE_TEST_CASE(paths_resolve_as_the_kernel_would, test::scratch_folder) {
    write("outside/deep/file", "");
    fs::create_directory(path("inside"));
    fs::create_symlink("../outside/deep", path("inside/link"));
    fs::create_symlink("../outside/new", path("inside/dangling"));
    fs::create_symlink("loop", path("inside/loop"));

    BOOST_TEST(*resolve_path(path("inside/link/../x")) == path("outside/x"));
    BOOST_TEST(*resolve_path(path("inside/dangling")) == path("outside/new"));
    BOOST_TEST(*resolve_path(path("inside/missing/../link/file")) == path("outside/deep/file"));
    BOOST_TEST(!resolve_path(path("inside/loop")).has_value());
}

BOOST_AUTO_TEST_CASE(a_shared_prefix_is_not_containment) {
    BOOST_TEST(is_within("/a/b/c", "/a/b"));
    BOOST_TEST(is_within("/a", "/"));
    BOOST_TEST(!is_within("/a/bc", "/a/b"));
}
