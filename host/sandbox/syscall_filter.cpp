#include "sandbox/syscall_filter.hpp"

#include "support/fs/file.hpp"

#include <seccomp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace belay::sandbox {
namespace {

constexpr scmp_datum_t socket_type_mask = 0xf;

/// A filter that allows every call that no rule names. It keeps libseccomp's first error.
class filter_builder {
public:
    filter_builder() {
        check(::seccomp_attr_set(context_.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
    }

    void add(std::uint32_t action, int call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        check(::seccomp_rule_add_array(context_.get(), action, call, conditions.size(),
                                       conditions.begin()));
    }

    result<std::string> program() {
        const support::descriptor file(::memfd_create("belay-seccomp", MFD_CLOEXEC));
        check(::seccomp_export_bpf(context_.get(), file.get()));
        if (error_ != 0)
            return fail("libseccomp failed: {}", std::generic_category().message(error_));
        ::lseek(file.get(), 0, SEEK_SET);
        return support::read_all(file.get(), SIZE_MAX);
    }

private:
    void check(int code) { error_ = error_ != 0 ? error_ : -code; }

    std::unique_ptr<void, void (*)(void*)> context_{::seccomp_init(SCMP_ACT_ALLOW),
                                                    ::seccomp_release};
    int error_ = 0;
};

} // namespace

result<std::string> syscall_filter(bool allow_unix_sockets) {
    constexpr std::uint32_t refuse = SCMP_ACT_ERRNO(EPERM);
    filter_builder filter;

    filter.add(refuse, SCMP_SYS(socket), {{0, SCMP_CMP_GT, AF_NETLINK, 0}});
    for (scmp_datum_t family = 0; family < AF_NETLINK; ++family)
        if (family != AF_INET && family != AF_INET6 && (family != AF_UNIX || !allow_unix_sockets))
            filter.add(refuse, SCMP_SYS(socket), {{0, SCMP_CMP_EQ, family, 0}});

    // A Unix datagram socket can send to any address with no `connect`. SOCK_RAW makes one too.
    for (const scmp_datum_t type : {SOCK_DGRAM, SOCK_RAW}) {
        const scmp_arg_cmp has_type{1, SCMP_CMP_MASKED_EQ, socket_type_mask, type};
        filter.add(refuse, SCMP_SYS(socket), {{0, SCMP_CMP_EQ, AF_UNIX, 0}, has_type});
        filter.add(refuse, SCMP_SYS(socketpair), {has_type});
    }

    // A filter cannot see the arguments of socketcall(), which some architectures have.
    for (const int call : {SCMP_SYS(socketcall), SCMP_SYS(io_uring_setup), SCMP_SYS(add_key),
                           SCMP_SYS(keyctl), SCMP_SYS(request_key)})
        filter.add(SCMP_ACT_ERRNO(ENOSYS), call);
    return filter.program();
}

result<std::string> broker_filter() {
    filter_builder filter;
    filter.add(SCMP_ACT_NOTIFY, SCMP_SYS(connect));
    filter.add(SCMP_ACT_NOTIFY, SCMP_SYS(listen));
    return filter.program();
}

} // namespace belay::sandbox
