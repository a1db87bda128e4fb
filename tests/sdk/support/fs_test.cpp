#include "support/fs/paths.hpp"
#include "support/fs/shared_library.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

#include <cmath>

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

extern "C" void absent_from_libm();

BOOST_AUTO_TEST_CASE(a_library_is_loaded_only_if_it_has_every_function) {
    struct libm : shared_library {
        using shared_library::shared_library;
        BELAY_IMPORT(sqrtf);
    };
    struct newer_libm : libm {
        using libm::libm;
        BELAY_IMPORT(absent_from_libm);
    };
    const libm found({"libabsent.so.1", "libm.so.6"});
    BOOST_TEST_REQUIRE(found.is_loaded());
    BOOST_TEST(found.sqrtf(9) == 3);
    BOOST_TEST(!libm({"libabsent.so.1"}).is_loaded());
    BOOST_TEST(!newer_libm({"libm.so.6"}).is_loaded());
}
