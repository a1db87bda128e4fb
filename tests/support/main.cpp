#include <boost/test/unit_test_suite.hpp>

#include <csignal>

// The Boost.Test library holds `main`, which calls this.
boost::unit_test::test_suite* init_unit_test_suite(int, char*[]) {
    std::signal(SIGPIPE, SIG_IGN); // As in the host: a closed peer is an error value.
    return nullptr;
}
