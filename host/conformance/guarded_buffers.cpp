#include "conformance/guarded_buffers.hpp"

#include <fmt/core.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <span>
#include <system_error>

namespace belay::conformance {
namespace {

const std::size_t page_size = ::sysconf(_SC_PAGESIZE);

/// Pages that end with the call's bytes, followed by a guard page. Never freed.
struct region {
    belay_call_id call;
    std::string name;
    std::span<char> pages;
    region* next;
    std::atomic<bool> read_past_end = false;
    std::atomic<bool> read_late = false;
};

std::atomic<region*> regions = nullptr; // A list, because a signal handler can take no lock.
struct sigaction earlier_handler;

void on_fault(int signal, siginfo_t* fault, void* context) {
    const auto* address = static_cast<const char*>(fault->si_addr);
    for (region* buffer = regions; buffer; buffer = buffer->next) {
        char* const end = buffer->pages.data() + buffer->pages.size();
        if (address < buffer->pages.data() || address >= end + page_size)
            continue;
        (address < end ? buffer->read_late : buffer->read_past_end) = true;
        ::mprotect(buffer->pages.data(), buffer->pages.size() + page_size, PROT_READ | PROT_WRITE);
        return;
    }
    if (earlier_handler.sa_flags & SA_SIGINFO)
        earlier_handler.sa_sigaction(signal, fault, context);
    else
        ::sigaction(signal, &earlier_handler, nullptr); // The instruction faults again, fatally.
}

void watch_for_faults() {
    struct sigaction handler{};
    handler.sa_sigaction = on_fault;
    handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
    ::sigaction(SIGSEGV, &handler, &earlier_handler);
}

belay_bytes make_guarded_buffer(belay_call_id call, std::string name, std::string_view bytes) {
    if (!regions)
        watch_for_faults();
    const std::size_t size = (bytes.size() / page_size + 1) * page_size;
    void* mapped = ::mmap(nullptr, size + page_size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        throw std::system_error(errno, std::generic_category(), "cannot map a call's memory");
    const std::span pages(static_cast<char*>(mapped), size);
    char* const start = pages.last(bytes.size()).data();
    std::ranges::copy(bytes, start);
    ::mprotect(start + bytes.size(), page_size, PROT_NONE);
    regions = new region{call, std::move(name), pages, regions};
    return {start, bytes.size()};
}

} // namespace

const belay_call* make_plain_call(belay_call_id id, const call_texts& texts) {
    static auto& kept = *new std::deque<std::pair<call_texts, belay_call>>;
    auto& [copy, call] = kept.emplace_back(texts, belay_call{id, texts.kind});
    call.name = {copy.name.c_str(), copy.name.size()};
    call.session = {copy.session.c_str(), copy.session.size()};
    call.payload = {copy.payload.c_str(), copy.payload.size()};
    return &call;
}

const belay_call* make_guarded_call(belay_call_id id, const call_texts& texts) {
    const auto part = [&](std::string_view name, std::string_view bytes) {
        return make_guarded_buffer(id, fmt::format("the {} of {}", name, texts.label), bytes);
    };
    const belay_call call{id,
                          texts.kind,
                          0,
                          part("name", texts.name),
                          part("session", texts.session),
                          part("payload", texts.payload)};
    const std::string_view bytes(reinterpret_cast<const char*>(&call), sizeof call);
    return reinterpret_cast<const belay_call*>(part("belay_call", bytes).data);
}

void revoke_buffers(belay_call_id id) {
    for (region* buffer = regions; buffer; buffer = buffer->next) {
        if (buffer->call != id)
            continue;
        std::ranges::fill(buffer->pages, '\0'); // A late reader then follows no wild pointer.
        ::mprotect(buffer->pages.data(), buffer->pages.size(), PROT_NONE);
    }
}

std::vector<std::string> forbidden_reads() {
    std::vector<std::string> reads;
    for (const region* buffer = regions; buffer; buffer = buffer->next) {
        if (buffer->read_late)
            reads.push_back(buffer->name + " after the function that got it had returned");
        if (buffer->read_past_end)
            reads.push_back(buffer->name + " past its end");
    }
    std::ranges::reverse(reads);
    return reads;
}

} // namespace belay::conformance
