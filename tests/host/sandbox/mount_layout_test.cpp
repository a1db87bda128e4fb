#include "sandbox/mount_layout.hpp"

#include <boost/test/unit_test.hpp>

using namespace belay::sandbox;

BOOST_AUTO_TEST_CASE(a_path_has_the_view_of_the_nearest_folder_that_has_one) {
    mount_layout mounts(view::hidden);
    mounts.set("/a", view::read_only);
    mounts.set("/a/b", view::locked);
    for (const char* path : {"/a", "/a/", "/a/bc", "/a/b.c/d"})
        BOOST_TEST(mounts.is_text_shown(path), path);
    for (const char* path : {"/", "/ab", "/a/b", "/a/b/c/d"})
        BOOST_TEST(!mounts.is_text_shown(path), path);
}
