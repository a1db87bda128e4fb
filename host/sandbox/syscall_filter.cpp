#include "sandbox/syscall_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace belay::sandbox {
namespace {

// Each of these is little-endian and has no socketcall(), whose arguments a filter cannot see.
#if defined(__x86_64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#elif defined(__riscv) && __riscv_xlen == 64
constexpr std::uint32_t architecture = AUDIT_ARCH_RISCV64;
#else
#error "The sandbox's system call filter knows x86-64, AArch64 and RISC-V 64."
#endif

constexpr std::uint32_t first_x32_call = 0x40000000;
constexpr std::uint32_t socket_type_mask = 0xf;

using program = std::vector<sock_filter>;

program operator+(program first, const program& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

program statement(std::uint16_t code, std::uint32_t value) {
    return {sock_filter{code, 0, 0, value}};
}

program load(std::size_t offset) {
    return statement(BPF_LD | BPF_W | BPF_ABS, offset);
}

program load_argument(std::size_t index) {
    return load(offsetof(seccomp_data, args) + index * sizeof(std::uint64_t));
}

program answer(std::uint32_t action) {
    return statement(BPF_RET | BPF_K, action);
}

/// Runs `then` if the loaded value compares so with `value`.
program when(std::uint16_t comparison, std::uint32_t value, const program& then) {
    const sock_filter jump{static_cast<std::uint16_t>(BPF_JMP | comparison | BPF_K), 0,
                           static_cast<std::uint8_t>(then.size()), value};
    return program{jump} + then;
}

program when_any(const std::vector<std::uint32_t>& values, const program& then) {
    program all;
    for (const std::uint32_t value : values)
        all = all + when(BPF_JEQ, value, then);
    return all;
}

} // namespace

std::string syscall_filter(bool allow_unix_sockets) {
    const program allow = answer(SECCOMP_RET_ALLOW);
    const program refuse = answer(SECCOMP_RET_ERRNO | EPERM);
    const program kill = answer(SECCOMP_RET_KILL_PROCESS);

    std::vector<std::uint32_t> families{AF_INET, AF_INET6, AF_NETLINK};
    if (allow_unix_sockets)
        families.push_back(AF_UNIX);
    const program socket = load_argument(0) + when_any(families, allow) + refuse;

    // One of a datagram pair can still send to any address.
    const program pair = load_argument(1) + statement(BPF_ALU | BPF_AND | BPF_K, socket_type_mask) +
                         when_any({SOCK_STREAM, SOCK_SEQPACKET}, allow) + refuse;

    const program native = load(offsetof(seccomp_data, nr)) +
                           when(BPF_JGE, first_x32_call, refuse) + when_any({SYS_socket}, socket) +
                           when_any({SYS_socketpair}, pair) +
                           when_any({SYS_io_uring_setup, SYS_add_key, SYS_keyctl, SYS_request_key},
                                    answer(SECCOMP_RET_ERRNO | ENOSYS)) +
                           allow;

    const program all =
        load(offsetof(seccomp_data, arch)) + when_any({architecture}, native) + kill;
    return {reinterpret_cast<const char*>(all.data()), all.size() * sizeof(sock_filter)};
}

} // namespace belay::sandbox
